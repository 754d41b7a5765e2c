"""What is told about backups, and about the vault's soundness."""

from datetime import datetime
from typing import Literal

from vault.model.base import Model

Part = Literal["header", "pages", "database", "state", "facets", "keywords", "vectors", "snapshot", "audit"]

BACKUP_SUFFIX = ".backup"


class Backup(Model):
    path: str
    at: datetime
    size_bytes: int
    cause: Literal["asked", "schedule", "migration"] = "asked"


class BackupState(Model):
    latest: Backup | None = None
    folder: str | None = None
    """Where the scheduled ones go."""
    failure: str | None = None
    """Why the scheduled one that is due has not been made."""


class CheckProblem(Model):
    part: Part
    message: str
    """Holds no content and no name."""
    count: int = 1
    repairable: bool = True
    ids: list[str] = []
    """The first few of what it concerns. Only the reviewer gets them."""


class CheckReport(Model):
    ok: bool
    checked: list[Part]
    problems: list[CheckProblem] = []
    repaired: list[CheckProblem] = []
