"""Recall: filter, rank, pass the gate, fit the budget."""

from functools import partial
from math import inf

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.access.scope import stores_to_read
from vault.access.views import memory_view
from vault.errors import Invalid
from vault.features.projects.notes import project_notes
from vault.features.recall import paging
from vault.features.recall.advice import nothing_found
from vault.features.recall.budget import SHORTENED, Budget, shortened
from vault.features.recall.communities import communities_of, community_brief
from vault.features.recall.contradictions import contradicting
from vault.features.recall.modes.pattern import keys_matching
from vault.features.recall.newer_first import COMPARED, newer_first
from vault.features.recall.past_sessions import session_page, sessions_for
from vault.features.recall.query import ParsedQuery, searching
from vault.features.recall.ranking import BY_TEXT, Hit, Ranking
from vault.features.recall.search_scope import SearchScope, search_scope
from vault.features.recall.staleness import demoted, whole_blocks
from vault.indexes.catalog import Scores
from vault.indexes.semantic.index import EMBEDDING
from vault.limits import BYTES_PER_TOKEN
from vault.model.views import Memory, Mention
from vault.model.vocabulary import Mode
from vault.operations.recall import CommunityBrief, RecallReply, RecallRequest
from vault.text.passage import passage

_MENTION_BYTES = 200
_TOP_RESULTS = 3
_MOST_COMMUNITIES = 2


def recall(call: Call, request: RecallRequest) -> RecallReply:
    reply = call.marks.settled(partial(_recall, call, request))
    reply.notes += call.marks.notes
    return reply


def _recall(call: Call, request: RecallRequest) -> RecallReply:
    query = (request.query or "").strip()
    if request.id is not None:
        if query:
            raise Invalid("id: give either a query or an id, not both")
        return _one(call, request, request.id)
    modes = set(request.modes or Mode)
    if modes == {Mode.PATTERN} and request.pattern is None:
        raise Invalid('pattern: is required by the pattern mode, as in (x)-[:cause_effect]->("outage")')
    by_meaning = bool(query) and (Mode.SEMANTIC in modes or not modes & BY_TEXT)
    if query and Mode.COMMUNITY in modes and not modes & BY_TEXT:
        _await_communities(call, request)
    matched = _matched(call, request)
    with searching(call, request, query, by_meaning=by_meaning) as (parsed, scope):
        catalog = call.indexes.catalog
        # One more than is asked for tells whether there is a next page.
        if query:
            start = paging.rank_of(request.cursor)
            ranking = Ranking(call, parsed, scope, modes | ({Mode.PATTERN} if matched else set()))
            fitting = [key for key in matched if scope.filtered[key]]
            end = start + request.limit + 1
            best = ranking.best(whole_blocks(call, max(end, COMPARED)), fitting)
            # Whoever asks about a time wants what held then.
            ranked = demoted(call, newer_first(call, best, keep_order=parsed.period is not None))[start:end]
        else:
            among = scope.filtered & catalog.mask_of(matched) if request.pattern else scope.allowed
            keys = paging.newest_first(catalog, among, request.cursor, request.limit + 1)
            ranked = [Hit(key, 1.0, [Mode.PATTERN]) if request.pattern else Hit(key) for key in keys]
        sessions = sessions_for(call, request, parsed.vector) if query else []
        if sessions:
            left = request.budget_tokens - sum(map(paging.tokens_in, sessions))
            request = request.model_copy(update={"budget_tokens": max(left, 1)})
        results, taken, room = _within_budget(call, request, parsed, ranked[: request.limit], scope)
        communities = _communities(call, ranked[:taken], scope, room) if query else []
        cursor = None
        if taken < len(ranked):
            last_key = ranked[taken - 1].key
            cursor = paging.cursor_at_rank(start + taken) if query else paging.cursor_after(catalog, last_key)
        shortfall = _shortfall(call, scope, parsed.vector) if by_meaning else None
    nothing = (
        None
        if ranked or sessions or request.cursor or not (query or request.pattern)
        else nothing_found(call, query)
    )
    cut = SHORTENED if any(memory.shortened for memory in results) else None
    stubs = sum(memory.sealed for memory in results)
    return RecallReply(
        results=results,
        sessions=sessions,
        communities=communities,
        withheld=stubs + scope.refused + scope.archived,
        truncated=taken < min(len(ranked), request.limit) or cut is not None,
        degraded=shortfall is not None,
        next_cursor=cursor,
        notes=[
            note
            for note in (nothing, cut, shortfall, *_withheld_notes(stubs, scope), *project_notes(call))
            if note
        ],
    )


def _one(call: Call, request: RecallRequest, memory_id: str) -> RecallReply:
    with call.db.reading():
        node = call.gate.find(memory_id, sessions=True)
        if node.head:
            return session_page(call, node, request)
        memory = memory_view(call, call.gate.require(node), score=1.0)
    has_budget = "budget_tokens" in request.model_fields_set
    if has_budget and paging.tokens_in(memory) > request.budget_tokens:
        memory = shortened(memory, request.budget_tokens * BYTES_PER_TOKEN)
    return RecallReply(
        results=[memory],
        withheld=int(memory.sealed),
        truncated=memory.shortened,
        degraded=False,
        next_cursor=None,
    )


def _matched(call: Call, request: RecallRequest) -> list[int]:
    if request.pattern is None:
        return []
    with call.db.reading():
        scope = search_scope(call, request)
    return keys_matching(call, request.pattern, scope)


def _await_communities(call: Call, request: RecallRequest) -> None:
    with call.db.reading():
        space_ids = [space.id for space in stores_to_read(call, request)]
    call.indexes.communities.catch_up(space_ids)
    call.refresh()


def _communities(
    call: Call, served: list[Hit], scope: SearchScope, budget_tokens: int
) -> list[CommunityBrief]:
    top = communities_of(call, (hit.key for hit in served[:_TOP_RESULTS]), scope.space_ids, scope.allowed)
    briefs = []
    for community in list(dict.fromkeys(top.values()))[:_MOST_COMMUNITIES]:
        if budget_tokens > 0:
            described = community_brief(call, community, scope.allowed)
            budget_tokens -= paging.tokens_in(described)
            briefs += [described] if budget_tokens >= 0 else []
    return briefs


def _within_budget(
    call: Call, request: RecallRequest, parsed: ParsedQuery, ranked: list[Hit], scope: SearchScope
) -> tuple[list[Memory], int, int]:
    """The results that fit, how many of `ranked` they used up, and the tokens left.

    What doesn't fit is not served, so not counted as read.
    """
    results: list[Memory] = []
    keys = [hit.key for hit in ranked]
    against = contradicting(call, keys, scope)
    nodes = call.graph.nodes.by_keys(keys)
    budget = Budget(call, request, parsed, nodes)

    def fitted(place: int, shown: list[Admitted]) -> Memory:
        return budget.fit(place, _result(call, ranked[place], shown))

    for taken, node in enumerate(nodes):
        if not call.gate.may_read(node):
            continue
        room = budget.room if results else inf
        fitting = call.gate.admit_within(room, [node, *against[node.key]], partial(fitted, taken))
        if fitting is None:
            return results, taken, budget.room // BYTES_PER_TOKEN
        results.append(fitting[0])
        budget.room -= fitting[1]
    return results, len(ranked), budget.room // BYTES_PER_TOKEN


def _result(call: Call, hit: Hit, shown: list[Admitted]) -> Memory:
    """The first node as a result, contradicted by the rest."""
    against = [Mention(id=other.id, text=passage(other.text, _MENTION_BYTES)) for other in shown[1:]]
    return memory_view(
        call, shown[0], score=hit.score, modes=hit.modes, newer=hit.newer, contradicted_by=against
    )


def _shortfall(call: Call, scope: SearchScope, vector: Scores | None) -> str | None:
    if vector is None:
        cause = call.background.problems.get(EMBEDDING, "the model is still loading")
        return f"Searched without meaning: {cause}"
    waiting = call.indexes.semantic.count_waiting(scope.readable)
    return (
        f"Vectors are pending for {waiting} memories; until then they match by keyword only."
        if waiting
        else None
    )


def _withheld_notes(stubs: int, scope: SearchScope) -> list[str]:
    counts = {
        "Sealed results, shown as stubs: {}. Prefer use_secret, then `lockleaf run`; reveal last.": stubs,
        "Memories here that you may not read, and that were not searched: {}.": scope.refused,
        "Archived memories here, not searched until a person restores them: {}.": scope.archived,
    }
    return [wording.format(count) for wording, count in counts.items() if count]
