"""Groups an export's nodes, and folds large groups into one node each."""

from collections import Counter
from collections.abc import Callable

from vault.features.export.export_graph import ExportEdge, ExportGraph, ExportNode, directory_of
from vault.operations.export import ClusterKey

_NO_CLUSTER = "none"
_KEYS: dict[ClusterKey, Callable[[ExportNode], str | None]] = {
    "node_type": lambda node: node.type,
    "agent": lambda node: min(node.agents, default=None),
    "directory": lambda node: node.file and directory_of(node.file),
    "severity": lambda node: node.severity,
}


def assign_clusters(export: ExportGraph, key: ClusterKey, anonymous: bool) -> None:
    numbers: dict[str, int] = {}
    for node in export.nodes:
        name = _KEYS[key](node)
        if name and key == "agent" and anonymous:
            name = f"agent {numbers.setdefault(name, len(numbers) + 1)}"
        node.cluster = name or _NO_CLUSTER


def collapse(export: ExportGraph, threshold: int) -> None:
    sizes = Counter(node.cluster for node in export.nodes)
    summaries = {
        name: ExportNode(
            id=f"cluster-{number}", type="cluster", label=f"{name} ({size} nodes)", cluster=name, count=size
        )
        for number, (name, size) in enumerate(sizes.items(), 1)
        if size > threshold
    }
    folded = {node.id: summaries[node.cluster].id for node in export.nodes if node.cluster in summaries}
    kept: list[ExportEdge] = []
    bundles: Counter[tuple[str, str, str]] = Counter()
    for edge in export.edges:
        source, target = folded.get(edge.source, edge.source), folded.get(edge.target, edge.target)
        if (source, target) == (edge.source, edge.target):
            kept.append(edge)
        elif source != target:
            bundles[source, target, edge.type] += 1
    export.nodes = [*(node for node in export.nodes if node.id not in folded), *summaries.values()]
    export.edges = kept + [
        ExportEdge(id=f"bundle-{number}", source=source, target=target, type=edge_type, count=count)
        for number, ((source, target, edge_type), count) in enumerate(bundles.items(), 1)
    ]
