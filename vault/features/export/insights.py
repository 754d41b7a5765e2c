"""What a graph's shape says about the code. Each sentence is counted from its nodes and edges."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator

from vault.features.export.export_graph import ExportGraph, ExportNode, directory_of
from vault.model.triage import Status

_DEPENDENCIES = ("depends_on", "uses")
_MOST_OF_A_KIND = 3
_MOST_NAMED = 5


def insights(export: ExportGraph) -> list[str]:
    nodes = {node.id: node for node in export.nodes}
    dependencies = {
        (e.source, e.target) for e in export.edges if e.type in _DEPENDENCIES and e.source != e.target
    }
    return [
        *_patterns(export, nodes),
        *_cycles(dependencies, nodes),
        *_hubs(dependencies, nodes),
        *_hot_spots(export),
    ]


def _patterns(export: ExportGraph, nodes: dict[str, ExportNode]) -> Iterator[str]:
    implementers: dict[str, list[ExportNode]] = defaultdict(list)
    for edge in export.edges:
        if edge.type == "implements":
            implementers[edge.target].append(nodes[edge.source])
    for concept in export.nodes:
        members = implementers[concept.id]
        if concept.type == "concept" or members:
            files = [node.file for node in members or [concept] if node.file]
            name = concept.label[:1].upper() + concept.label[1:]
            if files:
                yield f"{name} detected in {_common_directory(files)}"
            elif members:
                yield f"{name} detected in {_listed([node.label for node in members])}"


def _common_directory(files: list[str]) -> str:
    directories = [directory_of(file) for file in files]
    is_mixed = len({posixpath.isabs(directory) for directory in directories}) > 1
    shared = "" if is_mixed else posixpath.commonpath(directories)
    return shared.rstrip("/") + "/" if shared else _listed(directories)


def _cycles(dependencies: set[tuple[str, str]], nodes: dict[str, ExportNode]) -> list[str]:
    if len(dependencies) < 2:
        return []
    import networkx as nx

    groups = nx.strongly_connected_components(nx.DiGraph(sorted(dependencies)))
    cycles = sorted((group for group in groups if len(group) > 1), key=len, reverse=True)
    return [
        f"Dependency cycle among {_listed([nodes[member].label for member in cycle])}"
        for cycle in cycles[:_MOST_OF_A_KIND]
    ]


def _hubs(dependencies: set[tuple[str, str]], nodes: dict[str, ExportNode]) -> list[str]:
    dependents = Counter(target for _, target in sorted(dependencies))
    return [f"{count} nodes depend on {nodes[hub].label}" for hub, count in _leading(dependents)]


def _hot_spots(export: ExportGraph) -> list[str]:
    current = (node for node in export.nodes if not Status.of(node.metadata).is_dismissed)
    findings = Counter(node.file for node in current if node.type == "finding" and node.file)
    return [f"{count} findings are in {file}" for file, count in _leading(findings)]


def _leading(counts: Counter[str]) -> list[tuple[str, int]]:
    return [(name, count) for name, count in counts.most_common(_MOST_OF_A_KIND) if count > 1]


def _listed(names: list[str]) -> str:
    names = sorted(set(names))
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
