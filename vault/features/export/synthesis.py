"""One report from all that a run's agents found."""

import posixpath
from collections import Counter, defaultdict

from vault.access.call import Call
from vault.features.export.assembly import for_report
from vault.features.export.gathering import gather, is_restricted, release
from vault.features.export.graphml import as_graphml
from vault.features.export.insights import insights
from vault.features.export.markdown import as_markdown
from vault.features.export.picture import PLACEHOLDER, Picture, Vertex
from vault.features.runs.findings.coverage import files_skipped
from vault.features.runs.findings.opening import RunGraph, open_graph
from vault.features.runs.findings.reading import reporters, severity_of
from vault.model.graph import Node
from vault.model.vocabulary import NodeType, Severity
from vault.operations.export import ReportStats, SeverityGroup, Synthesis, SynthesizeRequest, WorkPrevented

_UNRATED = "unspecified"
_UNREADABLE = "restricted"
_ORDER = [*(severity.value for severity in reversed(Severity)), _UNRATED, _UNREADABLE]


def synthesize(call: Call, request: SynthesizeRequest) -> Synthesis:
    with call.db.transaction():
        graph = open_graph(call, request.graph_id)
    gathered = gather(call, [graph], "synthesize")
    current = [node for node in gathered.readable if node.key not in gathered.superseded]
    redacted = [node for node in current if call.policy.level(node.level).redact_in_synthesis]
    hidden = {node.key for node in redacted}
    shown = release(call, gathered, [node for node in current if node.key not in hidden])
    unreadable = [n for n in gathered.refused if is_restricted(n.level) and n.key not in gathered.superseded]
    picture = for_report(graph.space.name, shown, [*redacted, *unreadable], gathered.edges)
    _locate_findings(picture)
    report = Synthesis(
        graph_stats=_stats(picture, current),
        findings_summary=_by_severity(picture, redacted, unreadable),
        duplicate_work_prevented=_work_prevented(call, graph),
        architecture_insights=insights(picture),
    )
    call.audit_later("synthesized", None, space=graph.space.id, format=request.output_format)
    if request.output_format == "structured":
        return report
    return Synthesis(
        graph_stats=report.graph_stats,
        duplicate_work_prevented=report.duplicate_work_prevented,
        output_format=request.output_format,
        content=as_graphml(picture)
        if request.output_format == "graphml"
        else as_markdown(picture.name, report),
    )


def _locate_findings(picture: Picture) -> None:
    """A finding that names no file is where its `found_in` edge leads."""
    nodes = {node.id: node for node in picture.nodes}
    for edge in picture.edges:
        if edge.type == "found_in" and not nodes[edge.source].file:
            nodes[edge.source].file = nodes[edge.target].file


def _stats(picture: Picture, readable: list[Node]) -> ReportStats:
    types = Counter(node.type for node in picture.nodes)
    return ReportStats(
        total_nodes=len(picture.nodes),
        total_edges=len(picture.edges),
        entities=types[NodeType.ENTITY],
        findings=types[NodeType.FINDING],
        concepts=types[NodeType.CONCEPT],
        agents_contributed=len({agent for n in readable if not n.placeholder for agent in reporters(n)}),
    )


def _by_severity(picture: Picture, redacted: list[Node], unreadable: list[Node]) -> list[SeverityGroup]:
    groups: dict[str, list[str]] = defaultdict(list)
    placeholder = PLACEHOLDER.format(NodeType.FINDING)
    for finding in picture.nodes:
        if finding.type == NodeType.FINDING and not finding.redacted:
            groups[finding.severity or _UNRATED].append(_described(finding))
    for node in redacted:
        if node.type is NodeType.FINDING:
            groups[severity_of(node) or _UNRATED].append(placeholder)
    groups[_UNREADABLE] = [placeholder for node in unreadable if node.type is NodeType.FINDING]
    return [
        SeverityGroup(severity=name, count=len(groups[name]), items=groups[name])
        for name in _ORDER
        if groups[name]
    ]


def _described(finding: Vertex) -> str:
    if finding.file is None:
        return finding.label
    line = "" if finding.metadata.get("line") is None else f":{finding.metadata['line']}"
    says_where = finding.label.endswith(
        (f" {finding.file}{line}", f" {posixpath.basename(finding.file)}{line}")
    )
    return finding.label if says_where else f"{finding.label} in {finding.file}{line}"


def _work_prevented(call: Call, graph: RunGraph) -> WorkPrevented:
    with call.db.transaction(durable=False):
        skipped = files_skipped(call, graph)
    cost = call.policy.knowledge_fusion.cost_per_file
    if cost is None:
        return WorkPrevented(files_skipped=skipped)
    dollars, _, fraction = f"{skipped * cost:.6f}".partition(".")
    return WorkPrevented(files_skipped=skipped, estimated_savings=f"${dollars}.{fraction.rstrip('0'):0<2}")
