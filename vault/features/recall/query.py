"""Reads a query: its terms, the entities and the time that it names, and its meaning."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from vault.access.call import Call
from vault.access.names import entities_named
from vault.access.scope import stores_to_read
from vault.features.recall.search_scope import SearchScope, search_scope
from vault.indexes.catalog import Keys, Scores
from vault.indexes.keywords import Postings
from vault.operations.recall import RecallRequest
from vault.text.language.periods import Period, period_in
from vault.text.language.terms import query_terms, telling_terms
from vault.text.traits import about_term

# A name on so many memories says which of them are meant, but nothing of what is asked.
_COMMON_SHARE = 0.2
_COMMON_COUNT = 30
_MOST_NAMES = 8
_ASKS_WHEN = re.compile(
    r"\s*(?:(?:since |until )?when|how long|(?:in |on )?(?:what|which) (?:day|date|time|week|month|year))\b",
    re.IGNORECASE,
)


@dataclass
class ParsedQuery:
    gist: str
    """The query without its common names. It is what is looked up and embedded."""
    postings: list[Postings]
    """For each of its terms, the memories that have it."""
    period: Period | None
    asks_when: bool
    entities: list[int]
    """The keys of the entities that it names."""
    about: list[Keys]
    """For each of those names, the memories about it."""
    vector: Scores | None = None

    @property
    def is_only_about_time(self) -> bool:
        """Whether it asks for little but a period, as in "what did we decide last week?"."""
        return self.period is not None and len(telling_terms(self.gist.replace(self.period.phrase, " "))) <= 1


@contextmanager
def searching(
    call: Call, request: RecallRequest, query: str, *, by_meaning: bool
) -> Iterator[tuple[ParsedQuery, SearchScope]]:
    """Parses the query and opens a transaction to rank in.

    The model runs while the words are looked up, and no transaction waits for it. If anything was committed
    before it ended, they are looked up again.
    """
    semantic = call.indexes.semantic
    if by_meaning:
        semantic.catch_up(_stores(call, request) if semantic.serving.waiting else (), call.caller.agent)
    model = semantic.serving
    # Which names are common is known only inside, so the model starts from those of earlier queries.
    cache_key = (call.caller.project_ids, request.location, request.context, request.space)
    gist = _without(query, set(call.indexes.keywords.common_names.get(cache_key, ())))

    def read() -> tuple[ParsedQuery, SearchScope]:
        scope = search_scope(call, request)
        return _read(call, query, scope, call.indexes.keywords.common_names_in(cache_key)), scope

    with ThreadPoolExecutor(1, "query") as beside:
        embedding = beside.submit(semantic.embed, gist) if by_meaning else None
        with call.db.reading():
            (parsed, scope), commits = read(), call.db.commits
    vector = embedding.result() if embedding else None
    if vector is not None and parsed.gist != gist:
        vector = semantic.embed(parsed.gist)
    with call.db.reading():
        if call.db.commits != commits:
            call.refresh()
            parsed, scope = read()
        parsed.vector = vector if model is semantic.serving else None
        yield parsed, scope


def _stores(call: Call, request: RecallRequest) -> set[str]:
    with call.db.reading():
        return {space.id for space in stores_to_read(call, request)}


def _without(query: str, names: set[str]) -> str:
    gist = query
    for name in sorted(names, key=lambda name: (-len(name), name)):
        gist = re.sub(rf"(?<![\w/.-]){re.escape(name)}(?:['\u2019]s)?(?![\w/-]) ?", "", gist, flags=re.I)
    return gist if gist != query and telling_terms(gist) else query


def _read(call: Call, query: str, scope: SearchScope, common_so_far: set[str]) -> ParsedQuery:
    entities = [
        node
        for node in entities_named(call.graph.nodes, scope.space_ids, query)
        if scope.readable[node.key] and call.gate.may_match(node)
    ]
    common = max(_COMMON_COUNT, _COMMON_SHARE * np.count_nonzero(scope.allowed))
    about, common_here = [], set()
    for name in list(dict.fromkeys(node.text.casefold() for node in entities))[:_MOST_NAMES]:
        keys = call.indexes.keywords.having(about_term(name), scope.allowed, personal=not call.gate.redacts)
        about += [keys] if len(keys) else []
        common_so_far.discard(name)
        common_here |= {name} if len(keys) >= common else set()
    common_so_far |= common_here
    gist = _without(query, common_here)
    return ParsedQuery(
        gist=gist,
        postings=call.indexes.keywords.search(
            query_terms(gist), scope.allowed, personal=not call.gate.redacts
        ),
        period=period_in(query, call.now.astimezone(call.zone)),
        asks_when=bool(_ASKS_WHEN.match(query)),
        entities=[node.key for node in entities],
        about=about,
    )
