"""Reads whole spaces through the gate, for a report or an export."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.features.runs.findings.lookup import all_nodes
from vault.features.runs.findings.opening import RunGraph
from vault.features.runs.findings.reading import superseded_keys
from vault.model.graph import Edge, Node, Space
from vault.model.policy.classification import FilterStage
from vault.model.vocabulary import Level, State, strictest

_BATCH = 500


@dataclass
class Gathered:
    readable: list[Node] = field(default_factory=list)
    """As the caller may see them, with the filter applied. Pass those that go out to `release`."""
    refused: list[Node] = field(default_factory=list)
    """Nothing of these may go out but their number and type."""
    edges: list[Edge] = field(default_factory=list)
    superseded: set[int] = field(default_factory=set)
    stored: dict[int, Node] = field(default_factory=dict)
    filter_actions: dict[int, dict[str, str]] = field(default_factory=dict)


def is_restricted(level: Level) -> bool:
    return level.rank >= Level.SENSITIVE.rank


def gather(call: Call, graphs: Sequence[RunGraph], stage: FilterStage) -> Gathered:
    gathered = Gathered()
    for graph in graphs:
        for batch in all_nodes(call, graph):
            with call.db.transaction(durable=False):
                for node in batch:
                    # A shared value is no memory: `shared_context` alone serves it.
                    if not node.slot:
                        _sort_in(call, gathered, node, stage)
        with call.db.transaction(durable=False):
            gathered.edges += call.graph.contents.edges(graph.space_ids)
    present = {node.key for node in (*gathered.readable, *gathered.refused)}
    gathered.readable = _without_leftover_names(call, gathered, present)
    gathered.superseded = superseded_keys(edge for edge in gathered.edges if edge.source_key in present)
    gathered.superseded |= {node.key for node in gathered.readable if node.superseded_by}
    return gathered


def release(call: Call, gathered: Gathered, nodes: Sequence[Node]) -> list[Admitted]:
    """Admits the nodes, which audits each restricted one but restarts no countdown.

    The gate judges what is stored. What goes out has the content that was filtered or opened since.
    """
    released = []
    for start in range(0, len(nodes), _BATCH):
        batch = {node.key: node for node in nodes[start : start + _BATCH]}
        with call.db.transaction(durable=False):
            for node in call.gate.admit((gathered.stored[key] for key in batch), as_use=False):
                released.append(node.model_copy(update=vars(batch[node.key])))
                for rule, action in gathered.filter_actions.get(node.key, {}).items():
                    call.audit_later(action, node, rule=rule)
    return released


def _without_leftover_names(call: Call, gathered: Gathered, present: set[int]) -> list[Node]:
    """In a store, a name that was made only to be an edge's end means nothing once its edges are gone."""
    pairs = ((edge.source_key, edge.target_key) for edge in gathered.edges)
    linked = {key for pair in pairs if present.issuperset(pair) for key in pair}
    spaces = call.graph.spaces
    return [
        node
        for node in gathered.readable
        if not node.placeholder or node.key in linked or spaces[node.space].kind == "run"
    ]


def _sort_in(call: Call, gathered: Gathered, node: Node, stage: FilterStage) -> None:
    if not call.gate.may_read(node):
        if node.state(call.now) is not State.ARCHIVED:
            gathered.refused.append(node)
        return
    gathered.stored[node.key] = node
    shown, space = call.gate.redacted(node), call.graph.spaces[node.space]
    if not node.sealed and _may_be_unfiltered(call, space):
        screened = call.classifier.rescreen(shown, space, stage)
        level = strictest(node.level, screened.level)
        shown = shown.model_copy(update={**screened.visible.content_fields(), "level": level})
        gathered.filter_actions[node.key] = screened.actions
    gathered.readable.append(shown)


def _may_be_unfiltered(call: Call, space: Space) -> bool:
    """Whether the space may hold what today's filter has not seen. Scanning is most of an export's time."""
    is_screened_on_write = space.kind == "store" or "persist" in call.policy.pii_secret_filter.apply_on
    return not (is_screened_on_write and call.governance.sweep.is_done(call.classifier.fingerprint))
