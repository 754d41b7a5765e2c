"""What a reader finds in a file, in terms that all the languages share."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from vault.operations.ingest import Relation

Kind = Literal["module", "class", "function", "block"]


@dataclass(frozen=True)
class Opaque:
    """A variable, a parameter or anything else whose value is not known. It hides outer names."""

    since: int = 0
    """The byte from which it does."""


@dataclass(frozen=True)
class Reference:
    """A dotted name, looked up from `scope` or, with `module`, inside what that import names."""

    scope: "Scope"
    path: tuple[str, ...]
    at: int = 0
    module: str | None = None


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

    def bind(self, name: str, binding: "Binding") -> None:
        self.names.setdefault(name, []).append(binding)

    def block(self) -> "Scope":
        return Scope(self.file, "block", self, self.symbol)

    def qualified(self, name: str) -> str:
        return f"{self.symbol}.{name}" if self.symbol else name


Binding = Scope | Reference | Opaque
OPAQUE = Opaque()
SUPER = "<super>"
"""A step in a path, from a class to what it inherits."""
WHOLE = "<whole>"
"""The export that stands for a module itself, as `module.exports = f` does."""


@dataclass(frozen=True)
class Use:
    source: Scope | Reference
    relation: Relation
    target: Reference
