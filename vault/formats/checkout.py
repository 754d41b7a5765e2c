"""Finds the project that a folder belongs to. It reads git's files, since clients may have no `git`."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vault.errors import Invalid
from vault.formats.birth_time import birth_time_ns

if TYPE_CHECKING:
    from vault.model.caller import Checkout

Claim = dict[str, Any]
"""The fields of a `Checkout`, for a client that can't wait for pydantic to load."""

_MARKERS = (".aim", ".lockleaf")
_INSIDE_THEIR_PROJECT = (".git", ".bare")
_USUAL_PORTS = {"ssh": 22, "git+ssh": 22, "ssh+git": 22, "http": 80, "https": 443, "git": 9418}
_MOST_OTHER_REMOTES = 20


def find_checkout(folder: Path, *, named: bool = False) -> "Checkout | None":
    from vault.model.caller import Checkout

    claim = checkout_claim(folder, named=named)
    return Checkout.model_validate(claim) if claim else None


def checkout_claim(folder: Path, *, named: bool = False) -> Claim | None:
    """The checkout around a folder. One that the user `named` needs no repository or marker."""
    folder = folder.expanduser().resolve()
    if named and not folder.is_dir():
        raise Invalid(f"the project folder {folder} does not exist; check --project")
    home, candidates = Path.home().resolve(), [folder, *folder.parents]
    # In the home folder, `.aim` is another server's global store.
    marked = next((c for c in candidates if c != home and any((c / m).is_dir() for m in _MARKERS)), None)
    for top in filter(_may_be_repository, candidates):
        if git_folder := common_git_folder(top) or _bare(top) or _bare(top / ".bare"):
            if marked and home in marked.parents and home.is_relative_to(top):
                # A repository of dotfiles would make one project of all that lies in the home folder.
                return _checkout(marked, marked, folder, within=_as_text(top))
            return _repository(top, git_folder, folder)
    top_folder = marked or (folder if named else None)
    return _checkout(top_folder, top_folder, folder) if top_folder else None


def _may_be_repository(folder: Path) -> bool:
    """A quick look, since a server searches again for each call."""
    return any(os.access(f"{folder}/{name}", os.F_OK) for name in (*_INSIDE_THEIR_PROJECT, "HEAD"))


def _repository(top: Path, git_folder: Path, folder: Path) -> Claim:
    config = _settings(git_folder / "config")
    if git_folder.name in _INSIDE_THEIR_PROJECT or common_git_folder(git_folder.parent) == git_folder:
        root = git_folder.parent
    elif worktree := config.get(("core", "", "worktree")):
        root = (git_folder / worktree).resolve()
    else:
        root = top if own_git_folder(top).resolve() == git_folder else git_folder
    urls = {name: url for (section, name, key), url in config.items() if (section, key) == ("remote", "url")}
    remotes = [normal_remote(urls[name], git_folder.parent) for name in sorted(urls, key="origin".__ne__)]
    return _checkout(
        root,
        top,
        folder,
        remote=remotes[0] if remotes else None,
        other_remotes=remotes[1 : 1 + _MOST_OTHER_REMOTES],
        mark=_mark(git_folder),
        within=_superproject(top),
    )


def _checkout(root: Path, top: Path, folder: Path, **known: object) -> Claim:
    return {
        "path": _as_text(root),
        "name": _as_text(root.name).removesuffix(".git")[:200] or "root",
        "worktree": None if top == root else _as_text(top),
        "subfolder": None if folder == top else _as_text(folder.relative_to(top)),
        **known,
    }


def _as_text(name: str | Path) -> str:
    return str(name).encode(errors="surrogateescape").decode(errors="backslashreplace")


def _bare(folder: Path) -> Path | None:
    is_bare = read_git_file(folder / "HEAD") and (folder / "objects").is_dir() and (folder / "refs").is_dir()
    return folder if is_bare else None


def _superproject(top: Path) -> str | None:
    """The path of the project of which this repository is a submodule."""
    above = next(filter(common_git_folder, top.parents), None)
    if above is None or str(top.relative_to(above)) not in _settings(above / ".gitmodules").values():
        return None
    outer = checkout_claim(above)
    return outer["path"] if outer else None


def common_git_folder(folder: Path) -> Path | None:
    """The git folder that all worktrees of the repository at `folder` share."""
    git_folder = own_git_folder(folder)
    if not read_git_file(git_folder / "HEAD"):
        return None
    return (git_folder / read_git_file(git_folder / "commondir").strip()).resolve()


def own_git_folder(folder: Path) -> Path:
    """A checkout's git folder. In a linked worktree or a submodule, `.git` is a file that names it."""
    pointer = read_git_file(folder / ".git").partition("gitdir:")[2].strip()
    return folder / (pointer or ".git")


def read_git_file(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, PermissionError):
        return ""


def _mark(git_folder: Path) -> str | None:
    """An inode with its times. The inode alone won't do, as file systems reuse it."""
    # git writes this file once, unless a template of the user's own leaves it out.
    description = git_folder / "description"
    if description.is_file():
        stat = description.stat()
        return f"{stat.st_ino}-{stat.st_mtime_ns}-{stat.st_ctime_ns}"
    born = birth_time_ns(git_folder)
    return f"{git_folder.stat().st_ino}-{born}-{born}" if born else None


def _settings(file: Path) -> dict[tuple[str, str, str], str]:
    """The first value of each section, subsection and key in one of git's configuration files."""
    settings: dict[tuple[str, str, str], str] = {}
    section = ("", "")
    for line in map(str.strip, read_git_file(file).splitlines()):
        if heading := re.match(r'\[\s*([^\s\]"]*)\s*(?:"(.*)")?', line):
            section = (heading[1].lower(), heading[2] or "")
        elif setting := re.match(r'([\w-]+)\s*=\s*"?([^"]+)', line):
            settings.setdefault((*section, setting[1].lower()), setting[2].strip())
    return settings


def normal_remote(url: str, base: Path) -> str:
    """One spelling for the HTTPS and SSH forms of a remote, with no credentials and no usual port."""
    if full := re.fullmatch(
        r"(?!file:)(\w[\w+.-]*)://(?:.*@)?(\[[^\]/]+\]|[^/:]+)(?::(\d{0,5}))?/*([^?#]*).*", url
    ):
        scheme, host, port, path = full.groups()
        is_usual = not port or int(port) == _USUAL_PORTS.get(scheme.lower())
        place = (f"{host}/{path}" if is_usual else f"{host}:{int(port)}/{path}").lower()
    elif short := re.fullmatch(r"(?!file:)(?:[^/]*@)?([^/:]+):/*(.*)", url):
        place = f"{short[1]}/{short[2]}".lower()
    else:
        place = str((base / url.removeprefix("file://")).resolve())
    return place.encode(errors="replace").decode().rstrip("/").removesuffix(".git")[:2048]


def without_port(remote: str) -> str:
    return re.sub(r"^([^/]+):\d+/", r"\1/", remote)
