"""The policy's keys, read from its model."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, get_args

from vault.formats.yaml_file import YamlDocument
from vault.model.policy import Policy
from vault.model.policy.base import OnlyDescribes, PolicySection


@cache
def all_keys() -> Mapping[str, str | None]:
    """Each dotted key, with the reason if it only describes. Rows and agents' names are no steps."""
    return dict(_keys(Policy, ""))


def describing_keys(document: YamlDocument) -> list[str]:
    dotted = (".".join(step for step in path if isinstance(step, str)) for path in document.lines)
    return [f"{key} only describes: {why}." for key in dict.fromkeys(dotted) if (why := all_keys().get(key))]


def _keys(section: type[PolicySection], prefix: str) -> Iterator[tuple[str, str | None]]:
    section.model_rebuild()
    for name, field in section.model_fields.items():
        key = prefix + (field.alias or name)
        if inner := _section_in(field.annotation):
            yield from _keys(inner, f"{key}.")
        else:
            yield key, next((mark.why for mark in field.metadata if isinstance(mark, OnlyDescribes)), None)


def _section_in(annotation: Any) -> type[PolicySection] | None:
    if isinstance(annotation, type) and issubclass(annotation, PolicySection):
        return annotation
    return next(filter(None, map(_section_in, get_args(annotation))), None)
