"""Counts of what the caller may read in a run graph."""

from collections import Counter

from vault.access.call import Call
from vault.features.runs.findings.coverage import coverage_by_file, files_skipped
from vault.features.runs.findings.opening import open_graph
from vault.features.runs.findings.reading import all_edges, all_nodes, reporters, severity_of, superseded_keys
from vault.model.graph import Node
from vault.model.vocabulary import NodeType
from vault.operations.runs.graphs import GraphRequest
from vault.operations.runs.reads import GraphStats


def stats(call: Call, request: GraphRequest) -> GraphStats:
    with call.db.transaction(durable=False):
        graph = open_graph(call, request.graph_id)
    nodes: list[Node] = []
    for batch in all_nodes(call, graph):
        with call.db.transaction(durable=False):
            nodes += call.gate.visible(batch)
    keys = {node.key for node in nodes}
    edges = [edge for edge in all_edges(call, graph) if edge.source_key in keys and edge.target_key in keys]
    superseded = superseded_keys(edges)
    current = [node for node in nodes if node.type is NodeType.FINDING and node.key not in superseded]
    return GraphStats(
        graph_id=graph.space.name,
        total_nodes=len(nodes),
        total_edges=len(edges),
        nodes_by_type=Counter(node.type.value for node in nodes),
        edges_by_type=Counter(edge.type for edge in edges),
        findings_by_severity=Counter(str(severity_of(node) or "unspecified") for node in current),
        agents_contributed=len({name for node in nodes if not node.placeholder for name in reporters(node)}),
        files_covered=len(coverage_by_file(nodes, edges)),
        files_skipped=files_skipped(call, graph),
        dedup_strategy=graph.settings.dedup_strategy,
        max_nodes=graph.settings.max_nodes,
        max_edges=graph.settings.max_edges,
    )
