"""Groups a picture's nodes, and folds large groups into one node each."""

from collections import Counter
from collections.abc import Callable

from vault.features.export.picture import Link, Picture, Vertex, directory_of
from vault.operations.export import ClusterKey

_NO_CLUSTER = "none"
_KEYS: dict[ClusterKey, Callable[[Vertex], str | None]] = {
    "node_type": lambda node: node.type,
    "agent": lambda node: min(node.agents, default=None),
    "directory": lambda node: node.file and directory_of(node.file),
    "severity": lambda node: node.severity,
}


def assign_clusters(picture: Picture, key: ClusterKey, anonymous: bool) -> None:
    numbers: dict[str, int] = {}
    for node in picture.nodes:
        name = _KEYS[key](node)
        if name and key == "agent" and anonymous:
            name = f"agent {numbers.setdefault(name, len(numbers) + 1)}"
        node.cluster = name or _NO_CLUSTER


def collapse(picture: Picture, threshold: int) -> None:
    sizes = Counter(node.cluster for node in picture.nodes)
    summaries = {
        name: Vertex(
            id=f"cluster-{number}", type="cluster", label=f"{name} ({size} nodes)", cluster=name, count=size
        )
        for number, (name, size) in enumerate(sizes.items(), 1)
        if size > threshold
    }
    folded = {node.id: summaries[node.cluster].id for node in picture.nodes if node.cluster in summaries}
    kept: list[Link] = []
    bundles: Counter[tuple[str, str, str]] = Counter()
    for edge in picture.edges:
        source, target = folded.get(edge.source, edge.source), folded.get(edge.target, edge.target)
        if (source, target) == (edge.source, edge.target):
            kept.append(edge)
        elif source != target:
            bundles[source, target, edge.type] += 1
    picture.nodes = [*(node for node in picture.nodes if node.id not in folded), *summaries.values()]
    picture.edges = kept + [
        Link(id=f"bundle-{number}", source=source, target=target, type=edge_type, count=count)
        for number, ((source, target, edge_type), count) in enumerate(bundles.items(), 1)
    ]
