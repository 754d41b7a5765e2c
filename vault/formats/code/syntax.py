"""Parses a file. A syntax error costs the code around it, and the file only if that is most of it."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

from tree_sitter import Language, Node, Parser

from vault.formats.code.sources import UnreadableSource, source_bytes

_ENDS_OF_TYPES = b"_$>])}'\"`"


def parse(file: Path, grammar: str) -> Node:
    source = source_bytes(file)
    tree = _parser(grammar).parse(source).root_node
    if tree.has_error and "typescript" in grammar:
        mended = _parser(grammar).parse(_with_semicolons(source, tree)).root_node
        tree = min(tree, mended, key=_bytes_lost)
    if _bytes_lost(tree) * 2 > len(source):
        raise UnreadableSource("does not parse; check the syntax here", first_error_line(tree))
    return tree


def first_error_line(tree: Node) -> int:
    while inner := next((each for each in tree.children if each.has_error), None):
        tree = inner
    return tree.start_point[0] + 1


@cache
def _parser(grammar: str) -> Parser:
    return Parser(Language(resolve_name(grammar)()))


def _bytes_lost(tree: Node) -> int:
    lost, pending = 0, [tree]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            lost += max(1, node.end_byte - node.start_byte)
        elif node.has_error:
            pending += node.children
    return lost


def _with_semicolons(source: bytes, tree: Node) -> bytes:
    """TypeScript ends a type at a line break before `<`. The grammar reads on, into the next signature."""
    pieces, start, previous = [], 0, None
    for token in _tokens(tree):
        if token.type == "<" and previous and previous.end_point[0] < token.start_point[0]:
            last = source[previous.end_byte - 1 : previous.end_byte]
            if previous.type != "=>" and (last.isalnum() or last in _ENDS_OF_TYPES):
                pieces.append(source[start : token.start_byte])
                start = token.start_byte
        previous = token
    return b";".join([*pieces, source[start:]])


def _tokens(tree: Node) -> Iterator[Node]:
    pending = [tree]
    while pending:
        node = pending.pop()
        if node.child_count:
            pending += reversed(node.children)
        elif node.type != "comment" and not node.is_missing:
            yield node
