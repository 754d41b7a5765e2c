"""Visits every string in a piece of content, however deep in its metadata, with the labels beside it."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from vault.model.graph import Content
from vault.text.detection import Label, Reach, labels_in
from vault.text.detection.labels import names_something_else
from vault.text.detection.rule import words

# Fields whose words say what the fields beside them hold, and those that they speak of most directly.
_NAMING = words(
    "title about tags kind name key label type field variable var env setting parameter param header id "
    "description entity_type relation_type"
)
_HOLDING = words(
    "text metadata value values val data content contents default current new old observations target "
    "prod production staging stage dev test local"
)

Labels = frozenset[Label]


class Place(NamedTuple):
    field: str
    """Such as `text`, `tags.0` or `metadata.db.password`."""
    key: str | None
    """The metadata key that the string stands under."""
    labels: Labels = frozenset()
    """What the keys above it and the fields beside it say that it is."""


Rewrite = Callable[[Place, str], str]


def rewrite_strings(content: Content, rewrite: Rewrite) -> Content:
    return Content(**rewritten_fields(content, rewrite))


def rewritten_fields(content: Content, rewrite: Rewrite) -> dict[str, Any]:
    """Those that are not empty."""

    def visit(value: Any, place: Place) -> Any:
        if type(value) is str:
            return rewrite(place, value)
        field, key, labels = place
        if isinstance(value, dict):
            beside = _labels_by_field(value, labels)
            return {
                rewrite(Place(f"{field}.keys.{number}", None), name): visit(
                    inner, Place(f"{field}.{name}", name, beside[name] | _field(name).labels)
                )
                for number, (name, inner) in enumerate(value.items())
            }
        if isinstance(value, list):
            # As in ["--password", value].
            return [
                visit(inner, Place(f"{field}.{number}", key, labels | _hints(_read(previous))))
                for number, (previous, inner) in enumerate(zip([None, *value], value, strict=False))
            ]
        if value is None or isinstance(value, bool | float):
            return value
        # A PIN or a card number may come as a JSON number.
        rewritten = rewrite(place, str(value))
        return value if rewritten == str(value) else rewritten

    fields = {name: value for name, value in content.content_fields().items() if value or value == ""}
    beside = _labels_by_field(fields, frozenset())
    return {name: visit(value, Place(name, None, beside[name])) for name, value in fields.items()}


def _labels_by_field(fields: dict[str, Any], above: Labels) -> dict[str, Labels]:
    naming = {name: _read(value) for name, value in fields.items() if _field(name).is_naming}
    if "text" in fields and len(fields) > 1:
        naming["text"] = _hints(label for label in _read(fields["text"]) if label.reach is not Reach.HINT)
    if not above and not any(naming.values()):
        return dict.fromkeys(fields, above)

    def reaching(name: str) -> Labels:
        labels = above.union(*(labels for other, labels in naming.items() if other != name))
        if _field(name).is_holding:
            return labels
        return frozenset() if names_something_else(name.encode(errors="replace")) else _hints(labels)

    return {name: reaching(name) for name in fields}


class _Field(NamedTuple):
    labels: Labels
    is_naming: bool
    is_holding: bool


@lru_cache(maxsize=256)
def _field(name: str) -> _Field:
    """What a field's name says. The same few come with every item of a batch."""
    folded = name.lower().encode(errors="replace")
    return _Field(_read(name), folded in _NAMING, folded in _HOLDING)


def _read(value: Any) -> Labels:
    texts = value if isinstance(value, list) else [value]
    return frozenset(label for text in texts if isinstance(text, str) for label in labels_in(text))


def _hints(labels: Iterable[Label]) -> Labels:
    return frozenset(label.at_most(Reach.HINT) for label in labels)
