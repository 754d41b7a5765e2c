"""What can be told of a vault's files without a key."""

from contextlib import suppress

from vault.crypto.header_file import damaged_copies
from vault.errors import Damaged
from vault.home import Home
from vault.model.backup import CheckProblem

_PAGE_BYTES = 4096


def header_problems(home: Home) -> list[CheckProblem]:
    try:
        return [
            CheckProblem(part="header", message=f"{path.name} is damaged") for path in damaged_copies(home)
        ]
    except Damaged:
        return [CheckProblem(part="header", message="both copies are damaged or missing", repairable=False)]


def file_problems(home: Home) -> list[CheckProblem]:
    """The damage that shows in a locked vault's files."""
    problems = header_problems(home)
    size = home.database.stat().st_size if home.database.exists() else 0
    if not size or size % _PAGE_BYTES:
        message = f"{home.database.name} is missing or cut short"
        problems.append(CheckProblem(part="pages", message=message, repairable=False))
    elif home.unopenable_mark.exists() and home.unopenable_mark.read_bytes() == _version_of(home):
        message = f"{home.database.name} failed its authentication when it was last unlocked"
        problems.append(CheckProblem(part="pages", message=message, repairable=False))
    return problems


def note_unopenable(home: Home) -> None:
    """Marks a vault that failed to open, so that `check` can tell it from a locked one."""
    # The damage itself is on its way to the caller, and matters more than this note.
    with suppress(OSError):
        home.unopenable_mark.write_bytes(_version_of(home))


def _version_of(home: Home) -> bytes:
    file = home.database.stat()
    return f"{file.st_ino} {file.st_ctime_ns}".encode()
