"""Compares the `calls` edges of `ingest` with what jedi, the TypeScript compiler and go/types resolve.

`python -m bench.calls DIR...` measures other folders, and `--differences` lists the edges that differ.
"""

import argparse
import json
import subprocess
import tempfile
from importlib.metadata import distribution
from pathlib import Path

from bench import calls_jedi
from vault.formats.code.graph import CodeGraph
from vault.formats.code.sources import source_files

_PYTHON = ("click", "rich")
_COMPILER = "typescript@5.9.3"
_TYPESCRIPT = {"immer": "10.1.1", "rxjs": "7.8.2"}
"""Packages that ship their sources."""
_HERE = Path(__file__).parent

Edges = set[tuple[str, str]]


def _ours(folder: Path, files: list[Path]) -> Edges:
    graph = CodeGraph(folder)
    for file in files:
        graph.read(file)
    return {
        (f"{file.path}::{edge.source}", f"{edge.path}::{edge.symbol}")
        for file in graph.files()
        for edge in file.edges
        if edge.relation == "calls"
    }


def _by_compiler(folder: Path, files: list[Path], tools: Path) -> Edges:
    command: list[str | Path] = ["node", _HERE / "calls_tsc.cjs", tools / "node_modules/typescript", folder]
    if files[0].suffix == ".go":
        command = [tools / "calls"]
        subprocess.run(["go", "build", "-o", command[0], _HERE / "calls_go.go"], check=True)
    found = json.loads(subprocess.check_output([*command, *files], cwd=folder))
    return {(caller, callee) for caller, callee in found}


def _compare(label: str, folder: Path, tools: Path, *, differences: bool) -> None:
    suffixes = {".go"} if (folder / "go.mod").exists() else {".py", ".ts", ".tsx"}
    sources = [file for file, error in source_files(folder, folder, suffixes) if not error]
    python = [file for file in sources if file.suffix == ".py"]
    files = python or [file for file in sources if not file.stem.endswith((".test", "_test"))]
    if not files:
        raise SystemExit(f"{folder} has no Python, TypeScript or Go module; check the path")
    ours = _ours(folder.parent if python else folder, files)
    theirs = calls_jedi.edges(folder.parent, files) if python else _by_compiler(folder, files, tools)
    theirs = {(caller, callee) for caller, callee in theirs if caller != callee}
    shared = len(ours & theirs)
    print(
        f"{label}, {len(files)} files: precision {shared / max(len(ours), 1):.1%} ({shared} of {len(ours)}), "
        f"recall {shared / max(len(theirs), 1):.1%} ({shared} of {len(theirs)})",
        flush=True,
    )
    for side, edges in (("only ours", ours - theirs), ("only theirs", theirs - ours)) if differences else ():
        for caller, callee in sorted(edges):
            print(f"{side}: {caller} -> {callee}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.calls", description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="DIR", help="a package, src or module")
    parser.add_argument("--differences", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        tools = Path(temporary).resolve()
        folders = {str(folder): folder.resolve() for folder in arguments.folders}
        packages = [_COMPILER]
        if not folders:
            for name in _PYTHON:
                installed = distribution(name)
                folders[f"{name} {installed.version}"] = Path(str(installed.locate_file(name)))
            for name, version in _TYPESCRIPT.items():
                folders[f"{name} {version}"] = tools / "node_modules" / name / "src"
                packages.append(f"{name}@{version}")
        install = ["npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--prefix", temporary]
        subprocess.run([*install, *packages], check=True)
        for label, folder in folders.items():
            _compare(label, folder, tools, differences=arguments.differences)


if __name__ == "__main__":
    main()
