"""Hides secrets in a stream of bytes, wherever the reads happen to cut it.

Only bytes that could be the start of a secret are held back, so prompts and progress show at once.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from vault.text.secret_forms import Part, Spelling, match, spellings

_HEAD_PARTS = 3
_HEAD_BYTES = 16


class Masker:
    def __init__(
        self,
        values: Mapping[str, str] | Iterable[tuple[str, str]],
        checkpoint: Callable[[], None] = lambda: None,
    ) -> None:
        """`values` has each secret under its name. As pairs, several may share a name.

        `checkpoint` is called before each slow step, and may raise to end the work.
        """
        self._checkpoint = checkpoint
        self._by_first_byte: dict[int, list[tuple[Spelling, bytes]]] = defaultdict(list)
        heads = set()
        for name, value in values.items() if isinstance(values, Mapping) else values:
            for spelling in spellings(value):
                heads.add(_head(spelling))
                for first in {form[0] for form in spelling[0].forms}:
                    self._by_first_byte[first].append((spelling, f"[MASKED:{name}]".encode()))
        # `match` is slow, so it is tried only where a spelling's first parts stand, and near the end.
        self._heads = re.compile(b"|".join(map(_pattern, heads)) or b"(?!)")
        self._longest_head = max(map(_longest, heads), default=0)
        self._held = b""

    def feed(self, data: bytes) -> bytes:
        """What can be shown now. Empty `data` is the end of the stream."""
        text = self._held + data
        shown, shown_to, place = [], 0, 0
        while (place := self._next_candidate(text, place)) < len(text):
            end, mark, is_open = place, b"", False
            for spelling, its_mark in self._by_first_byte.get(text[place], ()):
                self._checkpoint()
                its_end, could_grow = match(spelling, text, place)
                is_open |= could_grow
                if its_end > end:
                    end, mark = its_end, its_mark
            if is_open and data:
                break
            if mark:
                shown += [text[shown_to:place], mark]
                shown_to = end
            place = max(end, place + 1)
        self._held = text[place:]
        return b"".join([*shown, text[shown_to:place]])

    def _next_candidate(self, text: bytes, start: int) -> int:
        near_the_end = len(text) - self._longest_head
        if start >= near_the_end:
            return start
        found = self._heads.search(text, start)
        return min(found.start(), near_the_end) if found else near_the_end


def _head(spelling: Spelling) -> Spelling:
    """Its first parts. A long one is cut, or the stretch near the end would be as long as the value."""
    for index, (forms, _, _) in enumerate(spelling[:_HEAD_PARTS]):
        if len(forms) == 1 and len(forms[0]) > _HEAD_BYTES:
            return (*spelling[:index], Part((forms[0][:_HEAD_BYTES],)))
    return spelling[:_HEAD_PARTS]


def _pattern(spelling: Spelling) -> bytes:
    """Matches wherever the spelling does, and perhaps elsewhere."""
    return b"".join(map(_part_pattern, spelling))


def _part_pattern(part: Part) -> bytes:
    either = b"(?:%b)" % b"|".join(map(re.escape, part.forms))
    if part.most == 1:
        return either if part.least else either + b"?"
    # Repeating the forms would backtrack exponentially, as a backslash is one and two are another.
    letters = re.escape(bytes(sorted(set(b"".join(part.forms)))))
    # With the first form outside any repeat, the search can skip ahead.
    return b"%b[%b]{0,%d}" % (either if part.least else b"", letters, _longest((part,)))


def _longest(spelling: Spelling) -> int:
    return sum(max(map(len, part.forms)) * part.most for part in spelling)
