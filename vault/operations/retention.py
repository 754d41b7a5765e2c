"""Countdowns, the reviewer's overrides of them, the archive, and purging."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import Field, model_validator

from vault.model.archive import ArchivedMemory
from vault.model.base import Model, Request, omitted_if_empty
from vault.model.fields import Id, Name
from vault.model.times import DayOrTime, Duration
from vault.model.views import Retained, RetentionState
from vault.model.vocabulary import Level
from vault.operations.base import Operation

LONGEST_PAGE = 500
_MOST_IDS = 1000


class Paged(Request):
    space: Id | None = None
    limit: Annotated[int, Field(ge=1, le=LONGEST_PAGE)] = 50
    cursor: Name | None = None


class RetentionRequest(Paged):
    state: list[RetentionState] = []
    level: Level | None = None
    at_a_glance: bool = False
    """Leaves out any text whose reading is audited, so that a view can be left open."""
    by_first_end: bool = False
    """Orders a run graph's node by the graph's end, where that comes before its own."""
    query: Name | None = None
    """Words that must all occur. Only for the reviewer."""


class RetainedPage(Model):
    memories: list[Retained]
    total: int
    """On all pages."""
    next_cursor: str | None
    now: datetime


class RetentionPage(RetainedPage):
    """Running countdowns, soonest first; then what has no end; then what is dormant or archived."""

    counts: dict[RetentionState, int]
    """Whatever `state` was asked for. To an agent, archived memories are only counted."""


class SomeMemories(Request):
    ids: Annotated[list[Id], Field(min_length=1, max_length=_MOST_IDS)]
    """All are changed, or none."""


class ExtendRequest(SomeMemories):
    by: Duration | None = None
    """From its end, or from now if that has passed. Without this or `until`: its level's period."""
    until: DayOrTime | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.by and self.until:
            raise ValueError("give either a duration or until, not both")
        return self


class Overridden(Model):
    memories: list[Retained]


class Purged(Model):
    purged: list[str]
    sessions: list[str] = omitted_if_empty([])
    """The sessions that quote what was purged. Purging their ids erases them."""


class ArchiveRequest(Paged):
    level: Level | None = None
    query: Name | None = None
    """Words that must all occur. Of a secret, only the stub is searched."""


class ExportedPage(Model):
    memories: list[ArchivedMemory]
    next_cursor: str | None


LIST_RETENTION = Operation("retention.list", RetentionRequest, RetentionPage, stepwise=True)
EXTEND = Operation("retention.extend", ExtendRequest, Overridden, reviewer_only=True, by_name="live")
PIN = Operation("retention.pin", SomeMemories, Overridden, reviewer_only=True, by_name="live")
UNPIN = Operation("retention.unpin", SomeMemories, Overridden, reviewer_only=True, by_name="live")
PURGE = Operation("purge", SomeMemories, Purged, reviewer_only=True, by_name="forgotten")
LIST_ARCHIVE = Operation("archive.list", ArchiveRequest, RetainedPage, reviewer_only=True, stepwise=True)
RESTORE = Operation("archive.restore", SomeMemories, Overridden, reviewer_only=True, by_name="live")
EXPORT_ARCHIVE = Operation("archive.export", Paged, ExportedPage, reviewer_only=True)
