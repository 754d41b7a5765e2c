"""What calls what in Python, by `ast` and jedi alone."""

import ast
from collections.abc import Iterator
from pathlib import Path

import jedi

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def edges(root: Path, files: list[Path]) -> set[tuple[str, str]]:
    # A parameter's value is not guessed from the callers of its function.
    jedi.settings.dynamic_params = False
    walked = {file: list(_walk(ast.parse(file.read_bytes()), "")) for file in files}
    defined = {
        (file, node.lineno): f"{file.relative_to(root)}::{_inside(symbol, node.name)}"
        for file, nodes in walked.items()
        for node, symbol in nodes
        if isinstance(node, _DEFINITIONS)
    }
    project, found = jedi.Project(root), set()
    for file, nodes in walked.items():
        script, lines = jedi.Script(path=file, project=project), file.read_bytes().splitlines()
        for node, symbol in nodes:
            for callee in _callees(node):
                line = callee.end_lineno or callee.lineno
                column = len(lines[line - 1][: callee.end_col_offset].decode())
                names = script.goto(line, column, follow_imports=True)
                if any(name.type not in ("function", "class") for name in names):
                    names = script.infer(line, column)
                places = (
                    (name.module_path, name.line) for name in names if name.type in ("function", "class")
                )
                caller = f"{file.relative_to(root)}::{symbol}"
                found |= {(caller, defined[place]) for place in places if place in defined}
    return found


def _inside(symbol: str, name: str) -> str:
    return f"{symbol}.{name}" if symbol else name


def _walk(node: ast.AST, symbol: str) -> Iterator[tuple[ast.AST, str]]:
    """Each node, with the definition whose body holds it."""
    yield node, symbol
    for child in ast.iter_child_nodes(node):
        if isinstance(node, _DEFINITIONS) and child in node.body:
            yield from _walk(child, _inside(symbol, node.name))
        else:
            yield from _walk(child, symbol)


def _callees(node: ast.AST) -> list[ast.expr]:
    called = [node.func] if isinstance(node, ast.Call) else getattr(node, "decorator_list", [])
    return [each for each in called if isinstance(each, ast.Name | ast.Attribute)]
