"""A run graph as the reviewer browses it."""

from datetime import datetime
from typing import Any, Literal

from vault.model.base import Model
from vault.model.runs import GraphSummary
from vault.model.triage import Status
from vault.model.vocabulary import Level, Severity

UNRATED = "unrated"
SUPERSEDED = "superseded"
GROUPS = (*(severity.value for severity in reversed(Severity)), UNRATED, SUPERSEDED)
"""Findings are listed in this order. A superseded one is in no other group."""
Grouping = Literal["rule", "file", "tool"]


class ListedGraph(GraphSummary):
    run_id: str
    project: str | None
    project_id: str | None
    findings: int
    """Superseded ones included."""


class RelatedNode(Model):
    id: str
    label: str
    agents: list[str]


class ListedFinding(Model):
    id: str
    space: str
    label: str
    level: Level
    severity: Severity | None
    status: Status
    file: str | None
    """An agent's own text, like the rest. It may name anything, or nothing."""
    line: str | None
    agents: list[str]
    created_at: datetime
    metadata: dict[str, Any]
    merged: list[RelatedNode]
    """Other wordings of it, which are hidden."""
    supersedes: list[RelatedNode]
    superseded_by: list[RelatedNode]
    inferred_from: list[RelatedNode]


class FindingGroup(Model):
    """The findings of one rule, file or tool."""

    by: Grouping
    value: str
    """Picks them in a request's `within`. It is empty for those that name none."""
    first: ListedFinding
    ids: list[str]
    open: int
    files: int

    @staticmethod
    def id_for(by: Grouping, value: str) -> str:
        return f"{by}:{value}"

    @property
    def id(self) -> str:
        return self.id_for(self.by, self.value)

    @property
    def space(self) -> str:
        return self.first.space

    @property
    def name(self) -> str:
        metadata = self.first.metadata
        names = {"rule": metadata.get("rule"), "file": self.first.file, "tool": metadata.get("agent")}
        return str(names[self.by]) if self.value else ""


FindingRow = ListedFinding | FindingGroup


class CoveredFile(Model):
    file: str
    node: str | None
    """The id of a node in it, or of its own."""
    covered: bool
    """False if the graph names the file, but nobody has reported on it."""
    findings: int
    worst: Severity | None
    agents: list[str]
    focus: list[str]
