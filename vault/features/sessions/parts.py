"""How a session's passages are packed into nodes. A part holds a few passages of one speaker."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from vault.crypto.keys import IdKey
from vault.model.graph import BETWEEN_TURNS, Node, Turn
from vault.model.sessions import SessionRecord
from vault.text.passage import beginning

PART_CHARACTERS = 3000
_LEAST_CONCLUSION = 200
_KEY_LENGTH = 10


class Said(NamedTuple):
    turn: Turn
    text: str


def said_in(parts: Iterable[Node]) -> list[Said]:
    """Oldest first."""
    said = (Said(*pair) for p in parts for pair in zip(p.turns, p.text.split(BETWEEN_TURNS), strict=True))
    return sorted(said, key=lambda each: (each.turn.at, each.turn.place))


def said_of(ids: IdKey, record: SessionRecord) -> list[Said]:
    """The record's passages and the files that it read, whole and not yet screened."""
    said: dict[str, Said] = {}

    def add(key: str, at: float, speaker: str, text: str) -> None:
        key = ids.id_for("turn", key)[:_KEY_LENGTH]
        if text := plain(text):
            said.setdefault(key, Said(Turn(key, at, len(said), speaker), text))

    for passage, following in zip_longest(record.passages, record.passages[1:]):
        ends_turn = following is None or following.speaker == "person"
        concludes = passage.speaker == "agent" and ends_turn and len(passage.text) >= _LEAST_CONCLUSION
        add(passage.key, passage.at.timestamp(), "conclusion" if concludes else passage.speaker, passage.text)
    for path in record.files_read if said else ():
        add(f"read {path}", record.passages[0].at.timestamp(), "file", path)
    return list(said.values())


def plain(text: str) -> str:
    """Well-formed, and without the character that parts turns."""
    return text.encode(errors="replace").decode().replace(BETWEEN_TURNS[-1], " ").strip()


def pieces(said: Said) -> Iterator[Said]:
    """A long passage in pieces that fit a part, cut between lines or words. Their keys begin with its own."""
    start, text = 0, said.text
    while len(text) - start > PART_CHARACTERS:
        window = text[start : start + 2 * PART_CHARACTERS]
        window = beginning(window, PART_CHARACTERS) or window[:PART_CHARACTERS]
        cuts = (window.rfind(space, PART_CHARACTERS // 2) + 1 for space in "\n ")
        end = start + next(filter(None, cuts), len(window))
        yield Said(said.turn._replace(key=f"{said.turn.key}{start or ''}"), text[start:end])
        start = end
    yield Said(said.turn._replace(key=f"{said.turn.key}{start or ''}"), text[start:])


def whole_key(key: str) -> str:
    """The key of the passage that a piece is of."""
    return key[:_KEY_LENGTH]


def packed(said: Iterable[Said]) -> list[list[Said]]:
    """A request or a conclusion stands alone, unless it is short."""
    parts: list[list[Said]] = []
    open_parts: dict[str, list[Said]] = {}
    for each in said:
        speaker = each.turn.speaker
        part = open_parts.get(speaker, [])
        room = _LEAST_CONCLUSION if speaker in ("person", "conclusion") else PART_CHARACTERS
        if not part or sum(len(other.text) for other in (*part, each)) > room:
            parts.append(part := [])
            open_parts[speaker] = part
        part.append(each)
    return parts
