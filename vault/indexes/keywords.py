"""Keyword search. FTS5 keeps the postings, in the same transaction as the node.

A query never becomes FTS syntax: each term is looked up by equality. BM25 is computed here, over
what the caller may read, so that a score says nothing about any other memory.
"""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from vault.indexes.catalog import Keys, Mask, Scores
from vault.indexes.corpus import Corpus
from vault.indexes.postings_cache import PostingsCache
from vault.indexes.searchable import reads_the_same, searchable_text
from vault.model.graph import Node
from vault.model.vocabulary import Level
from vault.storage.term_traces import erasing_term_traces
from vault.text.language.terms import TERMS_VERSION, index_terms, telling_terms
from vault.text.traits import trait_terms

_SATURATION = 1.2
_LENGTH_WEIGHT = 0.3
_MOST_SCOPES = 256
_REBUILD_BATCH = 1000
_PERSONAL = "\u00a4"
"""Marks a term that comes from personal data. No query's term can start with it."""
_IN_SESSION = "\u00a6"
"""Marks a session's terms, so that a search for memories never reads them."""
_MOST_REPEATS = 4
_LAST_CHARACTER = "\U0010ffff"


@dataclass(frozen=True)
class Postings:
    term: str
    keys: Keys
    """In ascending order."""
    strengths: Scores
    """About 1 for one use in a text of ordinary length."""
    rarity: float

    def of(self, keys: Keys) -> Scores:
        if not len(self.keys):
            return np.zeros(keys.shape, np.float32)
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.strengths[places], np.float32(0))


class KeywordIndex:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._db = corpus.db
        self._graph = corpus.graph
        self._cache = PostingsCache(corpus.db)
        self.common_names: dict[object, set[str]] = {}
        """By the scope of a search. Only a hint, so any erasure empties it."""
        if self._db.local("terms_version") != TERMS_VERSION:
            self.rebuild()

    def watch(self, old: Node | None, new: Node | None) -> None:
        if reads_the_same(old, new):
            return
        if old is not None and self._corpus.is_searchable(old):
            self._db.execute("DELETE FROM node_terms WHERE rowid = ?", (old.key,))
            self._cache.clear()
            self._db.on_commit(self.common_names.clear)
        if new is not None and self._corpus.is_searchable(new):
            terms = self._terms(new)
            self._db.execute(
                "INSERT INTO node_terms (rowid, terms) VALUES (?, ?)", (new.key, " ".join(terms))
            )
            self._cache.add(new.key, terms)

    def rebuild(self) -> None:
        self._db.execute("DELETE FROM node_terms")
        self._cache.clear()
        last_key = 0
        while nodes := self._graph.nodes.after(last_key, _REBUILD_BATCH):
            for node in nodes:
                self.watch(None, node)
            last_key = nodes[-1].key
        self._db.set_local("terms_version", TERMS_VERSION)

    def fits(self, node: Node, stored: str) -> bool:
        """Whether stored terms match the node. Which of them count as personal varies with the policy."""
        if node.read_level is not Level.SENSITIVE:
            return stored == " ".join(_terms_of(node))
        return set(_terms_of(node)) <= {term.removeprefix(_PERSONAL) for term in stored.split(" ")}

    def index_again(self, keys: list[int]) -> None:
        self._cache.clear()
        for key in keys:
            with erasing_term_traces(self._db, key):
                self._db.execute("DELETE FROM node_terms WHERE rowid = ?", (key,))
        for node in self._graph.nodes.by_keys(keys):
            self.watch(None, node)

    def search(self, terms: list[str], allowed: Mask, *, personal: bool) -> list[Postings]:
        """One entry for each term. A last term with no match is tried as a prefix: it may be half typed."""
        catalog = self._corpus.catalog
        total = int(np.count_nonzero(allowed))
        mean_size = max(float(catalog.size @ allowed) / max(total, 1), 1.0)
        found = []
        for term in terms:
            uses = self._uses(term, allowed, personal)
            if not len(uses) and term == terms[-1] and len(term) > 2:
                uses = self._stored("term >= ? AND term <= ?", [term, term + _LAST_CHARACTER])
                uses = uses[allowed[uses]]
            keys, counts = np.unique(uses, return_counts=True)
            rarity = math.log(1 + (total - len(keys) + 0.5) / (len(keys) + 0.5))
            damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * catalog.size[keys] / mean_size)
            strengths = counts * (_SATURATION + 1) / (counts + damping)
            found.append(Postings(term, keys, strengths.astype(np.float32), rarity))
        return found

    def common_names_in(self, scope: object) -> set[str]:
        if len(self.common_names) > _MOST_SCOPES:
            self.common_names.clear()
        return self.common_names.setdefault(scope, set())

    def having(self, trait: str, allowed: Mask, *, personal: bool = False) -> Keys:
        return self._uses(trait, allowed, personal)

    def in_sessions(self, term: str) -> Keys:
        """A key for each use in any session, readable or not."""
        return self._all_uses(_IN_SESSION + term)

    def grouped(self, trait: str, allowed: Mask, *, personal: bool) -> dict[str, list[int]]:
        """The allowed keys under each term that starts with `trait`, by the rest of that term."""
        groups: dict[str, list[int]] = {}
        for prefix in (trait, _PERSONAL + trait) if personal else (trait,):
            query = "SELECT term, doc FROM term_uses WHERE term >= ? AND term <= ?"
            for term, key in self._db.rows(query, (prefix, prefix + _LAST_CHARACTER)):
                if allowed[key]:
                    groups.setdefault(term.removeprefix(prefix), []).append(key)
        return groups

    def _uses(self, term: str, allowed: Mask, personal: bool) -> Keys:
        keys = self._all_uses(term)
        if personal:
            keys = np.concatenate([keys, self._all_uses(_PERSONAL + term)])
        return keys[allowed[keys]]

    def _all_uses(self, term: str) -> Keys:
        return self._cache.get(term, lambda: self._stored("term = ?", [term]))

    def _stored(self, condition: str, parameters: list[str]) -> Keys:
        listed = self._db.value(f"SELECT group_concat(doc) FROM term_uses WHERE {condition}", parameters)
        return np.fromstring(listed or "", np.int64, sep=",")

    def _terms(self, node: Node) -> list[str]:
        redacted = self._corpus.impersonal(node)
        terms = _terms_of(redacted)
        if redacted is not node:
            terms += [_PERSONAL + term for term in sorted(set(_terms_of(node)) - set(terms))]
        return terms


def _terms_of(node: Node) -> list[str]:
    if node.session_id:
        counts = Counter(telling_terms(searchable_text(node)))
        return [
            _IN_SESSION + term for term, count in counts.items() for _ in range(min(count, _MOST_REPEATS))
        ]
    return index_terms(" ".join([searchable_text(node), *node.tags])) + trait_terms(node)
