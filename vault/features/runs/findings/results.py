"""Stores an analyser's results. One that an earlier report had moves that finding, and keeps its status."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

from vault.access.call import Call
from vault.access.edge_writer import Link
from vault.errors import Rejected
from vault.features.runs.findings.add import check_caps, screen_node
from vault.features.runs.findings.coverage import note_analysed
from vault.features.runs.findings.fields import FOUND_IN, file_of
from vault.features.runs.findings.fusion import Fusion
from vault.features.runs.findings.linker import Linker
from vault.features.runs.findings.lookup import superseded_among
from vault.features.runs.findings.matching import match
from vault.features.runs.findings.paths import PathNormaliser
from vault.features.runs.findings.triage import annotate, note_reported
from vault.features.runs.run_graph import RunGraph, open_graph
from vault.governance.classification.screening import Screened
from vault.graph.facets import metadata_facet, place_facet
from vault.model.events import EventType
from vault.model.graph import SUPERSEDES, Node
from vault.model.triage import AT, CODE, FINGERPRINT, STATUS, TRIAGE_KEYS, Status
from vault.model.vocabulary import NodeType, strictest
from vault.operations.importing import Problem
from vault.operations.runs.findings import NewGraphEdge, NewGraphNode
from vault.operations.runs.triage import ImportResultsRequest, ReportedResult, ResultsImported


@dataclass
class _Arrival:
    given: NewGraphNode
    screened: Screened
    earlier: Node | None = None
    """The finding of this graph that it is."""

    @property
    def draft(self) -> tuple[Screened, NodeType]:
        return self.screened, NodeType.FINDING


def import_results(call: Call, request: ImportResultsRequest) -> ResultsImported:
    graph, paths = open_graph(call, request.graph_id, write=True), PathNormaliser(call)
    files: defaultdict[str | None, list[_Arrival]] = defaultdict(list)
    seen, problems = set(), []
    for number, result in enumerate(request.results):
        try:
            arrival = _arrival(call, graph, paths, result, number)
        except Rejected as refusal:
            problems.append(Problem(line=result.line, message=refusal.message))
            continue
        content = arrival.screened.visible
        place = (content.text, *(str(content.metadata.get(name)) for name in ("agent", "file", "line")))
        if place not in seen or graph.settings.dedup_strategy == "none":
            files[file_of(content)].append(arrival)
        seen.add(place)
    arrivals = [arrival for some in files.values() for arrival in some]
    fusion = Fusion(call, graph)
    fusion.prepare([arrival.draft for arrival in arrivals])
    with call.db.transaction():
        call.require_same_rules()
        if open_graph(call, request.graph_id, write=True).space.id != graph.space.id:
            call.refresh()
            return import_results(call, request)
        others = _triaged_graphs(call, graph)
        recalled = sum(_recognise(call, graph, others, file, some) for file, some in files.items())
        with call.write.batch():
            stored = _store(call, graph, paths, fusion, arrivals)
            # Lockleaf's own export lists fixed findings as fixed, which is no report that they are back.
            reported = [
                node for each, node, _ in stored if Status.of(each.given.metadata) is not Status.FIXED
            ]
            still_reported = note_reported(call, reported)
        if added := sum(is_new for _, _, is_new in stored):
            check_caps(call, graph)
        note_analysed(call, graph, (node for _, node, _ in stored))
        call.publish(EventType.GRAPH_CHANGED, None, space=graph.space.id)
    return ResultsImported(
        imported=added,
        duplicates=len(request.results) - len(problems) - added,
        statuses_kept=recalled,
        still_reported=still_reported,
        problems=problems,
    )


def _arrival(
    call: Call, graph: RunGraph, paths: PathNormaliser, result: ReportedResult, number: int
) -> _Arrival:
    # Keyed, since the line may hold a password, which a plain hash would let anyone guess.
    hashes = {FINGERPRINT: result.fingerprint, CODE: result.code}
    keyed = {name: call.graph.ids.id_for(name, value) for name, value in hashes.items() if value}
    given = result.finding.model_copy(
        update={"id": f"result {number}", "type": "finding", "metadata": result.finding.metadata | keyed}
    )
    return _Arrival(given, screen_node(call, graph, paths, given, {"agent": call.caller.agent}))


def _triaged_graphs(call: Call, graph: RunGraph) -> list[str]:
    """The project's other graphs that the caller may read, and in which something has a status."""
    project = graph.space.project
    projects = call.graph.directory.members(project) if project else [None]
    return [
        space.id
        for space in call.gate.spaces()
        if space.kind == "run" and space.project in projects and space.id != graph.space.id
        if any(call.graph.contents.key_page([space.id], metadata_facet(STATUS, s), 0, 1) for s in Status)
    ]


def _recognise(
    call: Call, graph: RunGraph, others: list[str], file: str | None, arrivals: list[_Arrival]
) -> int:
    """Finds each result's earlier finding, and gives it the latest decision. Counts those not open."""
    contents = [arrival.screened.visible for arrival in arrivals]
    decided: defaultdict[int, list[Node]] = defaultdict(list)
    for space_id in (graph.space.id, *others):
        findings = _findings_in(call, space_id, file)
        for new, old in match(findings, contents).items():
            if space_id == graph.space.id and graph.settings.dedup_strategy != "none":
                arrivals[new].earlier = findings[old]
            if STATUS in findings[old].metadata:
                decided[new].append(findings[old])
    kept = 0
    for number, nodes in decided.items():
        latest, screened = max(nodes, key=lambda node: _when(node.metadata)), arrivals[number].screened
        if _when(latest.metadata) >= _when(screened.visible.metadata):
            source = call.gate.require(latest, as_use=False)
            decision = {name: source.metadata[name] for name in TRIAGE_KEYS if name in source.metadata}
            visible = screened.visible.model_copy(update={"metadata": screened.visible.metadata | decision})
            level = strictest(screened.level, source.level)
            arrivals[number].screened = replace(screened, visible=visible, level=level)
            kept += Status.of(decision) is not Status.OPEN
    return kept


def _when(metadata: dict[str, Any]) -> str:
    return str(metadata.get(AT, ""))


def _findings_in(call: Call, space_id: str, file: str | None) -> list[Node]:
    keys = call.graph.nodes.keys_with(*place_facet(NodeType.FINDING, file), [space_id])
    superseded = superseded_among(call, keys) if keys else set()
    nodes = call.graph.nodes.by_keys(key for key in keys if key not in superseded)
    return [node for node in nodes if file_of(node) == file and call.gate.may_match(node)]


def _store(
    call: Call, graph: RunGraph, paths: PathNormaliser, fusion: Fusion, arrivals: list[_Arrival]
) -> list[tuple[_Arrival, Node, bool]]:
    """Each with its finding, and whether that is new. Known ones move first, to make way for the others."""
    moved, reworded = [], []
    for each in arrivals:
        screened = each.screened
        if each.earlier and each.earlier.text == screened.visible.text:
            metadata = screened.visible.metadata
            if all(metadata.get(name) == each.earlier.metadata.get(name) for name in TRIAGE_KEYS):
                # Written again, it would overrule a later decision that another replica has yet to send.
                metadata = {name: value for name, value in metadata.items() if name not in TRIAGE_KEYS}
            node = annotate(call, each.earlier, metadata, "merged", screened.level)
            for rule, action in screened.actions.items():
                call.audit(action, node, rule=rule)
            moved.append((each, node, False))
        elif each.earlier:
            reworded.append((each, each.earlier))
    new = [each for each in arrivals if each.earlier is None]
    added = fusion.store([each.draft for each in new])
    # A label never changes, so a finding in other words supersedes the earlier one.
    added += [fusion.store_anew(each.screened) for each, _ in reworded]
    added = [(fusion.survivor(node), is_new) for node, is_new in added]
    call.write.link_all(
        [
            Link(node, earlier, SUPERSEDES)
            for (_, earlier), (node, _) in zip(reworded, added[len(new) :], strict=True)
        ]
    )
    new += [each for each, _ in reworded]
    linker = Linker(call, graph, paths)
    linker.introduce([each.given for each in new], added)
    places = [(each.given.id, file_of(each.screened.visible)) for each in new]
    linker.link([NewGraphEdge.parse({"type": FOUND_IN, "source": n, "target": f}) for n, f in places if f])
    return [*moved, *((each, *outcome) for each, outcome in zip(new, added, strict=True))]
