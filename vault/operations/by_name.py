"""Putting ids in the place of secrets' names, before a request is run, held or signed."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from vault.model.base import Request
from vault.operations.base import Operation

ID = re.compile(r"[a-z2-7]{16}")
_FIELDS = ("id", "ids", "supersedes", "memory")


def with_ids(
    operation: Operation[Any, Any], request: Request, resolve: Callable[[list[str]], list[str]]
) -> dict[str, Any]:
    """The arguments that change. `resolve` is called only if the request names something."""
    if operation.by_name is None:
        return {}
    items = getattr(request, "items", None) or []
    names = list({word for part in (request, *items) for word in _words(part) if not ID.fullmatch(word)})
    if not names:
        return {}
    ids = dict(zip(names, resolve(names), strict=True))

    def changes(part: Request) -> dict[str, Any]:
        given = ((name, value) for name in _FIELDS if (value := getattr(part, name, None)))
        return {
            name: ids.get(value, value) if isinstance(value, str) else [ids.get(one, one) for one in value]
            for name, value in given
        }

    resolved = [item.model_dump(mode="json", exclude_unset=True) | changes(item) for item in items]
    return changes(request) | ({"items": resolved} if items else {})


def _words(part: Request) -> Iterator[str]:
    for name in _FIELDS:
        if value := getattr(part, name, None):
            yield from [value] if isinstance(value, str) else value
