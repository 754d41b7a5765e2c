"""Lists the countdowns that the caller may see. The catalog filters and orders; only a page is read."""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from vault.access.call import Call
from vault.errors import Denied
from vault.features.retention.matching import matching
from vault.features.retention.rows import page, readable, rows, rows_without_audited_text
from vault.indexes.catalog import Mask
from vault.model.views import RetentionState
from vault.model.vocabulary import Fate
from vault.operations.retention import RetentionPage, RetentionRequest

_NEVER = 1e12
"""Later than any end, in seconds."""


def countdowns(call: Call, request: RetentionRequest) -> RetentionPage:
    if request.query and not call.caller.is_reviewer:
        raise Denied("query: only a person may search the countdowns; use recall")
    matches = matching(call, request.query, lambda: _any_state(call, request)) if request.query else None
    with call.db.transaction():
        return _page(call, request, matches)


def _any_state(call: Call, request: RetentionRequest) -> Mask:
    return reduce(np.logical_or, _by_state(call, request).values())


def _page(call: Call, request: RetentionRequest, matches: list[int] | None) -> RetentionPage:
    ends = call.indexes.catalog.expires_at
    by_state = _by_state(call, request)
    if matches is not None:
        found = call.indexes.catalog.mask_of(matches)
        by_state = {state: mask & found for state, mask in by_state.items()}
    listed = np.zeros(len(ends), np.bool_)
    for state, mask in by_state.items():
        if state in (request.state or by_state) and (call.caller.is_reviewer or state != "archived"):
            listed |= mask
    has_ended = by_state["dormant"] | by_state["archived"]
    latest = _graph_ends(call) if request.by_first_end else _NEVER
    order = np.where(has_ended, 2 * _NEVER - ends, np.minimum(ends, latest))
    nodes, cursor = page(call, listed, order, request)
    return RetentionPage(
        memories=rows_without_audited_text(call, nodes) if request.at_a_glance else rows(call, nodes),
        total=int(np.count_nonzero(listed)),
        counts={state: int(np.count_nonzero(mask)) for state, mask in by_state.items()},
        next_cursor=cursor,
        now=call.now,
    )


def _graph_ends(call: Call) -> NDArray[np.float64]:
    lifetimes = call.governance.lifetimes
    ends = {space.id: end.at.timestamp() for space in call.gate.spaces() if (end := lifetimes.end(space))}
    return call.indexes.catalog.by_label(lambda label: ends.get(label.space, _NEVER))


def _by_state(call: Call, request: RetentionRequest) -> dict[RetentionState, Mask]:
    catalog, now = call.indexes.catalog, call.now.timestamp()
    live = readable(call, request.space, request.level)
    # A store's bare names have no countdown of their own.
    runs = [space.id for space in call.graph.spaces if space.kind == "run"]
    live &= catalog.recallable | catalog.in_spaces(runs) | np.isfinite(catalog.expires_at)
    by_state: dict[RetentionState, Mask] = {
        "active": live & (catalog.expires_at > now) & ~catalog.due(call.now, Fate.ARCHIVED),
        "dormant": live & catalog.due(call.now, Fate.DORMANT),
        "archived": live & catalog.due(call.now, Fate.ARCHIVED),
    }
    if call.caller.is_reviewer:
        past_ttl = catalog.mask_of(call.graph.retention.past_ttl(call.now))
        by_state["due"] = live & catalog.due(call.now, Fate.DELETED) & ~past_ttl
        forgotten = call.graph.retention.forgotten(call.now, request.space, request.level)
        by_state["forgotten"] = catalog.mask_of(forgotten)
    return by_state
