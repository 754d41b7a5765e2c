"""What each of the reviewer's windows has shown. A live list reloads all day, and is one look, not many."""

from collections.abc import Hashable

_MOST_WINDOWS = 16

REPEATED = frozenset({"read", "synthesized"})
"""The entries that merely looking makes."""


class SeenReads:
    def __init__(self) -> None:
        self._shown: dict[str, set[Hashable]] = {}

    def has_shown(self, window: str, entry: Hashable) -> bool:
        return entry in self._shown.get(window, ())

    def note(self, window: str, entry: Hashable) -> None:
        """Only once the entry is committed. A window that is forgotten is audited afresh."""
        self._shown[window] = shown = self._shown.pop(window, set())
        shown.add(entry)
        if len(self._shown) > _MOST_WINDOWS:
            del self._shown[next(iter(self._shown))]
