"""Backing the vault up, and checking it."""

from typing import Annotated

from pydantic import Field

from vault.model.backup import Backup, CheckReport
from vault.model.base import Request
from vault.operations.base import Operation


class BackupRequest(Request):
    output_path: Annotated[str, Field(min_length=1, max_length=4096)]
    """A file, or a folder in which it takes a free name."""
    overwrite: bool = False


class CheckRequest(Request):
    repair: bool = False


BACKUP = Operation("backup", BackupRequest, Backup, stepwise=True)
CHECK = Operation("check", CheckRequest, CheckReport, stepwise=True)
