"""The scopes and definitions of JavaScript and TypeScript."""

from tree_sitter import Node

from vault.formats.code.languages.javascript_modules import ModuleReader
from vault.formats.code.languages.reader import first, part, parts, text
from vault.formats.code.scopes import ITEM, OPAQUE, SUPER, Reference, Scope, Variable

_FUNCTIONS = {"arrow_function", "function_expression", "generator_function"}
_FIELDS = {"field_definition", "public_field_definition", "property_signature"}
_METHODS = {"method_definition", "method_signature", "abstract_method_signature"}


class JavaScriptReader(ModuleReader):
    grammars = {
        **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "tree_sitter_javascript:language"),
        **dict.fromkeys((".ts", ".mts", ".cts"), "tree_sitter_typescript:language_typescript"),
        ".tsx": "tree_sitter_typescript:language_tsx",
    }
    block_types = {"statement_block", "for_statement", "switch_body"}

    def on_function_declaration(self, node: Node, scope: Scope) -> None:
        name = text(part(node, "name"))
        self._function(node, scope, self.define(scope, name, "function"))

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def on_arrow_function(self, node: Node, scope: Scope) -> None:
        inner = scope.block()
        if node.type != "method_definition":
            self.hide(part(node, "name"), inner)
        self._function(node, inner, None)

    on_function_expression = on_generator_function = on_method_definition = on_arrow_function

    def _function(self, node: Node, outer: Scope, symbol: Scope | None, *, keeps_this: bool = False) -> None:
        signature = self.body_of(symbol or outer, outer)
        body = self.body_of(signature, signature)
        if node.type != "arrow_function" and not keeps_this:
            body.bind("this", OPAQUE)
            body.bind("super", OPAQUE)
        self.bind_type_parameters(node, signature)
        self.hide(part(node, "parameter"), body)
        for parameter in parts(part(node, "parameters")):
            type_ = part(parameter, "type")
            variable = self.declared(type_, signature) if type_ else OPAQUE
            for name, bound in self.unpacked(part(parameter, "pattern") or parameter, variable):
                body.bind(name, bound)
                # `constructor(private cart: Cart)` declares a field too.
                if {"accessibility_modifier", "readonly"} & {each.type for each in parameter.children}:
                    for owner in self.enclosing_class(body):
                        owner.bind(name, bound)
        words = {child.type for child in node.children}
        if symbol and "set" not in words:
            symbol.is_getter |= "get" in words
            symbol.results.append(self.declared(part(node, "return_type"), signature))
        self.visit([part(node, "parameters"), part(node, "body")], body)

    def define_value(self, scope: Scope, name: str, value: Node | None, outer: Scope) -> Scope | None:
        while value and value.type in ("parenthesized_expression", "as_expression", "satisfies_expression"):
            value = first(value)
        if value is None or value.type not in {*_FUNCTIONS, "class", "method_definition"}:
            return None
        symbol = self.define(scope, name, "class" if value.type == "class" else "function")
        inner = outer.block()
        if value.type != "method_definition" and (own_name := text(part(value, "name"))):
            inner.bind(own_name, symbol)
        if value.type == "class":
            self._class(value, symbol, inner)
        else:
            self._function(value, inner, symbol, keeps_this=scope.kind == "class")
        return symbol

    def on_class_declaration(self, node: Node, scope: Scope) -> None:
        self._class(node, self.define(scope, text(part(node, "name")), "class"), scope)

    on_abstract_class_declaration = on_interface_declaration = on_class_declaration

    def on_class(self, node: Node, scope: Scope) -> None:
        inner = scope.block()
        self.hide(part(node, "name"), inner)
        inner.bind("this", OPAQUE)
        inner.bind("super", OPAQUE)
        self.visit(node.named_children, inner)

    def _class(self, node: Node, symbol: Scope, scope: Scope) -> None:
        heritage = [clause for each in parts(node, "class_heritage") for clause in parts(each)]
        for clause in heritage + parts(node, "extends_type_clause"):
            if clause.type == "implements_clause":
                for interface in parts(clause):
                    self.use(symbol, "inherits", self.reference(interface, scope))
            elif clause.type == "extends_type_clause":
                for interface in parts(clause):
                    self.inherit(symbol, self.reference(interface, scope))
            else:
                self.inherit(symbol, self.reference(part(clause, "value") or clause, scope))
        inner = self.body_of(symbol, scope)
        self.bind_type_parameters(node, inner)
        inner.bind("this", symbol)
        inner.bind("super", Reference(inner, ("this", SUPER)))
        self.visit(heritage + parts(node, "decorator"), inner)
        for member in parts(part(node, "body")):
            key = part(member, "name") or part(member, "property")
            name = text(key) if key and key.type.endswith("identifier") else ""
            if name and member.type in _METHODS:
                self._function(member, inner, self.define(symbol, name, "function"), keeps_this=True)
            elif name and member.type in _FIELDS:
                if not self.define_value(symbol, name, part(member, "value"), inner):
                    symbol.bind(name, self.initialized(member, inner))
                    self.visit([part(member, "value")], inner)
            else:
                self.visit([member], inner)

    def on_internal_module(self, node: Node, scope: Scope) -> None:
        namespace = self.define(scope, text(part(node, "name")), "module")
        namespace.parent = scope
        self.visit(parts(part(node, "body")), namespace)

    on_module = on_internal_module

    def on_enum_declaration(self, node: Node, scope: Scope) -> None:
        self.hide(part(node, "name"), scope)

    def on_variable_declarator(self, node: Node, scope: Scope) -> None:
        pattern, value = part(node, "name"), part(node, "value")
        home = _hoisted(scope) if node.parent and node.parent.type == "variable_declaration" else scope
        if pattern and pattern.type == "identifier" and self.define_value(home, text(pattern), value, scope):
            return
        if not self.bind_required(pattern, value, home):
            for name, variable in self.unpacked(pattern, self.initialized(node, scope)):
                home.bind(name, variable)
        self.visit([pattern, value], scope)

    def on_for_in_statement(self, node: Node, scope: Scope) -> None:
        inner = scope.block()
        home = _hoisted(scope) if text(part(node, "kind")) == "var" else inner
        is_of = text(part(node, "operator")) == "of"
        item = Variable(self.reference(part(node, "right"), scope).then(ITEM)) if is_of else OPAQUE
        for name, variable in self.unpacked(part(node, "left"), item):
            home.bind(name, variable)
        self.hide(part(node, "parameter"), inner)
        self.visit(node.named_children, inner)

    on_catch_clause = on_for_in_statement

    def on_call_expression(self, node: Node, scope: Scope) -> None:
        callee = self.reference(part(node, "function") or part(node, "constructor"), scope)
        if loaded := self.loaded(node, scope):
            self.imports.append(loaded)
        elif callee.path == ("super",):
            self.use(scope, "calls", Reference(scope, ("super", "constructor")))
        else:
            self.use(scope, "calls", callee)
        self.visit(node.named_children, scope)

    on_new_expression = on_call_expression

    def on_jsx_opening_element(self, node: Node, scope: Scope) -> None:
        component = self.reference(part(node, "name"), scope)
        # A plain lower-case name is an HTML tag.
        if component.path and (len(component.path) > 1 or not component.path[0][:1].islower()):
            self.use(scope, "calls", component)
        self.visit(node.named_children, scope)

    on_jsx_self_closing_element = on_jsx_opening_element


def _hoisted(scope: Scope) -> Scope:
    while scope.kind == "block" and scope.parent:
        scope = scope.parent
    return scope
