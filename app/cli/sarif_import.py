"""Sends a SARIF report's findings to a run graph, through the same door as an agent's."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from app.cli.progress import progress_bar
from app.cli.session import Session
from vault.errors import Invalid, Limit, Rejected
from vault.formats.checkout import common_git_folder
from vault.formats.sarif import SarifFinding, SarifReport
from vault.operations.importing import BATCH_ENTRIES, ImportReply, Problem
from vault.operations.runs.findings import ADD, AddRequest
from vault.operations.runs.graphs import CREATE_GRAPH, CreateGraphRequest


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

    return SarifReport(path, locate)


def import_report(session: Session, report: SarifReport, graph_id: str) -> ImportReply:
    """Adds the report's findings to a graph, which is made if the run has none of that id."""
    session.client.call(CREATE_GRAPH, CreateGraphRequest.parse({"graph_id": graph_id}))
    entries = list(report.entries())
    findings = [entry for entry in entries if isinstance(entry, SarifFinding)]
    total = ImportReply(problems=[entry for entry in entries if isinstance(entry, Problem)])
    with progress_bar(report.path.name) as progress:
        for start in range(0, len(findings), BATCH_ENTRIES):
            try:
                _send(session, graph_id, findings[start : start + BATCH_ENTRIES], total)
            except Limit as full:
                left = f"{len(findings) - start} results from here on were not imported: {full.message}"
                total.problems.append(Problem(line=findings[start].line, message=left))
                break
            progress(start + BATCH_ENTRIES, len(findings))
    return total


def _send(session: Session, graph_id: str, findings: list[SarifFinding], total: ImportReply) -> None:
    try:
        added = session.client.call(ADD, _request(graph_id, findings))
    except (Invalid, Rejected) as refusal:
        if len(findings) == 1:
            total.problems.append(Problem(line=findings[0].line, message=_reason(refusal.message)))
            return
        # A batch is all or none, and one bad result must not cost the others.
        for half in (findings[: len(findings) // 2], findings[len(findings) // 2 :]):
            _send(session, graph_id, half, total)
    else:
        total.imported += added.nodes_added
        total.duplicates += added.nodes_merged


def _request(graph_id: str, findings: list[SarifFinding]) -> AddRequest:
    named = {f"result {number}": finding for number, finding in enumerate(findings)}
    nodes = [
        {"id": name, "type": "finding", "label": finding.label, "metadata": finding.metadata}
        for name, finding in named.items()
    ]
    edges = [
        {"type": "found_in", "source": name, "target": finding.metadata["file"]}
        for name, finding in named.items()
        if "file" in finding.metadata
    ]
    return AddRequest.parse({"graph_id": graph_id, "nodes": nodes, "edges": edges})


def _reason(message: str) -> str:
    return message.removeprefix("nodes[0]").removeprefix("edges[0]").lstrip(".: ")
