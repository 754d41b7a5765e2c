"""Coverage by file. Like `stats`, it reads through the graph in short steps."""

from vault.access.call import Call
from vault.features.runs.findings.coverage import coverage_of, covered_files, files_skipped
from vault.features.runs.findings.fields import FOUND_IN, file_of, severity_of, superseded_keys
from vault.features.runs.findings.lookup import visible_graph
from vault.features.runs.review.findings import folders_of
from vault.features.runs.run_graph import RunGraph, find_graph
from vault.model.graph import Edge, Node
from vault.model.review import CoveredFile
from vault.model.triage import Status, is_still_reported
from vault.model.vocabulary import NodeType, Severity
from vault.operations.runs.review import CoveragePage, GraphPage


def list_files(call: Call, request: GraphPage) -> CoveragePage:
    with call.db.transaction(durable=False):
        graph = RunGraph(find_graph(call, request.space))
        folders = folders_of(call, graph.space)
    nodes, edges = visible_graph(call, graph)
    covered = covered_files(nodes, edges)
    named = {file: node for node in nodes.values() if (file := file_of(node)) and file not in covered}
    files = sorted([*covered, *named])
    words = (request.words or "").casefold().split()
    later = [
        file
        for file in files
        if (request.cursor is None or file > request.cursor)
        and all(word in file.casefold() for word in words)
    ]
    ids = {file_of(node) or node.text: node.id for node in nodes.values()}
    standing, rows = _standing_by_file(nodes, edges), []
    for file in later[: request.limit]:
        with call.db.transaction(durable=False):
            # What goes into the reply must be admitted, so that a restricted node's read is audited.
            if file in named:
                call.gate.admit([named[file]], as_use=False)
            coverage = coverage_of(call, graph, file)
        severities = standing.get(file, {}).values()
        rows.append(
            CoveredFile(
                file=file,
                node=ids.get(file),
                covered=file in covered,
                findings=len(severities),
                worst=max(filter(None, severities), key=lambda each: each.rank, default=None),
                agents=coverage.agents,
                focus=coverage.focus,
            )
        )
    return CoveragePage(
        files=rows,
        total=len(files),
        covered=len(covered),
        skipped=files_skipped(call, graph),
        folders=folders,
        next_cursor=rows[-1].file if len(later) > len(rows) else None,
    )


def _standing_by_file(nodes: dict[int, Node], edges: list[Edge]) -> dict[str, dict[int, Severity | None]]:
    """The severity of each finding, by key, that is neither superseded, fixed nor a false positive."""
    places = [(node, file_of(node)) for node in nodes.values()]
    places += [(nodes[e.source_key], nodes[e.target_key].text) for e in edges if e.type == FOUND_IN]
    superseded = superseded_keys(edges)
    standing: dict[str, dict[int, Severity | None]] = {}
    for node, file in places:
        is_dismissed = Status.of(node.metadata).is_dismissed and not is_still_reported(node.metadata)
        if file and node.type is NodeType.FINDING and node.key not in superseded and not is_dismissed:
            standing.setdefault(file, {})[node.key] = severity_of(node)
    return standing
