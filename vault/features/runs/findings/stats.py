"""Counts of what the caller may read in a run graph."""

from collections import Counter

from vault.access.call import Call
from vault.features.runs.findings.coverage import covered_files, files_skipped
from vault.features.runs.findings.fields import reporters, severity_of, status_of, superseded_keys
from vault.features.runs.findings.lookup import visible_graph
from vault.features.runs.run_graph import open_graph
from vault.model.vocabulary import NodeType
from vault.operations.runs.graphs import GraphRequest
from vault.operations.runs.reads import GraphStats


def stats(call: Call, request: GraphRequest) -> GraphStats:
    graph = open_graph(call, request.graph_id)
    by_key, edges = visible_graph(call, graph)
    nodes = by_key.values()
    superseded = superseded_keys(edges)
    current = [node for node in nodes if node.type is NodeType.FINDING and node.key not in superseded]
    return GraphStats(
        graph_id=graph.space.name,
        total_nodes=len(nodes),
        total_edges=len(edges),
        nodes_by_type=Counter(node.type.value for node in nodes),
        edges_by_type=Counter(edge.type for edge in edges),
        findings_by_severity=Counter(str(severity_of(node) or "unspecified") for node in current),
        findings_by_status=Counter(str(status_of(node)) for node in current),
        agents_contributed=len({name for node in nodes if not node.placeholder for name in reporters(node)}),
        files_covered=len(covered_files(by_key, edges)),
        files_skipped=files_skipped(call, graph),
        dedup_strategy=graph.settings.dedup_strategy,
        max_nodes=graph.settings.max_nodes,
        max_edges=graph.settings.max_edges,
    )
