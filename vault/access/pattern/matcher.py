"""Finds a pattern in a view. Each place of the pattern gets a node of its own, and no path repeats a node."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, tzinfo
from typing import NamedTuple

from vault.access.pattern.conditions import holds, size_of
from vault.access.pattern.syntax import EdgePattern, NodePattern, Pattern
from vault.access.pattern.view import Budget, GatedView, PathStep, steps_along
from vault.graph.edges import Direction
from vault.graph.merge import severity_rank
from vault.model.graph import Node

Route = tuple[PathStep, ...]
Eligible = Callable[[NodePattern, Node], bool]

_OPPOSITE: dict[Direction, Direction] = {"outbound": "inbound", "inbound": "outbound", "both": "both"}


@dataclass(frozen=True)
class PatternMatch:
    variables: dict[str, Node]
    nodes: list[Node]
    """One for each place, in the order written."""
    routes: list[tuple[EdgePattern, Route]]
    """The shortest route for each relation."""

    @property
    def evidence(self) -> list[Node]:
        """Every node that the match rests on."""
        passed = [step.node for _, route in self.routes for step in route]
        return list({node.id: node for node in [*self.nodes, *passed]}.values())


class _Move(NamedTuple):
    """Fills a place: by following a relation from one that is filled, or else by trying every node."""

    place: NodePattern
    origin: NodePattern | None = None
    relation: EdgePattern | None = None


def find_matches(
    pattern: Pattern,
    view: GatedView,
    budget: Budget,
    eligible: Eligible = lambda place, node: True,
    zone: tzinfo = UTC,
) -> Iterator[PatternMatch]:
    moves = _plan(pattern)
    cost = size_of(pattern.condition) if pattern.condition else 0
    slots, variables = [_slot(place) for place in pattern.nodes], pattern.variables

    def options(move: _Move, bound: dict[str, Node]) -> Iterator[tuple[Node, Route]]:
        if move.origin and move.relation:
            return _reach(view, bound[_slot(move.origin)], move.relation, budget)
        known = bound.get(_slot(move.place))
        return ((node, ()) for node in ([known] if known else view.nodes(move.place.type, move.place.label)))

    def extend(
        done: int, bound: dict[str, Node], routes: list[tuple[EdgePattern, Route]]
    ) -> Iterator[PatternMatch]:
        if done == len(moves):
            budget.spend(cost)
            if pattern.condition is None or holds(pattern.condition, bound, zone):
                yield PatternMatch(
                    {name: bound[name] for name in variables}, [bound[s] for s in slots], routes
                )
            return
        move = moves[done]
        slot, taken = _slot(move.place), {node.id for node in bound.values()}
        for node, route in options(move, bound):
            budget.spend(1 + len(move.place.properties))
            stays_put = move.relation is not None and not route
            is_free = bound[slot].id == node.id if slot in bound else stays_put or node.id not in taken
            if is_free and _fits(move.place, node, zone) and eligible(move.place, node):
                followed = [(move.relation, route)] if move.relation else []
                yield from extend(done + 1, bound | {slot: node}, routes + followed)

    return extend(0, {}, [])


def _slot(place: NodePattern) -> str:
    return place.variable or str(place.column)


def _plan(pattern: Pattern) -> list[_Move]:
    """Each path is walked outwards from its most selective place."""
    moves: list[_Move] = []
    for path in pattern.paths:
        filled = {_slot(move.place) for move in moves}
        merits = [
            (_slot(p) in filled, bool(p.label), bool(p.properties), bool(p.least_severity), bool(p.type))
            for p in path.nodes
        ]
        start = merits.index(max(merits))
        moves.append(_Move(path.nodes[start]))
        for index in range(start, len(path.relations)):
            moves.append(_Move(path.nodes[index + 1], path.nodes[index], path.relations[index]))
        for index in reversed(range(start)):
            backwards = replace(path.relations[index], direction=_OPPOSITE[path.relations[index].direction])
            moves.append(_Move(path.nodes[index], path.nodes[index + 1], backwards))
    return moves


def _fits(place: NodePattern, node: Node, zone: tzinfo) -> bool:
    if place.type not in (None, node.type):
        return False
    if place.label not in (None, node.id) and str(place.label).casefold() != node.text.casefold():
        return False
    if place.least_severity and severity_rank(node.metadata.get("severity")) < place.least_severity.rank:
        return False
    return all(holds(test, {"": node}, zone) for test in place.properties)


def _reach(
    view: GatedView, start: Node, relation: EdgePattern, budget: Budget
) -> Iterator[tuple[Node, Route]]:
    """Each node in range, once. Only the hops below `fewest` are enumerated; the rest is breadth-first."""

    def onward(route: Route) -> Iterator[Route]:
        here = route[-1].node if route else start
        if route and here.id == start.id:
            return
        for step in steps_along(view, here, relation.types, relation.direction, budget):
            if all(step.node.id != past.node.id and step.edge.id != past.edge.id for past in route):
                yield (*route, step)

    stems: list[Route] = [()]
    for _ in range(relation.fewest - 1):
        stems = [longer for stem in stems for longer in onward(stem)]
    shortest: dict[str, Route] = {start.id: ()} if relation.fewest == 0 else {}
    for stem in stems:
        frontier = [stem]
        seen: dict[str, Route] = {}
        while frontier and len(frontier[0]) < relation.most:
            longer = (route for shorter in frontier for route in onward(shorter))
            frontier = [route for route in longer if seen.setdefault(route[-1].node.id, route) is route]
        for end, route in seen.items():
            if end not in shortest or len(route) < len(shortest[end]):
                shortest[end] = route
    return ((route[-1].node if route else start, route) for route in shortest.values())
