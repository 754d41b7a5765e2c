"""Finds sessions: BM25 over each whole session and over its best part, and the meaning of its gist.

Everything is computed over what the caller may read. Call these inside `db.reading()`.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from vault.access.call import Call
from vault.features.sessions.parts import Said, said_in, utterance
from vault.features.sessions.reading import readable_heads, session_spaces, summary
from vault.indexes.catalog import Keys, Scores
from vault.indexes.searchable import WORTH_A_VECTOR
from vault.model.graph import Node
from vault.model.vocabulary import Fate
from vault.operations.sessions import FoundSession
from vault.text.language.terms import telling_terms
from vault.text.passage import passage

_MOST_TERMS = 256
_SATURATION = 6.0
_LENGTH_WEIGHT = 0.9
_TITLE_WEIGHT = 2.5
_BEST_PART = 0.7
_GOOD_SHARE = 0.25
_MEANING = 1.0
_LEAST_COSINE = 0.5
# The floor: half of the query's words in one part, or else nearness in meaning and words together.
_LEAST_SHARE = 0.5
_LEAST_NEARNESS = 0.36
_NEARNESS_OF_WORDS = 0.5
_LEAST_TERMS_WITHOUT_MEANING = 3
_DORMANT = 0.8
_CANDIDATES = 50
_PARTS_READ = 2
_LATER_SHARE = 0.5
_TELLING_TERMS = 3
_LEAST_QUOTE = 20


@dataclass(frozen=True)
class Match:
    """A session that the caller may read. Nothing of it is served until `shown` is called."""

    head: Node
    score: float
    """Orders the matches of one search."""
    relevance: float
    """From 0 to 1, and comparable between searches: how much of the query one part of it holds, and how
    rare those words are. A long session gains nothing from its length."""
    cosine: float
    """With the nearest of its requests and conclusions; 0 without vectors."""
    parts: list[int]
    """The keys of its best parts, and of the latest that match."""
    query: str
    rarity: dict[str, float]


def search(
    call: Call,
    query: str,
    limit: int,
    vector: Scores | None = None,
    *,
    without: Collection[str] = (),
    dormant: bool = True,
    period: tuple[datetime | None, datetime | None] = (None, None),
    among: Keys | None = None,
) -> list[Match]:
    """The best sessions first. `without` has the clients' own ids of sessions to leave out."""
    if not limit:
        return []
    heads = readable_heads(call, without, dormant=dormant)
    heads = heads if among is None else np.intersect1d(heads, among)
    if not len(heads):
        return []
    catalog, index = call.indexes.catalog, call.indexes.sessions
    # Sessions and their nodes are numbered afresh, so that no array below is longer than they are many.
    number_of = np.full(len(index.head), -1)
    number_of[heads] = np.arange(len(heads))
    keys = np.flatnonzero(number_of[index.head] >= 0)
    spaces = set(session_spaces(call))
    keys = keys[
        catalog.where_label(lambda label: label.space in spaces and call.gate.may_read_label(label))[keys]
    ]
    since, until = period
    keys = keys[catalog.at[keys] >= since.timestamp()] if since else keys
    keys = keys[catalog.at[keys] <= until.timestamp()] if until else keys
    if not len(keys):
        return []
    owner = number_of[index.head[keys]]
    whole, by_part, held, shared, rarity = _by_words(call, query, keys, owner, len(heads))

    def most(values: Scores) -> Scores:
        """Of each session's nodes."""
        greatest = np.zeros(len(heads))
        np.maximum.at(greatest, owner, values)
        return greatest

    best_part = most(by_part)
    # Where even the best holds little of the query, words count for less beside meaning.
    scores = whole / max(whole.max(), _GOOD_SHARE) + _BEST_PART * best_part / max(
        best_part.max(), _GOOD_SHARE
    )
    cosines = _by_meaning(call, vector, keys)
    nearest, terms = most(cosines), most(shared)
    relevance = _relevance(most(held * (keys != heads[owner])), rarity, len(heads))
    is_near = np.where(
        nearest,
        nearest + _NEARNESS_OF_WORDS * relevance >= _LEAST_NEARNESS,
        terms >= _LEAST_TERMS_WITHOUT_MEANING,
    )
    is_near |= terms >= _LEAST_SHARE * len(rarity)
    is_found = (scores > 0) | (nearest >= _LEAST_COSINE)
    if nearest.any():
        # One whose vectors are still to come is taken to be as near as its rivals.
        rivals = nearest[np.argsort(-scores)[:_CANDIDATES]]
        scores += _MEANING * np.where(nearest, nearest, rivals.sum() / max(np.count_nonzero(rivals), 1))
    scores *= np.where(catalog.due(call.now, Fate.DORMANT)[heads], _DORMANT, 1)
    matches: list[Match] = []
    # One that is under the floor leaves its place empty, since those after it are worse.
    places = limit
    for number in np.lexsort((-catalog.at[heads], -scores)):
        if not places:
            break
        if not is_found[number]:
            continue
        (head,) = call.graph.nodes.by_keys([int(heads[number])])
        may_read = call.gate.may_read(head)
        places -= may_read
        if may_read and is_near[number]:
            own = np.flatnonzero((owner == number) & (keys != head.key))
            best = own[np.lexsort((-cosines[own], -by_part[own]))][:_PARTS_READ]
            matching = own[by_part[own] > 0]
            latest = matching[np.argsort(-catalog.at[keys[matching]], kind="stable")][:_PARTS_READ]
            parts = list(dict.fromkeys(keys[[*best, *latest]].tolist())) if len(own) else []
            figures = float(scores[number]), float(relevance[number]), float(nearest[number])
            matches.append(Match(head, *figures, parts, query, rarity))
    return matches


def shown(call: Call, match: Match, most_bytes: int, *, as_use: bool = True) -> FoundSession:
    """The session by its best passage, followed by the last one on the same matter, which may reverse it."""
    head = call.gate.require(match.head, as_use=as_use)
    said = said_in(call.gate.admit(call.graph.nodes.by_keys(match.parts), as_use=False))
    said = [each for each in said if each.turn.speaker != "file"] or said
    if not said:
        return FoundSession(**dict(summary(call, head)), passage="")
    terms = {each: set(telling_terms(each.text)) & match.rarity.keys() for each in said}

    def worth(each: Said) -> float:
        return sum(match.rarity[term] for term in terms[each]) / (1 + (each.turn.speaker == "command"))

    best = max(said, key=worth)
    after = [
        s
        for s in said[said.index(best) + 1 :]
        if s.turn.speaker != "command" and utterance(s) != utterance(best)
    ]
    later = [each for each in after if worth(each) >= _LATER_SHARE * worth(best)] or [
        s for s in after if terms[s]
    ]
    room = most_bytes // 2 if later else most_bytes
    text = passage(best.text, room, match.query)
    if later:
        text += f"\nLater: {passage(later[-1].text, room, match.query)}"
    at = datetime.fromtimestamp(best.turn.at, UTC)
    return FoundSession(**dict(summary(call, head)) | {"at": at}, passage=text)


def quoting(call: Call, memories: Sequence[Node]) -> list[str]:
    """For the reviewer: the ids of the sessions that were given one of these, or hold its words."""
    nodes, spaces = call.graph.nodes, session_spaces(call)
    found: list[Node] = []
    for memory in memories if spaces else ():
        found += nodes.by_keys(nodes.keys_with("given", memory.id, spaces))
        words = " ".join(memory.text.casefold().split()).rstrip(".")
        if not memory.session_id and len(words) >= _LEAST_QUOTE:
            terms = list(dict.fromkeys(telling_terms(memory.text)))[:_MOST_TERMS]
            uses = [set(call.indexes.keywords.in_sessions(term).tolist()) for term in terms]
            holding = nodes.by_keys(set.intersection(*uses) if uses else ())
            found += [part for part in holding if words in " ".join(part.text.casefold().split())]
    return sorted({node.session_id for node in found if node.session_id} - {node.id for node in memories})


def _by_words(
    call: Call, query: str, keys: Keys, owner: Keys, sessions: int
) -> tuple[Scores, Scores, Scores, Scores, dict[str, float]]:
    """Each session's score; each node's, and the rarity and number of its words; the rarity of each word."""
    weight, size = call.indexes.sessions.weights(keys), call.indexes.catalog.size[keys]
    place_of = np.full(len(call.indexes.sessions.head), -1)
    place_of[keys] = np.arange(len(keys))
    length = np.bincount(owner, size * weight, sessions)
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * length / max(np.median(length), 1))
    part_damping = 0.5 + 0.7 * size / max(size.mean(), 1)
    whole, (by_part, held, shared) = np.zeros(sessions), np.zeros((3, len(keys)))
    # What a query opens with is what it is about.
    opening = set(telling_terms(query.lstrip().partition("\n")[0]))
    rarity: dict[str, float] = {}
    total = 0.0
    for term, repeats in list(Counter(telling_terms(query)).items())[:_MOST_TERMS]:
        uses = place_of[call.indexes.keywords.in_sessions(term)]
        places, counts = np.unique(uses[uses >= 0], return_counts=True)
        frequency = np.bincount(owner[places], counts * weight[places], sessions)
        rarity[term] = _rarity(int(np.count_nonzero(frequency)), sessions)
        worth = rarity[term] * (1 + math.log(repeats)) * (_TITLE_WEIGHT if term in opening else 1)
        total += worth
        whole += worth * frequency / (frequency + damping)
        by_part[places] += worth * counts / (counts + part_damping[places]) * weight[places].clip(max=1)
        held[places] += rarity[term]
        shared[places] += 1
    return whole / (total or 1), by_part / (total or 1), held, shared, rarity


def _by_meaning(call: Call, vector: Scores | None, keys: Keys) -> Scores:
    cosines, vectors = np.zeros(len(keys)), call.indexes.semantic.vectors
    if vector is not None and vectors is not None:
        embedded = call.indexes.catalog.importance[keys] == WORTH_A_VECTOR
        cosines[embedded] = vectors.similarities(vector, keys[embedded])
    return cosines


def _rarity(holding: int, sessions: int) -> float:
    return math.log(1 + (sessions - holding + 0.5) / (holding + 0.5))


def _relevance(held: Scores, rarity: dict[str, float], sessions: int) -> Scores:
    """The geometric mean of the share of the query that is held, and of how near that is to telling."""
    share = held / (sum(rarity.values()) or 1)
    relevance: Scores = np.sqrt(share * np.minimum(held / (_TELLING_TERMS * _rarity(1, sessions)), 1))
    return relevance
