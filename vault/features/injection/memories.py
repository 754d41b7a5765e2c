"""The memories that may be given unasked, and those of them that name a file. Use it inside a transaction."""

import posixpath

import numpy as np

from vault.access.call import Call
from vault.access.scope import stores_to_read
from vault.features.injection.record import Item
from vault.features.learning import current
from vault.features.memory.successors import successors
from vault.features.recall.modes.text import best_places
from vault.features.recall.newer_first import newer_first
from vault.features.recall.ranking import Hit
from vault.features.recall.staleness import demoted
from vault.features.rules.rulebook import Rulebook
from vault.model.display import clipped
from vault.model.graph import Node
from vault.model.vocabulary import Level
from vault.operations.base import Scoped
from vault.text.cues.references import references
from vault.text.language.terms import query_terms

_MOST_EXAMINED = 40
_LONGEST_MARK = 120


class OpenMemories:
    """Current, not sensitive, sealed or muted, and no rule that is not in force here."""

    def __init__(self, call: Call) -> None:
        self.call = call
        catalog, nodes = call.indexes.catalog, call.graph.nodes
        spaces = [space.id for space in stores_to_read(call, Scoped())]
        self._rules = Rulebook(call)
        idle = set(nodes.keys_with("rule", "yes", spaces)) - {rule.key for rule in self._rules.in_force}
        self.allowed = current(call, set(spaces)) & catalog.recallable
        self.allowed &= catalog.where_label(lambda label: label.level.rank < Level.SENSITIVE.rank)
        closed = [key for facet in ("sealed", "muted") for key in nodes.keys_with(facet, "yes", spaces)]
        self.allowed[[*idle, *closed]] = False

    def rules_for(self, paths: list[str]) -> list[Hit]:
        return [Hit(rule.key) for path in paths for rule in self._rules.for_file(path) if not rule.muted]

    def naming(self, path: str) -> list[Hit]:
        """Those that give more of the path come first, then the more important, then the newer."""
        call, scores = self.call, np.zeros(len(self.allowed), np.float32)
        terms = query_terms(f"{posixpath.basename(path)} {path}")
        for postings in call.indexes.keywords.search(terms, self.allowed, personal=False):
            scores[postings.keys] += postings.rarity
        nodes = call.graph.nodes.by_keys(best_places(scores, _MOST_EXAMINED).tolist())
        found = [(_part_named(node, path), node.importance, node.key) for node in call.gate.visible(nodes)]
        return [Hit(key, 1.0) for length, _, key in sorted(found, reverse=True) if length]

    def with_successors(self, hits: list[Hit]) -> list[Hit]:
        """Each after the memory that seems to replace it, and stale ones last."""
        call, every = self.call, {hit.key: hit for hit in hits}
        for hit, node in zip(hits, call.graph.nodes.by_keys(hit.key for hit in hits), strict=True):
            later = successors(call, node, self.allowed)
            if later and later[0].judged.why:
                every.setdefault(later[0].newer.key, Hit(later[0].newer.key, hit.score))
        return demoted(call, newer_first(call, list(every.values())))

    def items(self, hits: list[Hit]) -> list[Item]:
        call, newer = self.call, {hit.key: hit.newer for hit in hits}
        nodes = [node for node in call.graph.nodes.by_keys(newer) if not call.gate.is_restricted(node)]
        items = []
        for node in call.gate.admit(nodes, as_use=False):
            mark = call.marks.of(node)
            subjects = [name for name in node.about if name.casefold() not in node.text.casefold()]
            marks = [
                mark.stale and f"STALE: {mark.stale}",
                mark.branch and f"from unmerged branch {mark.branch}",
                newer[node.key] and f"newer: {newer[node.key]}",
                subjects and f"about {', '.join(subjects)}",
                f"{node.happened_at.astimezone(call.zone):%Y-%m-%d}",
            ]
            said = "; ".join(clipped(one, _LONGEST_MARK) for one in marks if isinstance(one, str) and one)
            files = f" for {clipped(', '.join(node.paths), _LONGEST_MARK)}" if node.paths else ""
            items.append(Item(node.id, node.text, said, f"Rule{files}: " if node.is_rule else ""))
        return items


def _part_named(node: Node, path: str) -> int:
    """The length of the longest ending of the path that the memory names."""
    named = references("\n".join([node.text, node.title or "", *node.about])).paths
    return max((len(name) for name in named if f"/{path}".endswith(f"/{name}")), default=0)
