"""The archive: what is withheld from agents until the reviewer restores it."""

from vault.model.archive import ArchivedMemory
from vault.model.base import Model
from vault.model.fields import Name
from vault.operations.base import Operation
from vault.operations.retention import Overridden, Paged, RetainedPage, SomeMemories


class ArchiveRequest(Paged):
    query: Name | None = None
    """Words that must all occur. Of a secret, only the stub is searched."""


class ExportedPage(Model):
    memories: list[ArchivedMemory]
    next_cursor: str | None


LIST_ARCHIVE = Operation("archive.list", ArchiveRequest, RetainedPage, reviewer_only=True, stepwise=True)
RESTORE = Operation("archive.restore", SomeMemories, Overridden, reviewer_only=True)
EXPORT_ARCHIVE = Operation("archive.export", Paged, ExportedPage, reviewer_only=True)
