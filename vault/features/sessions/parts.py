"""How a session's passages are packed into nodes. A part holds a few passages of one speaker."""

from collections.abc import Iterable, Iterator
from itertools import groupby, zip_longest
from operator import attrgetter
from typing import NamedTuple

from vault.crypto.keys import IdKey
from vault.model.graph import BETWEEN_TURNS, Node, Turn
from vault.model.sessions import SessionRecord
from vault.text.passage import split

PART_CHARACTERS = 3000
_LEAST_CONCLUSION = 200
_LEAST_GIST = 40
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

    messages = [list(some) for _, some in groupby(record.passages, attrgetter("speaker", "at"))]
    for message, following in zip_longest(messages, messages[1:]):
        ends_turn = message[0].speaker == "agent" and (following is None or following[0].speaker == "person")
        concludes = ends_turn and len(message[0].text) >= _LEAST_CONCLUSION
        for passage in message:
            add(
                passage.key,
                passage.at.timestamp(),
                "conclusion" if concludes else passage.speaker,
                passage.text,
            )
    for path in record.files_read if said else ():
        add(f"read {path}", record.passages[0].at.timestamp(), "file", path)
    return list(said.values())


def plain(text: str) -> str:
    """Well-formed, and without the character that parts turns."""
    return text.encode(errors="replace").decode().replace(BETWEEN_TURNS[-1], " ").strip()


def pieces(said: Said) -> Iterator[Said]:
    """A long passage in pieces that fit a part. Their keys begin with its own."""
    texts = split(said.text, PART_CHARACTERS) if len(said.text) > PART_CHARACTERS else [said.text]
    for number, text in enumerate(texts):
        yield Said(said.turn._replace(key=f"{said.turn.key}{number or ''}"), text)


def whole_key(key: str) -> str:
    """The key of the passage that a piece is of."""
    return key[:_KEY_LENGTH]


def utterance(said: Said) -> tuple[str, float]:
    """The same for all the passages of one message."""
    return said.turn.speaker, said.turn.at


def packed(said: Iterable[Said]) -> list[tuple[list[Said], bool]]:
    """Each part, and whether it is a gist: the start of a request or a conclusion. Those stand alone."""
    parts: list[tuple[list[Said], bool]] = []
    open_parts: dict[str, list[Said]] = {}
    for (speaker, _), some in groupby(said, utterance):
        message = list(some)
        is_gist = speaker in ("person", "conclusion") and len(message[0].text) >= _LEAST_GIST
        part = [] if is_gist else open_parts.get(speaker, [])
        for each in message:
            if not part or sum(len(other.text) for other in (*part, each)) > PART_CHARACTERS:
                parts.append((part := [], is_gist and each is message[0]))
            part.append(each)
        open_parts[speaker] = [] if is_gist else part
    return parts
