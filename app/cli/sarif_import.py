"""Sends a SARIF report's results to a run graph."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from app.cli.import_report import Report
from app.cli.progress import progress_bar
from app.cli.session import Session
from vault import limits
from vault.errors import Invalid, Limit, Rejected
from vault.formats.checkout import common_git_folder
from vault.formats.sarif import SarifReport
from vault.model.display import counted
from vault.operations.importing import BATCH_ENTRIES, Problem
from vault.operations.runs.graphs import CREATE_GRAPH, CreateGraphRequest
from vault.operations.runs.triage import IMPORT_RESULTS, ImportResultsRequest, ReportedResult

_LARGEST_SOURCE_BYTES = 8 * 2**20
_Batch = list[list[ReportedResult]]
"""Whole files, since a file's results are matched with its earlier findings together."""


def open_report(session: Session, path: Path) -> SarifReport:
    here = Path.cwd()
    checkout = session.identity.checkout
    worktree = next((folder for folder in (here, *here.parents) if common_git_folder(folder)), None)
    roots = [Path(checkout.path)] if checkout else [here]
    if worktree and not session.project:
        roots.insert(0, worktree)

    @cache
    def locate(name: str) -> str:
        """A relative path is from where the tool ran: here if the file is here, else the project's top."""
        spellings = [Path(name)]
        with suppress(OSError, ValueError):
            if (here / name).exists():
                spellings = [Path(os.path.normpath(here / name)), (here / name).resolve()]
        inside = (file.relative_to(root) for file in spellings for root in roots if file.is_relative_to(root))
        return next((file.as_posix() for file in inside), name)

    @lru_cache(maxsize=64)
    def source(name: str) -> list[str]:
        """The lines of a file of the project, unless it has changed since the report was written."""
        with suppress(OSError, ValueError):
            file = (roots[0] / name).resolve()
            if file.is_relative_to(roots[0].resolve()) and file.is_file():
                stat = file.stat()
                if stat.st_size <= _LARGEST_SOURCE_BYTES and stat.st_mtime <= path.stat().st_mtime:
                    return file.read_text(encoding="utf-8-sig", errors="replace").split("\n")
        return []

    return SarifReport(path, locate, source)


def import_report(session: Session, sarif: SarifReport, graph_id: str, report: Report) -> None:
    """Adds the results to a graph, which is made if the run has none of that id."""
    session.client.call(CREATE_GRAPH, CreateGraphRequest.parse({"graph_id": graph_id}))
    entries = list(sarif.entries())
    results = [entry for entry in entries if isinstance(entry, ReportedResult)]
    problems = [entry for entry in entries if isinstance(entry, Problem)]
    sent, still_reported = 0, report.still_reported
    with progress_bar(sarif.path.name) as progress:
        for batch in _batches(results):
            try:
                problems += _send(session, graph_id, batch, report)
            except Limit as full:
                left = f"{len(results) - sent} results from here on were not imported: {full.message}"
                problems.append(Problem(line=batch[0][0].line, message=left))
                break
            sent += sum(map(len, batch))
            progress(sent, len(results))
    report.note_problems(sarif.path, problems)
    if back := report.still_reported - still_reported:
        report.warn(sarif.path, f"it still has {counted(back, 'finding')} marked fixed; triage again")


def _batches(results: list[ReportedResult]) -> Iterator[_Batch]:
    files: defaultdict[object, list[ReportedResult]] = defaultdict(list)
    for result in results:
        files[result.finding.metadata.get("file")].append(result)
    batch: _Batch = []
    most = limits.REQUEST_ITEMS - BATCH_ENTRIES
    for some in (
        each[start : start + most] for each in files.values() for start in range(0, len(each), most)
    ):
        batch.append(some)
        if sum(map(len, batch)) >= BATCH_ENTRIES:
            yield batch
            batch = []
    if batch:
        yield batch


def _send(session: Session, graph_id: str, batch: _Batch, report: Report) -> list[Problem]:
    request = ImportResultsRequest(graph_id=graph_id, results=[result for file in batch for result in file])
    try:
        reply = session.client.call(IMPORT_RESULTS, request)
    except (Invalid, Rejected) as refusal:
        if len(batch) == 1:
            return [Problem(line=result.line, message=refusal.message) for result in batch[0]]
        # A batch is all or none, and one bad file must not cost the others.
        return [problem for file in batch for problem in _send(session, graph_id, [file], report)]
    report.imported += reply.imported
    report.duplicates += reply.duplicates
    report.statuses_kept += reply.statuses_kept
    report.still_reported += reply.still_reported
    return reply.problems
