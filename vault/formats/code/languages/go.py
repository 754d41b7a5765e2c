"""Go: a package's files share their names, and go.mod gives its import path."""

import re
from itertools import zip_longest
from pathlib import Path

from tree_sitter import Node

from vault.formats.code.languages.reader import Link, Reader, first, part, parts, text
from vault.formats.code.scopes import INSTANCE, ITEM, MANY, RESULT, Reference, Scope, Variable
from vault.formats.code.sources import manifest_text


class GoReader(Reader):
    grammars = {".go": "tree_sitter_go:language"}
    name_types = {"identifier", "type_identifier", "package_identifier"}
    member_types = {"selector_expression": ("operand", "field"), "qualified_type": ("package", "name")}
    wrapper_types = {"parenthesized_expression", "pointer_type", "generic_type", "parenthesized_type"}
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

    def link(self, node: Node) -> Link:
        match node.type:
            case "call_expression" if text(part(node, "function")) in ("new", "make"):
                return first(part(node, "arguments")), (INSTANCE,)
            case "call_expression":
                return _callee(node), (RESULT,)
            case "composite_literal" | "type_assertion_expression":
                return part(node, "type"), (INSTANCE,)
            case "unary_expression" if text(part(node, "operator")) in ("&", "*"):
                return part(node, "operand"), ()
            case "index_expression":
                return part(node, "operand"), (ITEM,)
            case "slice_expression":
                return part(node, "operand"), ()
            case "slice_type" | "array_type" | "map_type":
                return part(node, "element") or part(node, "value"), (INSTANCE, MANY)
        return super().link(node)

    def on_package_clause(self, node: Node, scope: Scope) -> None:
        self._clauses[scope.file] = text(first(node))

    def on_import_spec(self, node: Node, scope: Scope) -> None:
        self.imports.append(Reference(scope, (), module=text(part(node, "path"))[1:-1]))
        self._aliases.append((text(part(node, "name")), self.imports[-1]))

    def on_function_declaration(self, node: Node, scope: Scope) -> None:
        self._function(node, scope, self.define(scope, text(part(node, "name")), "function"))

    def on_method_declaration(self, node: Node, scope: Scope) -> None:
        owner = self.reference(part(first(part(node, "receiver")), "type"), scope)
        name = text(part(node, "name"))
        self._function(node, scope, self.define_method(scope, owner, ".".join(owner.path), name))

    def on_func_literal(self, node: Node, scope: Scope) -> None:
        self._function(node, scope, None)

    def _function(self, node: Node, outer: Scope, symbol: Scope | None) -> None:
        signature = self.body_of(symbol, outer) if symbol else outer.block()
        body = signature.block()
        self.hide(part(node, "type_parameters"), signature)
        for parameter in (each for listed in parts(node, "parameter_list") for each in parts(listed)):
            value = self.reference(part(parameter, "type"), signature).then(INSTANCE)
            for name in parameter.children_by_field_name("name"):
                body.bind(text(name), Variable(value.then(MANY) if "variadic" in parameter.type else value))
        # Of several results, the first is the one that matters.
        result = part(node, "result")
        if result and result.type == "parameter_list":
            result = part(first(result), "type")
        if symbol:
            symbol.results.append(self.declared(result, signature))
        self.visit([part(node, "body")], body)

    def on_type_spec(self, node: Node, scope: Scope) -> None:
        symbol, shape = self.define(scope, text(part(node, "name")), "class"), part(node, "type")
        inner = scope.block()
        self.hide(part(node, "type_parameters"), inner)
        for field in (field for each in parts(shape, "field_declaration_list") for field in parts(each)):
            names = [text(name) for name in field.children_by_field_name("name")]
            if not names:
                self.inherit(symbol, embedded := self.reference(part(field, "type"), inner))
                names += embedded.path[-1:]
            for name in names:
                symbol.bind(name, self.declared(part(field, "type"), inner))
        if shape and shape.type == "interface_type":
            for element in parts(shape, "type_elem"):
                if len(parts(element)) == 1:
                    self.inherit(symbol, self.reference(parts(element)[0], scope))
            for method in parts(shape, "method_elem"):
                self._function(method, inner, self.define(symbol, text(part(method, "name")), "function"))

    def on_type_alias(self, node: Node, scope: Scope) -> None:
        scope.bind(text(part(node, "name")), self.reference(part(node, "type"), scope))

    def on_var_spec(self, node: Node, scope: Scope) -> None:
        names, since = node.children_by_field_name("name"), 0 if scope.kind == "module" else node.end_byte
        if type_ := part(node, "type"):
            for name in names:
                scope.bind(text(name), self.declared(type_, scope, since))
        else:
            self._assign([name for name in names if name.is_named], part(node, "value"), scope, since)
        self.visit([part(node, "value")], scope)

    on_const_spec = on_var_spec

    def on_short_var_declaration(self, node: Node, scope: Scope) -> None:
        self._assign(parts(part(node, "left")), part(node, "right"), scope, node.end_byte)
        self.visit([part(node, "right")], scope)

    on_receive_statement = on_short_var_declaration

    def _assign(self, names: list[Node], values: Node | None, scope: Scope, since: int) -> None:
        listed = parts(values) if values and values.type == "expression_list" else []
        for name, value in zip_longest(names, listed[: len(names)]):
            scope.bind(text(name), Variable(self.reference(value, scope), since=since))

    def on_range_clause(self, node: Node, scope: Scope) -> None:
        item = self.reference(part(node, "right"), scope).then(ITEM)
        for name, value in zip(parts(part(node, "left")), (None, item), strict=False):
            scope.bind(text(name), Variable(value, since=node.end_byte))
        self.visit([part(node, "right")], scope)

    def on_type_switch_statement(self, node: Node, scope: Scope) -> None:
        inner = scope.block()
        self.hide(part(node, "alias"), inner)
        self.visit(node.named_children, inner)

    def on_call_expression(self, node: Node, scope: Scope) -> None:
        self.use(scope, "calls", self.reference(_callee(node), scope))
        self.visit(node.named_children, scope)

    # The grammar can't tell `F[int](x)` from a conversion.
    on_type_conversion_expression = on_call_expression

    def is_callable(self, symbol: Scope) -> bool:
        return symbol.kind == "function"


def _callee(call: Node) -> Node | None:
    """Without the type arguments of `F[int](x)`."""
    callee = part(call, "function") or part(call, "type")
    return part(callee, "operand") if callee and callee.type == "index_expression" else callee


def _import_path(folder: Path) -> str | None:
    for above in (folder, *folder.parents):
        if named := re.search(r'^\s*module\s+"?([^\s"]+)', manifest_text(above / "go.mod"), re.MULTILINE):
            return "/".join((named[1], *folder.relative_to(above).parts))
    return None
