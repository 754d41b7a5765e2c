"""What only the reviewer may do to a countdown. Each call changes all of its memories, or none."""

from datetime import datetime, timedelta

from vault.access.call import Call
from vault.errors import Conflict, Denied, Invalid, NotFound
from vault.features.retention.corrections import end_correction
from vault.features.retention.rows import can_be_saved, rows
from vault.features.sessions.search import quoting
from vault.model.graph import Node
from vault.model.times import format_time, last_moment
from vault.model.vocabulary import State
from vault.operations.retention import ExtendRequest, Overridden, Purged, SomeMemories

_FURTHEST = timedelta(days=36_500)


def extend(call: Call, request: ExtendRequest) -> Overridden:
    extended = []
    for node in _counting(call, request):
        end = _later_end(call, node, request)
        ttl = {"ttl_at": end} if node.ttl_at and node.ttl_at < end else {}
        extended.append(call.write.override(node, "extended", kept_until=end, **ttl))
    return _overridden(call, extended)


def pin(call: Call, request: SomeMemories) -> Overridden:
    pinned = []
    for node in _counting(call, request):
        if not call.governance.countdown.may_pin(node):
            raise Denied(
                f"{node.id} is in a run graph, where temporal_retention.enforce_mandatory_expiry allows "
                "only public nodes to be pinned; use `lockleaf retention extend`"
            )
        is_done = node.pinned and node.ttl_at is None
        pinned.append(node if is_done else call.write.override(node, "pinned", pinned=True, ttl_at=None))
    return _overridden(call, pinned)


def unpin(call: Call, request: SomeMemories) -> Overridden:
    """The period starts afresh, or a memory that was long pinned would end on the spot."""
    unpinned = [
        call.write.override(node, "unpinned", pinned=False, restored_at=call.now) if node.pinned else node
        for node in _counting(call, request)
    ]
    return _overridden(call, unpinned)


def restore(call: Call, request: SomeMemories) -> Overridden:
    restored = []
    for node in _unforgotten(call, request):
        if not _is_archived(call, node):
            raise Conflict(f"{node.id} is not archived; `lockleaf archive list` shows what is")
        # Never before its archiving, in case the clock has been set back since.
        restored_at = max(call.now, node.archived_at or call.now)
        restored.append(call.write.override(node, "restored", restored_at=restored_at))
    return Overridden(memories=rows(call, restored))


def purge(call: Call, request: SomeMemories) -> Purged:
    nodes = _stored(call, request)
    sessions = quoting(call, nodes)
    for node in nodes:
        # Read again, since it may have corrected one of the others.
        for current in call.graph.nodes.by_keys([node.key]):
            end_correction(call, current)
            call.write.purge(current, "reviewer")
    return Purged(purged=[node.id for node in nodes], sessions=sessions)


def _overridden(call: Call, nodes: list[Node]) -> Overridden:
    for space_id in {node.space for node in nodes}:
        call.governance.lifetimes.refresh_hold(call.graph.spaces[space_id])
    return Overridden(memories=rows(call, nodes))


def _later_end(call: Call, node: Node, request: ExtendRequest) -> datetime:
    if node.expires_at is None:
        why = "is pinned" if node.pinned else "has no countdown"
        raise Conflict(f"{node.id} {why}, so there is nothing to extend; leave it out")
    start = max(node.expires_at, call.now)
    period = timedelta(days=call.policy.retention(node.level).max_retention_days)
    end = last_moment(request.until, call.zone) if request.until else start + (request.by or period)
    if end <= start:
        raise Invalid(f"until: would not lengthen {node.id}; give a time after {format_time(start)}")
    if end - call.now > _FURTHEST:
        raise Invalid(f"that would keep {node.id} for over 100 years; use `lockleaf retention pin`")
    return end


def _counting(call: Call, request: SomeMemories) -> list[Node]:
    nodes = _unforgotten(call, request)
    for node in nodes:
        if _is_archived(call, node):
            raise Conflict(f"{node.id} is archived; first run `lockleaf archive restore {node.id}`")
    return nodes


def _unforgotten(call: Call, request: SomeMemories) -> list[Node]:
    nodes = _stored(call, request)
    for node in nodes:
        if node.merged_into:
            raise Conflict(f"{node.id} was merged into {node.merged_into}; give that id instead")
        if not can_be_saved(call, node):
            raise NotFound(f"{node.id} is past its ttl, or was forgotten too long ago; store it again")
        if node.forgotten_at:
            raise Conflict(f"{node.id} is forgotten; first run `lockleaf undo {node.id}`")
    return nodes


def _stored(call: Call, request: SomeMemories) -> list[Node]:
    found = {}
    for number, node_id in enumerate(request.ids, 1):
        node = call.graph.nodes.get(node_id.lower())
        if node is None:
            # What was typed is not quoted: it may be the text of the very secret that is to go.
            which = f"id number {number}" if len(request.ids) > 1 else "that id"
            raise NotFound(f"no memory has {which}, so nothing was changed; see `lockleaf retention list`")
        found[node.id] = node
    return list(found.values())


def _is_archived(call: Call, node: Node) -> bool:
    return not node.is_gone(call.now) and node.state(call.now) is State.ARCHIVED
