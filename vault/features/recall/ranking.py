"""Merges the modes. Each adds a part to a candidate's score, and a candidate needs enough of them to count.

The constants were fitted on both benchmarks together; docs/guide/recall.md says what they stand for.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from vault.access.call import Call
from vault.features.recall.communities import VisibleCommunity, communities_of
from vault.features.recall.modes.sessions import Sessions
from vault.features.recall.modes.text import KeywordMatch, SemanticMatch, best_places
from vault.features.recall.modes.walk import walk
from vault.features.recall.query import ParsedQuery
from vault.features.recall.search_scope import SearchScope
from vault.features.recall.signals import bonuses, rank_factor
from vault.indexes.catalog import Keys, Mask, Scores
from vault.model.vocabulary import Mode

BY_TEXT = {Mode.KEYWORD, Mode.SEMANTIC}

_CANDIDATES = 100
_HITS = 30
_WALK_SEEDS = 4
_SEED_SHARE_OF_BEST = 0.7
_NAMED_SEED = 0.4
_PATTERN = 1.0
_MEMBER = 0.002
_MOST_MEMBERS = 2000
_CHANCE = {Mode.SEMANTIC: 0.1, Mode.GRAPH: 0.03}
"""A part this small does not mean that the mode found the memory."""
_AGREEING = 0.15
_SHARE_OF_BEST = 0.25
_SHARE_OF_FLOOR = 0.65
"""Once one memory is relevant, the others need less."""


@dataclass(frozen=True)
class Hit:
    key: int
    score: float = 0.0
    modes: list[Mode] = field(default_factory=list)
    newer: str | None = None


class Ranking:
    def __init__(self, call: Call, parsed: ParsedQuery, scope: SearchScope, modes: set[Mode]) -> None:
        self._call = call
        self._parsed = parsed
        self._scope = scope
        self._rules = call.policy.retrieval
        self._weights = {
            Mode(name): weight for name, weight in self._rules.weights if name in modes and weight
        }
        self._ranks_by_text = bool(self._weights.keys() & BY_TEXT)
        # The other modes start from the best hits, so they need these even if neither is asked for.
        by_keyword = Mode.KEYWORD in modes or not modes & BY_TEXT
        self._keywords = KeywordMatch(parsed, scope.allowed, enabled=by_keyword)
        self._meaning = SemanticMatch(call, parsed)
        self._floor = self._rules.min_relevance * _chance_in(scope) if parsed.vector is not None else 0.0

    def best(self, count: int, matched: Collection[int] = ()) -> list[Hit]:
        """The `count` most relevant memories, best first. `matched` is what the pattern mode found.

        1. Gather candidates by keyword, meaning, named entity and period.
        2. From the best of them, add session neighbours, linked memories and their community.
        3. Give each candidate one part of its score from each mode.
        4. Drop those under the relevance floor, unless the pattern or the period asks for them.
        5. Add up the weighted parts and the bonuses, and scale by `rank_factor`.
        """
        keys = self._candidates(max(count, _CANDIDATES))
        own = self._text_scores(keys)
        is_answered = own.max(initial=0) > self._floor or bool(self._parsed.entities)
        hits = keys[best_places(own + self._bonuses(keys), _HITS if is_answered else 0)]
        sessions = Sessions(self._call, self._keywords, self._scope.allowed, hits)
        seeds = self._seeds(hits[:_WALK_SEEDS])
        reached = self._walk(seeds) if Mode.GRAPH in self._weights else {}
        members = self._community_members(seeds) if Mode.COMMUNITY in self._weights else keys[:0]
        # Beside a text mode, a community only reorders what the other modes found.
        lists_members = not self._ranks_by_text
        linked = np.array([*reached, *matched], np.int64)
        listed = members[: _MOST_MEMBERS if lists_members else 0]
        keys = np.unique(np.concatenate([keys, sessions.neighbours, linked, listed]))

        parts = {
            Mode.KEYWORD: self._keywords.scores(keys, sessions.coherence),
            Mode.SEMANTIC: self._meaning.scores(keys),
        }
        own = parts[Mode.KEYWORD] + parts[Mode.SEMANTIC]
        walked = _scores_of(keys, reached)
        # The graph's part is how far the score passed along a link exceeds the memory's own text score.
        lift = walked - (own if self._ranks_by_text else 0)
        parts[Mode.GRAPH] = np.maximum(lift, sessions.context(keys, own))
        parts[Mode.PATTERN] = _scores_of(keys, dict.fromkeys(matched, _PATTERN))
        is_member = np.isin(keys, members, kind="table")
        parts[Mode.COMMUNITY] = is_member * (_MEMBER + own * lists_members)
        parts = {mode: part for mode, part in parts.items() if mode in self._weights}
        found = {mode: part > _CHANCE.get(mode, 0) for mode, part in parts.items()}
        if Mode.GRAPH in found:
            found[Mode.GRAPH] |= walked > self._floor * _SHARE_OF_FLOOR

        is_relevant = (self._clears_floor(parts, own) | (is_member & lists_members)) & is_answered
        is_relevant |= (
            self._is_timely(keys) | self._matches_by_words_alone(keys) | found.get(Mode.PATTERN, False)
        )
        total = np.maximum(
            self._merged(parts, len(keys)) + self._bonuses(keys) + sessions.substance(keys), 1e-3
        )
        total *= rank_factor(self._call, keys) * is_relevant
        return [
            Hit(int(keys[place]), round(float(total[place]), 4), _modes_that_found(parts, found, place))
            for place in best_places(total, count).tolist()
        ]

    def _clears_floor(self, parts: dict[Mode, Scores], own: Scores) -> Mask:
        evidence = sum((part for mode, part in parts.items() if mode is not Mode.COMMUNITY), own * 0)
        if not self._floor:
            return evidence > 0
        # A small store lowers the floor for its best hit, not for what would only pad the reply.
        least = max(self._floor, self._rules.min_relevance) * _SHARE_OF_FLOOR
        clears: Mask = evidence > max(least, _SHARE_OF_BEST * own.max(initial=0))
        return clears

    def _merged(self, parts: dict[Mode, Scores], count: int) -> Scores:
        nothing: Scores = np.zeros(count)
        agreeing = sum((part > _AGREEING for part in parts.values()), nothing)
        agreement = 1 + self._rules.agreement_boost * np.maximum(agreeing - 1, 0)
        merged: Scores = (
            sum((self._weights[mode] * part for mode, part in parts.items()), nothing) * agreement
        )
        return merged

    def _candidates(self, depth: int) -> Keys:
        allowed, period = self._scope.allowed, self._parsed.period
        found = [self._keywords.best(depth), self._meaning.best(depth, allowed)]
        found += [about[-depth:] for about in self._parsed.about]
        if period is not None:
            then = allowed & period.holds(self._call.indexes.catalog.at)
            found += [self._keywords.best(depth // 2, then), self._meaning.best(depth // 2, then)]
            found.append(np.flatnonzero(then)[-depth:])
        return np.unique(np.concatenate(found))

    def _text_scores(self, keys: Keys) -> Scores:
        return self._keywords.scores(keys) + self._meaning.scores(keys)

    def _bonuses(self, keys: Keys) -> Scores:
        return bonuses(self._call, self._parsed, self._scope.allowed, keys)

    def _seeds(self, hits: Keys) -> dict[int, float]:
        scores = self._text_scores(hits)
        is_good = scores >= max(self._floor, _SEED_SHARE_OF_BEST * scores.max(initial=0))
        return dict(zip(hits[is_good].tolist(), scores[is_good].tolist(), strict=True))

    def _walk(self, seeds: dict[int, float]) -> dict[int, float]:
        seeds = dict.fromkeys(self._parsed.entities, _NAMED_SEED) | seeds
        reached = walk(self._call, seeds, self._scope.readable, self._scope.moment)
        if not self._ranks_by_text:
            reached |= seeds
        return {key: score for key, score in reached.items() if self._scope.allowed[key]}

    def _community_members(self, seeds: dict[int, float]) -> Keys:
        """The members of the community that most of the best hits' score falls in."""
        votes: dict[VisibleCommunity, float] = {}
        for key, community in communities_of(
            self._call, seeds, self._scope.space_ids, self._scope.allowed
        ).items():
            votes[community] = votes.get(community, 0) + seeds[key]
        return max(votes, key=votes.__getitem__).members if votes else np.zeros(0, np.int64)

    def _matches_by_words_alone(self, keys: Keys) -> Mask:
        """The floor counts on a part for meaning, which a memory lacks while it waits for its vector."""
        waiting = self._call.indexes.semantic.serving.waiting
        if not waiting:
            return np.zeros(len(keys), np.bool_)
        is_waiting = np.array([key in waiting for key in keys.tolist()], np.bool_)
        return is_waiting & self._keywords.has_every_term(keys) & self._scope.allowed[keys]

    def _is_timely(self, keys: Keys) -> Mask:
        """A query that says little but when is answered by whatever is from then."""
        period = self._parsed.period
        if period is None or not self._parsed.is_only_about_time:
            return np.zeros(len(keys), np.bool_)
        return period.holds(self._call.indexes.catalog.at[keys]) & self._scope.allowed[keys]


def _modes_that_found(parts: dict[Mode, Scores], found: dict[Mode, Mask], place: int) -> list[Mode]:
    """Where no mode stands out, as when a time alone brought it up, the one that added most."""
    strongest = sorted(parts, key=lambda mode: -parts[mode][place])[:1]
    return [mode for mode in found if found[mode][place]] or strongest


def _scores_of(keys: Keys, scores: dict[int, float]) -> Scores:
    """Each key of `scores` must be among the sorted `keys`."""
    spread = np.zeros(len(keys), np.float32)
    spread[np.searchsorted(keys, list(scores))] = list(scores.values())
    return spread


def _chance_in(scope: SearchScope) -> float:
    """The more memories there are, the closer the nearest comes to any query by chance."""
    return float(np.interp(np.log10(np.count_nonzero(scope.allowed) + 1), (1, 2.5, 4), (0.7, 1, 1.1)))
