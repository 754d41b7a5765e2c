"""Reads a query's `where` into a condition of the pattern language, and a walk."""

import re
from dataclasses import dataclass
from typing import Any

from vault import limits
from vault.access.pattern.conditions import comparison, field_path
from vault.access.pattern.syntax import Attribute, Comparison, Condition, ConditionGroup, Constant, Operator
from vault.errors import Invalid, Limit
from vault.features.runs.findings.fields import normal_path
from vault.features.runs.queries.traversal import Traversal
from vault.graph.edges import Direction

SUBJECT = "node"

_OPERATORS: dict[str, Operator] = {
    "$eq": "==",
    "$gt": ">",
    "$gte": ">=",
    "$lt": "<",
    "$lte": "<=",
    "$in": "in",
    "$contains": "contains",
    "$regex": "=~",
}
_NEGATED = {"$ne": "$eq", "$nin": "$in"}
_ALLOWED = ", ".join([*_OPERATORS, *_NEGATED, "$exists", "$not"])
_DIRECTIONS: tuple[Direction, ...] = ("outbound", "inbound", "both")
_BARE_KEYS = {
    "severity",
    "file",
    "line",
    "agent",
    "agent_type",
    "timestamp",
    "confidence",
    "focus",
    "inferred",
}
_MAY_BE_PATHS = (("label",), ("metadata", "file"))


@dataclass(frozen=True)
class Where:
    condition: ConditionGroup
    walk: Traversal | None

    def required(self, *path: str) -> list[Any] | None:
        """The values of which a field must have one, if it must: an index can then find the nodes."""
        for test in self.condition.parts:
            match test:
                case Comparison(Attribute(_, field), "in", Constant(values)) if field == path:
                    return list(values) if all(isinstance(value, str) for value in values) else None
        return None


def read_where(where: dict[str, Any]) -> Where:
    filters = dict(where)
    walk = None
    if "$traverses" in filters:
        terms = [name for name in ("$traverses", "depth", "direction") if name in filters]
        walk = _walk({name: filters.pop(name) for name in terms})
    elif isinstance(filters.get("path"), dict) and filters["path"].keys() & {"$traverses", "depth"}:
        walk = _walk(filters.pop("path"))
    return Where(_filters(filters, "query.where"), walk)


def _filters(filters: Any, place: str) -> ConditionGroup:
    if not isinstance(filters, dict):
        raise Invalid(f"{place}: must be an object of fields and values")
    parts: list[Condition] = []
    for name, wanted in filters.items():
        here = f"{place}.{name[:40]}"
        if name in ("$and", "$or"):
            if not (isinstance(wanted, list) and wanted):
                raise Invalid(f"{here}: must be a list of objects")
            parts.append(
                ConditionGroup("all" if name == "$and" else "any", tuple(_filters(w, here) for w in wanted))
            )
        elif name == "$not":
            parts.append(ConditionGroup("none", (_filters(wanted, here),)))
        elif name.startswith("$"):
            raise Invalid(f"{here}: use a field's name, $and, $or or $not")
        else:
            parts += _tests(known_field(name, here), wanted, here)
    return ConditionGroup("all", tuple(parts))


def known_field(name: str, place: str) -> tuple[str, ...]:
    """The path of a field. An unknown name is refused, or a slip would look like an empty answer."""
    path = field_path(name)
    if (
        path[0] == "metadata"
        and not name.removeprefix("node.").startswith("metadata")
        and name not in _BARE_KEYS
    ):
        fields = "node_type, label, id, classification, agents, created_at or metadata.KEY"
        raise Invalid(f"{place}: is not a field; use {fields}")
    return path


def _tests(path: tuple[str, ...], wanted: Any, place: str) -> list[Condition]:
    if not isinstance(wanted, dict):
        return [_test(path, "$in" if isinstance(wanted, list) else "$eq", wanted, place)]
    tests: list[Condition] = []
    for key, value in wanted.items():
        here = f"{place}.{key[:40]}"
        tests += [_test(path, key, value, here)] if key.startswith("$") else _tests((*path, key), value, here)
    return tests


def _test(path: tuple[str, ...], name: str, value: Any, place: str) -> Condition:
    field = Attribute(SUBJECT, path)
    if name == "$not":
        return ConditionGroup("none", (ConditionGroup("all", tuple(_tests(path, value, place))),))
    if name in _NEGATED:
        return ConditionGroup("none", (_test(path, _NEGATED[name], value, place),))
    if name == "$exists":
        if not isinstance(value, bool):
            raise Invalid(f"{place}: must be true or false")
        return Comparison(field, "!=" if value else "==", Constant(None))
    if name not in _OPERATORS:
        raise Invalid(f"{place}: must be one of {_ALLOWED}; $traverses goes in query.where.path")
    if name == "$eq":
        name, value = "$in", [value]
    if name == "$in" and isinstance(value, list) and path in _MAY_BE_PATHS:
        value = [
            *value,
            *{normal_path(item) for item in value if isinstance(item, str) and item not in ("", ".")},
        ]
    try:
        return comparison(field, _OPERATORS[name], Constant(value))
    except ValueError as error:
        raise Invalid(f"{place}: {error}") from None


def _walk(terms: dict[str, Any]) -> Traversal:
    place = "query.where.path"
    if terms.keys() - {"$traverses", "depth", "direction"}:
        raise Invalid(f"{place}: takes only $traverses, depth and direction")
    route = terms.get("$traverses")
    names = re.split(r"->|→", route) if isinstance(route, str) else route
    if not (isinstance(names, list) and names and all(isinstance(n, str) and n.strip() for n in names)):
        raise Invalid(f"{place}.$traverses: write edge types in order, such as found_in -> depends_on")
    hops = tuple(frozenset(part.strip().lower() for part in name.split("|")) - {"*"} for name in names)
    depth = str(len(hops) if terms.get("depth") is None else terms["depth"]).removesuffix(".0")
    bounds = f"{place}.depth: must be a whole number from 1 to {limits.TRAVERSAL_DEPTH}"
    if not re.fullmatch(r"[1-9][0-9]*", depth):
        raise Invalid(bounds)
    if len(depth) > 2 or int(depth) > limits.TRAVERSAL_DEPTH:
        raise Limit(bounds)
    for direction in _DIRECTIONS:
        if direction == str(terms.get("direction") or "outbound").lower():
            return Traversal(hops, int(depth), direction)
    raise Invalid(f"{place}.direction: must be one of {', '.join(_DIRECTIONS)}")
