"""Runs and their graphs, as they are listed. Names, counts and times; never content."""

from datetime import datetime
from typing import Literal

from vault.model.base import Model

ExpiryCause = Literal["age", "idle", "size"]


class GraphCounts(Model):
    nodes: int
    edges: int
    findings: int


class GraphSummary(Model):
    graph_id: str
    space: str
    """As a `graph_id`, it lets the reviewer reach any project's graph."""
    coordinator: str
    persist: bool
    created_at: datetime
    last_accessed_at: datetime
    counts: GraphCounts | None
    """Of what the caller may read. None if it may not enter the graph."""
    expires_at: datetime | None
    expiry_cause: ExpiryCause | None
    state: Literal["active", "warned", "expired"]
    """An expired graph is withheld from agents, and deleted once its warning has stood."""


class RunSummary(Model):
    run_id: str
    project: str | None
    project_id: str | None
    graphs: list[GraphSummary]
