"""What a condition means. Values of different kinds are unequal and unordered, never an error."""

import operator as operators
from collections.abc import Mapping
from datetime import datetime, tzinfo
from typing import Any

from vault.access.pattern.syntax import Attribute, Comparison, Condition, Constant, Operator
from vault.model.graph import Node
from vault.model.times import day_of, format_time, parse_day_or_time, parse_time
from vault.model.vocabulary import Level, NodeType, Severity
from vault.patterns import compile_pattern

SEVERITY = ("metadata", "severity")
TIMESTAMP = ("metadata", "timestamp")
AGENT = ("metadata", "agent")

_ALIASES = {"node_type": "type", "name": "label", "text": "label", "classification": "level"}
_FIELDS = ("id", "type", "label", "level", "kind", "tier", "tags", "agents", "created_at", "metadata")
_TIMES = (TIMESTAMP, ("created_at",))
_CHOICES: dict[tuple[str, ...], Any] = {SEVERITY: Severity, ("level",): Level, ("type",): NodeType}
_ORDERINGS = {"<": operators.lt, "<=": operators.le, ">": operators.gt, ">=": operators.ge}
_ON_TEXT = ("contains", "starts", "ends", "=~")


def field_path(name: str) -> tuple[str, ...]:
    """The path of a field. A name that is not one of a node's own is looked for in its metadata."""
    first, *rest = name.removeprefix("node.").split(".")
    own = _ALIASES.get(first, first)
    return (own, *rest) if own in _FIELDS else ("metadata", first, *rest)


def comparison(left: Attribute | Constant, operator: Operator, right: Attribute | Constant) -> Comparison:
    """Raises ValueError for a value that could never match, which is most likely a slip."""
    if isinstance(right, Constant):
        if operator == "in" and not isinstance(right.value, list):
            raise ValueError("must be a list")
        if operator in ("starts", "ends", "=~") and not isinstance(right.value, str):
            raise ValueError("must be text")
        if operator in _ORDERINGS and not isinstance(right.value, str | int | float):
            raise ValueError("must be a number or text")
        if operator == "=~":
            compile_pattern(right.value)
        if isinstance(left, Attribute) and operator not in _ON_TEXT:
            for value in right.value if operator == "in" else [right.value]:
                check_value(left.path, value)
    elif operator == "=~":
        raise ValueError("must be a regular expression in quotes")
    return Comparison(left, operator, right)


def check_value(path: tuple[str, ...], value: Any) -> None:
    if value is not None and path in _TIMES:
        parse_time(value)
    if value is not None and path in _CHOICES:
        try:
            _CHOICES[path](value)
        except ValueError:
            raise ValueError(f"must be one of {', '.join(_CHOICES[path])}") from None


def metadata_of(node: Node) -> dict[str, Any]:
    """A node's metadata, plus who wrote it and when, unless the writer gave those itself."""
    return {
        "agent": node.author,
        "timestamp": format_time(node.updated_at or node.created_at),
    } | node.metadata


def value_of(node: Node, path: tuple[str, ...]) -> Any:
    value: Any
    match path[0]:
        case "metadata":
            value = metadata_of(node) if path in (AGENT, TIMESTAMP) else node.metadata
        case "label":
            value = node.text
        case "agents":
            value = node.reporters or [node.author, *node.agents]
        case name:
            value = getattr(node, name)
    for key in path[1:]:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def comparable(path: tuple[str, ...], value: Any) -> tuple[str, Any]:
    """A value's kind, and what orders it among that kind: a severity's rank, a time's instant."""
    if value is None or isinstance(value, bool | list | dict):
        return type(value).__name__, value
    try:
        if path in _TIMES:
            return "time", parse_time(value)
        if path in _CHOICES:
            choice = _CHOICES[path](value)
            return "choice", getattr(choice, "rank", choice)
    except ValueError:
        pass  # A stored value that is no time or severity still compares as plain text.
    return "text" if isinstance(value, str) else "number", value


def holds(condition: Condition, nodes: Mapping[str, Node], zone: tzinfo) -> bool:
    if isinstance(condition, Comparison):
        return _compares(condition, nodes, zone)
    results = (holds(part, nodes, zone) for part in condition.parts)
    return all(results) if condition.holds == "all" else any(results) == (condition.holds == "any")


def size_of(condition: Condition) -> int:
    """How many values are compared to decide it."""
    if not isinstance(condition, Comparison):
        return sum(map(size_of, condition.parts))
    right = condition.right
    return len(right.value) if isinstance(right, Constant) and condition.operator == "in" else 1


def _compares(test: Comparison, nodes: Mapping[str, Node], zone: tzinfo) -> bool:
    sides = (test.left, test.right)
    left, right = (s.value if isinstance(s, Constant) else value_of(nodes[s.variable], s.path) for s in sides)
    path = next((side.path for side in sides if isinstance(side, Attribute)), ())
    if test.operator in _ON_TEXT:
        return _text_compares(left, test.operator, right)
    if test.operator == "in":
        return isinstance(right, list) and any(
            operators.eq(*_paired(path, left, item, zone)) for item in right
        )
    (kind, value), (other_kind, other) = mine, theirs = _paired(path, left, right, zone)
    if test.operator in _ORDERINGS:
        is_ordered = kind == other_kind and kind in ("text", "number", "time", "choice")
        return is_ordered and bool(_ORDERINGS[test.operator](value, other))
    return (mine == theirs) == (test.operator == "==")


def _paired(path: tuple[str, ...], left: Any, right: Any, zone: tzinfo) -> list[tuple[str, Any]]:
    """Beside a bare date, a time counts as the caller's day that it falls on."""
    pair = [comparable(path, left), comparable(path, right)]
    if pair[0][0] == pair[1][0] == "time":
        times = [parse_day_or_time(left), parse_day_or_time(right)]
        if not all(isinstance(each, datetime) for each in times):
            return [("time", day_of(each, zone)) for each in times]
    return pair


def _text_compares(left: Any, operator: Operator, right: Any) -> bool:
    if operator == "contains" and isinstance(left, list):
        return right in left
    if not (isinstance(left, str) and isinstance(right, str)):
        return False
    if operator == "=~":
        return compile_pattern(right).search(left) is not None
    if operator == "contains":
        return right in left
    return left.startswith(right) if operator == "starts" else left.endswith(right)
