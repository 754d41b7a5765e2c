"""Reads whole spaces through the gate, for a report or an export."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.features.runs.findings.fields import superseded_keys
from vault.features.runs.findings.lookup import all_nodes
from vault.features.runs.run_graph import RunGraph
from vault.model.graph import Edge, Node, Space
from vault.model.policy.classification import FilterStage
from vault.model.vocabulary import Level, State, strictest

_BATCH = 500


@dataclass
class ExportSource:
    readable: list[Node] = field(default_factory=list)
    """The nodes as the caller may see them, filtered. Not yet admitted: see `admit_source`."""
    refused: list[Node] = field(default_factory=list)
    """The nodes that the gate refused. Only their number and type may go out."""
    edges: list[Edge] = field(default_factory=list)
    superseded: set[int] = field(default_factory=set)
    stored: dict[int, Node] = field(default_factory=dict)
    filter_actions: dict[int, dict[str, str]] = field(default_factory=dict)


def is_restricted(level: Level) -> bool:
    return level.rank >= Level.SENSITIVE.rank


def read_source(call: Call, graphs: Sequence[RunGraph], stage: FilterStage) -> ExportSource:
    source = ExportSource()
    for graph in graphs:
        for batch in all_nodes(call, graph):
            with call.db.reading():
                for node in batch:
                    # A shared value is no memory: `shared_context` alone serves it.
                    if not node.slot:
                        _sort_in(call, source, node, stage)
        with call.db.reading():
            source.edges += call.graph.contents.edges(graph.space_ids)
    present = {node.key for node in (*source.readable, *source.refused)}
    source.readable = _without_leftover_names(call, source, present)
    source.superseded = superseded_keys(edge for edge in source.edges if edge.source_key in present)
    source.superseded |= {node.key for node in source.readable if node.superseded_by}
    return source


def admit_source(call: Call, source: ExportSource, nodes: Sequence[Node]) -> list[Admitted]:
    """Admits the nodes, which audits each restricted one but restarts no countdown.

    The gate judges what is stored. What goes out has the content that was filtered or opened since.
    """
    released = []
    for start in range(0, len(nodes), _BATCH):
        batch = {node.key: node for node in nodes[start : start + _BATCH]}
        with call.db.reading():
            for node in call.gate.admit((source.stored[key] for key in batch), as_use=False):
                released.append(node.model_copy(update=vars(batch[node.key])))
                for rule, action in source.filter_actions.get(node.key, {}).items():
                    call.audit_later(action, node, rule=rule)
    return released


def _without_leftover_names(call: Call, source: ExportSource, present: set[int]) -> list[Node]:
    """The readable nodes, less a store's placeholders whose edges are all gone."""
    pairs = ((edge.source_key, edge.target_key) for edge in source.edges)
    linked = {key for pair in pairs if present.issuperset(pair) for key in pair}
    spaces = call.graph.spaces
    return [
        node
        for node in source.readable
        if not node.placeholder or node.key in linked or spaces[node.space].kind == "run"
    ]


def _sort_in(call: Call, source: ExportSource, node: Node, stage: FilterStage) -> None:
    if not call.gate.may_read(node):
        if node.state(call.now) is not State.ARCHIVED:
            source.refused.append(node)
        return
    source.stored[node.key] = node
    shown, space = call.gate.redacted(node), call.graph.spaces[node.space]
    if not node.sealed and _may_be_unfiltered(call, space):
        screened = call.classifier.rescreen(shown, space, stage)
        level = strictest(node.level, screened.level)
        shown = shown.model_copy(update={**screened.visible.content_fields(), "level": level})
        source.filter_actions[node.key] = screened.actions
    source.readable.append(shown)


def _may_be_unfiltered(call: Call, space: Space) -> bool:
    """Whether the space may hold what today's filter has not seen. Scanning is most of an export's time."""
    is_screened_on_write = space.kind == "store" or "persist" in call.policy.pii_secret_filter.apply_on
    return not (is_screened_on_write and call.governance.sweep.is_done(call.classifier.fingerprint))
