"""Ingests the installed `textual` package, and compares its `imports` edges with grimp's."""

import json
import time
from importlib.metadata import distribution
from pathlib import Path

import grimp

from bench.sandbox import Sandbox, sandbox

_PACKAGE = "textual"


def _module(node: str) -> str:
    path = node.removeprefix("code:").removesuffix(".py")
    return f"{_PACKAGE}.{path.replace('/', '.')}".removesuffix(".__init__")


def _stored_imports(box: Sandbox) -> set[tuple[str, str]]:
    edges: set[tuple[str, str]] = set()
    request = {"action": "list", "rel_type": "imports", "limit": 1000}
    while True:
        page = box.run("call", "knowledge_graph", json.dumps(request))
        edges |= {(_module(edge["source"]), _module(edge["target"])) for edge in page["edges"]}
        if not page.get("next_cursor"):
            return edges
        request["cursor"] = page["next_cursor"]


def main() -> None:
    installed = distribution(_PACKAGE)
    folder = Path(str(installed.locate_file(_PACKAGE)))
    seconds, reports = [], []
    with sandbox() as box:
        for _ in range(2):
            started = time.perf_counter()
            reports.append(box.run("ingest", str(folder)))
            seconds.append(time.perf_counter() - started)
        ours = _stored_imports(box)
    # grimp passes over a folder with no __init__.py unless it is named.
    bare = {file.parent for file in folder.rglob("*.py") if not file.with_name("__init__.py").exists()}
    portions = [".".join(each.relative_to(folder.parent).parts) for each in sorted(bare)]
    graph = grimp.build_graph(_PACKAGE, *portions, cache_dir=None)
    theirs = {
        (importer, imported)
        for importer in graph.modules
        for imported in graph.find_modules_directly_imported_by(importer)
        if importer != imported
    }
    shared = len(ours & theirs)
    print(f"{_PACKAGE} {installed.version}: {reports[0]}")
    print(f"imports: {len(ours)} stored, {len(theirs)} by grimp, {shared} in both")
    print(f"precision {shared / len(ours):.1%}, recall {shared / len(theirs):.1%}")
    print(
        f"first run {seconds[0]:.1f} s; second run {seconds[1]:.1f} s, {reports[1]['changed']} files changed"
    )
    for label, edges in (("only ours", ours - theirs), ("only grimp's", theirs - ours)):
        for importer, imported in sorted(edges):
            print(f"{label}: {importer} -> {imported}")


if __name__ == "__main__":
    main()
