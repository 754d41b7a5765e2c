"""Which files have been analysed, and by whom.

A file is covered by a reviewed mark, by a finding whose `file` it is, or by one that was `found_in` it.
What the caller may not read covers nothing, or the answer would give it away.
"""

from collections.abc import Iterable

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.features.runs.findings.fields import FOCUS, FOUND_IN, REVIEWED_BY, file_of, reporters, tagged
from vault.features.runs.findings.lookup import in_file, keys_found_in, labelled, superseded_among
from vault.features.runs.findings.paths import PathNormaliser
from vault.features.runs.run_graph import RunGraph, open_graph
from vault.model.graph import Edge, Node
from vault.model.vocabulary import NodeType
from vault.operations.runs.reads import CheckCoveredRequest, Covered, FileCoverage

_FILES_A_STEP = 100


def check(call: Call, request: CheckCoveredRequest) -> Covered:
    graph, paths = open_graph(call, request.graph_id), PathNormaliser(call)
    answers: dict[str, FileCoverage] = {}
    for start in range(0, len(request.files), _FILES_A_STEP):
        with call.db.transaction(durable=False):
            for spelling in request.files[start : start + _FILES_A_STEP]:
                answers[spelling] = _answer(call, graph, paths.file(spelling), request)
    return Covered.model_validate(answers)


def _answer(call: Call, graph: RunGraph, file: str, request: CheckCoveredRequest) -> FileCoverage:
    coverage = coverage_of(call, graph, file)
    is_other_focus = request.focus and request.focus.casefold() not in map(str.casefold, coverage.focus)
    if coverage.covered and (is_other_focus or not graph.settings.skip_known_findings):
        coverage.analyse_anyway = True
    elif coverage.covered and (request.agent or call.caller.agent) not in coverage.agents:
        note = _skip_note(call, graph, file)
        if not (call.caller.is_reviewer or call.db.local(note)):
            call.db.set_local(note, 1)
    return coverage


def coverage_of(call: Call, graph: RunGraph, file: str) -> FileCoverage:
    """The coverage of one normalised path, read through indexes. Call it inside a transaction."""
    entities = labelled(call, graph.space_ids, file)
    linked = call.gate.visible(call.graph.nodes.by_keys(keys_found_in(call, entities)))
    near = {node.key: node for node in (*in_file(call, graph.space_ids, file), *linked)}
    evidence = [node for node in near.values() if node.type is NodeType.FINDING]
    superseded = superseded_among(call, [node.key for node in evidence]) if evidence else set()
    evidence += filter(_is_mark, entities)
    return _summary(call.gate.admit(evidence, as_use=False), superseded)


def covered_files(nodes: dict[int, Node], edges: Iterable[Edge]) -> set[str]:
    """Every covered file, given a whole graph as `visible_graph` returns it."""
    files = {file_of(node) for node in nodes.values() if node.type is NodeType.FINDING}
    covered = set(filter(None, files | {node.text for node in nodes.values() if _is_mark(node)}))
    for edge in edges:
        source, target = nodes[edge.source_key], nodes[edge.target_key]
        is_file = file_of(target) in (None, target.text) and not target.text.endswith(")")
        if edge.type == FOUND_IN and source.type is NodeType.FINDING and is_file:
            covered.add(target.text)
    return covered


def files_skipped(call: Call, graph: RunGraph) -> int:
    """Files that an agent was told another had covered, and on which it then reported nothing."""
    with call.db.transaction(durable=False):
        notes = call.db.column("SELECT name FROM local WHERE name GLOB ?", (f"skipped:{graph.space.id}:*",))
    return len({note.split(":")[-2] for note in notes})


def note_analysed(call: Call, graph: RunGraph, nodes: Iterable[Node]) -> None:
    """Drops the caller's skip notes for the files of these nodes, which it has now reported on."""
    files = {node.text if _is_mark(node) else file_of(node) for node in nodes}
    notes = [(_skip_note(call, graph, file),) for file in files if file]
    call.db.execute_many("DELETE FROM local WHERE name = ?", notes)


def _skip_note(call: Call, graph: RunGraph, file: str) -> str:
    """The name of the local note that an agent skipped a file. It holds keyed hashes,
    so that a purge has no name to erase here."""
    ids = call.graph.ids
    return f"skipped:{graph.space.id}:{ids.id_for('file', file)}:{ids.id_for('agent', call.caller.agent)}"


def _is_mark(node: Node) -> bool:
    return node.type is NodeType.ENTITY and bool(tagged(node, REVIEWED_BY))


def _summary(evidence: list[Admitted], superseded: set[int]) -> FileCoverage:
    return FileCoverage(
        covered=bool(evidence),
        agents=sorted({name for node in evidence for name in tagged(node, REVIEWED_BY) or reporters(node)}),
        findings_count=sum(node.type is NodeType.FINDING and node.key not in superseded for node in evidence),
        focus=sorted({focus for node in evidence for focus in tagged(node, FOCUS)}),
        agent_types=sorted({str(n.metadata["agent_type"]) for n in evidence if "agent_type" in n.metadata}),
    )
