"""Importing other memory servers' files, and analysers' reports."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import click

from app.cli import streams
from app.cli.options import PATH, command
from app.cli.progress import progress_bar
from app.cli.request_flags import request_flags
from app.cli.sarif_import import import_report, open_report
from app.cli.session import Session
from vault.errors import Invalid
from vault.formats import sarif
from vault.formats.source import Source
from vault.operations.base import Scoped
from vault.operations.importing import BATCH_ENTRIES, IMPORT, Entry, ImportRequest, Problem


@dataclass
class _FileProblem:
    file: str
    line: int
    message: str


@dataclass
class _Report:
    imported: int = 0
    duplicates: int = 0
    sealed: int = 0
    problems: list[_FileProblem] = field(default_factory=list)


@command(
    "import",
    example="lockleaf import memory.jsonl\nlockleaf import ~/.aim/*.jsonl --location global\n"
    "lockleaf import ruff.sarif --graph review",
)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
@click.option("--graph", metavar="ID", help="The run graph that SARIF reports go to. It is made if need be.")
@request_flags(Scoped)
def import_files(session: Session, /, paths: tuple[Path, ...], graph: str | None, **flags: Any) -> None:
    """Import the files of server-memory or mcp-knowledge-graph, or with --graph, SARIF 2.1 reports.

    Credentials are sealed, importing twice adds nothing, and the files are never changed.
    A memory-CONTEXT.jsonl of mcp-knowledge-graph goes to that context, unless --context names another.
    """
    scope = Scoped.parse(flags)
    report = _Report()
    # Every file is checked before any is imported.
    if graph is None:
        for source in [_memory_file(path) for path in paths]:
            _import(session, source, scope, report)
    elif scope.location or scope.context:
        raise click.UsageError("--location and --context name a store; leave them out with --graph.")
    else:
        for findings in [open_report(session, path) for path in paths]:
            reply = import_report(session, findings, graph)
            report.imported += reply.imported
            report.duplicates += reply.duplicates
            _note_problems(report, findings.path, reply.problems)
    if not session.as_json:
        for problem in report.problems:
            streams.tell(f"{problem.file}:{problem.line}: {problem.message}")
        if report.sealed:
            streams.tell("warning: the sealed credentials are still in plain text in what you imported.")
    session.print(asdict(report), _describe(report))
    if report.problems:
        session.fail()


def _memory_file(path: Path) -> Source:
    if sarif.recognises(path):
        raise Invalid(f"{path} is a SARIF report; name the run graph for its findings with --graph ID")
    return Source(path)


def _import(session: Session, source: Source, scope: Scoped, report: _Report) -> None:
    client = session.client
    problems: list[Problem] = []
    secrets_seen: dict[str, int] = {}
    with progress_bar(source.path.name) as progress:
        for entries in _batches(source, problems):
            request = ImportRequest(
                location=scope.location,
                context=scope.context or source.context,
                source=source.id,
                entries=entries,
                secrets_seen=secrets_seen,
            )
            reply = client.call(IMPORT, request)
            secrets_seen = reply.secrets_seen
            report.imported += reply.imported
            report.duplicates += reply.duplicates
            report.sealed += reply.sealed
            problems += reply.problems
            progress(source.bytes_read, source.size)
    _note_problems(report, source.path, problems)


def _note_problems(report: _Report, path: Path, problems: list[Problem]) -> None:
    file = str(path).encode(errors="surrogateescape").decode(errors="replace")
    for line, message in sorted({(problem.line, problem.message) for problem in problems}):
        report.problems.append(_FileProblem(file, line, message))


def _batches(source: Source, problems: list[Problem]) -> Iterator[list[Entry]]:
    """Adds what can't be read to `problems`."""
    stream = source.entries()
    while items := list(islice(stream, BATCH_ENTRIES)):
        problems += [item for item in items if isinstance(item, Problem)]
        yield [item for item in items if not isinstance(item, Problem)]


def _describe(report: _Report) -> str:
    summary = f"Imported {report.imported} ({report.sealed} sealed); {report.duplicates} already known."
    return f"{summary} Problems: {len(report.problems)}." if report.problems else summary
