"""A community as one caller sees it, now: only the members in a mask count, and only they are quoted."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import log

import numpy as np

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.indexes.catalog import Keys, Mask
from vault.indexes.communities.partition import NONE, Partition
from vault.model.vocabulary import Level
from vault.operations.recall import CommunityBrief
from vault.text.language.terms import telling_terms
from vault.text.passage import beginning

LEAST_MEMBERS = 2
_SAMPLE = 5
_SAMPLE_LENGTH = 160
_NAME_CANDIDATES = 6
_NAME_WORDS = 3
_MOST_NAMES = 5000
_QUOTES = 2
_QUOTE_LENGTH = 100
_MASK = re.compile(r"\[(?:SEALED|REDACTED)[^\]]*\]?")
_WORD = re.compile(r"[^\W\d_][\w./'\u2019-]{1,30}\w")
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")
_SAY_LITTLE = """about above after again all always before below between come every get go like make more most
    must never new now off once one only out over per really same still take thank through two under until use
    way without"""
_UNFIT_FOR_NAMES = frozenset(telling_terms(_SAY_LITTLE))


@dataclass(frozen=True, eq=False)
class VisibleCommunity:
    space: str
    partition: Partition
    number: int
    members: Keys
    """The most central first."""

    def id(self, call: Call) -> str:
        """An id that lasts as long as the oldest member stays the oldest."""
        return call.graph.ids.id_for("community", self.space, str(self.members.min()))


def communities_of(
    call: Call, keys: Iterable[int], space_ids: Iterable[str], among: Mask
) -> dict[int, VisibleCommunity]:
    """The community of each key that is in one, in the order of the keys."""
    asked = np.fromiter(keys, np.int64)
    found: dict[int, VisibleCommunity] = {}
    for space in space_ids:
        if (partition := call.indexes.communities.partitions.get(space)) is None:
            continue
        numbers = partition.numbers_of(asked)
        for number in set(numbers.tolist()) - {NONE}:
            community = VisibleCommunity(space, partition, number, partition.members(number, among))
            if len(community.members) >= LEAST_MEMBERS:
                found |= dict.fromkeys(asked[numbers == number].tolist(), community)
    return {key: found[key] for key in asked.tolist() if key in found}


def community_brief(call: Call, community: VisibleCommunity, among: Mask) -> CommunityBrief:
    central = call.graph.nodes.by_keys(community.members[:_SAMPLE].tolist())
    # Sensitive text is not shown in passing where other text will do.
    ordinary = [node for node in central if node.read_level is not Level.SENSITIVE]
    sample = call.gate.admit(ordinary, as_use=False) or call.gate.admit(central, as_use=False)
    quotes = list(dict.fromkeys(excerpt(node.text, _QUOTE_LENGTH) for node in sample))[:_QUOTES]
    return CommunityBrief(
        id=community.id(call),
        name=_remembered_name(call, community, sample, among) or "unnamed",
        summary=" | ".join(quotes),
        size=len(community.members),
    )


def excerpt(text: str, length: int) -> str:
    """As many whole sentences as fit, unless that says too little."""
    line = " ".join(beginning(text, 4 * length).split())
    if len(line) <= length:
        return line
    ends = [end.start() for end in _SENTENCE_END.finditer(line, length // 2, length + 1)]
    if ends:
        return beginning(line, ends[-1])
    return beginning(line, len(line[:length].rsplit(" ", 1)[0])).rstrip() + "\u2026"


def _remembered_name(call: Call, community: VisibleCommunity, sample: list[Admitted], among: Mask) -> str:
    names, caller = community.partition.names, call.caller
    texts = hash(tuple((node.id, node.text, *node.tags) for node in sample))
    key = (caller.agent, caller.project_ids, caller.is_reviewer, len(community.members), texts)
    if key not in names:
        if len(names) >= _MOST_NAMES:
            names.clear()
        names[key] = _name(call, sample, among)
    return names[key]


def _name(call: Call, sample: list[Admitted], among: Mask) -> str:
    """The words that the central members share, and few other memories have."""
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for node in sample:
        text = _MASK.sub(" ", " ".join([*node.about, *node.tags, node.text[:_SAMPLE_LENGTH]]))
        words = {terms[0]: word for word in _WORD.findall(text) if (terms := telling_terms(word))}
        counts.update(term for term in words if term not in _UNFIT_FOR_NAMES)
        spellings = words | spellings
    total = np.count_nonzero(among)

    def weight(term: str) -> float:
        uses = len(call.indexes.keywords.having(term, among))
        return (counts[term] - 0.7) * log(1 + total / max(uses, 1))

    best = sorted((term for term, _ in counts.most_common(_NAME_CANDIDATES)), key=weight, reverse=True)
    return ", ".join(spellings[term] for term in best[:_NAME_WORDS])
