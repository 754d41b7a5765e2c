"""Rust's expressions, types and patterns: what a variable holds."""

from tree_sitter import Node

from vault.formats.code.languages.reader import Link, Reader, first, part, parts, text
from vault.formats.code.scopes import INSTANCE, ITEM, MANY, RESULT, Reference, Scope, Variable

_POINTERS = {"Box", "Rc", "Arc", "Pin", "Cow"}
_CONTAINERS = {"Option", "Result", "Vec", "VecDeque"}
_STANDARD_METHODS = {
    **dict.fromkeys(("unwrap", "expect"), (ITEM,)),
    **dict.fromkeys(("iter", "iter_mut", "into_iter"), (ITEM, MANY)),
    "clone": (),
}


def field_name(name: str) -> str:
    """A field and a method may share a name."""
    return f".{name}"


class RustValues(Reader):
    name_types = {"identifier", "type_identifier", "self", "super", "crate"}
    member_types = {"scoped_identifier": ("path", "name"), "scoped_type_identifier": ("path", "name")}
    wrapper_types = {
        *("generic_type", "generic_function", "generic_type_with_turbofish"),
        *("parenthesized_expression", "await_expression", "bounded_type"),
    }
    pattern_types = {
        *("parameters", "parameter", "closure_parameters", "tuple_pattern", "tuple_struct_pattern"),
        *("struct_pattern", "field_pattern", "slice_pattern", "ref_pattern", "reference_pattern"),
        *("mut_pattern", "captured_pattern", "or_pattern", "match_pattern", "type_parameters"),
        *("type_parameter",),
    }
    block_types = {"block", "if_expression", "while_expression"}

    def link(self, node: Node) -> Link:
        match node.type:
            case "call_expression":
                callee = part(node, "function")
                if (steps := _STANDARD_METHODS.get(text(part(callee, "field")))) is not None:
                    return part(callee, "value"), steps
                return callee, (RESULT,)
            case "field_expression":
                name = text(part(node, "field"))
                return part(node, "value"), (INSTANCE, name if _is_called(node) else field_name(name))
            case "struct_expression":
                return part(node, "name"), (INSTANCE,)
            case "try_expression" | "index_expression":
                return first(node), (ITEM,)
            case "reference_expression" | "reference_type" | "dynamic_type" | "abstract_type":
                return part(node, "value") or part(node, "type") or part(node, "trait"), ()
            case "array_type":
                return part(node, "element"), (INSTANCE, MANY)
            case "generic_type":
                name = text(part(node, "type")).rpartition(":")[2]
                held = [each for each in parts(part(node, "type_arguments")) if each.type != "lifetime"]
                if held and name in _POINTERS | _CONTAINERS:
                    return held[0], (INSTANCE, MANY) if name in _CONTAINERS else ()
        return super().link(node)

    def bind_type_parameters(self, item: Node, scope: Scope) -> None:
        """One with a single bound stands for that trait."""
        clauses = parts(first(item, "where_clause"))
        for parameter in parts(part(item, "type_parameters")):
            name = text(part(parameter, "name"))
            limits = [parameter, *(each for each in clauses if text(part(each, "left")) == name)]
            bounds = [bound for each in limits for bound in parts(part(each, "bounds"))]
            scope.bind(name, Variable(self.reference(bounds[0], scope) if len(bounds) == 1 else None))

    def bind_parameters(self, parameters: Node | None, signature: Scope, body: Scope) -> None:
        for parameter in parts(parameters):
            pattern = part(parameter, "pattern") or parameter
            if parameter.type == "self_parameter" or pattern.type == "self":
                body.bind("self", Variable(Reference(signature, ("Self", INSTANCE))))
            else:
                self._bind(pattern, self.reference(part(parameter, "type"), signature).then(INSTANCE), body)

    def _bind(self, pattern: Node | None, value: Reference, scope: Scope, since: int = 0) -> None:
        while pattern:
            if pattern.type in ("match_pattern", "mut_pattern", "ref_pattern", "reference_pattern"):
                pattern = next((each for each in parts(pattern) if each.type != "mutable_specifier"), None)
            elif pattern.type == "tuple_struct_pattern" and text(part(pattern, "type")) in ("Some", "Ok"):
                pattern, value = next(iter(parts(pattern)[1:]), None), value.then(ITEM)
            elif pattern.type == "identifier":
                return scope.bind(text(pattern), Variable(value, since=since))
            else:
                return self.hide(pattern, scope, since)
        return None

    def on_let_declaration(self, node: Node, scope: Scope) -> None:
        type_ = part(node, "type")
        value = (
            self.reference(type_, scope).then(INSTANCE)
            if type_
            else self.reference(part(node, "value"), scope)
        )
        self._bind(part(node, "pattern"), value, scope, node.end_byte)
        self.visit([part(node, "value"), part(node, "alternative")], scope)

    on_let_condition = on_let_declaration

    def on_match_expression(self, node: Node, scope: Scope) -> None:
        self.visit([part(node, "value")], scope)
        for arm in parts(part(node, "body"), "match_arm"):
            inner = scope.block()
            self._bind(part(arm, "pattern"), self.reference(part(node, "value"), scope), inner)
            self.visit(arm.named_children, inner)

    def on_for_expression(self, node: Node, scope: Scope) -> None:
        inner = scope.block()
        self._bind(part(node, "pattern"), self.reference(part(node, "value"), scope).then(ITEM), inner)
        self.visit([part(node, "value")], scope)
        self.visit([part(node, "body")], inner)

    def on_closure_expression(self, node: Node, scope: Scope) -> None:
        inner = scope.block()
        self.bind_parameters(part(node, "parameters"), scope, inner)
        self.visit([part(node, "body")], inner)

    def on_call_expression(self, node: Node, scope: Scope) -> None:
        self.use(scope, "calls", self.reference(part(node, "function"), scope))
        self.visit(node.named_children, scope)


def _is_called(node: Node) -> bool:
    return part(node.parent, "function") == node
