"""Listing and walking edges, a page at a time."""

from collections.abc import Iterator
from itertools import islice
from math import inf

from vault.access.call import Call
from vault.access.cursors import cursor_at, offset_in
from vault.access.scope import stores_to_read
from vault.features.relations.endpoints import Endpoints, ReadableEdge, has_type, require_known_type
from vault.limits import BYTES_PER_TOKEN
from vault.model.base import Model
from vault.model.graph import Node
from vault.operations.ingest import PREFIX
from vault.operations.relations import (
    EdgePage,
    EdgeQuery,
    EdgeView,
    ListRequest,
    Reached,
    Traversal,
    TraverseRequest,
)
from vault.text.passage import passage

_TEXT_SHOWN = 200
_NO_ENTRY = "No id, name or path matches entry. Files and symbols go by code:PATH and code:PATH::NAME."
_CANDIDATES_SHOWN = 20
_CANDIDATES = "entry could be any of {} names. Repeat the call with one of these: {}"
_CALLERS_MISSING = (
    "Callers of a method may be missing: a call is found only where the receiver's type is declared or "
    "constructed, and it leads to that type's method, not to an override. Search the code to be sure."
)
_GO_ON = (
    "There are more edges; the nearest come first. Repeat the call with cursor {}, "
    "or narrow it with direction, rel_type or a smaller depth."
)


def list_edges(call: Call, request: ListRequest) -> EdgePage:
    reader = _Reader(call, request)
    after = offset_in(request.cursor, "edge")
    entry, notes = reader.entry(request.entry) if request.entry else (None, [])
    arcs = reader.everywhere(after) if entry is None else reader.around(entry, after)
    # One more than is asked for tells whether there is a next page.
    found = list(islice(arcs, request.limit + 1))
    if not found:
        require_known_type(request.rel_type)
    page = found[: request.limit]
    return EdgePage(
        edges=[reader.ends.view(arc) for arc in page],
        next_cursor=cursor_at(page[-1].edge.key, kind="edge") if len(found) > len(page) else None,
        notes=notes,
    )


def traverse(call: Call, request: TraverseRequest) -> Traversal:
    reader = _Reader(call, request)
    start = offset_in(request.cursor, "step")
    entry, notes = reader.entry(request.entry)
    found = list(islice(reader.walk(entry, request.depth), start, start + request.limit + 1))
    if not found:
        require_known_type(request.rel_type)
    first = {reader.ends.path(node): node for node in entry if not start}
    nodes, edges = [reader.reached(node, 0) for node in first.values()], list[EdgeView]()
    # Whoever names a limit alone has chosen the size of the page.
    is_by_count = request.model_fields_set & {"limit", "budget_tokens"} == {"limit"}
    room = (inf if is_by_count else request.budget_tokens * BYTES_PER_TOKEN) - _size(*nodes)
    for arc, far, depth in found[: request.limit]:
        edge, reached = reader.ends.view(arc), [reader.reached(far, depth)] if far else []
        room -= _size(edge, *reached)
        if room < 0 and edges:
            break
        edges.append(edge)
        nodes += reached
    cursor = cursor_at(start + len(edges), kind="step") if len(found) > len(edges) else None
    notes += [_GO_ON.format(cursor)] if cursor else []
    return Traversal(nodes=nodes, edges=edges, next_cursor=cursor, notes=notes)


def _is_member(node: Node) -> bool:
    return node.text.startswith(PREFIX) and "." in node.text.partition("::")[2]


def _size(*parts: Model) -> int:
    return sum(len(part.model_dump_json().encode()) + 1 for part in parts)


class _Reader:
    def __init__(self, call: Call, query: EdgeQuery) -> None:
        self._call = call
        self._query = query
        self._stores = {space.id for space in stores_to_read(call, query)}
        self.ends = Endpoints(call)

    def entry(self, word: str) -> tuple[list[Node], list[str]]:
        """Where to start, and what the caller should know of it."""
        nodes = self.ends.find("entry", word, any_case=True)
        # A path that a memory mentions is a name too, and must not hide the file's code.
        if not nodes or (("." in word or "/" in word) and not word.startswith(PREFIX)):
            code = self.ends.code_ending(word, self._stores)
            names = sorted({node.text for node in code}, key=lambda name: (len(name), name))
            if len(names) == 1:
                nodes = nodes + code
            elif names and not nodes:
                self._call.gate.admit([n for n in code if n.text in names[:_CANDIDATES_SHOWN]], as_use=False)
                return [], [_CANDIDATES.format(len(names), ", ".join(names[:_CANDIDATES_SHOWN]))]
        if not nodes:
            return [], [_NO_ENTRY]
        asks_for_callers = self._query.direction != "outbound" and self._query.rel_type in (None, "calls")
        return nodes, [_CALLERS_MISSING] if asks_for_callers and any(map(_is_member, nodes)) else []

    def walk(self, entry: list[Node], hops: int) -> Iterator[tuple[ReadableEdge, Node | None, int]]:
        """Breadth first. Gives each edge once, with the node that it is the first to reach, and its depth."""
        seen, followed, frontier = {self.ends.path(node) for node in entry}, set(), entry
        for depth in range(1, hops + 1):
            nodes, frontier = self.ends.with_namesakes(frontier), []
            for arc in self.around(nodes):
                if arc.edge.key not in followed:
                    followed.add(arc.edge.key)
                    far = next((n for n in (arc.source, arc.target) if self.ends.path(n) not in seen), None)
                    if far is not None:
                        seen.add(self.ends.path(far))
                        frontier.append(far)
                    yield arc, far, depth

    def around(self, nodes: list[Node], after: int = 0) -> Iterator[ReadableEdge]:
        keys = self._call.graph.relations.keys_touching((node.key for node in nodes), self._query.direction)
        return self._matching(sorted(key for key in keys if key > after))

    def everywhere(self, after: int) -> Iterator[ReadableEdge]:
        for keys in self._call.graph.relations.keys_in(self._stores, after):
            yield from self._matching(keys)

    def reached(self, node: Node, depth: int) -> Reached:
        path, shown = self.ends.path(node), self._call.gate.require(node, as_use=False)
        return Reached(
            path=path, depth=depth, text=passage(shown.text, _TEXT_SHOWN) if path == node.id else None
        )

    def _matching(self, keys: list[int]) -> Iterator[ReadableEdge]:
        query = self._query
        return self.ends.arcs(
            keys,
            lambda edge: (
                edge.space in self._stores
                and has_type(edge, query.rel_type)
                and query.origin in (None, edge.origin)
                and (query.as_of is None or edge.is_valid(query.as_of))
            ),
        )
