"""Countdowns as callers are shown them, a page at a time."""

import numpy as np
from numpy.typing import NDArray

from vault.access.call import Call
from vault.access.cursors import cursor_at, place_in
from vault.access.gate import Admitted
from vault.errors import NotFound
from vault.indexes.catalog import Mask
from vault.model.graph import Node
from vault.model.views import Retained, RetentionState
from vault.model.vocabulary import Level
from vault.operations.retention import Paged
from vault.text.passage import beginning

_TEXT_SHOWN = 200


def readable(call: Call, space_id: str | None, level: Level | None = None) -> Mask:
    if space_id is not None:
        space = call.graph.spaces.get(space_id)
        if space is None or not call.gate.may_enter(space):
            raise NotFound("space: no store or run graph has that id here; leave it out to list them all")
    spaces = {space.id for space in call.gate.spaces() if space_id in (None, space.id)}
    found = call.indexes.catalog.where_label(
        lambda label: (
            label.space in spaces
            and call.gate.may_read_label(label)
            # A secret is labelled by its stub.
            and level in (None, Level.SECRET, label.level)
        )
    )
    if level is None:
        return found
    sealed = call.indexes.catalog.mask_of(call.graph.retention.sealed())
    return found & (sealed if level is Level.SECRET else ~sealed)


def page(
    call: Call, among: Mask, order: NDArray[np.float64], request: Paged
) -> tuple[list[Node], str | None]:
    """One page, and the next one's cursor: a place and not a count, so that writes shift no page."""
    keys = np.flatnonzero(among)
    if request.cursor is not None:
        place, key = place_in(request.cursor, 2)
        keys = keys[(order[keys] > place) | ((order[keys] == place) & (keys > key))]
    near = keys
    if len(keys) > request.limit:
        # Only what can be on this page is sorted.
        places = order[keys]
        near = keys[places <= np.partition(places, request.limit)[request.limit]]
    first = near[np.argsort(order[near], kind="stable")[: request.limit]].tolist()
    cursor = cursor_at(float(order[first[-1]]), first[-1]) if len(keys) > len(first) else None
    return call.graph.nodes.by_keys(first), cursor


def rows(call: Call, nodes: list[Node]) -> list[Retained]:
    """A row for each node that passes the gate. Being listed is no use of a memory."""
    return [
        _row(call, node, shown)
        for node in nodes
        for shown in call.gate.admit([as_judged(call, node)], as_use=False)
    ]


def rows_without_audited_text(call: Call, nodes: list[Node]) -> list[Retained]:
    """Like `rows`, with no text where reading it would be audited."""
    found = []
    for node in call.gate.visible(nodes):
        is_audited = call.policy.level(node.read_level).audit_all_access
        found += [_row(call, node, None)] if is_audited else rows(call, [node])
    return found


def retention_state(call: Call, node: Node) -> RetentionState:
    if node.forgotten_at:
        return "forgotten"
    return "due" if node.is_gone(call.now) else node.state(call.now).value


def can_be_saved(call: Call, node: Node) -> bool:
    """Whether it can still be kept: it is not merged, past its ttl, or past the last day to undo a forget."""
    is_past_undo = node.forgotten_at is not None and node.is_due(call.now)
    return not (node.merged_into or is_past_undo or node.is_past_ttl(call.now))


def as_judged(call: Call, node: Node) -> Node:
    """The reviewer can still save what awaits deletion, and must see what it is in order to choose."""
    if call.caller.is_reviewer and node.is_gone(call.now) and can_be_saved(call, node):
        return node.model_copy(update={"forgotten_at": None, "expires_at": None})
    return node


def _row(call: Call, node: Node, shown: Admitted | None) -> Retained:
    graph, countdown = call.graph, call.governance.countdown
    state, warn_at = retention_state(call, node), countdown.warn_at(node)
    graph_end = call.governance.lifetimes.end(graph.spaces[node.space])
    return Retained(
        id=node.id,
        text=beginning(shown.text, _TEXT_SHOWN) if shown else "",
        title=shown.title if shown else None,
        level=node.level,
        sealed=node.sealed,
        space=node.space,
        place=graph.label(graph.spaces[node.space]),
        state=state,
        started_at=countdown.started_at(node),
        expires_at=node.expires_at,
        fate=node.fate if node.expires_at else None,
        ttl_at=node.ttl_at,
        warned=state in ("active", "due") and warn_at is not None and warn_at <= call.now,
        pinned=countdown.is_pinned(node),
        graph_ends_at=graph_end.at if graph_end else None,
    )
