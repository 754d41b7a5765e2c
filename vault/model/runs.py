"""Runs, their graphs, and those graphs' nodes and edges, as callers are shown them."""

from datetime import datetime
from typing import Any, Literal

from vault.model.base import Model, omitted_if_empty, omitted_if_none
from vault.model.triage import Status
from vault.model.vocabulary import NodeType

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


class GraphNode(Model):
    id: str
    type: NodeType
    label: str
    classification: str
    metadata: dict[str, Any]
    agents: list[str]
    created_at: datetime
    placeholder: bool = omitted_if_empty(False)
    status: Status | None = omitted_if_none()
    """Of a finding."""


class GraphEdge(Model):
    type: str
    source: str
    target: str
    source_id: str
    target_id: str
    """Labels may repeat; ids don't."""
