"""The code graph. The client parses and sends each file whole; the keeper stores what differs."""

from typing import Annotated, Literal

from pydantic import Field

from vault import limits
from vault.model.base import Model, Request
from vault.model.fields import Name
from vault.operations.base import Operation, Scoped

ORIGIN = "tree-sitter"
PREFIX = "code:"
LONGEST_SYMBOL = 500

Relation = Literal["calls", "imports", "inherits"]
Symbol = Annotated[str, Field(max_length=LONGEST_SYMBOL)]
"""Empty for the file itself."""
_BOUNDED = Field(max_length=limits.REQUEST_ITEMS)


class CodeEdge(Request):
    source: Symbol
    relation: Relation
    path: Name
    symbol: Symbol


class CodeFile(Request):
    path: Name
    symbols: Annotated[list[Symbol], _BOUNDED] = []
    edges: Annotated[list[CodeEdge], _BOUNDED] = []


class Tree(Scoped):
    outside: Name | None = None
    """Names a folder outside the project, so that its files are not taken for the project's."""


class KnownFiles(Model):
    paths: list[str]


class CodeBatch(Tree):
    files: Annotated[list[CodeFile], _BOUNDED] = []
    deleted: Annotated[list[Name], _BOUNDED] = []
    unreadable: Annotated[list[Name], _BOUNDED] = []
    """Edges into these files stay, since nobody can tell whether they still hold."""


class CodeChanges(Model):
    changed: list[str] = []
    """Files whose part of the graph did."""
    edges_added: int = 0
    edges_removed: int = 0
    refused: dict[str, str] = {}
    """Reasons, by path."""
    notes: list[str] = []
    """About where it was stored."""


CODE_FILES = Operation("code.files", Tree, KnownFiles, only_reads=True)
CODE_STORE = Operation("code.store", CodeBatch, CodeChanges, stepwise=True, in_feed="batch")
