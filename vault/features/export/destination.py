"""Where an export may go, and writing it there."""

import os
import re
from fnmatch import fnmatchcase
from itertools import count
from pathlib import Path

from vault.access.call import Call
from vault.errors import Conflict, Denied, Invalid, Unavailable, VaultError
from vault.features.export.overwrite import check_replaceable
from vault.features.export.protected_paths import is_in_git_folder, is_protected, real_path
from vault.files import write_atomically
from vault.model.backup import BACKUP_SUFFIX

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://")


def destination(call: Call, given: str | None, name: str, suffix: str, overwrite: bool) -> Path:
    """The path to write to, with links resolved. In a folder, it is a free name made from the graph's."""
    exports = call.services.home.exports
    try:
        asked = exports if given is None else _as_the_caller_means(call, given)
        path = real_path(asked)
        if given is None or given.endswith("/") or path.is_dir():
            file_name = _name_in(path, name, suffix, overwrite)
            asked, path = asked / file_name, real_path(path / file_name)
        _refuse_if_blocked(call, asked, path)
        _refuse_if_protected(call, asked, path, suffix)
        if path.exists() and not path.is_file():
            raise Invalid(f"output_path: {_shown(path)} is not an ordinary file; name another")
        if path.exists() and not overwrite:
            raise _taken(path)
        check_replaceable(call, path, suffix)
    except OSError as error:
        raise Invalid(f"output_path: can't be used ({error.strerror}); name another") from None
    if _shown(path) != str(path):
        raise Invalid("output_path: leads to a name that is not UTF-8; name another")
    return path


def write_file(path: Path, text: str, overwrite: bool) -> None:
    try:
        if real_path(path) != path:
            raise Conflict("output_path: a link on the way to it changed during the export; try again")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not overwrite:
            _claim(path)
        try:
            write_atomically(path, text.encode())
        except OSError:
            if not overwrite:
                path.unlink()
            raise
    except OSError as error:
        raise Unavailable(f"output_path: can't write {path} ({error.strerror}); name another") from None


def _claim(path: Path) -> None:
    """Of two exports to one new file, only one gets it."""
    try:
        path.touch(mode=0o600, exist_ok=False)
    except FileExistsError:
        raise _taken(path) from None


def _taken(path: Path) -> VaultError:
    return Conflict(f"output_path: {_shown(path)} exists; name another file, or ask to overwrite it")


def _as_the_caller_means(call: Call, given: str) -> Path:
    given = given.removeprefix("file://")
    if _URL.match(given) or "\0" in given or given == "-":
        raise Invalid("output_path: must name a file or folder on this machine, not a URL or a stream")
    path = _expanded(given)
    if path.is_absolute():
        return path
    if call.caller.folder is None:
        raise Invalid("output_path: your working directory is not known; give an absolute path")
    return Path(call.caller.folder, path)


def _name_in(folder: Path, name: str, suffix: str, overwrite: bool) -> str:
    stem = re.sub(r"[^\w.-]+", "-", name).strip(".-")[:60] or "graph"
    names = (f"{stem}-{number}{suffix}" if number > 1 else stem + suffix for number in count(1))
    return next(each for each in names if overwrite or not os.path.lexists(folder / each))


def _refuse_if_blocked(call: Call, asked: Path, path: Path) -> None:
    home = call.services.home
    if _is_within(path, str(home.root)) and not _is_within(path, str(home.exports)):
        raise Denied("Access denied: output_path is among the vault's own files; name another")
    spellings = (path, Path(os.path.normpath(asked)))
    for entry in call.policy.export_policy.blocked_destinations:
        if any(_is_within(spelling, pattern) for pattern in _patterns(call, entry) for spelling in spellings):
            raise Denied("Access denied: output_path is in export_policy.blocked_destinations; name another")


def _refuse_if_protected(call: Call, asked: Path, path: Path, suffix: str) -> None:
    """The keeper writes with the user's permissions, even for an agent in a sandbox."""
    if call.caller.is_reviewer or path.is_relative_to(call.services.home.exports):
        return
    # No tool obeys ciphertext under that suffix, and scripts keep backups in such places as ~/.local/share.
    if suffix == path.suffix == BACKUP_SUFFIX and not is_in_git_folder(path):
        return
    if is_protected(asked, path, Path(call.caller.folder) if call.caller.folder else None):
        raise Denied(
            "Access denied: output_path: git, CI, an editor or a client may run or obey a file there, so "
            "only a person with the passphrase may write it; name a data file outside hidden folders"
        )


def _patterns(call: Call, entry: str) -> list[str]:
    """A relative entry holds under any folder, so that changing directory doesn't escape it."""
    blocked = _expanded(entry.strip().removeprefix("file://").replace("\0", ""))
    if blocked.is_absolute():
        return [os.path.normpath(blocked), str(real_path(blocked))]
    anywhere = "*/" + "/".join(part for part in blocked.parts if part != "..")
    # It may itself be a link, here or in a folder above.
    here = Path(call.caller.folder or "/")
    return [anywhere, *(str(real_path(folder / blocked)) for folder in (here, *here.parents))]


def _is_within(path: Path, pattern: str) -> bool:
    # Letter case is ignored, as some file systems ignore it.
    pattern = pattern.casefold()
    places = (str(place).casefold() for place in (path, *path.parents))
    return any(place == pattern or fnmatchcase(place, pattern) for place in places)


def _expanded(path: str) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (never raises)


def _shown(path: Path) -> str:
    return str(path).encode(errors="replace").decode()
