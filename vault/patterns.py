"""Regular expressions from callers and from the policy. RE2 matches in linear time, whatever they hold."""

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
