"""Rules about where code may stand, which import contracts can't express."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
SOURCES = {
    path.relative_to(ROOT).as_posix(): path.read_text()
    for package in ("vault", "app", "widgets")
    for path in (ROOT / package).rglob("*.py")
}
GRAPH_SQL = re.compile(r"\b(FROM|JOIN|INTO|UPDATE)\s+(nodes|edges|facets|changes)\b")
TABLE_PACKAGES = ("vault/graph/", "vault/storage/")


def files_that_call(name):
    """numpy's functions don't count."""
    return {
        path
        for path, source in SOURCES.items()
        if f"{name}(" in source
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and re.search(rf"(?<!\bnp\.)\b{name}$", ast.unparse(node.func))
    }


def test_sql_on_the_graphs_tables_stays_in_a_few_files_of_graph_and_storage():
    with_sql = {path for path, source in SOURCES.items() if GRAPH_SQL.search(source)}
    with_sql |= files_that_call("where")
    assert {path for path in with_sql if not path.startswith(TABLE_PACKAGES)} == set()
    assert "vault/graph/nodes.py" in with_sql
    assert len(with_sql) <= 15


def test_only_the_gate_admits_a_node():
    assert files_that_call("Admitted") == {"vault/access/gate.py"}
