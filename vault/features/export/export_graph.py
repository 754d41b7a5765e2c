"""A graph as it is written out. Every format, layout and cluster works on this."""

import posixpath
import re
from datetime import datetime
from typing import Any

from vault.model.base import Model, omitted_if_empty

PLACEHOLDER = "[REDACTED: restricted {}]"


class ExportNode(Model):
    id: str
    type: str
    label: str
    classification: str | None = None
    severity: str | None = None
    file: str | None = None
    metadata: dict[str, Any] = {}
    agents: list[str] = omitted_if_empty([])
    title: str | None = None
    kind: str | None = None
    about: list[str] = omitted_if_empty([])
    tags: list[str] = omitted_if_empty([])
    tier: str | None = None
    store: str | None = None
    created_at: datetime | None = None
    updated_at: datetime | None = None
    at: datetime | None = None
    ttl_at: datetime | None = None
    superseded_at: datetime | None = None
    kept_until: datetime | None = None
    importance: float | None = None
    sessions: list[str] = omitted_if_empty([])
    derived_from: list[str] = omitted_if_empty([])
    successes: list[str] = omitted_if_empty([])
    failures: list[str] = omitted_if_empty([])
    always: bool = omitted_if_empty(False)
    paths: list[str] = omitted_if_empty([])
    pinned: bool = omitted_if_empty(False)
    placeholder: bool = omitted_if_empty(False)
    stub_level: str | None = None
    declared: bool = omitted_if_empty(False)
    """An opened secret of which only the title was visible."""
    verbatim: bool = omitted_if_empty(False)
    """An opened secret whose whole text is the value."""
    secret_name: str | None = None
    host: str | None = None
    stored_by: str | None = None
    replaced_by_agent: bool = omitted_if_empty(False)
    superseded: bool = omitted_if_empty(False)
    sealed: bool = omitted_if_empty(False)
    redacted: bool = omitted_if_empty(False)
    cluster: str | None = None
    count: int | None = None
    """How many nodes a collapsed cluster stands for."""
    x: float | None = None
    y: float | None = None


class ExportEdge(Model):
    id: str
    source: str
    target: str
    type: str
    strength: float | None = None
    origin: str | None = None
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    count: int | None = None
    """How many edges it stands for, where an end is a collapsed cluster."""


class ExportGraph(Model):
    name: str
    nodes: list[ExportNode]
    edges: list[ExportEdge]
    layout: dict[str, Any] = {}


def fields_of(item: ExportNode | ExportEdge) -> dict[str, Any]:
    return item.model_dump(mode="json", exclude_none=True)


def directory_of(file: str) -> str:
    return (posixpath.dirname(file) or ".").rstrip("/") + "/"


def line_of(node: ExportNode) -> int | None:
    """Its line, or the first of a range such as `47-52`."""
    found = re.match(r"\d{1,9}", str(node.metadata.get("line")))
    return int(found[0]) if found else None


def locate_findings(export: ExportGraph) -> None:
    """A finding that names no file is where its `found_in` edge leads."""
    nodes = {node.id: node for node in export.nodes}
    for edge in export.edges:
        if edge.type == "found_in" and not nodes[edge.source].file:
            nodes[edge.source].file = nodes[edge.target].file
