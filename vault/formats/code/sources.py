"""Finds source files as git would, and reads them."""

import json
from collections.abc import Container, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from vault.formats.checkout import common_git_folder, find_checkout
from vault.model.caller import Checkout

LARGEST_FILE = 2**20
_NEVER_ENTERED = {".git", ".hg", ".svn", "node_modules", "__pycache__"}

Rules = list[tuple[Path, GitIgnoreSpec]]


class UnreadableSource(Exception):
    """A source file that can't be read. The message never quotes it: it may hold a credential."""

    def __init__(self, message: str, line: int = 0) -> None:
        self.message = message
        self.line = line


def project_root(folder: Path, checkout: Checkout | None) -> Path | None:
    """The top of the project, or of its worktree, if the folder is in it."""
    for above in (folder, *folder.parents) if checkout else ():
        found = find_checkout(above) if common_git_folder(above) else None
        if checkout and checkout.path in (str(above), found and found.path):
            return above
    return None


def source_files(root: Path, folder: Path, suffixes: Container[str]) -> Iterator[tuple[Path, OSError | None]]:
    """A folder's source files, not following links. A folder that can't be listed comes with its error."""
    rules: Rules = []
    if git_folder := common_git_folder(root):
        rules += _rules(root, git_folder / "info" / "exclude")
    for above in reversed(folder.parents):
        if above.is_relative_to(root):
            rules += _rules(above, above / ".gitignore")
    # Whoever names an ignored folder wants it read.
    if any(_is_ignored(each, True, rules) for each in (folder, *folder.parents)):
        rules = []
    pending = [(folder, rules)]
    while pending:
        current, rules = pending.pop()
        rules = rules + _rules(current, current / ".gitignore")
        try:
            entries = [(each, each.is_dir()) for each in sorted(current.iterdir()) if not each.is_symlink()]
        except OSError as error:
            yield current, error
            continue
        for entry, is_folder in entries:
            is_source = entry.suffix.lower() in suffixes and entry.is_file()
            is_wanted = _holds_own_code(entry) if is_folder else is_source
            if is_wanted and not _is_ignored(entry, is_folder, rules):
                if is_folder:
                    pending.append((entry, rules))
                else:
                    yield entry, None


def _holds_own_code(folder: Path) -> bool:
    return folder.name not in _NEVER_ENTERED and not manifest_text(folder / "pyvenv.cfg")


def _rules(folder: Path, file: Path) -> Rules:
    lines = [line for line in manifest_text(file).splitlines() if _is_pattern(line)]
    return [(folder, GitIgnoreSpec.from_lines(lines, backend="simple"))] if lines else []


def _is_pattern(line: str) -> bool:
    """git passes over a malformed line, too."""
    try:
        return bool(GitIgnoreSpec.from_lines([line], backend="simple"))
    except ValueError:
        return False


def _is_ignored(path: Path, is_folder: bool, rules: Rules) -> bool:
    for folder, spec in reversed(rules):
        if folder in path.parents:
            verdict = spec.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include
            if verdict is not None:
                return verdict
    return False


def manifest_text(file: Path) -> str:
    """A manifest's text; empty if there is no such file to read."""
    try:
        return _decoded(file.read_bytes()) if file.is_file() else ""
    except OSError:
        return ""


def source_bytes(file: Path) -> bytes:
    """A source file's text in UTF-8, with plain line ends."""
    try:
        if file.stat().st_size > LARGEST_FILE:
            raise UnreadableSource(
                f"is over {LARGEST_FILE // 2**20} MiB; if it is generated, add it to .gitignore"
            )
        return _decoded(file.read_bytes()).replace("\r\n", "\n").replace("\r", "\n").encode() + b"\n"
    except OSError as error:
        raise UnreadableSource(f"can't be read ({error.strerror}); check its permissions") from None


def _decoded(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), errors="replace")
