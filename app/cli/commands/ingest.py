"""Building the code graph. Parsing happens here, so that the keeper goes on serving others."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

import click

from app.cli import streams
from app.cli.options import PATH, command
from app.cli.progress import progress_bar
from app.cli.request_flags import request_flags
from app.cli.session import Session
from vault import limits
from vault.errors import Invalid, NotFound
from vault.operations.base import Scoped
from vault.operations.ingest import CODE_FILES, CODE_STORE, CodeBatch, CodeFile, Tree

if TYPE_CHECKING:
    from vault.formats.code.graph import CodeGraph

_BATCH_ITEMS = 500
_PARTLY_READ = "does not parse here; the rest was read"


@dataclass
class _Skipped:
    file: str
    line: int
    message: str


@dataclass
class _Report:
    files: int = 0
    changed: int = 0
    unchanged: int = 0
    deleted: int = 0
    symbols: int = 0
    edges: dict[str, int] = field(default_factory=dict)
    edges_added: int = 0
    edges_removed: int = 0
    skipped: list[_Skipped] = field(default_factory=list)
    partly_read: list[_Skipped] = field(default_factory=list)


@command(example="lockleaf ingest .\nlockleaf ingest src --context code")
@click.argument("folder", metavar="DIR", type=PATH)
@request_flags(Scoped)
def ingest(session: Session, /, folder: Path, **flags: Any) -> None:
    """Build the graph of what calls, imports and inherits what.

    It reads Python, JavaScript, TypeScript, Go and Rust, and respects .gitignore.
    Run it again to store what has changed. The knowledge_graph tool traverses the result.
    """
    from vault.formats.code.graph import CodeGraph
    from vault.formats.code.sources import project_root

    if not folder.exists():
        raise NotFound(f"{folder} does not exist; check the path")
    if not folder.is_dir():
        raise Invalid(f"{folder} is not a folder; give the folder that holds the code")
    folder = folder.resolve()
    project = project_root(folder, session.identity.checkout)
    tree = Tree.parse(flags | {"outside": None if project else folder.as_uri()})
    root = project or folder
    graph = CodeGraph(root)
    known = session.client.call(CODE_FILES, tree).paths
    found = _read(graph, root, folder, known)
    files = [file for file in graph.files() if file.path in found]
    unreadable = [graph.name(path) for path in graph.unreadable]
    deleted = [
        path
        for path in known
        if (root / path).is_relative_to(folder)
        and path not in found
        and not any(map(PurePosixPath(path).is_relative_to, unreadable))
    ]
    report = _Report(len(files), deleted=len(deleted), symbols=sum(len(file.symbols) for file in files))
    counts = Counter(edge.relation for file in files for edge in file.edges)
    report.edges = {relation: counts[relation] for relation in ("calls", "imports", "inherits")}
    for path, problem in sorted(graph.unreadable.items()):
        if path.is_relative_to(folder):
            report.skipped.append(_Skipped(graph.name(path), problem.line, problem.message))
    for path, line in sorted(graph.flawed.items()):
        if path.is_relative_to(folder) and path not in graph.unreadable:
            report.partly_read.append(_Skipped(graph.name(path), line, _PARTLY_READ))
    common = CodeBatch(**dict(tree), unreadable=unreadable[: limits.REQUEST_ITEMS])
    _store(session, list(_batches(common, files, deleted)), set(known), report)
    if not session.as_json:
        for each in report.skipped:
            streams.tell(f"skipped {each.file}{f':{each.line}' if each.line else ''}: {each.message}")
        for each in report.partly_read:
            streams.tell(f"{each.file}:{each.line}: {each.message}")
    session.print(asdict(report), _describe(report))


def _read(graph: "CodeGraph", root: Path, folder: Path, known: list[str]) -> set[str]:
    """Gives the names of the folder's files."""
    from vault.formats.code.graph import SUFFIXES
    from vault.formats.code.sources import UnreadableSource, source_files

    found = []
    for path, error in source_files(root, folder, SUFFIXES):
        if error:
            graph.unreadable[path] = UnreadableSource(
                f"can't be listed ({error.strerror}); check its permissions"
            )
        else:
            found.append(path)
    # What was ingested from elsewhere in the project is read too, or edges into it would be lost.
    elsewhere = [
        path
        for path in (root / name for name in known)
        if path.suffix.lower() in SUFFIXES and not path.is_relative_to(folder) and path.is_file()
        if path.resolve().is_relative_to(root)
    ]
    with progress_bar("Parsing") as progress:
        for done, path in enumerate(found + elsewhere, 1):
            graph.read(path)
            progress(done, len(found) + len(elsewhere))
    return set(map(graph.name, found))


def _batches(common: CodeBatch, files: list[CodeFile], deleted: list[str]) -> Iterator[CodeBatch]:
    for start in range(0, len(deleted), _BATCH_ITEMS):
        yield common.model_copy(update={"deleted": deleted[start : start + _BATCH_ITEMS]})
    start = size = 0
    for end, file in enumerate(files, 1):
        size += 1 + len(file.symbols) + len(file.edges)
        if size >= _BATCH_ITEMS or end == len(files):
            yield common.model_copy(update={"files": files[start:end]})
            start, size = end, 0


def _store(session: Session, batches: list[CodeBatch], known: set[str], report: _Report) -> None:
    notes: list[str] = []
    with progress_bar("Storing") as progress:
        for done, batch in enumerate(batches, 1):
            changes = session.client.call(CODE_STORE, batch)
            # A new file may have been stored already, as the target of another's edges.
            new = {file.path for file in batch.files} - known - changes.refused.keys()
            report.changed += len(new.union(changes.changed))
            report.edges_added += changes.edges_added
            report.edges_removed += changes.edges_removed
            report.files -= len(changes.refused)
            report.skipped += [_Skipped(path, 0, reason) for path, reason in changes.refused.items()]
            notes = changes.notes
            progress(done, len(batches))
    for note in notes:
        streams.warn(note)
    report.unchanged = report.files - report.changed


def _describe(report: _Report) -> str:
    if not (report.files or report.deleted or report.skipped):
        return "Found no Python, JavaScript, TypeScript, Go or Rust files that are not ignored."
    edges = ", ".join(f"{count} {relation}" for relation, count in report.edges.items())
    return (
        f"Files: {report.files} read, {report.changed} changed, {report.deleted} deleted, "
        f"{len(report.skipped)} skipped. Definitions: {report.symbols}.\n"
        f"Edges: {edges} ({report.edges_added} added, {report.edges_removed} removed)."
    )
