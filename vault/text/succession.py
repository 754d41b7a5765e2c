"""Whether a later fact may replace an earlier one: the one judgement, for writer, reader and reviewer alike.

Likeness can't tell a change from two facts that hold together, so it only orders them. It takes wording to
say that one replaces the other. The constants were fitted on bench/changes.json with the default model.
"""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

from vault.model.graph import Node
from vault.text.cues.blockers import is_blocker
from vault.text.cues.changes import ADDITION, CHANGE, ENDED, NEGATION, NOT_YET, TROUBLE
from vault.text.cues.definitions import definitions_in
from vault.text.cues.preferences import preferences_in
from vault.text.cues.statements import LONGEST, fingerprint
from vault.text.language.terms import index_terms, telling_terms

LEAST_COSINE = 0.25
"""Below this, no shared word makes two facts alike."""
_SHARED_WORDS = 0.25
_WORDS_ALONE = 1.2
_SIMILAR = 0.41
_CLOSE = 0.43
_VERY_CLOSE = 0.65
_MOSTLY = 0.6
_SUBJECT_TERMS = 3
_MOST_KEPT = 2048
_CLAUSE_END = re.compile(r"[;,:.](?:\s|$)| (?:because|since|but|so) ")
_NUMBER = re.compile(r"(?<![\w.])v?\d+(?:[.:,]\d+)*")
_HEADING_END = re.compile(r"[:.\]]\s| > ")
_FILLER = re.compile(r"\b(?:an?|the|our|we|always|enabled)\b")


class _Words:
    """What is read from a fact's text alone."""

    def __init__(self, text: str) -> None:
        self.text = text.replace("\u2019", "'").lower()

    @cached_property
    def without_cues(self) -> str:
        return _without_cues(self.text)

    @cached_property
    def terms(self) -> set[str]:
        return set(telling_terms(self.without_cues))

    @cached_property
    def sequence(self) -> list[str]:
        return index_terms(self.without_cues)

    @cached_property
    def numbers(self) -> set[str]:
        return set(_NUMBER.findall(self.text))

    @cached_property
    def terms_but_numbers(self) -> set[str]:
        return set(telling_terms(_NUMBER.sub(" ", self.without_cues)))

    @cached_property
    def tells_of_trouble(self) -> bool:
        return bool(TROUBLE.search(self.text))

    @cached_property
    def adds(self) -> bool:
        return bool(ADDITION.search(self.text))

    @cached_property
    def changes(self) -> set[str]:
        return set(CHANGE.findall(self.text))

    @cached_property
    def denied(self) -> list[set[str]]:
        """The terms of each clause that has a negation."""
        return [_terms(clause) for clause in self._clauses_with(NEGATION)]

    @cached_property
    def ended(self) -> list[set[str]]:
        """The terms of each clause that says that something is over."""
        clauses = self._clauses_with(ENDED)
        return [_terms(ENDED.sub(" ", clause)) for clause in clauses if not NOT_YET.search(clause)]

    def _clauses_with(self, cue: re.Pattern[str]) -> list[str]:
        return list(filter(cue.search, _CLAUSE_END.split(self.text))) if cue.search(self.text) else []


_words_of = lru_cache(maxsize=_MOST_KEPT)(_Words)


class Wording:
    """What is compared of a fact. Give it the node as the caller may see it."""

    def __init__(self, node: Node, start: int = 0) -> None:
        self.node = node
        self.words = _words_of(node.text[start : start + LONGEST])

    @cached_property
    def about(self) -> set[str]:
        return {name.casefold() for name in self.node.about}

    @cached_property
    def blocks(self) -> bool:
        return is_blocker(self.node)

    @cached_property
    def positions(self) -> dict[tuple[str, object], str]:
        """What it prefers or defines, by the reason that another position would give, and the topic."""
        found: dict[tuple[str, object], str] = {}
        for preference in preferences_in(self.node):
            if preference.fields.get("over"):
                choice, over = (fingerprint(preference.fields.get(name)) for name in ("choice", "over"))
                found["they prefer opposite things", frozenset((choice, over))] = choice
        for one in definitions_in(self.node):
            found["they define one term in two ways", fingerprint(one.fields["term"])] = one.same_as
        return found


@dataclass(frozen=True)
class Succession:
    """Two similar facts. Each answer is worked out when it is first asked for."""

    older: Wording
    newer: Wording
    likeness: float

    @cached_property
    def is_close(self) -> bool:
        """They are on one subject, so the newer is to be read first."""
        older, newer = self.older, self.newer
        # The order in which files were imported does not tell which was written later.
        is_in_no_order = bool(older.node.files and newer.node.files) and newer.node.at is None
        if is_in_no_order or not self._may_share_subject:
            return bool(self.why)
        return bool(self.why) or not _are_parallel(older.words, newer.words)

    @cached_property
    def why(self) -> str | None:
        """The evidence that the newer replaces the older, if there is any."""
        older, newer = self.older, self.newer
        if not self._may_share_subject:
            return None
        for (why, topic), position in newer.positions.items():
            if older.positions.get((why, topic), position) != position:
                return why
        evidence = _evidence(older, newer, self.likeness >= _VERY_CLOSE)
        return None if evidence is None or _are_parallel(older.words, newer.words) else evidence

    @property
    def _may_share_subject(self) -> bool:
        ours, theirs = self.older.about, self.newer.about
        # An imported fact is about its heading, which another writer would not name.
        is_one_imported = bool(self.older.node.files) != bool(self.newer.node.files)
        are_apart = bool(ours and theirs) and ours.isdisjoint(theirs) and not is_one_imported
        return self.likeness >= _CLOSE and not are_apart


def succession(older: Wording, newer: Wording, cosine: float | None) -> Succession | None:
    """None unless they are similar. Without a cosine, their words alone decide."""
    if older.node.files and newer.node.files and (below := _below_shared_headings(older.node, newer.node)):
        # What one file says under one heading holds together.
        if not set(older.node.files).isdisjoint(newer.node.files):
            return None
        # The headings are in both vectors, and would make any two alike.
        (older, newer), cosine = below, None
    ours, theirs = older.words.terms, newer.words.terms
    shared = 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)
    likeness = _WORDS_ALONE * shared if cosine is None else cosine + _SHARED_WORDS * shared
    return Succession(older, newer, likeness) if likeness >= _SIMILAR else None


def drop_cached_texts() -> None:
    for cached in (_words_of, _change, _are_parallel):
        cached.cache_clear()


def _below_shared_headings(one: Node, other: Node) -> tuple[Wording, Wording] | None:
    """Two imported facts without the headings and lead-ins that both begin with, if there are any."""
    starts = None
    for ours, theirs in zip(_HEADING_END.finditer(one.text), _HEADING_END.finditer(other.text), strict=False):
        if one.text[: ours.start()] != other.text[: theirs.start()]:
            break
        starts = ours.end(), theirs.end()
    return starts and (Wording(one, starts[0]), Wording(other, starts[1]))


def _evidence(older: Wording, newer: Wording, is_very_close: bool) -> str | None:
    if any(_is_within(terms, older.words) for terms in newer.words.ended) and (
        older.blocks or (is_very_close and older.words.tells_of_trouble)
    ):
        return "the newer says that it is resolved"
    change = _change(older.words, newer.words, is_very_close)
    # Other news of what blocks does not lift the block.
    return None if not change or newer.words.adds or (older.blocks and not newer.blocks) else change


@lru_cache(maxsize=_MOST_KEPT)
def _change(older: _Words, newer: _Words, is_very_close: bool) -> str | None:
    if is_very_close and (_denies(newer, older) or _denies(older, newer)):
        return "one denies the other"
    if older.numbers - newer.numbers and newer.numbers - older.numbers and _differ_in_value(older, newer):
        return "they give different values"
    if is_very_close and newer.changes - older.changes:
        return "the newer tells of a change"
    return None


@lru_cache(maxsize=_MOST_KEPT)
def _are_parallel(older: _Words, newer: _Words) -> bool:
    """Whether one frame is filled with another subject and another value: two services, two ports."""
    steps = SequenceMatcher(None, older.sequence, newer.sequence, autojunk=False).get_opcodes()
    swaps = [place for place, step in enumerate(steps) if step[0] == "replace"]
    if len(swaps) < 2:
        return False
    (_, start, end, new_start, new_end), (_, _, frame_end, _, _) = steps[swaps[0] : swaps[0] + 2]
    ours, theirs = set(older.sequence[start:end]), set(newer.sequence[new_start:new_end])
    # One's number that recurs in the other is chance, as in "shard 1 has 2 replicas, shard 2 has 3".
    is_reworded = ours & newer.terms_but_numbers or theirs & older.terms_but_numbers
    # Past the first word it may be a verb that was swapped, unless a whole phrase follows in both.
    return not is_reworded and start < _SUBJECT_TERMS and frame_end - end >= (2 if start else 1)


def _denies(denial: _Words, claim: _Words) -> bool:
    return not claim.denied and any(_is_within(terms, claim, 0.75) for terms in denial.denied)


def _differ_in_value(older: _Words, newer: _Words) -> bool:
    """Whether little but a number differs, and that number is not part of the subject, as in "Team 4"."""
    ours, theirs = older.terms_but_numbers, newer.terms_but_numbers
    if len(ours & theirs) < max(0.75 * min(len(ours), len(theirs)), 1):
        return False
    changed = next(found for found in _NUMBER.finditer(older.text) if found[0] not in newer.numbers)
    return len(index_terms(_without_cues(older.text[: changed.start()]))) > 1


def _is_within(terms: set[str], fact: _Words, share: float = _MOSTLY) -> bool:
    return len(terms & fact.terms) >= max(share * len(terms), 1)


def _terms(text: str) -> set[str]:
    return set(telling_terms(_without_cues(text)))


def _without_cues(text: str) -> str:
    return _FILLER.sub(" ", NEGATION.sub(" ", CHANGE.sub(" ", text)))
