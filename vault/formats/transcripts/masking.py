"""The credentials of one session, and text without them. The values are only ever held in memory."""

import base64
import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from urllib.parse import quote

from vault.formats.transcripts.events import Line
from vault.text.detection import Detector, Hit, mask

Found = tuple[str, str]
"""A value, and its kind."""

_SHORTEST = 3
_SHORTEST_PIECE = 8
"""A shorter value is masked only as a whole word, and a shorter line of one not at all."""
_WINDOW = 1 << 16
_OVERLAP = 1 << 13
_MOST_REMEMBERED = 1 << 16
# The clients' own ids and sealed data, which are most of a line's strings and look like keys.
_OPAQUE = (
    "id", "uuid", "parentUuid", "leafUuid", "sessionId", "session_id", "requestId", "promptId", "tool_use_id",
    "toolUseID", "call_id", "callID", "turn_id", "thread_id", "root_turn_id", "messageID", "sessionID",
    "timestamp", "signature", "thoughtSignature", "encrypted_content", "base64", "image_url", "projectHash",
)  # fmt: skip


class Credentials:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._kinds: dict[str, str] = {}
        """For each spelling of each value."""

    def __len__(self) -> int:
        return len(self._kinds)

    def search(self, line: Line, seen: set[int], give_way: Callable[[], None]) -> Iterator[Found]:
        """Learns those in any string of the line. Clients repeat most strings, which `seen` spares."""
        for key, text in _strings(line):
            if (mark := hash((key, text) if len(text) < 200 else text)) in seen:
                continue
            if len(seen) >= _MOST_REMEMBERED:
                seen.clear()
            seen.add(mark)
            for window in _windows(text):
                is_field = key and len(text) < 200
                for hit in (
                    self._detector.scan_value(key, window) if is_field else self._detector.scan(window)
                ):
                    if hit.kind == "credential":
                        yield from self._learn(window[hit.start : hit.end], hit.rule)
                if len(text) > _WINDOW:
                    give_way()

    def add_secret(self, text: str) -> Iterator[Found]:
        """A secret may be a sentence, of which later only the value is said."""
        # Far more than a memory can hold is the output of other commands.
        text = text[: 4 * _WINDOW]
        yield from self._learn(text, "secret")
        for hit in (*self._detector.scan(text), *self._detector.suspects(text, in_a_name=False)):
            list(self._learn(text[hit.start : hit.end], "secret"))

    def _learn(self, value: str, kind: str) -> Iterator[Found]:
        if len(value := value.strip()) < _SHORTEST:
            return
        raw = value.encode(errors="replace")
        others = [json.dumps(value)[1:-1], quote(raw, safe=""), base64.b64encode(raw).decode().rstrip("=")]
        others += map(str.strip, value.splitlines())
        for spelling in (value, *(other for other in others if len(other) >= _SHORTEST_PIECE)):
            self._kinds.setdefault(spelling, kind)
        yield value, kind

    def masked(self, text: str, hits: Sequence[Hit] | None = None) -> str:
        """Well-formed text without them, nor the `hits` that a scan of it gave."""
        spans = [*(self._detector.scan(text) if hits is None else hits), *self._places(text)]
        united: list[Hit] = []
        for hit in sorted(spans, key=lambda hit: (hit.start, -hit.end)):
            if united and hit.start < (last := united[-1]).end:
                united[-1] = Hit(last.start, max(last.end, hit.end), last.rule, last.kind)
            else:
                united.append(hit)
        text = mask(text, united, lambda hit, _value: f"[REDACTED:{hit.rule}]")
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", " ")

    def _places(self, text: str) -> Iterator[Hit]:
        for value, kind in self._kinds.items():
            end = 0
            while (start := text.find(value, end)) >= 0:
                end = start + len(value)
                is_in_word = text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()
                if len(value) >= _SHORTEST_PIECE or not is_in_word:
                    yield Hit(start, end, kind, "credential")


def _strings(line: Line) -> Iterator[tuple[str, str]]:
    waiting: list[tuple[str, Any]] = [("", line)]
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, dict):
            is_picture = value.get("type") == "base64" or "mimeType" in value
            waiting += (item for item in value.items() if not (is_picture and item[0] == "data"))
        elif isinstance(value, list):
            waiting += ((key, item) for item in value)
        elif isinstance(value, str) and len(value) >= _SHORTEST and key not in _OPAQUE:
            yield key, value


def _windows(text: str) -> Iterator[str]:
    """A scan takes many times its text's size. Windows end between words, and overlap by a private key."""
    start = 0
    while len(text) - start > _WINDOW:
        end = _word_edge(text, start + _WINDOW)
        yield text[start:end]
        start = _word_edge(text, end - _OVERLAP)
    yield text[start:]


def _word_edge(text: str, place: int) -> int:
    return (
        text.rfind("\n", place - _OVERLAP, place) + 1 or text.rfind(" ", place - _OVERLAP, place) + 1 or place
    )
