"""The graph as a matcher sees it: only what the caller may read, so that a pattern can't probe the rest.

A node that goes on into a reply must still be admitted by the gate.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

from vault import limits
from vault.access.call import Call
from vault.errors import Limit
from vault.graph.edges import Direction
from vault.model.graph import Edge, Node
from vault.model.vocabulary import NodeType

_BATCH = 500


class PathStep(NamedTuple):
    edge: Edge
    node: Node
    """Where it leads."""


class GatedView(Protocol):
    def nodes(self, node_type: NodeType | None = None, label: str | None = None) -> Iterable[Node]:
        """Oldest first. A label matches in any letter case; a fact is found by it only with its type."""

    def steps(self, node: Node, direction: Direction) -> Sequence[PathStep]: ...


class Budget:
    """A limit on matching. It counts steps, not seconds, so a request fares alike on every machine."""

    def __init__(self, field: str, steps: int = limits.PATTERN_STEPS) -> None:
        self._field = field
        self._steps = self._left = steps

    def spend(self, steps: int = 1) -> None:
        self._left -= steps
        if self._left < 0:
            raise Limit(
                f"{self._field}: matching takes more than the limit of {self._steps:,} steps. "
                "Narrow it with a label, node and edge types, or shorter paths"
            )


def steps_along(
    view: GatedView, node: Node, types: Collection[str], direction: Direction, budget: Budget
) -> list[PathStep]:
    """The steps from a node along edges of these types, or of any if none is given."""
    steps = view.steps(node, direction)
    budget.spend(1 + len(steps))
    return [step for step in steps if not types or step.edge.type.lower() in types]


class StoredView:
    """Stores or run graphs, read as far as a match needs, in short transactions."""

    def __init__(self, call: Call, space_ids: Collection[str], valid_at: datetime | None = None) -> None:
        self._call = call
        self._graph = call.graph
        self._space_ids = space_ids
        self._valid_at = valid_at or call.now
        self._nodes: dict[int, Node | None] = {}
        self._steps: dict[tuple[int, Direction], list[PathStep]] = {}

    def nodes(self, node_type: NodeType | None = None, label: str | None = None) -> Iterator[Node]:
        with self._call.db.reading():
            if label is not None and node_type is not NodeType.FACT:
                keys = self._graph.contents.keys_named(self._space_ids, label)
            else:
                keys = self._graph.contents.keys(self._space_ids, node_type)
        return (node for node in self.by_keys(keys) if _is_wanted(node, node_type, label))

    def by_keys(self, keys: Sequence[int]) -> Iterator[Node]:
        for start in range(0, len(keys), _BATCH):
            batch = keys[start : start + _BATCH]
            self._load(batch)
            yield from filter(None, map(self._nodes.get, batch))

    def steps(self, node: Node, direction: Direction) -> list[PathStep]:
        if (node.key, direction) not in self._steps:
            with self._call.db.reading():
                edges = self._graph.edges.touching([node.key], direction)
                ends = [(e, e.target_key if e.source_key == node.key else e.source_key) for e in edges]
                self._load([key for _, key in ends])
            self._steps[node.key, direction] = [
                PathStep(edge, end)
                for edge, key in ends
                if (end := self._nodes[key])
                and edge.space in self._space_ids
                and edge.is_valid(self._valid_at)
            ]
        return self._steps[node.key, direction]

    def _load(self, keys: Iterable[int]) -> None:
        if missing := {key: None for key in keys if key not in self._nodes}:
            with self._call.db.reading():
                visible = self._call.gate.visible(self._graph.nodes.by_keys(missing))
            self._nodes |= missing | {node.key: node for node in visible if node.space in self._space_ids}


class ListedView:
    """Nodes that have passed the gate, such as a past state, and the edges between them."""

    def __init__(self, nodes: Iterable[Node], edges: Iterable[Edge]) -> None:
        self._nodes = {node.id: node for node in nodes}
        self._steps: dict[tuple[str, Direction], list[PathStep]] = {}
        for edge in edges:
            if edge.source in self._nodes and edge.target in self._nodes:
                self._steps.setdefault((edge.source, "outbound"), []).append(
                    PathStep(edge, self._nodes[edge.target])
                )
                self._steps.setdefault((edge.target, "inbound"), []).append(
                    PathStep(edge, self._nodes[edge.source])
                )

    def nodes(self, node_type: NodeType | None = None, label: str | None = None) -> list[Node]:
        return [node for node in self._nodes.values() if _is_wanted(node, node_type, label)]

    def steps(self, node: Node, direction: Direction) -> list[PathStep]:
        if direction == "both":
            return self.steps(node, "outbound") + self.steps(node, "inbound")
        return self._steps.get((node.id, direction), [])


def _is_wanted(node: Node, node_type: NodeType | None, label: str | None) -> bool:
    return node_type in (None, node.type) and (label is None or node.text.casefold() == label.casefold())
