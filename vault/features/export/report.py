"""Writes a graph's synthesis to a Markdown file, wherever an export may go."""

from vault.access.call import Call
from vault.features.export.destination import destination, write_file
from vault.features.export.synthesis import synthesize
from vault.features.runs.run_graph import find_graph
from vault.operations.export import Exported, SynthesizeRequest
from vault.operations.runs.review import SaveReportRequest


def save(call: Call, request: SaveReportRequest) -> Exported:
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
