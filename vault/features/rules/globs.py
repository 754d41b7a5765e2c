"""A rule's globs. They read as the lines of a `.gitignore` do, with the `{a,b}` of editors' rule files."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from pathspec import GitIgnoreSpec

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_EXPANSIONS = 256


def matches(globs: list[str], path: str) -> bool:
    spec = spec_of(tuple(globs))
    return spec is not None and spec.match_file(path)


@lru_cache(maxsize=1024)
def spec_of(globs: tuple[str, ...]) -> GitIgnoreSpec | None:
    """None if they can't be read."""
    anchored = (glob[1:] if glob.startswith("./") else glob for glob in globs)
    try:
        return GitIgnoreSpec.from_lines(
            line for glob in anchored for line in islice(_expanded(glob), _MOST_EXPANSIONS)
        )
    except (ValueError, re.error, RecursionError):
        return None


def _expanded(glob: str) -> Iterator[str]:
    if braces := _BRACES.search(glob):
        for choice in braces[1].split(","):
            yield from _expanded(glob[: braces.start()] + choice + glob[braces.end() :])
    else:
        yield glob
