"""Rust: `mod` declarations make the tree of modules, and Cargo.toml names its crate."""

import os
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tree_sitter import Node

from vault.formats.code.languages.reader import first, part, parts, text
from vault.formats.code.languages.rust_values import RustValues, field_name
from vault.formats.code.scopes import Reference, Scope, Variable
from vault.formats.code.sources import manifest_text

_CRATE_FOLDERS = {"bin", "tests", "examples", "benches"}


class RustReader(RustValues):
    grammars = {".rs": "tree_sitter_rust:language"}
    has_module_namespace = True

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._above: dict[Scope, Scope] = {}
        self._declared: list[tuple[Scope, str, str | None]] = []
        self._crates: dict[str, list[Scope]] = {}
        self._implemented: list[tuple[Reference, Reference]] = []

    def connect(self) -> None:
        for scope, name, given_path in self._declared:
            found = [self.modules[file] for file in _files(scope, name, given_path) if file in self.modules]
            if len(found) == 1 and name not in scope.submodules:
                scope.submodules[name] = found[0]
                self._above[found[0]] = _module_of(scope)
            else:
                scope.submodules[name] = Scope(scope.file, "module")
        for module, above in self._above.items():
            module.submodules["super"] = above
        for file, module in self.modules.items():
            module.submodules["self"] = module
            if file.match("src/lib.rs"):
                self._crates.setdefault(_crate_name(file.parent.parent), []).append(module)
        super().connect()
        # A trait from elsewhere is left out, or it would cast doubt on every default method.
        for owner, trait in self._implemented:
            if (type_ := self.resolver.definition(owner)) and self.resolver.definition(trait):
                type_.bases.append(trait)

    def locate(self, scope: Scope, module: str) -> Scope | None:
        crates = self._crates.get(module, [])
        return crates[0] if len(crates) == 1 else None

    def outermost(self, scope: Scope, name: str) -> Scope | None:
        return self._ancestry(_module_of(scope))[-1] if name == "crate" else self.locate(scope, name)

    def imported_files(self, reference: Reference) -> list[Path]:
        """The innermost module on the path."""
        for length in range(len(reference.path), 0, -1):
            found = self.resolver.definition(replace(reference, path=(*reference.path[:length], "self")))
            if found and found.kind == "module":
                return [found.file]
        return []

    def passes_wildcard(self, source: Scope, name: str, importer: Scope) -> bool:
        is_visible = name not in source.private or source in self._ancestry(_module_of(importer))
        return is_visible and name not in ("super", "self", "crate")

    def _ancestry(self, module: Scope) -> list[Scope]:
        line = [module]
        while (above := self._above.get(line[-1])) and above not in line:
            line.append(above)
        return line

    def _item(self, node: Node, scope: Scope, name: str | None = None) -> str:
        name = name or text(part(node, "name"))
        if not parts(node, "visibility_modifier"):
            scope.private.add(name)
        return name

    def on_mod_item(self, node: Node, scope: Scope) -> None:
        name = self._item(node, scope)
        if body := part(node, "body"):
            module = scope.submodules[name] = Scope(scope.file, "module", None, scope.qualified(name))
            module.submodules["self"] = module
            self.symbols.append(module)
            self._above[module] = _module_of(scope)
            self.visit(parts(body), module)
        else:
            self._declared.append((scope, name, _path_attribute(node)))
            self.imports.append(Reference(scope, (name,)))

    def on_use_declaration(self, node: Node, scope: Scope) -> None:
        for path, alias in self._used(part(node, "argument"), ()):
            self.imports.append(used := Reference(scope, path))
            if alias == "*":
                scope.wildcards.append(Reference(scope, (*path, "self")))
            else:
                scope.bind(self._item(node, scope, alias), used)

    def _used(self, node: Node | None, start: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
        if node and node.type in ("use_list", "scoped_use_list"):
            for item in parts(part(node, "list") or node):
                yield from self._used(item, start + self.path(part(node, "path")))
        elif node and node.type == "use_wildcard":
            yield start + self.path(next(iter(parts(node)), None)), "*"
        elif node:
            path = self.path(part(node, "path") if node.type == "use_as_clause" else node)
            whole = start if start and path == ("self",) else start + path
            yield whole, text(part(node, "alias")) or (whole[-1] if whole else text(part(node, "name")))

    def on_function_item(self, node: Node, scope: Scope) -> None:
        self._function(node, self.define(scope, self._item(node, scope), "function"), scope)

    def _function(self, node: Node, symbol: Scope, outer: Scope) -> None:
        signature = self.body_of(symbol, outer)
        body = signature.block()
        self.bind_type_parameters(node, signature)
        self.bind_parameters(part(node, "parameters"), signature, body)
        symbol.results.append(self.declared(part(node, "return_type"), signature))
        self.visit([part(node, "body")], body)

    def on_struct_item(self, node: Node, scope: Scope) -> None:
        symbol, inner = self.define(scope, self._item(node, scope), "class"), scope.block()
        inner.bind("Self", symbol)
        self.bind_type_parameters(node, inner)
        body = part(node, "body")
        for field in parts(body, "field_declaration"):
            symbol.bind(field_name(text(part(field, "name"))), self.declared(part(field, "type"), inner))
        for position, type_ in enumerate(body.children_by_field_name("type") if body else ()):
            symbol.bind(field_name(str(position)), self.declared(type_, inner))

    on_enum_item = on_union_item = on_struct_item

    def on_const_item(self, node: Node, scope: Scope) -> None:
        scope.bind(self._item(node, scope), self.declared(part(node, "type"), scope))
        self.visit([part(node, "value")], scope)

    on_static_item = on_function_signature_item = on_const_item

    def on_type_item(self, node: Node, scope: Scope) -> None:
        inner = scope.block()
        self.bind_type_parameters(node, inner)
        scope.bind(self._item(node, scope), Variable(self.reference(part(node, "type"), inner)))

    def on_trait_item(self, node: Node, scope: Scope) -> None:
        trait, inner = self.define(scope, self._item(node, scope), "class"), scope.block()
        inner.bind("Self", trait)
        for bound in parts(part(node, "bounds")):
            self.use(trait, "inherits", supertrait := self.reference(bound, scope))
            self._implemented.append((Reference(inner, ("Self",)), supertrait))
        for item in parts(part(node, "body"), "function_item", "function_signature_item"):
            self._function(item, self.define(trait, text(part(item, "name")), "function"), inner)

    def on_impl_item(self, node: Node, scope: Scope) -> None:
        inner = scope.block()
        self.bind_type_parameters(node, inner)
        # `impl Trait for Box<T>` and `impl<T: Bound> Trait for T` add nothing to T or its bound.
        bare = inner.block()
        self.hide(part(node, "type_parameters"), bare)
        type_ = part(node, "type")
        owner = self.reference(part(type_, "type") if type_ and type_.type == "generic_type" else type_, bare)
        inner.bind("Self", owner)
        if not any(child.type == "!" for child in node.children):
            self.use(owner, "inherits", trait := self.reference(part(node, "trait"), scope))
            self._implemented.append((owner, trait))
        is_named = type_ and type_.type in ("type_identifier", "scoped_type_identifier", "generic_type")
        owner_name = owner.path[-1] if is_named and owner.path else " ".join(text(type_).split())
        for item in parts(part(node, "body"), "function_item"):
            method_of = owner if is_named else Reference(scope, ())
            self._function(
                item, self.define_method(scope, method_of, owner_name, text(part(item, "name"))), inner
            )


def _module_of(scope: Scope) -> Scope:
    while scope.parent:
        scope = scope.parent
    return scope


def _files(scope: Scope, name: str, given_path: str | None) -> list[Path]:
    file, inline = scope.file, scope.symbol.split(".")
    owns_folder = file.stem in ("mod", "lib", "main", "build") or file.parent.name in _CRATE_FOLDERS
    folder = (file.parent if owns_folder else file.with_suffix("")).joinpath(*inline)
    if given_path:
        return [Path(os.path.normpath((folder if scope.symbol else file.parent) / given_path))]
    return [folder / f"{name.removeprefix('r#')}.rs", folder / name.removeprefix("r#") / "mod.rs"]


def _path_attribute(item: Node) -> str | None:
    above = item.prev_named_sibling
    while above and (above.type == "attribute_item" or above.is_extra):
        for attribute in parts(above, "attribute"):
            if text(first(attribute)) == "path":
                return text(part(attribute, "value")).strip('"')
        above = above.prev_named_sibling
    return None


def _crate_name(folder: Path) -> str:
    try:
        manifest = tomllib.loads(manifest_text(folder / "Cargo.toml"))
        return str(manifest.get("lib", {}).get("name") or manifest["package"]["name"]).replace("-", "_")
    except (ValueError, KeyError, AttributeError, TypeError):
        return ""
