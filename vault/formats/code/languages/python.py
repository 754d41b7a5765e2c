"""Python's scopes and imports."""

import re
from dataclasses import replace
from pathlib import Path

from tree_sitter import Node

from vault.formats.code.languages.python_modules import PythonModules
from vault.formats.code.languages.python_types import CLASS, annotated_path
from vault.formats.code.languages.reader import Link, Reader, first, part, parts, text
from vault.formats.code.scopes import (
    INSTANCE,
    ITEM,
    MANY,
    OPAQUE,
    RESULT,
    SUPER,
    Reference,
    Scope,
    Variable,
    Weight,
)

_GETTERS = {"property", "cached_property"}
_SAME_ITEMS = {"list", "tuple", "set", "sorted", "reversed", "iter"}
_ADD_NO_METHODS = {"object", "ABC", "Generic", "Protocol"}


class PythonReader(Reader):
    grammars = {".py": "tree_sitter_python:language"}
    name_types = {"identifier"}
    member_types = {"attribute": ("object", "attribute")}
    wrapper_types = {"parenthesized_expression", "await"}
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

    def link(self, node: Node) -> Link:
        if node.type == "subscript":
            is_slice = bool(parts(node, "slice"))
            return part(node, "value"), () if is_slice else (ITEM,)
        if node.type != "call":
            return super().link(node)
        callee = part(node, "function")
        if callee and callee.type == "identifier" and text(callee) in _SAME_ITEMS:
            return first(part(node, "arguments")), (ITEM, MANY)
        return callee, (RESULT,)

    def reference(self, node: Node | None, scope: Scope) -> Reference:
        path = self.path(node)
        return Reference(scope, (CLASS, SUPER, *path[2:]) if path[:2] == ("super", RESULT) else path)

    def declared(self, type_: Node | None, scope: Scope, since: int = 0) -> Variable:
        return Variable(Reference(scope, annotated_path(text(type_))), Weight.DECLARED)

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
        symbol.parent = _outside_classes(scope).block()
        symbol.parent.bind(CLASS, symbol)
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
        decorators = {
            name for each in parts(node.parent, "decorator") for name in self.path(first(each))[-1:]
        }
        symbol.is_getter |= bool(decorators & _GETTERS)
        # A method's own name must not hide a type, as `def list(self) -> list[Item]` would.
        outside = _outside_classes(scope)
        if not decorators & {"setter", "deleter"}:
            result = self.declared(part(node, "return_type"), outside)
            if result.value and decorators & {"contextmanager", "asynccontextmanager"}:
                result = self._manager(result.value.then(ITEM))
            symbol.results.append(result)
        is_method = scope.kind == "class" and "staticmethod" not in decorators
        if is_method and parameters and "*" not in text(parameters[0]):
            for receiver in self.bound_names(parameters.pop(0)):
                is_class = "classmethod" in decorators or receiver == "cls"
                value = Reference(body, (CLASS,) if is_class else (CLASS, INSTANCE))
                body.bind(receiver, Variable(value, Weight.DECLARED))
                self._receivers[body, receiver] = scope
        for parameter in parameters:
            if (type_ := part(parameter, "type")) and not text(parameter).startswith("*"):
                body.bind(text(first(parameter)), self.declared(type_, outside))
            else:
                self.hide(parameter, body)
        self.visit([part(node, "parameters")], scope)
        self.visit([part(node, "body")], body)

    def _manager(self, entered: Reference) -> Variable:
        """A context manager that gives `entered`."""
        home = entered.scope.block()
        enter = Scope(home.file, "function", results=[Variable(entered)])
        home.bind("__enter__", enter)
        home.bind(CLASS, home)
        return Variable(Reference(home, (CLASS,)))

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
        self.use(scope, "calls", self.reference(part(node, "function"), scope))
        self.visit(node.named_children, scope)

    def on_decorator(self, node: Node, scope: Scope) -> None:
        self.use(scope, "calls", self.reference(first(node), scope))
        self.visit(node.named_children, scope)

    def on_assignment(self, node: Node, scope: Scope) -> None:
        left = part(node, "left")
        path = self.path(left)
        if path == ("__all__",):
            listed = set(re.findall(r"""["'](\w+)["']""", text(part(node, "right"))))
            scope.public = (scope.public or set()) | listed
        self._assign(left, self._assigned(node, scope), scope)
        self.visit(node.named_children, scope)

    on_augmented_assignment = on_assignment

    def _assigned(self, node: Node, scope: Scope) -> Variable:
        type_, value = part(node, "type"), part(node, "right")
        if type_ and text(type_).rpartition(".")[2] not in ("Final", "TypeAlias"):
            declared = self.declared(type_, _outside_classes(scope))
            return replace(declared, initial=self.reference(value, scope))
        if node.type == "augmented_assignment" or (value and value.type == "none"):
            return Variable(weight=Weight.EMPTY)
        return Variable(self.reference(value, scope))

    def _assign(self, target: Node | None, variable: Variable, scope: Scope) -> None:
        path = self.path(target)
        if len(path) == 1:
            scope.bind(path[0], variable)
        elif len(path) == 2 and (owner := self._receivers.get((scope, path[0]))):
            owner.bind(path[1], variable)
        else:
            self.hide(target, scope)

    def on_for_statement(self, node: Node, scope: Scope) -> None:
        item = self.reference(part(node, "right"), scope).then(ITEM)
        self._assign(part(node, "left"), Variable(item), scope)
        self.visit(node.named_children, scope)

    on_for_in_clause = on_for_statement

    def on_named_expression(self, node: Node, scope: Scope) -> None:
        self.visit([part(node, "value")], scope)
        variable = Variable(self.reference(part(node, "value"), scope))
        while scope in self._comprehensions and scope.parent:
            scope = scope.parent
        scope.bind(text(part(node, "name")), variable)

    def on_as_pattern(self, node: Node, scope: Scope) -> None:
        is_entered = node.parent and node.parent.type == "with_item"
        value = self.reference(first(node), scope).then(
            *(("__enter__", RESULT) if is_entered else (INSTANCE,))
        )
        self._assign(first(part(node, "alias")), Variable(value), scope)
        self.visit([first(node)], scope)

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
