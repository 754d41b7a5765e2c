"""What a Python annotation says about a value."""

import ast
from functools import lru_cache

from vault.formats.code.scopes import INSTANCE, MANY

CLASS = "<class>"
"""The name by which a class is known to the code inside it."""

_TRANSPARENT = {"Optional", "Annotated", "ClassVar", "Final", "Required", "NotRequired", "InitVar"}
_CONTAINERS = {
    *("list", "set", "frozenset", "deque", "sequence", "mutablesequence", "collection", "abstractset"),
    *("iterable", "iterator", "generator", "asynciterable", "asynciterator", "asyncgenerator"),
}


@lru_cache(maxsize=4096)
def annotated_path(annotation: str) -> tuple[str, ...]:
    """The path to a value of the type; empty unless it names one class."""
    try:
        # Python's own parser, since an annotation may be a string. It warns of odd escapes.
        return () if "\\" in annotation else _value(ast.parse(f"({annotation})", mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ()


def _value(node: ast.expr) -> tuple[str, ...]:
    match node:
        case ast.Constant(str(quoted)):
            return annotated_path(quoted)
        case ast.BinOp(left, ast.BitOr(), right):
            return _union([left, right])
        case ast.Subscript(generic, ast.Tuple(arguments)) if arguments:
            return _generic(_dotted(generic), arguments)
        case ast.Subscript(generic, argument):
            return _generic(_dotted(generic), [argument])
    name = _dotted(node)
    return name and ((CLASS, INSTANCE) if name[-1] == "Self" else (*name, INSTANCE))


def _generic(name: tuple[str, ...], arguments: list[ast.expr]) -> tuple[str, ...]:
    last, inner = name[-1] if name else "", _value(arguments[0])
    if last in _TRANSPARENT:
        return inner
    if last == "Union":
        return _union(arguments)
    if last.lower() == "type":
        return inner[:-1]
    is_open_tuple = last.lower() == "tuple" and _is_constant(arguments[-1], ...)
    if last.lower() in _CONTAINERS or is_open_tuple:
        return inner and (*inner, MANY)
    return name and (*name, INSTANCE)


def _union(members: list[ast.expr]) -> tuple[str, ...]:
    present = [member for member in members if not _is_constant(member, None)]
    return _value(present[0]) if len(present) == 1 else ()


def _is_constant(node: ast.expr, value: object) -> bool:
    return isinstance(node, ast.Constant) and node.value is value


def _dotted(node: ast.expr) -> tuple[str, ...]:
    if isinstance(node, ast.Attribute):
        return (owner := _dotted(node.value)) and (*owner, node.attr)
    return (node.id,) if isinstance(node, ast.Name) else ()
