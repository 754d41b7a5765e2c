"""Importing memories from files, and analysers' reports."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

from app.cli.commands.archive import unwrap
from app.cli.import_report import Report
from app.cli.importer import Importer
from app.cli.options import PATH, command
from app.cli.request_flags import request_flags
from app.cli.sarif_import import import_report, open_report
from app.cli.session import Session
from app.cli.transcript_import import import_transcripts
from vault.crypto.header import Header
from vault.crypto.keys import Keyring, random_id
from vault.errors import Invalid, Limit
from vault.formats import sarif
from vault.formats.folders import files_in
from vault.formats.source import Source
from vault.formats.transcripts import find
from vault.model.vocabulary import Location
from vault.operations.base import Scoped
from vault.operations.importing import UNDO_IMPORT, Problem, UndoImport


@command(
    "import",
    example="lockleaf import . --dry-run\nlockleaf import ~/.aim --location global\n"
    "lockleaf import ruff.sarif --graph review",
)
@click.argument("paths", metavar="PATH...", nargs=-1, type=PATH)
@click.option("--undo", metavar="IMPORT_ID", help="Take that import back, instead of importing.")
@click.option("--dry-run", is_flag=True, help="Report the same, and store nothing.")
@click.option("--replace", is_flag=True, help="A changed .env file's values supersede the stored ones.")
@click.option(
    "--archive-passphrase-file", type=PATH, metavar="FILE", help="If an archive's is not the vault's."
)
@click.option("--recovery-key-file", type=PATH, metavar="FILE", help="Open an archive with the recovery key.")
@click.option("--graph", metavar="ID", help="The run graph that SARIF reports go to. It is made if need be.")
@request_flags(Scoped)
def import_files(
    session: Session,
    /,
    paths: tuple[Path, ...],
    undo: str | None,
    graph: str | None,
    dry_run: bool,
    replace: bool,
    archive_passphrase_file: Path | None,
    recovery_key_file: Path | None,
    **flags: Any,
) -> None:
    """Import memory servers' files, Markdown, .env files, transcripts, exports, or folders of them.

    Credentials are sealed, importing twice adds nothing, and the files are never changed.
    Importing Markdown again supersedes what was edited, and takes what was removed out of recall.
    A memory-CONTEXT.jsonl of mcp-knowledge-graph goes to that context, unless --context names another.
    With --graph, the files are SARIF 2.1 reports.
    """

    def keys_of(header: Header) -> Keyring:
        return unwrap(header, archive_passphrase_file or session.passphrase_file, recovery_key_file)

    scope = Scoped.parse(flags)
    if undo is not None:
        if paths or graph or dry_run or replace or scope.location or scope.context:
            raise click.UsageError("--undo takes only the id of an import; leave out the rest.")
        undone = session.client.call(UNDO_IMPORT, UndoImport.parse({"import_id": undo}))
        done = f"restored {len(undone.restored)}, forgot {len(undone.forgotten)}, unlinked {undone.unlinked}"
        session.print(undone, f"Took the import back: {done}.")
        return
    if not paths:
        raise click.UsageError("Missing argument 'PATH...'.")
    report = Report(import_id=None if dry_run or graph else random_id())
    # Every file is checked before any is imported.
    if graph is None:
        opened = partial(Source, unwrap=keys_of, project=session.identity.checkout)
        transcripts = find(*paths, unreadable=report.warn)
        theirs = {file for transcript in transcripts for file in transcript.files}
        sources = [source for path in paths for source in _sources(path, opened, report, theirs)]
        Importer(session.client, scope, report, dry_run, replace).run(sources)
        if scope.location is Location.GLOBAL and transcripts:
            report.warn(transcripts[0].files[0], "sessions are never global, so transcripts were left out")
        elif transcripts:
            import_transcripts(session.client, transcripts, report, dry_run)
    elif scope.location or scope.context or dry_run or replace:
        raise click.UsageError(
            "--location, --context, --dry-run and --replace are for a store; leave them out with --graph."
        )
    else:
        for findings in [open_report(session, path) for path in paths]:
            import_report(session, findings, graph, report)
    if not session.as_json:
        report.tell()
    session.print(report, report.describe(dry_run, graph))
    if report.problems:
        session.fail()


def _sources(
    path: Path, opened: Callable[[Path], Source], report: Report, transcripts: set[Path]
) -> Iterator[Source]:
    """In a folder, a file that can't be read is only a problem."""
    if path in transcripts:
        return
    if sarif.recognises(path):
        raise Invalid(f"{path} is a SARIF report; name the run graph for its findings with --graph ID")
    if not os.path.isdir(path):  # noqa: PTH112 - unlike Path's, it never raises.
        yield opened(path)
        return
    files = [file for file in files_in(path) if file not in transcripts]
    if not files and not any(file.is_relative_to(path) for file in transcripts):
        raise Invalid(
            f"{path} is a folder with no Markdown, .env or memory*.jsonl file or transcript; check it"
        )
    for file in files:
        if file.is_symlink():
            report.warn(file, "it was skipped, since a link may lead anywhere; name it to import it")
            continue
        try:
            yield opened(file)
        except (Invalid, Limit) as refusal:
            report.note_problems(file, [Problem(line=1, message=refusal.message.removeprefix(f"{file} "))])
