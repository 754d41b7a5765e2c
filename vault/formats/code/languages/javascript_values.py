"""The expressions, types and patterns of JavaScript and TypeScript: what a variable holds."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tree_sitter import Node

from vault.formats.code.languages.reader import UNKNOWN, Link, Reader, first, part, parts, text
from vault.formats.code.scopes import (
    INSTANCE,
    ITEM,
    MANY,
    OPAQUE,
    RESULT,
    Reference,
    Scope,
    Variable,
    Weight,
)

_TRANSPARENT = {"Promise", "PromiseLike", "Readonly", "Partial", "Required", "NonNullable", "Awaited"}
_CONTAINERS = {"Array", "ReadonlyArray", "Set", "ReadonlySet", "Iterable", "AsyncIterable"}
_NOTHING = {"null", "undefined", "void"}
_SHAPE = "<shape>"
_CASTS = {"as_expression", "satisfies_expression"}


class JavaScriptValues(Reader):
    name_types = {
        "identifier",
        "type_identifier",
        "shorthand_property_identifier",
        "this",
        "this_type",
        "super",
    }
    member_types = {
        "member_expression": ("object", "property"),
        "nested_identifier": ("object", "property"),
        "nested_type_identifier": ("module", "name"),
    }
    wrapper_types = {
        *("parenthesized_expression", "non_null_expression", "await_expression", "instantiation_expression"),
        *(
            "generic_type",
            "type_annotation",
            "parenthesized_type",
            "readonly_type",
            "constraint",
            "type_query",
        ),
        *_CASTS,
    }
    pattern_types = {
        *("formal_parameters", "required_parameter", "optional_parameter", "object_pattern", "array_pattern"),
        *("pair_pattern", "rest_pattern", "assignment_pattern", "object_assignment_pattern"),
    }

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.type_aliases: list[tuple[Scope, str, Variable]] = []

    def connect(self) -> None:
        # A type and a value may share a name, and it is the value that is called.
        for scope, name, alias in self.type_aliases:
            scope.names.setdefault(name, [alias])

    def link(self, node: Node) -> Link:
        match node.type:
            case "call_expression" if text(part(part(node, "function"), "property")) == "bind":
                return part(part(node, "function"), "object"), ()
            case "call_expression" | "new_expression":
                return part(node, "function") or part(node, "constructor"), (RESULT,)
            case "subscript_expression":
                return part(node, "object"), (ITEM,)
            case "type_assertion":
                return next(reversed(parts(node)), None), ()
            case "array_type":
                return first(node), (INSTANCE, MANY)
            case "union_type":
                present = [each for each in parts(node) if text(each) not in _NOTHING]
                return (present[0], ()) if len(present) == 1 else UNKNOWN
            case "generic_type" if (name := text(part(node, "name"))) in _TRANSPARENT | _CONTAINERS:
                return first(part(node, "type_arguments")), (INSTANCE, MANY) if name in _CONTAINERS else ()
        return super().link(node)

    def reference(self, node: Node | None, scope: Scope) -> Reference:
        """A cast gives an object its type. A function stays the function that it is."""
        owner = part(node, "object") if node and node.type == "member_expression" else None
        cast = first(owner) if owner and owner.type == "parenthesized_expression" else None
        if cast and cast.type == "as_expression" and (type_ := self.path(parts(cast)[-1])):
            return Reference(scope, (*type_, INSTANCE, text(part(node, "property"))))
        return Reference(scope, self.path(node))

    def declared(self, type_: Node | None, scope: Scope, since: int = 0) -> Variable:
        literal = first(type_) if type_ and type_.type == "type_annotation" else type_
        if not literal or literal.type != "object_type":
            return super().declared(type_, scope)
        shape, home = Scope(scope.file, "class"), scope.block()
        for field in parts(literal, "property_signature"):
            shape.bind(text(part(field, "name")), super().declared(part(field, "type"), scope))
        home.bind(_SHAPE, shape)
        return Variable(Reference(home, (_SHAPE, INSTANCE)), Weight.DECLARED)

    def assigned(self, value: Node | None, scope: Scope) -> Variable:
        if value is None or value.type in _NOTHING:
            return Variable(weight=Weight.EMPTY)
        if value.type == "as_expression":
            cast = self.declared(parts(value)[-1], scope)
            return Variable(cast.value, initial=self.reference(value, scope))
        return Variable(self.reference(value, scope))

    def initialized(self, declaration: Node, scope: Scope) -> Variable:
        """A variable or a field, with its type or its first value or both."""
        type_, assigned = part(declaration, "type"), self.assigned(part(declaration, "value"), scope)
        return (
            replace(self.declared(type_, scope), initial=assigned.initial or assigned.value)
            if type_
            else assigned
        )

    def unpacked(self, pattern: Node | None, variable: Variable) -> Iterator[tuple[str, Variable]]:
        """The names that a pattern binds, each with its part of the value."""
        if pattern and pattern.type in ("identifier", "this"):
            yield text(pattern), variable
        elif pattern and pattern.type == "object_pattern" and variable.value:
            for entry in parts(pattern):
                local = part(entry, "value") or entry
                if local.type in ("identifier", "shorthand_property_identifier_pattern"):
                    yield text(local), Variable(variable.value.then(text(part(entry, "key") or entry)))
                else:
                    yield from self.unpacked(entry, OPAQUE)
        else:
            yield from ((name, OPAQUE) for name in self.bound_names(pattern))

    def enclosing_class(self, scope: Scope) -> list[Scope]:
        """The class of `this`, if there is one."""
        while scope.parent and "this" not in scope.names:
            scope = scope.parent
        return [each for each in scope.names.get("this", ()) if isinstance(each, Scope)]

    def bind_field(self, name: str, value: Node | None, scope: Scope) -> None:
        """For `this.name = value`. TypeScript declares its fields, and binding a method leaves it one."""
        if "ts" not in scope.file.suffix and self.path(value) != ("this", name):
            for owner in self.enclosing_class(scope):
                owner.bind(name, self.assigned(value, scope))

    def bind_type_parameters(self, node: Node, scope: Scope) -> None:
        for parameter in parts(part(node, "type_parameters")):
            scope.bind(text(part(parameter, "name")), self.declared(part(parameter, "constraint"), scope))

    def on_type_alias_declaration(self, node: Node, scope: Scope) -> None:
        inner = scope.block()
        self.bind_type_parameters(node, inner)
        self.type_aliases.append((scope, text(part(node, "name")), self.declared(part(node, "value"), inner)))
