"""Keeps a session as masked as it was, when the line that showed a value to be a credential has gone.

No value is stored, so each is found again where a stored passage has a mask and the new reading has none.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher

from vault.features.sessions.parts import Said, whole_key

_MASK = re.compile(r"(\[REDACTED:[^\[\]\s]+\])")
_SHORTEST = 3
_SHORTEST_PIECE = 8

Message = tuple[bool, float]


def versions(stored: Sequence[Said], read: Sequence[Said]) -> list[tuple[str, str]]:
    """Each message as it was and as it is. They are whole, since a mask moves the cuts between passages."""
    before: dict[Message, list[str]] = defaultdict(list)
    after: dict[Message, list[str]] = defaultdict(list)
    message_of = {each.turn.key: _message(each) for each in read}
    for each in stored:
        before[message_of.get(whole_key(each.turn.key), _message(each))].append(each.text)
    for each in read:
        after[_message(each)].append(each.text)
    return [(" ".join(texts), " ".join(after[message])) for message, texts in before.items()]


def masker(versions: Sequence[tuple[str, str]]) -> Callable[[str], str] | None:
    """Masks, in any text, what the newer of these versions lay bare. None if that is nothing."""
    masks = {
        pattern: mask
        for old, new in versions
        if old != new and _MASK.search(old)
        for value, mask in _bared(old.split(), new.split())
        for pattern in _patterns(value)
    }
    if not masks:
        return None
    patterns = sorted(masks, key=len, reverse=True)
    # A mask comes first, so that nothing is replaced within one.
    anywhere = re.compile("|".join([_MASK.pattern, *(f"({pattern})" for pattern in patterns)]))
    return lambda text: anywhere.sub(lambda hit: hit[1] or masks[patterns[(hit.lastindex or 0) - 2]], text)


def _message(said: Said) -> Message:
    return said.turn.speaker == "file", said.turn.at


def _bared(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Each value, and the mask that it had."""
    for _, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        was, now = _MASK.split(" ".join(old[start:end])), " ".join(new[new_start:new_end])
        if len(was) // 2 <= len(_MASK.findall(now)):
            continue
        now = now[_shared(was[0], now) :]
        now = now[: len(now) - _shared(was[-1][::-1], now[::-1])]
        for mask, following in zip(was[1::2], [*was[2:-1:2], ""], strict=True):
            value, _, rest = now.partition(following) if following else (now, "", "")
            yield from ((piece, mask) for piece in _MASK.split(value)[::2])
            now = rest


def _shared(one: str, other: str) -> int:
    """The length of their common start."""
    return len(os.path.commonprefix([one, other]))  # noqa: RUF071 (not paths)


def _patterns(value: str) -> Iterator[str]:
    """As the transcript's reader has it: a short value only as a whole word, and a long one's words too."""
    words = value.split()
    if len(value.strip()) >= _SHORTEST:
        whole = r"\s+".join(map(re.escape, words))
        yield whole if len(value) >= _SHORTEST_PIECE else rf"(?<![^\W_]){whole}(?![^\W_])"
    yield from (re.escape(word) for word in words if len(word) >= _SHORTEST_PIECE)
