"""The memories that one recall may give: the gate and every filter, applied before any ranking."""

from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from vault.access.call import Call
from vault.access.scope import stores_to_read
from vault.errors import Invalid
from vault.indexes.catalog import Mask
from vault.model.times import bounds, last_moment
from vault.model.vocabulary import Fate, Level
from vault.operations.recall import RecallRequest


@dataclass(frozen=True)
class SearchScope:
    space_ids: list[str]
    readable: Mask
    """Every live node in scope that the caller may read, filtered or not."""
    filtered: Mask
    """Those that pass the filters."""
    allowed: Mask
    """Those of them that say something by themselves, unlike a bare name."""
    moment: datetime
    """The time at which an edge must hold."""
    refused: int
    archived: int
    """Neither count depends on the query or a filter, so neither can be used to probe."""


def search_scope(call: Call, request: RecallRequest) -> SearchScope:
    catalog = call.indexes.catalog
    space_ids = {space.id for space in stores_to_read(call, request)}
    live = catalog.in_spaces(space_ids) & ~catalog.due(call.now, Fate.DELETED)
    cleared = live & catalog.where_label(
        lambda label: label.space in space_ids and call.gate.may_read_label(label)
    )
    readable = cleared if call.caller.is_reviewer else cleared & ~catalog.due(call.now, Fate.ARCHIVED)
    current = catalog.recallable & (catalog.superseded_at == np.inf)
    live_count, cleared_count, readable_count = (
        int(np.count_nonzero(mask & current)) for mask in (live, cleared, readable)
    )
    filtered = _filtered(call, request, list(space_ids), readable)
    return SearchScope(
        space_ids=list(space_ids),
        readable=readable,
        filtered=filtered,
        allowed=filtered & catalog.recallable,
        moment=last_moment(request.as_of, UTC) if request.as_of else call.now,
        refused=live_count - cleared_count,
        archived=cleared_count - readable_count,
    )


def _filtered(call: Call, request: RecallRequest, space_ids: list[str], readable: Mask) -> Mask:
    catalog = call.indexes.catalog

    def having(facet: str, values: list[str]) -> Mask:
        nodes = call.graph.nodes
        if call.gate.redacts:
            values = [value for value in values if call.classifier.masked(value) == value]
        return catalog.mask_of(
            key for value in values for key in nodes.keys_with(facet, value.strip(), space_ids)
        )

    since, until = bounds(request.since, request.until, call.zone)
    if since and until and until < since:
        raise Invalid("until: is before since; swap them")
    if request.as_of is None:
        allowed: Mask = readable & (catalog.superseded_at == np.inf)
    else:
        then = last_moment(request.as_of, call.zone).timestamp()
        allowed = readable & ((catalog.at <= then) | ~catalog.recallable) & (catalog.superseded_at > then)
    if request.tier is not None:
        call.gate.check_tier(request.tier)
        allowed &= catalog.where_label(lambda label: label.tier is request.tier)
    if request.level is not None:
        # A secret's label has the level of its stub.
        sealed = having("sealed", ["yes"])
        labelled = catalog.where_label(lambda label: label.level is request.level)
        allowed &= sealed if request.level is Level.SECRET else labelled & ~sealed
    if request.by is not None:
        writer = request.by.strip().casefold()
        wrote_first = catalog.where_label(lambda label: label.author.casefold() == writer)
        allowed &= wrote_first | having("also_by", [writer])
    if since is not None:
        allowed &= catalog.at >= since.timestamp()
    if until is not None:
        allowed &= catalog.at <= until.timestamp()
    if request.session is not None:
        allowed &= having("session", [request.session])
    if request.about:
        allowed &= having("about", request.about)
    for tag in request.tags:
        allowed &= having("tag", [tag])
    return allowed
