"""What a reader finds in a file, in terms that all the languages share."""

from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Literal

from vault.operations.ingest import Relation

Kind = Literal["module", "class", "function", "block"]


class Weight(IntEnum):
    """Of a name's bindings, only the weightiest count."""

    EMPTY = 0
    """It is declared bare, or set to null."""
    ASSIGNED = 1
    DECLARED = 2
    """It has a declared type, which holds whatever is assigned."""


@dataclass(frozen=True, eq=False)
class Variable:
    """A variable, a parameter, a field or a function's result. It hides outer names."""

    value: "Reference | None" = None
    """What it holds, if that is known."""
    weight: Weight = Weight.ASSIGNED
    since: int = 0
    """If given, the byte from which it holds, in place of any earlier one of its name."""
    initial: "Reference | None" = None
    """What is assigned beside a declared type. If it is a function, that says more than the type does."""


@dataclass(frozen=True)
class Reference:
    """Names and steps, followed from `scope` or, with `module`, from what that import names."""

    scope: "Scope"
    path: tuple[str, ...]
    at: int = 0
    module: str | None = None

    def then(self, *steps: str) -> "Reference":
        """What is unknown stays so."""
        is_known = self.path or self.module is not None
        return Reference(self.scope, self.path + steps, self.at, self.module) if is_known else self


@dataclass(eq=False)
class Scope:
    file: Path
    kind: Kind
    parent: "Scope | None" = None
    """Where a name is looked for next."""
    symbol: str = ""
    """The definition that it is, or stands in. Empty for the file itself."""
    names: dict[str, list["Binding"]] = field(default_factory=dict)
    wildcards: list[Reference] = field(default_factory=list)
    bases: list[Reference] = field(default_factory=list)
    submodules: dict[str, "Scope"] = field(default_factory=dict)
    exports: "Scope | None" = None
    """What other files see, where that differs from `names`."""
    private: set[str] = field(default_factory=set)
    """Names that a wildcard import leaves out."""
    public: set[str] | None = None
    """If given, the only names that a wildcard import takes."""
    results: list[Variable] = field(default_factory=list)
    """What a function is declared to return, in each of its overloads."""
    is_getter: bool = False
    """Naming it calls it, as with a property."""

    def bind(self, name: str, binding: "Binding") -> None:
        self.names.setdefault(name, []).append(binding)

    def block(self) -> "Scope":
        return Scope(self.file, "block", self, self.symbol)

    def qualified(self, name: str) -> str:
        return f"{self.symbol}.{name}" if self.symbol else name


Binding = Scope | Reference | Variable
OPAQUE = Variable()
SUPER = "<super>"
"""A step in a path, from a class to what it inherits."""
INSTANCE = "<instance>"
"""A step from a type to a value of it."""
RESULT = "<result>"
"""A step from a function or a class to what calling it gives."""
MANY = "<many>"
"""A step from a value to a list of such values, or another container."""
ITEM = "<item>"
"""A step from a container to what it holds."""
STEPS = {INSTANCE, RESULT, MANY, ITEM}
WHOLE = "<whole>"
"""The export that stands for a module itself, as `module.exports = f` does."""


@dataclass(frozen=True)
class Use:
    source: Scope | Reference
    relation: Relation
    target: Reference
