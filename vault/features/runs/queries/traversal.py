"""`$traverses`: edge types to follow in order. The last one goes on as far as the depth allows."""

from dataclasses import dataclass
from typing import NamedTuple

from vault.access.pattern.view import Budget, GatedView, PathStep, steps_along
from vault.graph.edges import Direction
from vault.model.graph import Node


class Hop(NamedTuple):
    start: Node
    step: PathStep


@dataclass(frozen=True)
class Traversal:
    types: tuple[frozenset[str], ...]
    depth: int
    direction: Direction

    def follow(self, view: GatedView, start: Node, budget: Budget) -> list[list[Hop]]:
        """The hops at each depth, less dead ends. Empty if the listed types can't all be followed."""

        def hops_from(nodes: list[Node], types: frozenset[str]) -> list[Hop]:
            return [Hop(n, s) for n in nodes for s in steps_along(view, n, types, self.direction, budget)]

        layers: list[list[Hop]] = []
        frontier = [start]
        for types in self.types[: self.depth]:
            layers.append(hops_from(frontier, types))
            frontier = _ends(layers[-1])
        if not frontier:
            return []
        for index in reversed(range(len(layers) - 1)):
            leading_on = {hop.start.id for hop in layers[index + 1]}
            layers[index] = [hop for hop in layers[index] if hop.step.node.id in leading_on]

        followed = {hop.step.edge.id for layer in layers for hop in layer}
        while len(layers) < self.depth:
            onward = hops_from(_ends(layers[-1]), self.types[-1])
            if not (fresh := [hop for hop in onward if hop.step.edge.id not in followed]):
                break
            layers.append(fresh)
            followed |= {hop.step.edge.id for hop in fresh}
        return layers


def _ends(hops: list[Hop]) -> list[Node]:
    return list({hop.step.node.id: hop.step.node for hop in hops}.values())
