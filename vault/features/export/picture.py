"""A graph as it is written out. Every format, layout and cluster works on this."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any

from vault.features.runs.findings.reading import (
    REVIEWED_BY,
    classification,
    normal_path,
    reporters,
    severity_of,
)
from vault.model.approvals import SecretContent
from vault.model.base import Model, omitted_if_empty
from vault.model.graph import Edge, Node
from vault.model.vocabulary import NodeType

PLACEHOLDER = "[REDACTED: restricted {}]"

_PATH = re.compile(r"[^\s()]*/[^\s()]*|[\w.-]+\.[a-z]{1,5}")
_AGENT_KEYS = {"agent", "agents", "agent_id", "agent_ids"}
_OF_A_MEMORY = (
    *("updated_at", "at", "ttl_at", "superseded_at", "kept_until", "importance", "sessions"),
    *("derived_from", "successes", "failures", "pinned", "placeholder"),
)


class Vertex(Model):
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
    pinned: bool = omitted_if_empty(False)
    placeholder: bool = omitted_if_empty(False)
    stub_level: str | None = None
    declared: bool = omitted_if_empty(False)
    """An opened secret of which only the title was visible."""
    verbatim: bool = omitted_if_empty(False)
    """An opened secret whose whole text is the value."""
    superseded: bool = omitted_if_empty(False)
    sealed: bool = omitted_if_empty(False)
    redacted: bool = omitted_if_empty(False)
    cluster: str | None = None
    count: int | None = None
    """How many nodes a collapsed cluster stands for."""
    x: float | None = None
    y: float | None = None


class Link(Model):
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


class Picture(Model):
    name: str
    nodes: list[Vertex]
    edges: list[Link]
    layout: dict[str, Any] = {}


def fields_of(item: Vertex | Link) -> dict[str, Any]:
    return item.model_dump(mode="json", exclude_none=True)


def _place_of(node: Node) -> str | None:
    """The file that a node is in, or that an entity is."""
    if isinstance(file := node.metadata.get("file"), str) and file.strip():
        return normal_path(file)
    is_file = node.type is NodeType.ENTITY and _PATH.fullmatch(node.text)
    return normal_path(node.text) if is_file else None


def directory_of(file: str) -> str:
    return (posixpath.dirname(file) or ".").rstrip("/") + "/"


def vertex(node: Node, superseded: Collection[int] = (), store: str | None = None) -> Vertex:
    return Vertex(
        id=node.id,
        type=node.type.value,
        label=node.text,
        classification=classification(node.level),
        severity=severity_of(node),
        file=_place_of(node),
        metadata=node.metadata,
        agents=reporters(node),
        title=node.title,
        kind=node.kind,
        about=node.about,
        tags=node.tags,
        tier=node.tier.value if store else None,
        store=store,
        created_at=node.created_at,
        superseded=node.key in superseded,
        sealed=node.sealed,
        **{name: getattr(node, name) for name in _OF_A_MEMORY if store},
    )


def note_sealing(shown: Vertex, stored: Node, opened: SecretContent) -> None:
    """What an import needs to seal it again in the same way."""
    shown.stub_level = classification(stored.stub_level)
    shown.declared, shown.verbatim = stored.title == stored.text, not opened.credentials


def placeholders(nodes: Iterable[Node]) -> list[Vertex]:
    """They have no edges, which would say what each is about."""
    return [
        Vertex(
            id=f"redacted-{number}",
            type=node_type,
            label=PLACEHOLDER.format(node_type),
            classification="restricted",
            redacted=True,
        )
        for number, node_type in enumerate(sorted(node.type.value for node in nodes), 1)
    ]


def links(edges: Iterable[Edge], nodes: Sequence[Node]) -> list[Link]:
    """Those whose two ends are among the nodes."""
    ids = {node.key: node.id for node in nodes}
    return [
        Link(
            **edge.model_dump(include={"id", "type", "strength", "origin", "valid_from", "valid_to"}),
            source=ids[edge.source_key],
            target=ids[edge.target_key],
        )
        for edge in edges
        if edge.source_key in ids and edge.target_key in ids
    ]


def strip_agents(picture: Picture, names: Collection[str]) -> None:
    def is_name(value: object) -> bool:
        return isinstance(value, str) and value in names

    def stripped(value: Any) -> Any:
        if isinstance(value, list):
            return [stripped(inner) for inner in value if not is_name(inner)]
        if isinstance(value, dict):
            return {
                key: stripped(inner)
                for key, inner in value.items()
                if not (key.lower() in _AGENT_KEYS or is_name(key) or is_name(inner))
            }
        return value

    for node in picture.nodes:
        node.agents, node.metadata = [], stripped(node.metadata)
        node.sessions = stripped(node.sessions)
        node.tags = [tag for tag in node.tags if not (tag.startswith(REVIEWED_BY) or is_name(tag))]
    for edge in picture.edges:
        edge.origin = None if is_name(edge.origin) else edge.origin
