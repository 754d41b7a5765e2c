"""Regular expressions from callers and from the policy. RE2 matches in linear time, whatever they hold."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

_LONGEST = 4096


@lru_cache(maxsize=256)
def compile_pattern(pattern: str, *, ignore_case: bool = False) -> Any:
    """Raises ValueError, which doesn't quote the pattern."""
    import re2

    options = re2.Options()
    options.log_errors = False
    options.case_sensitive = not ignore_case
    if len(pattern) > _LONGEST:
        raise ValueError(f"is longer than {_LONGEST} characters")
    try:
        return re2.compile(pattern, options)
    except re2.error:
        raise ValueError(
            "is not a valid RE2 pattern; check its brackets, and remove any lookaround or backreference"
        ) from None


class Sieve:
    """Tells in one pass which of several valid patterns are worth running on a text."""

    def __init__(self, patterns: Sequence[str]) -> None:
        import re2

        options = re2.Options()
        options.log_errors = False
        self._count = len(patterns)
        self._set = re2.Set.SearchSet(options)
        try:
            for pattern in (*patterns, ""):
                self._set.Add(pattern)
            self._set.Compile()
        except re2.error:  # Together they are too large.
            self._set = None

    def candidates(self, text: str) -> Sequence[int]:
        """The last, empty pattern always matches, so no match at all means that RE2 gave up."""
        found = self._set and self._set.Match(text.encode(errors="replace"))
        return sorted(found)[:-1] if found else range(self._count)
