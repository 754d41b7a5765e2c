"""Finds the project that a folder belongs to. It reads git's files, since clients may have no `git`."""

import re
from pathlib import Path

from vault.errors import Invalid
from vault.model.caller import Checkout

_MARKERS = (".aim", ".lockleaf")


def find_checkout(folder: Path, *, named: bool = False) -> Checkout | None:
    """A folder that the user `named` is a project even with no repository or marker."""
    folder = folder.expanduser().resolve()
    if named and not folder.is_dir():
        raise Invalid(f"the project folder {folder} does not exist; check --project")
    candidates = [folder, *folder.parents]
    for candidate in candidates:
        if git_folder := common_git_folder(candidate):
            root = git_folder.parent if git_folder.name == ".git" else git_folder
            return _checkout(root, _remote(git_folder), _mark(git_folder))
    for candidate in candidates:
        # In the home folder, `.aim` is another server's global store.
        markers = [] if candidate == Path.home().resolve() else [candidate / name for name in _MARKERS]
        if any(marker.is_dir() for marker in markers):
            return _checkout(candidate)
    return _checkout(folder) if named else None


def _checkout(root: Path, remote: str | None = None, mark: str | None = None) -> Checkout:
    def as_text(name: str) -> str:
        return name.encode(errors="surrogateescape").decode(errors="backslashreplace")

    name = as_text(root.name).removesuffix(".git")[:200] or "root"
    return Checkout(path=as_text(str(root)), name=name, remote=remote, mark=mark)


def common_git_folder(folder: Path) -> Path | None:
    """The git folder that all worktrees of the repository at `folder` share."""
    git_folder = own_git_folder(folder)
    if not read_git_file(git_folder / "HEAD"):
        return None
    return (git_folder / read_git_file(git_folder / "commondir").strip()).resolve()


def own_git_folder(folder: Path) -> Path:
    """In a linked worktree or a submodule, `.git` is a file that points to it."""
    pointer = read_git_file(folder / ".git").partition("gitdir:")[2].strip()
    return folder / (pointer or ".git")


def read_git_file(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, PermissionError):
        return ""


def _mark(git_folder: Path) -> str | None:
    # git writes this file once. The inode alone won't do, as file systems reuse it.
    description = git_folder / "description"
    if not description.is_file():
        return None
    stat = description.stat()
    return f"{stat.st_ino}-{stat.st_mtime_ns}"


def _remote(git_folder: Path) -> str | None:
    urls: dict[str, str] = {}
    section = None
    for line in map(str.strip, read_git_file(git_folder / "config").splitlines()):
        if line.startswith("["):
            named = re.match(r'\[remote\s+"(.*)"\]', line, re.IGNORECASE)
            section = named[1] if named else None
        elif section and (url := re.match(r'url\s*=\s*"?([^"]+)', line, re.IGNORECASE)):
            urls.setdefault(section, url[1].strip())
    chosen = urls.get("origin") or next(iter(urls.values()), None)
    return normal_remote(chosen, git_folder.parent) if chosen else None


def normal_remote(url: str, base: Path) -> str:
    """One spelling for the HTTPS and SSH forms of a remote, with no credentials."""
    hosted = re.fullmatch(
        r"(?!file:)\w[\w+.-]*://(?:.*@)?([^/:]+)(?::\d*)?/*([^?#]*).*", url
    ) or re.fullmatch(r"(?!file:)(?:[^/]*@)?([^/:]+):/*(.*)", url)
    place = f"{hosted[1]}/{hosted[2]}".lower() if hosted else (base / url.removeprefix("file://")).resolve()
    return str(place).encode(errors="replace").decode().rstrip("/").removesuffix(".git")[:2048]
