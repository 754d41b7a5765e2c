"""The past sessions that bear on a prompt. Call these inside a transaction."""

from itertools import dropwhile, takewhile

import numpy as np

from vault.access.call import Call
from vault.features.injection.muting import muted_nodes
from vault.features.injection.record import Item
from vault.features.sessions.parts import said_in
from vault.features.sessions.reading import unasked
from vault.features.sessions.search import Match, search, shown
from vault.indexes.catalog import Scores
from vault.model.display import clipped
from vault.text.passage import passage

BAR = 0.7
_WORDS = 0.5
_WORDS_FOR_MEANING = 0.6
_SHARE_OF_BEST = 0.85
_MOST = 2
_PASSAGE_BYTES = 800
_LONGEST_FILES = 140
_PARTS_AHEAD = 3
_OVERLAP = 40


def near(call: Call, prompt: str, vector: Scores | None, asking: str) -> list[Match]:
    """None that is muted, or may quote a sensitive memory."""
    muted = [node.head.source_id for node in muted_nodes(call) if node.head]
    matches = search(call, prompt, _MOST, vector, without=[asking, *muted], dormant=False)
    return [match for match in matches if not call.gate.is_restricted(match.head)]


def score(match: Match) -> float:
    """Where there is no vector, the words stand in for the cosine."""
    return (match.cosine or _WORDS_FOR_MEANING * match.relevance) + _WORDS * match.relevance


def chosen(matches: list[Match]) -> list[Match]:
    return [m for m in matches if score(m) >= BAR and m.score >= _SHARE_OF_BEST * matches[0].score]


def item(call: Call, match: Match, among: int) -> Item:
    """One of `among` items. An `outside` session's agent may repeat others, so its words are left out."""
    assert match.head.head is not None
    if match.head.head.outside:
        asked = unasked(call, call.gate.require(match.head, as_use=False))
        client, at, files, text = asked.client, asked.at, asked.files, f"the user asked: {asked.request}"
    else:
        room = _PASSAGE_BYTES // among
        found = shown(call, match, room // 2, as_use=False)
        client, at, files, text = found.client, found.at, found.files, found.passage
        # What matches a prompt is often the request, and what helps is the answer to it.
        answer = _answer(call, match, at.timestamp())
        if answer and answer[:_OVERLAP] not in text:
            text += f" Answer: {passage(answer, room - len(text.encode()), match.query)}"
        else:
            text = shown(call, match, room, as_use=False).passage
    changed = f"changed {clipped(', '.join(files), _LONGEST_FILES)}; " if files else ""
    marks = f"{changed}{at.astimezone(call.zone):%Y-%m-%d}"
    return Item(match.head.id, text, marks, f"Past {client} session: ", is_session=True)


def _answer(call: Call, match: Match, since: float) -> str | None:
    """The agent's last words in the turn that was under way then."""
    at, head = call.indexes.catalog.at, match.head
    keys = np.array(call.graph.nodes.keys_with("derived_from", head.id, [head.space]), np.int64)
    keys = keys[at[keys] >= since]
    keys = keys[np.argsort(at[keys], kind="stable")]
    ahead = [
        key
        for speaker in ("person", "agent", "conclusion")
        for key in keys[call.indexes.sessions.spoken_by(keys, [speaker])][:_PARTS_AHEAD].tolist()
    ]
    said = said_in(call.gate.admit(call.graph.nodes.by_keys(ahead), as_use=False))
    after = dropwhile(lambda one: one.turn.at < since or one.turn.speaker == "person", said)
    turn = list(takewhile(lambda one: one.turn.speaker != "person", after))
    return turn[-1].text if turn else None
