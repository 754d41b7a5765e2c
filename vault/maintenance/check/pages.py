"""SQLCipher's and SQLite's own checks, on a frozen database. Only the count of their faults is told."""

import re

from vault.model.backup import CheckProblem
from vault.storage.database import Database

_IN_AN_INDEX = re.compile(r"missing from index|entries in index|(?i:fts5)")


def page_problems(frozen: Database) -> list[CheckProblem]:
    """The pages that fail SQLCipher's check. It reads the file itself, past every cache."""
    if failures := frozen.column("PRAGMA cipher_integrity_check"):
        message = "pages of the database fail their authentication"
        return [CheckProblem(part="pages", message=message, count=len(failures), repairable=False)]
    return []


def structure_problems(frozen: Database) -> list[CheckProblem]:
    faults = frozen.column("PRAGMA integrity_check")
    if faults == ["ok"]:
        return []
    in_indexes = all(_IN_AN_INDEX.search(fault) for fault in faults)
    message = "SQLite's indexes disagree with its tables" if in_indexes else "SQLite's structure is broken"
    return [CheckProblem(part="database", message=message, count=len(faults), repairable=in_indexes)]
