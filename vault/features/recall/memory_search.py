"""`memory_search`: a search that also asks a person for the secrets that it finds.

Only what the caller may read is searched, a secret by its stub. So whether the call succeeds never
depends on words that the caller may not see.
"""

import numpy as np

from vault.access.call import Call
from vault.access.views import memory_view
from vault.errors import Denied
from vault.features.approvals.reveal_many import disclose_together
from vault.features.recall.query import searching
from vault.features.recall.ranking import Hit, Ranking
from vault.indexes.catalog import Mask, Scores
from vault.model.graph import Content
from vault.model.views import Memory
from vault.model.vocabulary import Mode
from vault.operations.recall import RecallRequest, SearchReply, SearchRequest
from vault.text.language.terms import query_terms

_SAME_MEANING_COSINE = 0.6
_MOST_SECRETS = 3
"""A broad query must not bury the person in requests. Further matches stay stubs."""


def search(call: Call, request: SearchRequest) -> SearchReply:
    filters = RecallRequest(tier=request.tier, session=request.session_id)
    with searching(call, filters, request.query, by_meaning=True) as (parsed, scope):
        vector = parsed.vector
        ranked = Ranking(call, parsed, scope, set(Mode)).best(2 * request.limit + 20)
        matching = _matching(call, request.query, vector, scope.allowed, ranked)
        nodes = call.graph.nodes.by_keys(hit.key for hit in ranked)
        found = [
            (hit, node)
            for hit, node in zip(ranked, nodes, strict=True)
            if call.gate.may_read(node) and (node.key in matching or not node.sealed)
        ][: request.limit]
    if scope.refused and not matching:
        why = f"nothing that you may read matches, and the policy withholds {scope.refused} more from you"
        call.audit_later("denied", None, by="supervisor", reason=why)
        raise Denied(f"Access denied: {why}")
    secrets = [node.id for _, node in found if node.sealed][:_MOST_SECRETS]
    reason = request.reason or f"memory_search for: {call.classifier.masked(request.query)[:200]}"
    opened = disclose_together(call, secrets, reason, request.wait_seconds)
    with call.db.reading():
        # Read again, since any of them may have gone during the wait.
        current = [(hit, call.graph.nodes.get(node.id)) for hit, node in found]
        results = [
            _whole(memory_view(call, admitted, score=hit.score, modes=hit.modes), opened.get(admitted.id))
            for hit, node in current
            for admitted in call.gate.admit([node] if node else [])
        ]
    stubs = sum(memory.sealed for memory in results)
    return SearchReply(
        results=results, withheld=stubs + scope.refused + scope.archived, degraded=vector is None
    )


def _matching(call: Call, query: str, vector: Scores | None, allowed: Mask, ranked: list[Hit]) -> set[int]:
    """Those that have most of the query's words, or nearly its meaning. A rank is only relative."""
    if not ranked:
        return set()
    keys = np.array([hit.key for hit in ranked], np.int64)
    postings = call.indexes.keywords.search(query_terms(query), allowed, personal=not call.gate.redacts)
    words = sum((np.isin(keys, term.keys) for term in postings), np.zeros(len(keys)))
    matches = 2 * words > len(postings)
    if vector is not None and (vectors := call.indexes.semantic.vectors) is not None:
        matches |= vectors.similarities(vector, keys) >= _SAME_MEANING_COSINE
    return set(keys[matches].tolist())


def _whole(memory: Memory, content: Content | None) -> Memory:
    if content is None:
        return memory
    return memory.model_copy(update={**content.model_dump(include=set(Memory.model_fields)), "sealed": False})
