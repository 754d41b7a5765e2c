"""What the readers share. A method `on_<node type>` handles that node, and visits what it wants of it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar

from tree_sitter import Node

from vault.formats.code.resolver import Resolver
from vault.formats.code.scopes import INSTANCE, Kind, Reference, Scope, Use, Variable, Weight
from vault.operations.ingest import Relation

_LONGEST_PATH = 60

Link = tuple[Node | None, tuple[str, ...]]
"""What an expression or a type is built on, and the steps from that to it."""
UNKNOWN: Link = (None, ())


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def part(node: Node | None, field: str) -> Node | None:
    return node.child_by_field_name(field) if node else None


def parts(node: Node | None, *types: str) -> list[Node]:
    """Its named children, or those of the given types."""
    children = node.named_children if node else []
    return [child for child in children if (child.type in types if types else not child.is_extra)]


def first(node: Node | None, *types: str) -> Node | None:
    return next(iter(parts(node, *types)), None)


class Reader(ABC):
    """Reads all the files of one language, and then says how they refer to each other."""

    grammars: ClassVar[dict[str, str]]
    """By file suffix, the `module:function` that gives its grammar."""
    name_types: ClassVar[set[str]]
    member_types: ClassVar[dict[str, tuple[str, str]]]
    """For each kind of dotted name, the fields on the left and the right of the dot."""
    wrapper_types: ClassVar[set[str]]
    """Nodes that name what their first child does, such as `Base[T]`."""
    pattern_types: ClassVar[set[str]]
    """Nodes whose children are bound when they are."""
    block_types: ClassVar[set[str]] = set()
    has_ordered_bases = False
    has_module_namespace = False
    """A module and a function may share a name."""
    wildcards_overwrite = False
    """Two wildcard imports may bring one name, so an unknown module's could be the one that counts."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.modules: dict[Path, Scope] = {}
        self.symbols: list[Scope] = []
        self.uses: list[Use] = []
        self.imports: list[Reference] = []
        self.resolver = Resolver(self)
        self._methods: list[tuple[Reference, str, Scope]] = []
        self._pending: list[tuple[Node, Scope]] = []

    def read(self, file: Path, tree: Node | None) -> None:
        """Reads one file. One with no syntax tree can still be imported by others."""
        module = self.modules[file] = Scope(file, "module")
        if tree is None:
            module.wildcards.append(Reference(module, ()))
            return
        self.visit([tree], module)
        # A stack, since generated code nests deeper than Python may recurse.
        while self._pending:
            node, scope = self._pending.pop()
            if handler := getattr(self, f"on_{node.type}", None):
                handler(node, scope)
            # What did not parse is passed over, since its scopes can't be told.
            elif not node.is_error:
                self.visit(node.named_children, scope.block() if node.type in self.block_types else scope)

    def connect(self) -> None:
        """Links the files to each other, once all have been read."""
        for owner, name, method in self._methods:
            if found := self.resolver.definition(owner):
                found.bind(name, method)

    @abstractmethod
    def locate(self, scope: Scope, module: str) -> Scope | None:
        """The module that an import in `scope` names."""

    def imported_files(self, reference: Reference) -> list[Path]:
        module = self.locate(reference.scope, reference.module or "")
        return [module.file] if module else []

    def outermost(self, scope: Scope, name: str) -> Scope | None:
        """What a name means when no scope binds it."""
        return None

    def passes_wildcard(self, source: Scope, name: str, importer: Scope) -> bool:
        return True

    def visit(self, nodes: Iterable[Node | None], scope: Scope) -> None:
        self._pending += reversed([(node, scope) for node in nodes if node])

    def define(self, scope: Scope, name: str, kind: Kind) -> Scope:
        """Overloads, and a getter and its setter, are one definition."""
        for earlier in scope.names.get(name, ()):
            if isinstance(earlier, Scope) and (earlier.kind, earlier.file) == (kind, scope.file):
                return earlier
        symbol = Scope(scope.file, kind, None, scope.qualified(name))
        scope.bind(name, symbol)
        self.symbols.append(symbol)
        return symbol

    def define_method(self, scope: Scope, owner: Reference, owner_name: str, name: str) -> Scope:
        """For a method that is written outside its type, which may be in another file."""
        method = Scope(scope.file, "function", None, scope.qualified(f"{owner_name}.{name}"))
        self.symbols.append(method)
        self._methods.append((owner, name, method))
        return method

    def body_of(self, symbol: Scope, outer: Scope) -> Scope:
        return Scope(symbol.file, "function", outer, symbol.symbol)

    def path(self, node: Node | None) -> tuple[str, ...]:
        """The names and steps that lead to a value or a type; empty if it is unknown."""
        path: tuple[str, ...] = ()
        while node and node.type not in self.name_types and len(path) < _LONGEST_PATH:
            node, steps = self.link(node)
            path = steps + path
        return (text(node), *path) if node and node.type in self.name_types else ()

    def link(self, node: Node) -> Link:
        """One step of `path`, from the outside in."""
        if node.type in self.member_types:
            left, right = self.member_types[node.type]
            return part(node, left), (text(part(node, right)),)
        return (first(node), ()) if node.type in self.wrapper_types else UNKNOWN

    def reference(self, node: Node | None, scope: Scope) -> Reference:
        return Reference(scope, self.path(node), node.start_byte if node else 0)

    def declared(self, type_: Node | None, scope: Scope, since: int = 0) -> Variable:
        """A variable of the given type."""
        return Variable(self.reference(type_, scope).then(INSTANCE), Weight.DECLARED, since)

    def use(self, source: Scope | Reference, relation: Relation, target: Reference) -> None:
        if target.path or target.module:
            self.uses.append(Use(source, relation, target))

    def inherit(self, symbol: Scope, base: Reference) -> None:
        symbol.bases.append(base)
        self.use(symbol, "inherits", base)

    def hide(self, pattern: Node | None, scope: Scope, since: int = 0) -> None:
        for name in self.bound_names(pattern):
            scope.bind(name, Variable(since=since))

    def bound_names(self, pattern: Node | None) -> Iterator[str]:
        pending = [pattern] if pattern else []
        while pending:
            node = pending.pop()
            if node.type in self.pattern_types:
                pending += (
                    child
                    for index, child in enumerate(node.children)
                    if child.is_named and self.binds(node, node.field_name_for_child(index))
                )
            elif "identifier" in node.type and not node.named_child_count:
                yield text(node)

    def binds(self, pattern: Node, field: str | None) -> bool:
        """A default value or a type within a pattern binds nothing."""
        is_default = field == "value" and pattern.type != "pair_pattern"
        return not is_default and field not in ("type", "right", "key", "condition", "bounds")

    def is_callable(self, symbol: Scope) -> bool:
        return symbol.kind in ("function", "class")
