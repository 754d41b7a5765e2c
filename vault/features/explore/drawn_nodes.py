"""Nodes as they are drawn."""

from collections.abc import Iterable

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.features.explore.kinds import kind_of
from vault.model.graph import Node
from vault.model.neighbourhood import DrawnNode
from vault.model.vocabulary import Severity
from vault.text.passage import beginning

_LONGEST = 300


def drawn_nodes(call: Call, nodes: Iterable[Node]) -> dict[int, DrawnNode]:
    """The nodes that pass the gate, by key."""
    return {node.key: _drawn_node(call, node) for node in call.gate.admit(nodes, as_use=False)}


def _drawn_node(call: Call, node: Admitted) -> DrawnNode:
    space = call.graph.spaces[node.space]
    severity = str(node.metadata.get("severity")).lower()
    return DrawnNode(
        id=node.id,
        text=node.text if len(node.text) <= _LONGEST else beginning(node.text, _LONGEST) + "…",
        type=node.type,
        kind=kind_of(call, node),
        severity=Severity(severity) if severity in list(Severity) else None,
        sealed=node.sealed,
        space=space.id,
        place=call.graph.label(space),
        in_run=space.kind == "run",
    )
