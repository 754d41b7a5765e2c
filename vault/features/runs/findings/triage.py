"""The action `triage`, and the sign on a fixed finding that is reported again."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from vault.access.call import Call
from vault.errors import Invalid, NotFound, Rejected
from vault.features.runs.findings.lookup import survivor_of
from vault.features.runs.run_graph import RunGraph, open_graph
from vault.model import triage as keys
from vault.model.events import EventType
from vault.model.graph import Content, Node
from vault.model.triage import Status, is_still_reported, note_of
from vault.model.vocabulary import Level, NodeType
from vault.operations.runs.triage import EarlierStatus, Triaged, TriageRequest

_MASKED = "note: a credential or personal data in it was masked."


def triage(call: Call, request: TriageRequest) -> Triaged:
    """Sets the status of all the findings, or of none."""
    status, given = request.status, (request.note or "").strip()
    graph = open_graph(call, request.graph_id, write=True)
    note, level = _screened(call, graph, given)
    still_reported = request.still_reported and status is Status.FIXED
    stamp = {keys.BY: call.classifier.masked(call.caller.agent), keys.AT: call.now.isoformat()}
    previous: defaultdict[tuple[Status, str, bool], list[str]] = defaultdict(list)
    with call.db.transaction():
        call.require_same_rules()
        findings = _findings(call, open_graph(call, request.graph_id, write=True), request.ids)
        for node in findings:
            was = Status.of(node.metadata), note_of(node.metadata), is_still_reported(node.metadata)
            now = status, was[1] if request.note is None and was[0] is status else note, still_reported
            if now != was:
                # The reply quotes its note, so this is a read too.
                shown = call.gate.require(node, as_use=False)
                previous[was[0], note_of(shown.metadata), was[2]].append(node.id)
                decided = {keys.STATUS: status.value, keys.NOTE: now[1], keys.STILL_REPORTED: still_reported}
                annotate(call, node, decided | stamp, "triaged", level)
        call.publish(EventType.GRAPH_CHANGED, None, space=graph.space.id)
    updated = sum(map(len, previous.values()))
    return Triaged(
        graph_id=graph.space.name,
        status=status,
        updated=updated,
        unchanged=len(findings) - updated,
        previous=[
            EarlierStatus(ids=ids, status=old, note=old_note, still_reported=again)
            for (old, old_note, again), ids in previous.items()
        ],
        warnings=[_MASKED] if note != given else [],
    )


def note_reported(call: Call, nodes: Iterable[Node]) -> int:
    """Puts the sign on those of these findings that are marked fixed, and counts them."""
    fixed = {node.key for node in nodes if Status.of(node.metadata) is Status.FIXED}
    for node in call.graph.nodes.by_keys(fixed) if fixed else ():
        if not is_still_reported(node.metadata):
            annotate(call, node, {keys.STILL_REPORTED: True}, "merged")
    return len(fixed)


def annotate(
    call: Call, node: Node, metadata: dict[str, Any], event: str, level: Level = Level.PUBLIC
) -> Node:
    """Merges screened metadata into a node, key by key, so that other replicas' keys stand."""
    repeat = Node(
        id=node.id,
        space=node.space,
        type=node.type,
        text=node.text,
        level=level,
        metadata=metadata,
        author=call.caller.agent,
        created_at=call.now,
    )
    return call.write.merge(node, repeat, event)


def _screened(call: Call, graph: RunGraph, note: str) -> tuple[str, Level]:
    """The note, and its level. It is masked first, or a colleague's address would restrict every finding."""
    if not note:
        return "", Level.PUBLIC
    [masked] = call.classifier.masked_together([note])
    try:
        screened = call.screen(Content(text=masked), graph.space, Level.PUBLIC, NodeType.FINDING)
    except Rejected as refusal:
        raise Rejected(f"note: {refusal.message}") from None
    return screened.visible.text, screened.level


def _findings(call: Call, graph: RunGraph, ids: list[str]) -> list[Node]:
    stored = {node.id: node for node in call.graph.nodes.by_ids(ids) if node.space in graph.space_ids}
    findings = {}
    for number, node_id in enumerate(ids):
        node = survivor_of(call, stored[node_id]) if node_id in stored else None
        if node is None or not call.gate.may_read(node):
            raise NotFound(
                f"ids[{number}]: this graph has no such finding, so nothing was changed; "
                "the action query gives the ids"
            )
        if node.type is not NodeType.FINDING:
            raise Invalid(f"ids[{number}]: is of type {node.type}, and only a finding has a status")
        if node.space != graph.space.id:
            raise Invalid(f"ids[{number}]: is the parent run's finding; triage it in that run")
        findings[node.key] = node
    return list(findings.values())
