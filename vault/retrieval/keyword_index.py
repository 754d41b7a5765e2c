"""Keyword search. FTS5 keeps the postings, in the same transaction as the node.

A query never becomes FTS syntax: each term is looked up by equality. BM25 is computed here, over
what the caller may read, so that a score says nothing about any other memory.
"""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from vault.model.graph import Node
from vault.retrieval.catalog import Keys, Mask, Scores
from vault.retrieval.searchable import impersonal, is_searchable, reads_the_same, searchable_text
from vault.retrieval.terms import TERMS_VERSION, index_terms

if TYPE_CHECKING:
    from vault.engine import Engine

_SATURATION = 1.2
_LENGTH_WEIGHT = 0.4
_REBUILD_BATCH = 1000
_PERSONAL = "\u00a4"
"""Marks a term that comes from personal data. No query's term can start with it."""
_LAST_CHARACTER = "\U0010ffff"


@dataclass(frozen=True)
class Postings:
    keys: Keys
    scores: Scores
    rarity: float


class KeywordIndex:
    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self._db = engine.db
        self._graph = engine.graph
        if self._db.local("terms_version") != TERMS_VERSION:
            self.rebuild()

    def watch(self, old: Node | None, new: Node | None) -> None:
        if reads_the_same(old, new):
            return
        if old is not None and is_searchable(self._engine, old):
            self._db.execute("DELETE FROM node_terms WHERE rowid = ?", (old.key,))
        if new is not None and is_searchable(self._engine, new):
            terms = " ".join(self._terms(new))
            self._db.execute("INSERT INTO node_terms (rowid, terms) VALUES (?, ?)", (new.key, terms))

    def rebuild(self) -> None:
        self._db.execute("DELETE FROM node_terms")
        last_key = 0
        while nodes := self._graph.nodes.where("key > ? ORDER BY key LIMIT ?", (last_key, _REBUILD_BATCH)):
            for node in nodes:
                self.watch(None, node)
            last_key = nodes[-1].key
        self._db.set_local("terms_version", TERMS_VERSION)

    def search(self, terms: list[str], allowed: Mask, *, personal: bool) -> list[Postings]:
        """One entry for each term. A last term with no match is tried as a prefix: it may be half typed."""
        catalog = self._engine.catalog
        total = int(np.count_nonzero(allowed))
        mean_size = max(float(catalog.size @ allowed) / max(total, 1), 1.0)
        found = []
        for term in terms:
            uses = self._uses("term = ?", [term], allowed)
            if personal:
                uses = np.concatenate([uses, self._uses("term = ?", [_PERSONAL + term], allowed)])
            if not len(uses) and term == terms[-1] and len(term) > 2:
                uses = self._uses("term >= ? AND term <= ?", [term, term + _LAST_CHARACTER], allowed)
            keys, counts = np.unique(uses, return_counts=True)
            rarity = math.log(1 + (total - len(keys) + 0.5) / (len(keys) + 0.5))
            damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * catalog.size[keys] / mean_size)
            scores = rarity * counts * (_SATURATION + 1) / (counts + damping)
            found.append(Postings(keys, scores.astype(np.float32), rarity))
        return found

    def _uses(self, condition: str, parameters: list[str], allowed: Mask) -> Keys:
        listed = self._db.value(f"SELECT group_concat(doc) FROM term_uses WHERE {condition}", parameters)
        keys = np.fromstring(listed or "", np.int64, sep=",")
        return keys[allowed[keys]]

    def _terms(self, node: Node) -> list[str]:
        def terms_of(source: Node) -> list[str]:
            return index_terms(" ".join([searchable_text(source), *source.tags]))

        redacted = impersonal(self._engine, node)
        terms = terms_of(redacted)
        if redacted is not node:
            terms += [_PERSONAL + term for term in sorted(set(terms_of(node)) - set(terms))]
        return terms
