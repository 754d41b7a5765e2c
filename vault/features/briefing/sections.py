"""Each section's candidates, best first. They are read only as far as the budget reaches."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta
from itertools import zip_longest
from typing import Any, Generic, TypeVar

import numpy as np

from vault.access.gate import Admitted
from vault.features import learning
from vault.features.briefing.memories import CurrentMemories
from vault.features.memory.durability import MOST_CHARACTERS, MOST_FACTS, transient
from vault.features.memory.successors import successors
from vault.indexes.catalog import Keys
from vault.model.base import Model
from vault.model.graph import Node
from vault.operations.briefing import Current, Fact, Stated, Term
from vault.text.cues.blockers import says_resolved
from vault.text.traits import BLOCKS, DEFINES, MAY_GO_STALE, PREFERS

SOON = timedelta(days=7)
IMPORTANT = 0.8
_BATCH = 16
_MOST_EXAMINED = 300
_MOST_BLOCKERS_CHECKED = 20

Built = TypeVar("Built", bound=Model)


@dataclass(frozen=True)
class Draft(Generic[Built]):
    """A part of the briefing whose size is known. It is built, if it fits, once its node is admitted."""

    key: int
    size: int
    build: Callable[[Admitted], Built]


@dataclass(frozen=True)
class SectionEntry:
    value: Draft[Fact] | Model | None
    under: Draft[Current] | None = None


@dataclass
class Section:
    total: int
    entries: Iterator[SectionEntry]
    shown: list[SectionEntry] = field(default_factory=list)
    lead: int = 0
    """How many of the first entries go in before any section has its share."""


class Sections:
    def __init__(self, memories: CurrentMemories, longest: int) -> None:
        self._memories = memories
        self._longest = longest
        self._catalog = memories.call.indexes.catalog
        self._in_current: set[int] = set()
        self._listed: set[int] = set()
        self._overtaken: dict[int, str] = {}
        """Blockers that a later memory seems to end, with its id."""

    def blockers(self) -> Section:
        """Open blockers. An entity of that type stands for its facts, until the newest says "resolved"."""
        memories, marked = self._memories, self._memories.with_trait(BLOCKS)
        keys = set(marked[self._catalog.is_fact[marked]].tolist())
        for entity in memories.nodes(marked[~self._catalog.is_fact[marked]][-_MOST_EXAMINED:]):
            facts = sorted(memories.facts_about(entity).tolist())
            if any(map(says_resolved, memories.nodes(facts[-1:]))):
                keys.difference_update(facts)
            else:
                keys.update(facts or [entity.key])
        self._listed |= keys
        ranked = memories.by_importance(np.fromiter(keys, np.int64))
        for node in memories.nodes(ranked[:_MOST_BLOCKERS_CHECKED]):
            later = successors(memories.call, node, memories.allowed)
            if later and later[0].judged.why and not (node.pinned or node.is_rule):
                self._overtaken[node.key] = later[0].newer.id
        return self._facts(ranked[~np.isin(ranked, list(self._overtaken))])

    def current(self) -> Section:
        """The facts of `*_Current` entities, by turns, so that a large one can't crowd out the rest."""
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
        """Ended blockers, what git contradicts, then what is transient. `current` marks its own."""
        memories = self._memories
        keys = [key for key in memories.with_trait(MAY_GO_STALE).tolist() if key not in self._in_current]
        nodes = memories.nodes(reversed(keys[-_MOST_EXAMINED:]))
        stale = [node.key for node in nodes if memories.contradicted(node)]
        stale += [node.key for node in nodes if node.key not in stale and transient(memories.call, node)]
        ended = [key for key in self._overtaken if key not in self._in_current]
        stale = list(dict.fromkeys([*ended, *stale]))
        self._listed.update(stale)
        return self._facts(np.array(stale, np.int64))

    def preferences(self, limit: int) -> Section:
        found = learning.preferences(self._memories.call, self._memories.allowed, limit)
        return self._learned(
            PREFERS,
            [Stated(id=one.memories[0], text=one.text, **self._mark(one.memories[0])) for one in found],
            limit,
        )

    def glossary(self, limit: int) -> Section:
        found = learning.glossary(self._memories.call, self._memories.allowed, limit)
        terms: list[Model] = [
            Term(id=one.memories[0], term=one.term, definition=one.definition, **self._mark(one.memories[0]))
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
        """The facts that are not blockers, current or stale, so call it after those."""
        others = self._memories.allowed & self._catalog.is_fact & ~self._catalog.mask_of(self._listed)
        keys = self._memories.by_importance(np.flatnonzero(others))
        return replace(
            self._facts(keys), lead=int(np.count_nonzero(self._catalog.importance[keys] >= IMPORTANT))
        )

    def _entity(self, entity: Node, keys: Keys) -> Iterator[SectionEntry]:
        overgrown = len(keys) > MOST_FACTS or bool(self._catalog.size[keys].sum() > MOST_CHARACTERS)
        place = self._memories.place(entity)
        under = self._draft(entity, lambda shown: Current(name=shown.text, overgrown=overgrown, **place))
        if not len(keys):
            yield SectionEntry(None, under)
        for entry in self._facts(keys, lambda _: {"location": None, "context": None, "about": []}).entries:
            yield SectionEntry(entry.value, under)

    def _facts(self, keys: Keys, fields: Callable[[Node], dict[str, Any]] = lambda _: {}) -> Section:
        memories, call = self._memories, self._memories.call
        entries = (
            SectionEntry(
                self._draft(
                    node,
                    lambda shown: memories.fact(
                        shown, self._longest, newer=self._overtaken.get(shown.key), **fields(shown)
                    ),
                )
            )
            for start in range(0, len(keys), _BATCH)
            for node in sorted(
                filter(call.gate.may_read, call.graph.nodes.by_keys(keys[start : start + _BATCH].tolist())),
                key=call.marks.demotes,
            )
        )
        return Section(len(keys), entries)

    def _mark(self, memory_id: str) -> dict[str, Any]:
        call = self._memories.call
        node = call.graph.nodes.get(memory_id) if call.marks.is_on else None
        return call.marks.of(node)._asdict() if node else {}

    def _draft(self, node: Node, build: Callable[[Admitted], Built]) -> Draft[Built]:
        return Draft(node.key, self._memories.call.gate.size_of([node], lambda shown: build(*shown)), build)

    def _learned(self, trait: str, values: list[Model], limit: int) -> Section:
        call, total = self._memories.call, len(values)
        if total == limit:
            total = len(
                call.indexes.keywords.grouped(trait, self._memories.allowed, personal=not call.gate.redacts)
            )
        return Section(total, map(SectionEntry, values))
