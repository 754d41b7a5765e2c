"""Each section's candidates, best first. They are read only as far as the budget reaches."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import zip_longest
from typing import Any

import numpy as np

from vault.features import learning as listing
from vault.features.briefing.memories import CurrentMemories
from vault.features.memory.durability import MOST_CHARACTERS, MOST_FACTS
from vault.indexes.catalog import Keys
from vault.model.base import Model
from vault.model.graph import Node
from vault.operations.briefing import Current, Stated, Term
from vault.text.cues.blockers import says_resolved
from vault.text.traits import BLOCKS, DEFINES, MAY_GO_STALE, PREFERS

SOON = timedelta(days=7)
_BATCH = 16
_MOST_EXAMINED = 300


@dataclass(frozen=True)
class SectionEntry:
    value: Model | None
    nodes: tuple[Node, ...] = ()
    """To be admitted if it is shown."""
    under: Current | None = None


@dataclass
class Section:
    total: int
    entries: Iterator[SectionEntry]
    shown: list[SectionEntry] = field(default_factory=list)


class Sections:
    def __init__(self, memories: CurrentMemories, longest: int) -> None:
        self._memories = memories
        self._longest = longest
        self._catalog = memories.call.indexes.catalog
        self._in_current: set[int] = set()
        self._listed: set[int] = set()

    def blockers(self) -> Section:
        """An entity whose type is blocker stands for its facts, until the newest says that it is resolved."""
        memories, marked = self._memories, self._memories.with_trait(BLOCKS)
        keys = set(marked[self._catalog.is_fact[marked]].tolist())
        for entity in memories.nodes(marked[~self._catalog.is_fact[marked]][-_MOST_EXAMINED:]):
            facts = sorted(memories.facts_about(entity).tolist())
            if any(map(says_resolved, memories.nodes(facts[-1:]))):
                keys.difference_update(facts)
            else:
                keys.update(facts or [entity.key])
        self._listed |= keys
        return self._facts(memories.by_importance(np.fromiter(keys, np.int64)))

    def current(self) -> Section:
        """The entities take turns, so that an overgrown one can't crowd out the rest."""
        total, turns = 0, []
        for entity in self._memories.current_entities():
            keys = self._memories.by_importance(self._memories.facts_about(entity))
            if len(keys) or entity.recallable:
                total += max(len(keys), 1)
                turns.append(self._entity(entity, keys))
                self._in_current.update(keys.tolist())
        self._listed |= self._in_current
        return Section(total, (entry for turn in zip_longest(*turns) for entry in turn if entry))

    def stale(self) -> Section:
        """The newest are examined. What `current` holds is marked there."""
        keys = [
            key for key in self._memories.with_trait(MAY_GO_STALE).tolist() if key not in self._in_current
        ]
        nodes = self._memories.nodes(reversed(keys[-_MOST_EXAMINED:]))
        facts = [(self._memories.fact(node, self._longest), node) for node in nodes]
        marked = [(fact, node) for fact, node in facts if fact.contradicted or fact.transient]
        marked.sort(key=lambda pair: not pair[0].contradicted)
        self._listed.update(node.key for _, node in marked)
        return Section(len(marked), (SectionEntry(fact, (node,)) for fact, node in marked))

    def preferences(self, limit: int) -> Section:
        found = listing.preferences(self._memories.call, self._memories.spaces, limit)
        return self._learned(PREFERS, [Stated(id=one.memories[0], text=one.text) for one in found], limit)

    def glossary(self, limit: int) -> Section:
        found = listing.glossary(self._memories.call, self._memories.spaces, limit)
        terms: list[Model] = [
            Term(id=one.memories[0], term=one.term, definition=one.definition)
            for one in sorted(found, key=lambda one: -one.evidence)
        ]
        return self._learned(DEFINES, terms, limit)

    def expiring(self) -> Section:
        ends, now = self._catalog.expires_at, self._memories.call.now
        soon = (ends > now.timestamp()) & (ends <= (now + SOON).timestamp())
        keys = np.flatnonzero(self._memories.allowed & self._catalog.recallable & soon)
        return self._facts(keys[np.argsort(ends[keys])], lambda node: {"expires_at": node.expires_at})

    def stored_after(self, key: int) -> Section:
        keys = np.flatnonzero(self._memories.allowed & self._catalog.recallable)
        return self._facts(self._memories.by_importance(keys[keys > key]), lambda node: {"by": node.author})

    def recent(self) -> Section:
        """Less the blockers, current facts and stale facts, so call it after those."""
        others = self._memories.allowed & self._catalog.is_fact & ~self._catalog.mask_of(self._listed)
        return self._facts(self._memories.by_importance(np.flatnonzero(others)))

    def _entity(self, entity: Node, keys: Keys) -> Iterator[SectionEntry]:
        overgrown = len(keys) > MOST_FACTS or bool(self._catalog.size[keys].sum() > MOST_CHARACTERS)
        under = Current(name=entity.text, overgrown=overgrown, **self._memories.place(entity))
        if not len(keys):
            yield SectionEntry(None, (entity,), under)
        for entry in self._facts(keys, lambda _: {"location": None, "context": None, "about": []}).entries:
            yield SectionEntry(entry.value, (entity, *entry.nodes), under)

    def _facts(self, keys: Keys, fields: Callable[[Node], dict[str, Any]] = lambda _: {}) -> Section:
        entries = (
            SectionEntry(self._memories.fact(node, self._longest, **fields(node)), (node,))
            for start in range(0, len(keys), _BATCH)
            for node in self._memories.nodes(keys[start : start + _BATCH])
        )
        return Section(len(keys), entries)

    def _learned(self, trait: str, values: list[Model], limit: int) -> Section:
        call, total = self._memories.call, len(values)
        if total == limit:
            total = len(
                call.indexes.keywords.grouped(trait, self._memories.allowed, personal=not call.gate.redacts)
            )
        return Section(total, map(SectionEntry, values))
