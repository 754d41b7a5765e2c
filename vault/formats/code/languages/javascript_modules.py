"""Imports and exports, both ECMAScript's and CommonJS's."""

from abc import abstractmethod
from dataclasses import replace
from pathlib import Path

from tree_sitter import Node

from vault.formats.code.languages.javascript_paths import JavaScriptPaths
from vault.formats.code.languages.javascript_values import JavaScriptValues
from vault.formats.code.languages.reader import first, part, parts, text
from vault.formats.code.scopes import WHOLE, Binding, Reference, Scope, Variable


class ModuleReader(JavaScriptValues):
    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._paths = JavaScriptPaths(root, self.modules)
        self._reassigned: list[tuple[Scope, str, Variable]] = []

    @abstractmethod
    def define_value(self, scope: Scope, name: str, value: Node | None, outer: Scope) -> Scope | None:
        """Defines `name` in `scope` if the value, which stands in `outer`, is a function or a class."""

    def connect(self) -> None:
        for module in self.modules.values():
            self._exports(module)
        for scope, name, variable in self._reassigned:
            while scope.parent and name not in scope.names:
                scope = scope.parent
            scope.bind(name, variable)
        super().connect()

    def locate(self, scope: Scope, module: str) -> Scope | None:
        return self._paths.find(scope.file, module)

    def passes_wildcard(self, source: Scope, name: str, importer: Scope) -> bool:
        return name != "default"

    def on_import_statement(self, node: Node, scope: Scope) -> None:
        required = parts(node, "import_require_clause")
        module = Reference(scope, (), module=_string(part(required[0] if required else node, "source")))
        self.imports.append(module)
        if required:
            scope.bind(text(first(required[0])), module)
        for item in (item for clause in parts(node, "import_clause") for item in parts(clause)):
            if item.type == "identifier":
                scope.bind(text(item), replace(module, path=("default",)))
            elif item.type == "namespace_import":
                scope.bind(text(first(item)), module)
            for name, alias in map(_specifier, parts(item, "import_specifier")):
                scope.bind(alias, replace(module, path=(name,)))

    def on_export_statement(self, node: Node, scope: Scope) -> None:
        exports, words = self._exports(scope), {child.type for child in node.children}
        source = _string(part(node, "source")) or None
        if source:
            self.imports.append(module := Reference(scope, (), module=source))
            if "*" in words:
                exports.wildcards.append(module)
            for namespace in parts(node, "namespace_export"):
                exports.bind(text(namespace.children[-1]), module)
        for clause in parts(node, "export_clause"):
            for name, alias in map(_specifier, parts(clause)):
                exports.bind(alias, Reference(scope, (name,), module=source))
        if (declaration := part(node, "declaration")) and declaration.type == "type_alias_declaration":
            self.visit([declaration], scope)
            name = text(part(declaration, "name"))
            self.type_aliases.append((exports, name, Variable(Reference(scope, (name,)))))
        elif declaration:
            self.visit([declaration], scope)
            if declaration.type == "ambient_declaration":
                declaration = next(iter(parts(declaration)), declaration)
            for declared in parts(declaration, "variable_declarator") or [declaration]:
                for name in self.bound_names(part(declared, "name")):
                    exports.bind("default" if "default" in words else name, Reference(scope, (name,)))
        elif "=" in words and parts(node):
            self._export_whole(parts(node)[-1], scope)
        elif value := part(node, "value"):
            exports.bind("default", self._exported("default", value, scope))

    def on_assignment_expression(self, node: Node, scope: Scope) -> None:
        left, value = part(node, "left"), part(node, "right")
        path = self.path(left)
        if value and path == ("module", "exports"):
            self._export_whole(value, scope)
        elif value and path[:-1] in (("exports",), ("module", "exports")):
            self._exports(self.modules[scope.file]).bind(path[-1], self._exported(path[-1], value, scope))
        else:
            self._reassigned += [
                (scope, *bound) for bound in self.unpacked(left, self.assigned(value, scope))
            ]
            if path[:-1] == ("this",):
                self.bind_field(path[-1], value, scope)
            self.visit(node.named_children, scope)

    def _export_whole(self, value: Node, scope: Scope) -> None:
        exports = self._exports(self.modules[scope.file])
        if value.type != "object":
            exports.bind(WHOLE, whole := self._exported("default", value, scope))
            exports.bind("default", whole)
            return
        for entry in parts(value):
            key = part(entry, "key") or part(entry, "name") or entry
            if key.type.endswith("identifier"):
                exports.bind(text(key), self._exported(text(key), part(entry, "value") or entry, scope))
            else:
                self.visit([entry], scope)

    def _exported(self, name: str, value: Node, scope: Scope) -> Binding:
        if symbol := self.define_value(scope.block(), text(part(value, "name")) or name, value, scope):
            return symbol
        self.visit([value], scope)
        return self.loaded(value, scope) or self.reference(value, scope)

    def loaded(self, node: Node | None, scope: Scope) -> Reference | None:
        """The module of `require("x")` or `import("x")`."""
        arguments = parts(part(node, "arguments"))
        if text(part(node, "function")) in ("require", "import") and arguments:
            return Reference(scope, (), module=_string(arguments[0])) if _string(arguments[0]) else None
        return None

    def bind_required(self, pattern: Node | None, value: Node | None, scope: Scope) -> bool:
        path: tuple[str, ...] = ()
        if value and value.type == "member_expression":
            value, path = part(value, "object"), (text(part(value, "property")),)
        if value and value.type == "await_expression":
            value = first(value)
        elif text(part(value, "function")) == "import":
            return False
        module = self.loaded(value, scope)
        if not module or not pattern or pattern.type == "array_pattern":
            return False
        if pattern.type == "identifier":
            scope.bind(text(pattern), replace(module, path=path))
        for entry in parts(pattern):
            local = part(entry, "value") or entry
            if local.type in ("identifier", "shorthand_property_identifier_pattern"):
                scope.bind(text(local), replace(module, path=(*path, text(part(entry, "key") or entry))))
            else:
                self.hide(entry, scope)
        return True

    def _exports(self, scope: Scope) -> Scope:
        scope.exports = scope.exports or Scope(scope.file, "block")
        return scope.exports


def _string(node: Node | None) -> str:
    return text(node)[1:-1] if node and node.type == "string" else ""


def _specifier(node: Node) -> tuple[str, str]:
    name = text(part(node, "name"))
    return name, text(part(node, "alias")) or name
