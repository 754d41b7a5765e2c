"""Lists the communities of the stores in scope, with their central members and the ties between them."""

import numpy as np

from vault.access.call import Call
from vault.access.handler import bind
from vault.features.recall import paging
from vault.features.recall.communities import LEAST_MEMBERS, VisibleCommunity, community_brief, excerpt
from vault.features.recall.search_scope import search_scope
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
    filters = RecallRequest(location=request.location, context=request.context, space=request.space)
    with call.db.reading():
        space_ids = search_scope(call, filters).space_ids
    if request.cursor is None:
        index.catch_up(space_ids)
    with call.db.reading():
        call.refresh()
        scope = search_scope(call, filters)
        every = {
            (space, number): VisibleCommunity(space, partition, number, members)
            for space in sorted(scope.space_ids)
            if (partition := index.partitions.get(space))
            for number in range(len(partition.groups))
            if len(members := partition.members(number, scope.allowed)) >= LEAST_MEMBERS
        }
        community_by_id = _community_by_id(call, request.of, every)
        listed = list(dict.fromkeys(community_by_id.values()) if request.of else every.values())
        listed.sort(key=lambda community: -len(community.members))
        end = start + request.limit
        return CommunitiesReply(
            communities=[
                Community(
                    **dict(community_brief(call, community, scope.allowed)),
                    space=community.space,
                    store=call.graph.label(call.graph.spaces[community.space]),
                    members=_central(call, community, request.members),
                    links=_links(call, community, every, scope.readable),
                )
                for community in listed[start:end]
            ],
            total=len(listed),
            community_of={node_id: community.id(call) for node_id, community in community_by_id.items()},
            updating=index.is_behind(space_ids),
            next_cursor=paging.cursor_at_rank(end) if end < len(listed) else None,
        )


def _community_by_id(
    call: Call, node_ids: list[str], every: dict[tuple[str, int], VisibleCommunity]
) -> dict[str, VisibleCommunity]:
    """An id that the caller may not read is left out, like one that is unknown or in no community."""
    community_by_id = {}
    for node_id in node_ids:
        node = call.graph.nodes.get(node_id)
        if (
            node
            and call.gate.may_read(node)
            and (found := call.indexes.communities.partitions.get(node.space))
        ):
            number = int(found.numbers_of(np.array([node.key]))[0])
            if community := every.get((node.space, number)):
                community_by_id[node_id] = community
    return community_by_id


def _central(call: Call, community: VisibleCommunity, count: int) -> list[Mention]:
    nodes = call.gate.admit(call.graph.nodes.by_keys(community.members[:count].tolist()), as_use=False)
    return [Mention(id=node.id, text=excerpt(node.text, _MEMBER_LENGTH)) for node in nodes]


def _links(
    call: Call, community: VisibleCommunity, every: dict[tuple[str, int], VisibleCommunity], readable: Mask
) -> list[CommunityLink]:
    partition, ties = community.partition, community.partition.crossings
    is_member = np.zeros(len(readable), np.bool_)
    is_member[partition.members(community.number, readable)] = True
    ties = ties[is_member[ties[:, 0]] | is_member[ties[:, 1]]]
    far = np.where(is_member[ties[:, 0]], ties[:, 1], ties[:, 0]).astype(np.int64)
    weights = np.bincount(partition.numbers_of(far), ties[:, 2] * readable[far]) / FULL_WEIGHT
    strongest = [n for n in np.argsort(-weights).tolist() if weights[n] and (community.space, n) in every]
    return [
        CommunityLink(to=every[community.space, number].id(call), weight=round(float(weights[number]), 3))
        for number in strongest[:_LINKS]
    ]


HANDLERS = [bind(COMMUNITIES, communities)]
