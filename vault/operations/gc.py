"""Garbage collection. A report holds counts and ids, never content."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from vault.model.base import Model, Request
from vault.operations.base import Nothing, Operation


class GcRequest(Request):
    dry_run: Annotated[bool, Field(description="Report what would be done, and change nothing.")] = False


class Merge(Model):
    id: str
    into: str


class GcReport(Model):
    at: datetime
    dry_run: bool = False
    automatic: bool = False
    expired: dict[str, int] = {}
    stale: int = 0
    decayed: int = 0
    merged: int = 0
    merges: list[Merge] = []
    """The first thousand. The audit log has them all."""
    reflections: int = 0
    consolidated: int = 0
    """The episodes that the new reflections sum up."""
    compacted: bool = False
    freed_bytes: int = 0

    def expiry_words(self) -> list[str]:
        """Such as "3 archived" and "1 graph warned"."""
        return [
            f"{count:,} {what.replace('graphs', 'graph' if count == 1 else 'graphs').replace('_', ' ')}"
            for what, count in self.expired.items()
        ]


class LastCollection(Model):
    report: GcReport | None
    next_at: datetime


GC = Operation("gc", GcRequest, GcReport, stepwise=True)
GC_LAST = Operation("gc.last", Nothing, LastCollection, reviewer_only=True)
