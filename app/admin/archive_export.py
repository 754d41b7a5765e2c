"""Copies the archive to an encrypted file. The key for it exists only in the reviewer's process."""

from pathlib import Path

from app.client.reviewer import Reviewer
from vault.crypto.header_file import read_header
from vault.crypto.keys import Keyring
from vault.errors import Conflict, Invalid
from vault.formats.archive_file import write_archive
from vault.home import Home
from vault.model.archive import ArchivedMemory
from vault.operations.retention import EXPORT_ARCHIVE, LONGEST_PAGE, Paged


def check_target(home: Home, file: Path, replace: bool, how_to_replace: str) -> None:
    try:
        if file.resolve().is_relative_to(home.root.resolve()):
            raise Invalid(f"{file} is inside the vault's own folder; choose another place")
        if file.is_dir() or not file.parent.is_dir():
            raise Invalid(f"cannot write {file}; name a file in a folder that exists")
        if file.exists() and not (replace and file.is_file()):
            raise Conflict(f"{file} exists; choose another name, or replace a file with {how_to_replace}")
    except OSError as error:
        raise Invalid(f"cannot write {file} ({error.strerror}); choose another name") from None


def export_archive(reviewer: Reviewer, keyring: Keyring, file: Path) -> int:
    """Writes the file, and returns how many memories it holds."""
    memories: list[ArchivedMemory] = []
    cursor = None
    while True:
        page = reviewer.call(EXPORT_ARCHIVE, Paged(limit=LONGEST_PAGE, cursor=cursor))
        memories += page.memories
        if (cursor := page.next_cursor) is None:
            break
    write_archive(file, read_header(reviewer.home), keyring, memories)
    return len(memories)
