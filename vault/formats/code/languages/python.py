"""Python's scopes and imports."""

import re
from pathlib import Path

from tree_sitter import Node

from vault.formats.code.languages.python_modules import PythonModules
from vault.formats.code.languages.reader import Reader, part, parts, text
from vault.formats.code.scopes import OPAQUE, SUPER, Reference, Scope

_CLASS = "<class>"
_ADD_NO_METHODS = {"object", "ABC", "Generic", "Protocol"}


class PythonReader(Reader):
    grammars = {".py": "tree_sitter_python:language"}
    name_types = {"identifier"}
    member_types = {"attribute": ("object", "attribute")}
    wrapper_types = {"parenthesized_expression"}
    pattern_types = {
        *("parameters", "lambda_parameters", "typed_parameter", "default_parameter"),
        *("typed_default_parameter", "list_splat_pattern", "dictionary_splat_pattern", "pattern_list"),
        *("tuple_pattern", "list_pattern", "tuple", "list", "list_splat", "expression_list"),
        *("as_pattern_target", "parenthesized_expression"),
    }
    has_ordered_bases = True
    wildcards_overwrite = True

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._declared: dict[tuple[Scope, str], str] = {}
        self._receivers: dict[tuple[Scope, str], Scope] = {}
        self._comprehensions: set[Scope] = set()

    def connect(self) -> None:
        self._layout = PythonModules(self.root, self.modules)
        for (scope, name), keyword in self._declared.items():
            outer = self.modules[scope.file] if keyword == "global" else scope.parent
            while outer and outer.parent and name not in outer.names:
                outer = outer.parent
            if outer and outer is not scope:
                for binding in scope.names.pop(name, []):
                    outer.bind(name, binding)
                scope.bind(name, Reference(outer, (name,)))

    def locate(self, scope: Scope, module: str) -> Scope | None:
        return self._layout.find(scope.file, module)

    def imported_files(self, reference: Reference) -> list[Path]:
        module = self.locate(reference.scope, reference.module or "")
        if module and reference.path:
            module = module.submodules.get(reference.path[0], module)
        return [module.file] if module and module.file in self.modules else []

    def passes_wildcard(self, source: Scope, name: str, importer: Scope) -> bool:
        return not name.startswith("_") if source.public is None else name in source.public

    def on_import_statement(self, node: Node, scope: Scope) -> None:
        for item in node.children_by_field_name("name"):
            module, alias = _dotted(part(item, "name") or item), text(part(item, "alias"))
            self.imports.append(Reference(scope, (), module=module))
            bound = module if alias else module.partition(".")[0]
            scope.bind(alias or bound, Reference(scope, (), module=bound))

    def on_import_from_statement(self, node: Node, scope: Scope) -> None:
        module = _dotted(part(node, "module_name"))
        if parts(node, "wildcard_import"):
            self.imports.append(Reference(scope, (), module=module))
            scope.wildcards.append(self.imports[-1])
        for item in node.children_by_field_name("name"):
            name = text(part(item, "name") or item)
            self.imports.append(Reference(scope, (name,), module=module))
            scope.bind(text(part(item, "alias")) or name, self.imports[-1])

    def on_class_definition(self, node: Node, scope: Scope) -> None:
        symbol = self.define(scope, text(part(node, "name")), "class")
        symbol.parent = _outside_classes(scope)
        for base in parts(part(node, "superclasses")):
            named = self.reference(part(base, "value") if base.type == "subscript" else base, scope)
            if named.path and named.path[-1] in _ADD_NO_METHODS:
                self.use(symbol, "inherits", named)
            elif base.type != "keyword_argument":
                self.inherit(symbol, named)
        self.visit([part(node, "superclasses")], scope)
        self.visit([part(node, "body")], symbol)

    def on_function_definition(self, node: Node, scope: Scope) -> None:
        symbol = self.define(scope, text(part(node, "name")), "function")
        body = self.body_of(symbol, _outside_classes(scope))
        parameters = parts(part(node, "parameters"))
        is_static = any("staticmethod" in text(each) for each in parts(node.parent, "decorator"))
        if scope.kind == "class" and parameters and not is_static and "*" not in text(parameters[0]):
            body.bind(_CLASS, scope)
            for receiver in self.bound_names(parameters.pop(0)):
                body.bind(receiver, scope)
                self._receivers[body, receiver] = scope
        for parameter in parameters:
            self.hide(parameter, body)
        self.visit([part(node, "parameters")], scope)
        self.visit([part(node, "body")], body)

    def on_lambda(self, node: Node, scope: Scope) -> None:
        body = self.body_of(scope, _outside_classes(scope))
        self.hide(part(node, "parameters"), body)
        self.visit([part(node, "parameters")], scope)
        self.visit([part(node, "body")], body)

    def on_list_comprehension(self, node: Node, scope: Scope) -> None:
        body = self.body_of(scope, _outside_classes(scope))
        self._comprehensions.add(body)
        self.visit(node.named_children, body)

    on_set_comprehension = on_dictionary_comprehension = on_generator_expression = on_list_comprehension

    def on_call(self, node: Node, scope: Scope) -> None:
        callee = part(node, "function")
        path = self.path(callee)
        if not path and text(part(callee, "object")) == "super()":
            path = (_CLASS, SUPER, text(part(callee, "attribute")))
        # `self()` calls an instance, not its class.
        if path != ("self",):
            self.use(scope, "calls", Reference(scope, path))
        self.visit(node.named_children, scope)

    def on_decorator(self, node: Node, scope: Scope) -> None:
        self.use(scope, "calls", self.reference(parts(node)[0], scope))
        self.visit(node.named_children, scope)

    def on_assignment(self, node: Node, scope: Scope) -> None:
        left = part(node, "left")
        path = self.path(left)
        if path == ("__all__",):
            listed = set(re.findall(r"""["'](\w+)["']""", text(part(node, "right"))))
            scope.public = (scope.public or set()) | listed
        if len(path) == 2 and (owner := self._receivers.get((scope, path[0]))):
            owner.bind(path[1], OPAQUE)
        self.hide(left, scope)
        self.visit(node.named_children, scope)

    on_augmented_assignment = on_for_statement = on_for_in_clause = on_assignment

    def on_named_expression(self, node: Node, scope: Scope) -> None:
        self.visit([part(node, "value")], scope)
        while scope in self._comprehensions and scope.parent:
            scope = scope.parent
        self.hide(part(node, "name"), scope)

    def on_as_pattern_target(self, node: Node, scope: Scope) -> None:
        self.hide(node, scope)

    def on_case_pattern(self, node: Node, scope: Scope) -> None:
        for captured in re.findall(r"(?<![\w.])\w+\b(?!\s*[.(=])", text(node)):
            scope.bind(captured, OPAQUE)

    def on_global_statement(self, node: Node, scope: Scope) -> None:
        self._declared |= {(scope, text(name)): node.children[0].type for name in parts(node)}

    on_nonlocal_statement = on_global_statement


def _dotted(node: Node | None) -> str:
    return re.sub(r"[\s\\]", "", text(node))


def _outside_classes(scope: Scope) -> Scope:
    """A class's names are not visible from the functions and classes within it."""
    return scope.parent if scope.kind == "class" and scope.parent else scope
