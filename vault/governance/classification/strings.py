"""Visits every string in a piece of content, however deep in its metadata."""

from collections.abc import Callable
from typing import Any, NamedTuple

from vault.model.graph import Content


class Place(NamedTuple):
    field: str
    """Such as `text`, `tags.0` or `metadata.db.password`."""
    key: str | None
    """The metadata key that the string stands under."""


Rewrite = Callable[[Place, str], str]


def rewrite_strings(content: Content, rewrite: Rewrite) -> Content:
    def visit(value: Any, field: str, key: str | None) -> Any:
        if isinstance(value, dict):
            return {
                rewrite(Place(f"{field}.keys.{number}", None), name): visit(inner, f"{field}.{name}", name)
                for number, (name, inner) in enumerate(value.items())
            }
        if isinstance(value, list):
            return [visit(inner, f"{field}.{number}", key) for number, inner in enumerate(value)]
        if value is None or isinstance(value, bool | float):
            return value
        # A PIN or a card number may come as a JSON number.
        rewritten = rewrite(Place(field, key), str(value))
        return value if rewritten == str(value) else rewritten

    return Content(
        **{
            name: visit(value, name, None)
            for name, value in content.content_fields().items()
            if value or value == ""
        }
    )
