"""The past sessions that bear on a prompt. Call these inside a transaction."""

from vault.access.call import Call
from vault.features.injection.record import Item
from vault.features.sessions.reading import unasked
from vault.features.sessions.search import Match, search, shown
from vault.indexes.catalog import Scores
from vault.model.display import clipped

BAR = 0.8
_SHARE_OF_BEST = 0.85
_MOST = 2
_PASSAGE_BYTES = 800
_LONGEST_FILES = 140


def near(call: Call, prompt: str, vector: Scores | None, asking: str) -> list[Match]:
    """None that may quote a sensitive memory."""
    matches = search(call, prompt, _MOST, vector, without=[asking], dormant=False)
    return [match for match in matches if not call.gate.is_restricted(match.head)]


def score(match: Match) -> float:
    return match.relevance + match.cosine


def chosen(matches: list[Match]) -> list[Match]:
    return [m for m in matches if score(m) >= BAR and m.score >= _SHARE_OF_BEST * matches[0].score]


def item(call: Call, match: Match, among: int) -> Item:
    """Others' words may be in what an `outside` session's agent said, so only the person's are given."""
    assert match.head.head is not None
    if match.head.head.outside:
        asked = unasked(call, call.gate.require(match.head, as_use=False))
        client, at, files, text = asked.client, asked.at, asked.files, f"the user asked: {asked.request}"
    else:
        found = shown(call, match, _PASSAGE_BYTES // among, as_use=False)
        client, at, files, text = found.client, found.at, found.files, found.passage
    changed = f"changed {clipped(', '.join(files), _LONGEST_FILES)}; " if files else ""
    marks = f"{changed}{at.astimezone(call.zone):%Y-%m-%d}"
    return Item(match.head.id, text, marks, f"Past {client} session: ", is_session=True)
