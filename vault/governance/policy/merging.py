"""Lays a file's keys over a policy.

Mappings merge, and so do the two tables that have a row for each level. Any other list is replaced.
"""

from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from vault.errors import Invalid
from vault.formats.yaml_file import Path, YamlDocument
from vault.model.base import describe_problem
from vault.model.policy import Policy
from vault.model.vocabulary import Level

_LEVELS: Path = ("data_classification", "levels")
_PERIODS: Path = ("temporal_retention", "policies")
ROW_NAMES = {_LEVELS: "name", _PERIODS: "classification"}
_MOST_PROBLEMS = 10


def merged(current: Policy, document: YamlDocument, edited_from: Policy | None = None) -> Policy:
    rows: dict[Path, Path] = {}
    fields = _merge(current.model_dump(mode="json"), document.data, (), document, rows)
    try:
        return _with_one_period_per_level(edited_from or current, Policy.model_validate(fields))
    except ValidationError as error:
        lines = []
        for problem in error.errors(include_input=False)[:_MOST_PROBLEMS]:
            path = problem["loc"]
            problem["loc"] = (*rows.get(path[:3], path[:3]), *path[3:])
            lines.append(f"{document.place(problem['loc'])}: {describe_problem(problem)}")
        raise Invalid("\n".join(lines)) from None


def _merge(old: Any, new: Any, path: Path, document: YamlDocument, rows: dict[Path, Path]) -> Any:
    if path in ROW_NAMES and isinstance(new, list):
        return _merge_rows(old, new, path, document, rows)
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    result = {
        **old,
        **{key: _merge(old.get(key), value, (*path, key), document, rows) for key, value in new.items()},
    }
    return (
        {name: rules for name, rules in result.items() if rules is not None}
        if path == ("agents",)
        else result
    )


def _merge_rows(
    old: list[Any], new: Sequence[Any], path: Path, document: YamlDocument, rows: dict[Path, Path]
) -> list[Any]:
    """`rows` learns where in the file each row of the result came from."""
    key, result = ROW_NAMES[path], list(old)
    for number, row in enumerate(new):
        try:
            place = Level(row[key]).rank
        except (TypeError, KeyError, ValueError):
            allowed = "public, normal (or internal), sensitive (or restricted) or secret"
            raise Invalid(f"{document.place((*path, number))}: {key}: must be {allowed}") from None
        result[place] = {**result[place], **row}
        rows[*path, place] = (*path, number)
    return result


def _with_one_period_per_level(old: Policy, new: Policy) -> Policy:
    """Two keys give a level's period. The one that was changed wins; if both were, the shorter."""
    fields = new.model_dump(mode="json")
    for level in Level:
        given = {new.level(level).retention_days, new.retention(level).max_retention_days}
        days = min(given - {old.level(level).retention_days} or given)
        fields["data_classification"]["levels"][level.rank]["retention_days"] = days
        fields["temporal_retention"]["policies"][level.rank]["max_retention_days"] = days
    return Policy.model_validate(fields)
