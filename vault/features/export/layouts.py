"""Gives each node a position, in points. A cluster is laid out by itself, and set beside the others."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from math import cos, sin, sqrt, tau
from typing import TypeAlias

import networkx as nx

from vault.features.export.export_graph import ExportGraph
from vault.operations.export import Algorithm

Positions = dict[str, tuple[float, float]]
Network: TypeAlias = "nx.DiGraph[str]"

_GAP = 120.0
# Springs cost the square of the number of nodes, so a larger graph is laid out in neighbourhoods.
_MOST_SPRUNG = 250
_FEWEST_SPRUNG = 50
# Nodes times the size of a neighbourhood, which the time follows.
_MOST_SPRINGS = 250_000


def lay_out(export: ExportGraph, algorithm: Algorithm) -> None:
    clusters = {node.id: node.cluster for node in export.nodes}
    networks: dict[str | None, Network] = defaultdict(nx.DiGraph)
    for node in export.nodes:
        networks[node.cluster].add_node(node.id)
    for edge in export.edges:
        if clusters[edge.source] == clusters[edge.target]:
            networks[clusters[edge.source]].add_edge(edge.source, edge.target)
    positions = _side_by_side([_ALGORITHMS[algorithm](network) for network in networks.values()])
    for node in export.nodes:
        node.x, node.y = (round(value, 1) for value in positions[node.id])


def _force_directed(network: Network) -> Positions:
    order = [node for rings in _rings_by_component(network) for ring in rings for node in ring]
    parts, size = [], max(_FEWEST_SPRUNG, min(_MOST_SPRUNG, _MOST_SPRINGS // len(order)))
    for start in range(0, len(order), size):
        part: nx.Graph[str] = nx.Graph()
        part.add_nodes_from(order[start : start + size])
        part.add_edges_from([(a, b) for a, b in network.edges(list(part)) if b in part])
        sprung = nx.spring_layout(part, seed=0, scale=_GAP * sqrt(len(part)))
        parts.append({node: (float(x), float(y)) for node, (x, y) in sprung.items()})
    return _side_by_side(parts)


def _hierarchical(network: Network) -> Positions:
    """An edge leads to a later row. The nodes of a cycle share one."""
    acyclic = nx.condensation(network)
    positions = {}
    for depth, generation in enumerate(nx.topological_generations(acyclic)):
        row = [node for cycle in generation for node in sorted(acyclic.nodes[cycle]["members"])]
        for place, node in enumerate(row):
            positions[node] = ((place - (len(row) - 1) / 2) * _GAP, depth * _GAP)
    return positions


def _radial(network: Network) -> Positions:
    """Rings by distance from the best-connected node. What it doesn't reach is on the outermost."""
    rings, *others = _rings_by_component(network)
    if unreached := [node for component in others for ring in component for node in ring]:
        rings.append(unreached)
    positions, radius = {rings[0][0]: (0.0, 0.0)}, 0.0
    for ring in rings[1:]:
        radius = max(radius + _GAP, len(ring) * _GAP / tau)
        for place, node in enumerate(ring):
            angle = tau * place / len(ring)
            positions[node] = (radius * cos(angle), radius * sin(angle))
    return positions


def _rings_by_component(network: Network) -> Iterator[list[list[str]]]:
    undirected, seen = nx.Graph(network), set[str]()
    for hub in sorted(undirected, key=lambda node: -len(undirected[node])):
        if hub not in seen:
            rings = list(nx.bfs_layers(undirected, [hub]))
            seen.update(*rings)
            yield rings


def _side_by_side(parts: list[Positions]) -> Positions:
    placed: Positions = {}
    per_row = max(1, round(sqrt(len(parts))))
    left = top = bottom = 0.0
    for number, part in enumerate(parts):
        if number and number % per_row == 0:
            left, top = 0.0, bottom + 2 * _GAP
        xs, ys = zip(*part.values(), strict=True)
        across, down = left - min(xs), top - min(ys)
        placed |= {node: (x + across, y + down) for node, (x, y) in part.items()}
        left, bottom = max(xs) + across + 2 * _GAP, max(bottom, max(ys) + down)
    return placed


_ALGORITHMS: dict[Algorithm, Callable[[Network], Positions]] = {
    "force-directed": _force_directed,
    "hierarchical": _hierarchical,
    "radial": _radial,
}
