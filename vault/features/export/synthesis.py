"""One report from all that a run's agents found, as a reply or as a Markdown file."""

import posixpath
from collections import Counter, defaultdict

from vault.access.call import Call
from vault.features.export.assembly import for_report
from vault.features.export.destination import destination, write_file
from vault.features.export.export_graph import PLACEHOLDER, ExportGraph, ExportNode, locate_findings
from vault.features.export.graphml import as_graphml
from vault.features.export.insights import insights
from vault.features.export.markdown import ORDER, UNRATED, UNREADABLE, as_markdown
from vault.features.export.source import admit_source, is_restricted, read_source
from vault.features.runs.findings.coverage import files_skipped
from vault.features.runs.findings.fields import reporters, severity_of
from vault.features.runs.run_graph import RunGraph, find_graph, open_graph
from vault.model.graph import Node
from vault.model.triage import STATUS, STILL_REPORTED, Status, is_still_reported
from vault.model.vocabulary import NodeType
from vault.operations.export import (
    Exported,
    ReportStats,
    SeverityGroup,
    Synthesis,
    SynthesizeRequest,
    WorkPrevented,
)
from vault.operations.runs.review import SaveReportRequest


def synthesize(call: Call, request: SynthesizeRequest) -> Synthesis:
    with call.db.transaction():
        graph = open_graph(call, request.graph_id)
    source = read_source(call, [graph], "synthesize")
    current = [node for node in source.readable if node.key not in source.superseded]
    redacted = [node for node in current if call.policy.level(node.level).redact_in_synthesis]
    hidden = {node.key for node in redacted}
    shown = admit_source(call, source, [node for node in current if node.key not in hidden])
    unreadable = [n for n in source.refused if is_restricted(n.level) and n.key not in source.superseded]
    export = for_report(graph.space.name, shown, [*redacted, *unreadable], source.edges)
    locate_findings(export)
    findings = _findings(export, redacted, unreadable)
    report = Synthesis(
        graph_stats=_stats(export, current),
        findings_summary=_by_severity(findings),
        still_reported=[_described(each) for each in findings if is_still_reported(each.metadata)],
        duplicate_work_prevented=_work_prevented(call, graph),
        architecture_insights=insights(export),
    )
    call.audit_later("synthesized", None, space=graph.space.id, format=request.output_format)
    if request.output_format == "structured":
        return report
    return Synthesis(
        graph_stats=report.graph_stats,
        duplicate_work_prevented=report.duplicate_work_prevented,
        output_format=request.output_format,
        content=as_graphml(export)
        if request.output_format == "graphml"
        else as_markdown(export.name, report, findings),
    )


def _stats(export: ExportGraph, readable: list[Node]) -> ReportStats:
    types = Counter(node.type for node in export.nodes)
    return ReportStats(
        total_nodes=len(export.nodes),
        total_edges=len(export.edges),
        entities=types[NodeType.ENTITY],
        findings=types[NodeType.FINDING],
        concepts=types[NodeType.CONCEPT],
        agents_contributed=len({agent for n in readable if not n.placeholder for agent in reporters(n)}),
    )


def _findings(export: ExportGraph, redacted: list[Node], unreadable: list[Node]) -> list[ExportNode]:
    """Those of the report. A placeholder keeps its severity and status only if the caller may read it."""

    def placeholder(severity: str | None, metadata: dict[str, object]) -> ExportNode:
        label = PLACEHOLDER.format(NodeType.FINDING)
        return ExportNode(id="", type=NodeType.FINDING, label=label, severity=severity, metadata=metadata)

    return [
        *(node for node in export.nodes if node.type == NodeType.FINDING and not node.redacted),
        *(
            placeholder(severity_of(node), {key: node.metadata.get(key) for key in (STATUS, STILL_REPORTED)})
            for node in redacted
            if node.type is NodeType.FINDING
        ),
        *(placeholder(UNREADABLE, {}) for node in unreadable if node.type is NodeType.FINDING),
    ]


def _by_severity(findings: list[ExportNode]) -> list[SeverityGroup]:
    groups: dict[str, list[str]] = defaultdict(list)
    for finding in sorted(findings, key=lambda finding: finding.metadata.get("security") is False):
        if not Status.of(finding.metadata).is_dismissed:
            groups[finding.severity or UNRATED].append(_described(finding))
    return [
        SeverityGroup(severity=name, count=len(groups[name]), items=groups[name])
        for name in ORDER
        if groups[name]
    ]


def _described(finding: ExportNode) -> str:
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


def save_report(call: Call, request: SaveReportRequest) -> Exported:
    with call.db.transaction(durable=False):
        space = find_graph(call, request.space)
    path = destination(call, request.output_path, space.name, ".md", request.overwrite)
    report = synthesize(call, SynthesizeRequest(graph_id=space.id, output_format="markdown"))
    place = call.classifier.masked(str(path))
    call.audit_later("exported", None, space=space.id, format="markdown", destination=place)
    call.record_reads()
    write_file(path, report.content or "", request.overwrite)
    stats = report.graph_stats
    return Exported(
        output_path=str(path),
        format="markdown",
        node_count=stats.total_nodes,
        edge_count=stats.total_edges,
        withheld=0,
    )
