"""The `communities` operation."""

import numpy as np

from vault.access.call import Call
from vault.access.handler import bind
from vault.features.recall import paging
from vault.features.recall.communities import LEAST_MEMBERS, Seen, brief, opening
from vault.features.recall.search_scope import field_of
from vault.indexes.catalog import Mask
from vault.indexes.communities.ties import FULL_WEIGHT
from vault.model.views import Mention
from vault.operations.communities import (
    COMMUNITIES,
    CommunitiesReply,
    CommunitiesRequest,
    Community,
    CommunityLink,
)
from vault.operations.recall import RecallRequest

_MEMBER_LENGTH = 200
_LINKS = 8


def communities(call: Call, request: CommunitiesRequest) -> CommunitiesReply:
    index, start = call.indexes.communities, paging.rank_of(request.cursor)
    scope = RecallRequest(location=request.location, context=request.context, space=request.space)
    with call.db.transaction(durable=False):
        space_ids = field_of(call, scope).space_ids
    if request.cursor is None:
        index.catch_up(space_ids)
    with call.db.transaction(durable=False):
        call.refresh()
        field = field_of(call, scope)
        every = {
            (space, number): Seen(space, partition, number, members)
            for space in sorted(field.space_ids)
            if (partition := index.partitions.get(space))
            for number in range(len(partition.groups))
            if len(members := partition.members(number, field.allowed)) >= LEAST_MEMBERS
        }
        homes = _homes(call, request.of, every)
        listed = list(dict.fromkeys(homes.values()) if request.of else every.values())
        listed.sort(key=lambda seen: -len(seen.members))
        end = start + request.limit
        return CommunitiesReply(
            communities=[
                Community(
                    **dict(brief(call, seen, field.allowed)),
                    space=seen.space,
                    store=call.graph.label(call.graph.spaces[seen.space]),
                    members=_central(call, seen, request.members),
                    links=_links(call, seen, every, field.readable),
                )
                for seen in listed[start:end]
            ],
            total=len(listed),
            community_of={node_id: seen.id(call) for node_id, seen in homes.items()},
            updating=index.is_behind(space_ids),
            next_cursor=paging.cursor_at_rank(end) if end < len(listed) else None,
        )


def _homes(call: Call, node_ids: list[str], every: dict[tuple[str, int], Seen]) -> dict[str, Seen]:
    """An id that the caller may not read is left out, like one that is unknown or in no community."""
    homes = {}
    for node_id in node_ids:
        node = call.graph.nodes.get(node_id)
        if (
            node
            and call.gate.may_read(node)
            and (found := call.indexes.communities.partitions.get(node.space))
        ):
            number = int(found.numbers_of(np.array([node.key]))[0])
            if seen := every.get((node.space, number)):
                homes[node_id] = seen
    return homes


def _central(call: Call, seen: Seen, count: int) -> list[Mention]:
    nodes = call.gate.admit(call.graph.nodes.by_keys(seen.members[:count].tolist()), as_use=False)
    return [Mention(id=node.id, text=opening(node.text, _MEMBER_LENGTH)) for node in nodes]


def _links(call: Call, seen: Seen, every: dict[tuple[str, int], Seen], readable: Mask) -> list[CommunityLink]:
    partition, ties = seen.partition, seen.partition.crossings
    is_member = np.zeros(len(readable), np.bool_)
    is_member[partition.members(seen.number, readable)] = True
    ties = ties[is_member[ties[:, 0]] | is_member[ties[:, 1]]]
    far = np.where(is_member[ties[:, 0]], ties[:, 1], ties[:, 0]).astype(np.int64)
    weights = np.bincount(partition.numbers_of(far), ties[:, 2] * readable[far]) / FULL_WEIGHT
    strongest = [n for n in np.argsort(-weights).tolist() if weights[n] and (seen.space, n) in every]
    return [
        CommunityLink(to=every[seen.space, number].id(call), weight=round(float(weights[number]), 3))
        for number in strongest[:_LINKS]
    ]


HANDLERS = [bind(COMMUNITIES, communities)]
