"""The ends of edges, found by id, name or path. One name in several stores is one point of the graph."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from vault.access.call import Call
from vault.errors import Invalid, NotFound
from vault.model.graph import ABOUT, FOLLOWS, MENTIONS, Edge, Node
from vault.model.vocabulary import NodeType
from vault.operations.ingest import PREFIX
from vault.operations.relations import EdgeView, Relationship, snake_case

_READ_AT_ONCE = 256
_KNOWN_TYPES = (*Relationship, ABOUT, MENTIONS, FOLLOWS)


class ReadableEdge(NamedTuple):
    """An edge with its ends, both of which the caller may read."""

    edge: Edge
    source: Node
    target: Node


class Endpoints:
    """Looks up the ends of edges, and remembers which may be read. Use it inside one transaction."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._graph = call.graph
        self._stores = {space.id for space in call.gate.spaces() if space.kind == "store"}
        self._readable: dict[int, Node | None] = {}
        self._paths: dict[int, str] = {}

    def by_id(self, field: str, word: str) -> Node | None:
        """The node with this id, or None. Another project's id looks like any other name."""
        node = self._graph.nodes.get(word)
        if node is None or not self._call.gate.may_enter(self._graph.spaces[node.space]):
            return None
        if node.space not in self._stores:
            raise Invalid(f"{field}: that node is in a run graph; use cortivex_knowledge for its edges")
        if node.slot:
            raise Invalid(f"{field}: that id is a shared_context value's; give a memory's id, or a name")
        if node.merged_into:
            return self.by_id(field, node.merged_into)
        if node.is_gone(self._call.now):
            raise NotFound(f"{field}: that memory was forgotten or has expired")
        self._call.gate.check(node)
        return node

    def find(self, field: str, word: str, *, any_case: bool = False) -> list[Node]:
        if node := self.by_id(field, word):
            return self.with_namesakes([node])
        alike = self._named([word])
        exact = [node for node in alike if node.text == word]
        return exact or (alike if any_case else [])

    def code_ending(self, word: str, space_ids: Iterable[str]) -> list[Node]:
        """The files or definitions whose names end in `word`. A whole path, and the same case, come first."""
        tail = word.removeprefix(PREFIX).removeprefix("./")
        nodes = self._named(self._graph.nodes.names_ending(space_ids, PREFIX, tail)) if tail else []
        ranked: dict[tuple[bool, bool], list[Node]] = {}
        for node in nodes:
            before = node.text.casefold().removesuffix(tail.casefold())
            if before.endswith((":", "/")) or (before.endswith(".") and "::" in before):
                ranked.setdefault((node.text.endswith(tail), before == PREFIX), []).append(node)
        return ranked[max(ranked)] if ranked else []

    def with_namesakes(self, nodes: list[Node]) -> list[Node]:
        names = {node.text for node in nodes if self.path(node) != node.id}
        namesakes = [node for node in self._named(names) if node.text in names]
        return list({node.key: node for node in (*nodes, *namesakes)}.values())

    def path(self, node: Node) -> str:
        """What a node is called: its name, or its id if it is a memory or the caller sees it only in part."""
        if node.key not in self._paths:
            is_named = node.type is not NodeType.FACT and self._call.gate.may_match(node)
            self._paths[node.key] = node.text if is_named else node.id
        return self._paths[node.key]

    def arcs(self, edge_keys: list[int], accept: Callable[[Edge], bool]) -> Iterator[ReadableEdge]:
        """The accepted edges that may be read. They are read in batches, so that one page costs little."""
        for start in range(0, len(edge_keys), _READ_AT_ONCE):
            edges = self._graph.relations.by_keys(edge_keys[start : start + _READ_AT_ONCE])
            yield from self.readable(list(filter(accept, edges)))

    def readable(self, edges: list[Edge]) -> Iterator[ReadableEdge]:
        unread = {key for edge in edges for key in (edge.source_key, edge.target_key)}
        for node in self._graph.nodes.by_keys(key for key in unread if key not in self._readable):
            self._readable[node.key] = node if not node.slot and self._call.gate.may_read(node) else None
        for edge in edges:
            source, target = self._readable.get(edge.source_key), self._readable.get(edge.target_key)
            if source and target:
                yield ReadableEdge(edge, source, target)

    def view(self, arc: ReadableEdge) -> EdgeView:
        self._call.gate.admit([arc.source, arc.target], as_use=False)
        return edge_view(self._call, arc.edge, self.path(arc.source), self.path(arc.target))

    def _named(self, names: Iterable[str]) -> list[Node]:
        nodes = self._graph.nodes.named_any(self._stores, (name.casefold() for name in names))
        return [node for node in nodes if self._call.gate.may_match(node)]


def edge_view(call: Call, edge: Edge, source: str, target: str) -> EdgeView:
    space = call.graph.spaces[edge.space]
    return EdgeView(
        source=source,
        target=target,
        rel_type=edge.type,
        strength=edge.strength,
        origin=edge.origin,
        valid_from=edge.valid_from,
        valid_to=edge.valid_to,
        location=space.location,
        context=space.name,
    )


def has_type(edge: Edge, rel_type: str | None) -> bool:
    return rel_type is None or snake_case(edge.type) == snake_case(rel_type)


def require_known_type(rel_type: str | None) -> None:
    """Refuses an unknown type. Call it only if nothing matched, since imports bring types of their own."""
    if rel_type is not None and snake_case(rel_type) not in _KNOWN_TYPES:
        raise Invalid(f"rel_type: must be one of {', '.join(_KNOWN_TYPES)}, or an imported relation's type")
