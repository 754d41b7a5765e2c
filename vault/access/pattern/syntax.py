"""What a pattern and a condition say, once parsed. Columns count from 1."""

from dataclasses import dataclass
from typing import Any, Literal

from vault.errors import Invalid, Limit, VaultError
from vault.graph.edges import Direction
from vault.model.vocabulary import NodeType, Severity

Operator = Literal["==", "!=", "<", "<=", ">", ">=", "in", "contains", "starts", "ends", "=~"]


class PatternError(ValueError):
    """A fault at a column of a pattern. It never quotes the text, which may hold anything."""

    def __init__(self, column: int, problem: str, *, past_limit: bool = False) -> None:
        super().__init__(f"column {column}: {problem}")
        self.column = column
        self.past_limit = past_limit

    def refusal(self, field: str) -> VaultError:
        return (Limit if self.past_limit else Invalid)(f"{field}: {self}")


@dataclass(frozen=True)
class Attribute:
    variable: str
    path: tuple[str, ...]
    column: int = 1


@dataclass(frozen=True)
class Constant:
    value: Any


@dataclass(frozen=True)
class Comparison:
    left: Attribute | Constant
    operator: Operator
    right: Attribute | Constant


@dataclass(frozen=True)
class ConditionGroup:
    holds: Literal["all", "any", "none"]
    parts: tuple["Condition", ...]
    depth: int = 1


Condition = Comparison | ConditionGroup


@dataclass(frozen=True)
class NodePattern:
    variable: str | None = None
    type: NodeType | None = None
    least_severity: Severity | None = None
    label: str | None = None
    properties: tuple[Comparison, ...] = ()
    column: int = 1


@dataclass(frozen=True)
class EdgePattern:
    types: frozenset[str] = frozenset()
    """Empty for any type."""
    direction: Direction = "outbound"
    fewest: int = 1
    most: int = 1
    column: int = 1


@dataclass(frozen=True)
class PathPattern:
    nodes: tuple[NodePattern, ...]
    relations: tuple[EdgePattern, ...]


@dataclass(frozen=True)
class Pattern:
    paths: tuple[PathPattern, ...]
    condition: Condition | None = None

    @property
    def nodes(self) -> list[NodePattern]:
        return [node for path in self.paths for node in path.nodes]

    @property
    def relations(self) -> list[EdgePattern]:
        return [relation for path in self.paths for relation in path.relations]

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(node.variable for node in self.nodes if node.variable))
