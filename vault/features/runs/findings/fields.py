"""The fields of a run graph's nodes, and the views of them that callers get.

A node's `text` is its label. Its `metadata` holds `file` (normalised), `line`, `severity` (lower case),
`confidence`, `agent`, `agent_type`, `focus` and, if it was derived, `inferred`. Tags merge as a union,
so each focus is also a tag, `focus:NAME`. Only an edge says that a finding is superseded.

A file that was reviewed, with or without findings, is an entity whose label is the path, with
`metadata.reviewed` and a tag `reviewed-by:AGENT` for each agent. It is no finding.

An exact repeat changes the one node, whose `reporters` gain its agent. A repeat in other words is a
hidden node whose `merged_into` names the one that is served, as is a placeholder that another node took
over. The served node has a copy of each edge; the hidden one's own fall away with its end at the gate.
"""

import posixpath
from collections.abc import Iterable

from vault.access.gate import Admitted
from vault.model.graph import SUPERSEDES, Content, Edge, Node
from vault.model.runs import GraphEdge, GraphNode
from vault.model.triage import Status
from vault.model.vocabulary import Level, NodeType, Severity

FOUND_IN = "found_in"
FOCUS = "focus:"
REVIEWED_BY = "reviewed-by:"

_CLASSIFICATIONS = {Level.NORMAL: "internal", Level.SENSITIVE: "restricted"}


def normal_path(path: str) -> str:
    """`./src/a.ts`, `src//a.ts` and `src\\a.ts` are all `src/a.ts`."""
    return posixpath.normpath(path.strip().replace("\\", "/"))


def classification(level: Level) -> str:
    return _CLASSIFICATIONS.get(level, level.value)


def severity_of(node: Node) -> Severity | None:
    try:
        return Severity(node.metadata.get("severity", ""))
    except ValueError:
        return None


def status_of(node: Node) -> Status | None:
    return Status.of(node.metadata) if node.type is NodeType.FINDING else None


def file_of(node: Content) -> str | None:
    file = node.metadata.get("file")
    return file if isinstance(file, str) else None


def tagged(node: Node, prefix: str) -> list[str]:
    return [tag.removeprefix(prefix) for tag in node.tags if tag.startswith(prefix)]


def reporters(node: Node) -> list[str]:
    """The agents that reported it, by the names that they gave."""
    return node.reporters or [node.author]


def superseded_keys(edges: Iterable[Edge]) -> set[int]:
    return {edge.target_key for edge in edges if edge.type == SUPERSEDES}


def node_view(node: Admitted) -> GraphNode:
    return GraphNode(
        id=node.id,
        type=node.type,
        label=node.text,
        classification=classification(node.level),
        metadata=node.metadata,
        agents=reporters(node),
        created_at=node.created_at,
        placeholder=node.placeholder,
        status=status_of(node),
    )


def edge_view(edge: Edge, source: Admitted, target: Admitted) -> GraphEdge:
    return GraphEdge(
        type=edge.type, source=source.text, target=target.text, source_id=source.id, target_id=target.id
    )
