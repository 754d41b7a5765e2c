"""Go: a package's files share their names, and go.mod gives its import path."""

import re
from pathlib import Path

from tree_sitter import Node

from vault.formats.code.languages.reader import Reader, part, parts, text
from vault.formats.code.scopes import OPAQUE, Reference, Scope
from vault.formats.code.sources import manifest_text


class GoReader(Reader):
    grammars = {".go": "tree_sitter_go:language"}
    name_types = {"identifier", "type_identifier", "package_identifier"}
    member_types = {"selector_expression": ("operand", "field"), "qualified_type": ("package", "name")}
    wrapper_types = {"parenthesized_expression", "pointer_type", "generic_type"}
    pattern_types = {
        *("expression_list", "parameter_list", "parameter_declaration", "variadic_parameter_declaration"),
        *("var_spec", "const_spec", "type_parameter_list", "type_parameter_declaration"),
    }
    block_types = {
        *("block", "if_statement", "for_statement", "expression_switch_statement"),
        *("expression_case", "type_case", "default_case", "communication_case"),
    }

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._clauses: dict[Path, str] = {}
        self._aliases: list[tuple[str, Reference]] = []
        self._importable: dict[str, list[Scope]] = {}
        self._files: dict[Scope, list[Path]] = {}

    def connect(self) -> None:
        packages: dict[tuple[Path, str], Scope] = {}
        for file, name in self._clauses.items():
            package = packages.setdefault((file.parent, name), Scope(file.parent, "module"))
            module = self.modules[file]
            for declared, bindings in module.names.items():
                package.names.setdefault(declared, []).extend(bindings)
            module.names, module.parent = {}, package
            if not file.name.endswith("_test.go"):
                self._files.setdefault(package, []).append(file)
        for (folder, name), package in packages.items():
            if name != "main" and package in self._files and (path := _import_path(folder)):
                self._importable.setdefault(path, []).append(package)
        for alias, imported in self._aliases:
            if alias == ".":
                imported.scope.wildcards.append(imported)
            elif found := self.locate(imported.scope, imported.module or ""):
                imported.scope.bind(alias or self._clauses[self._files[found][0]], found)
        super().connect()

    def locate(self, scope: Scope, module: str) -> Scope | None:
        packages = self._importable.get(module, [])
        return packages[0] if len(packages) == 1 else None

    def imported_files(self, reference: Reference) -> list[Path]:
        package = self.locate(reference.scope, reference.module or "")
        return self._files[package] if package else []

    def passes_wildcard(self, source: Scope, name: str, importer: Scope) -> bool:
        return name[:1].isupper()

    def on_package_clause(self, node: Node, scope: Scope) -> None:
        self._clauses[scope.file] = text(parts(node)[0])

    def on_import_spec(self, node: Node, scope: Scope) -> None:
        self.imports.append(Reference(scope, (), module=text(part(node, "path"))[1:-1]))
        self._aliases.append((text(part(node, "name")), self.imports[-1]))

    def on_function_declaration(self, node: Node, scope: Scope) -> None:
        self._function(node, self.body_of(self.define(scope, text(part(node, "name")), "function"), scope))

    def on_method_declaration(self, node: Node, scope: Scope) -> None:
        receiver = next(iter(parts(part(node, "receiver"))), None)
        owner = self.reference(part(receiver, "type"), scope)
        body = self.body_of(
            self.define_method(scope, owner, ".".join(owner.path), text(part(node, "name"))), scope
        )
        body.bind(text(part(receiver, "name")), owner)
        self._function(node, body)

    def on_func_literal(self, node: Node, scope: Scope) -> None:
        self._function(node, scope.block())

    def _function(self, node: Node, body: Scope) -> None:
        for names in parts(node, "parameter_list", "type_parameter_list"):
            if names != part(node, "receiver"):
                self.hide(names, body)
        self.visit([part(node, "body")], body)

    def on_type_spec(self, node: Node, scope: Scope) -> None:
        symbol, shape = self.define(scope, text(part(node, "name")), "class"), part(node, "type")
        for field in (field for each in parts(shape, "field_declaration_list") for field in parts(each)):
            for name in field.children_by_field_name("name"):
                symbol.bind(text(name), OPAQUE)
            if not part(field, "name"):
                self.inherit(symbol, self.reference(part(field, "type"), scope))
        if shape and shape.type == "interface_type":
            for element in parts(shape, "type_elem"):
                if len(parts(element)) == 1:
                    self.inherit(symbol, self.reference(parts(element)[0], scope))
            for method in parts(shape, "method_elem"):
                symbol.bind(text(part(method, "name")), OPAQUE)

    def on_type_alias(self, node: Node, scope: Scope) -> None:
        scope.bind(text(part(node, "name")), self.reference(part(node, "type"), scope))

    def on_var_spec(self, node: Node, scope: Scope) -> None:
        self.hide(node, scope, 0 if scope.kind == "module" else node.end_byte)
        self.visit([part(node, "value")], scope)

    on_const_spec = on_var_spec

    def on_short_var_declaration(self, node: Node, scope: Scope) -> None:
        self.hide(part(node, "left"), scope, node.end_byte)
        self.visit([part(node, "right")], scope)

    on_range_clause = on_receive_statement = on_short_var_declaration

    def on_type_switch_statement(self, node: Node, scope: Scope) -> None:
        inner = scope.block()
        self.hide(part(node, "alias"), inner)
        self.visit(node.named_children, inner)

    def on_call_expression(self, node: Node, scope: Scope) -> None:
        callee = part(node, "function") or part(node, "type")
        if callee and callee.type == "index_expression":
            callee = part(callee, "operand")
        self.use(scope, "calls", self.reference(callee, scope))
        self.visit(node.named_children, scope)

    # The grammar can't tell `F[int](x)` from a conversion.
    on_type_conversion_expression = on_call_expression

    def is_callable(self, symbol: Scope) -> bool:
        return symbol.kind == "function"


def _import_path(folder: Path) -> str | None:
    for above in (folder, *folder.parents):
        if named := re.search(r'^\s*module\s+"?([^\s"]+)', manifest_text(above / "go.mod"), re.MULTILINE):
            return "/".join((named[1], *folder.relative_to(above).parts))
    return None
