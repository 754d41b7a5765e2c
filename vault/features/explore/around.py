"""The neighbourhood of a node. What does not fit is counted, and can be opened a page at a time."""

from collections import deque
from datetime import datetime

from vault.access.call import Call
from vault.features.explore.drawn_nodes import drawn_nodes
from vault.features.explore.search import starting_node
from vault.graph.windows import AdjacentEdge, EdgeWindow
from vault.model.neighbourhood import Branch, Bundle, Hub, Neighbourhood, Side
from vault.operations.explore import AroundRequest

_LEAST_ROOM = 2
Chosen = tuple[list[AdjacentEdge], list[Hub]]


def around(call: Call, request: AroundRequest) -> Neighbourhood:
    wanted = request.opened.node if request.opened else request.node
    if wanted is None or call.graph.spaces.get(wanted):
        node = starting_node(call, wanted or request.space)
    else:
        node = call.gate.find(wanted)
    if node is None:
        return Neighbourhood(centre=None)
    call.gate.check(node)
    centre = drawn_nodes(call, [node])[node.key]
    builder = _TreeBuilder(call, request, centre.in_run)
    inbound, outbound = builder.grow(node.key, node.id)
    return Neighbourhood(
        centre=centre,
        inbound=inbound,
        outbound=outbound,
        types=sorted(builder.types),
        dates=sorted(builder.dates),
    )


class _TreeBuilder:
    def __init__(self, call: Call, request: AroundRequest, in_run: bool) -> None:
        self._call = call
        self._request = request
        self._in_run = in_run
        self._at = request.as_of or call.now
        self.types: set[str] = set()
        self.dates: set[datetime] = set()

    def grow(self, key: int, node_id: str) -> tuple[Side, Side]:
        """Breadth first, so that a node branches out where it is nearest to the centre."""
        request, sides, drawn = self._request, (Side(), Side()), {key}
        ways = {"inbound": [False], "outbound": [True], "both": [True, False]}[request.direction]
        waiting = deque(
            (sides[outgoing], key, Bundle(node=node_id, outgoing=outgoing), 1, request.room)
            for outgoing in ([request.opened.outgoing] if request.opened else ways)
        )
        while waiting:
            side, near, bundle, depth, room = waiting.popleft()
            if depth == 1 and request.opened:
                edges, side.hubs = _page(self._windows(near, request.opened), request.opened, room)
            else:
                edges, side.hubs = _share(self._windows(near, bundle), bundle, room)
            shown = drawn_nodes(self._call, self._call.graph.nodes.by_keys({edge.far for edge in edges}))
            for edge in edges:
                if edge.far not in shown:
                    continue
                branch = Branch(
                    type=edge.type,
                    node=shown[edge.far],
                    valid_from=edge.valid_from,
                    valid_to=edge.valid_to,
                    ended=edge.valid_to is not None and edge.valid_to <= self._at,
                    repeated=edge.far in drawn,
                )
                side.branches.append(branch)
                drawn.add(edge.far)
                if depth < request.depth and not branch.repeated:
                    branch.beyond = Side()
                    onward = Bundle(node=branch.node.id, outgoing=bundle.outgoing)
                    share = max(_LEAST_ROOM, room // len(edges))
                    waiting.append((branch.beyond, edge.far, onward, depth + 1, share))
        return sides

    def _windows(self, key: int, bundle: Bundle) -> list[EdgeWindow]:
        windows, found = self._call.graph.windows, []
        for name in windows.edge_types(key, bundle.outgoing):
            self.types.add(name)
            is_passed = bundle.after is not None and name < bundle.after[0]
            is_hidden = name in self._request.hidden_types or self._request.only_type not in (None, name)
            if is_passed or is_hidden or bundle.type not in (None, name):
                continue
            read = windows.edges(key, bundle.outgoing, name, bundle.after, self._call.now, self._in_run)
            self.dates.update(
                date for edge in read.edges for date in (edge.valid_from, edge.valid_to) if date
            )
            begun = [edge for edge in read.edges if edge.valid_from is None or edge.valid_from <= self._at]
            if begun or read.stopped_at:
                found.append(read._replace(edges=begun))
        return found


def _share(windows: list[EdgeWindow], bundle: Bundle, room: int) -> Chosen:
    """Gives the types rows in turn, so that a common one can't crowd out a rare one."""
    if len(windows) > room:
        edges = [each.edges[0] for each in windows if each.edges][: room - 1]
        count = sum(len(each.edges) for each in windows) - len(edges)
        return edges, [Hub(bundle=bundle, count=count, exact=not any(each.stopped_at for each in windows))]
    needs = [len(each.edges) + bool(each.stopped_at) for each in windows]
    turns = sorted((turn, place) for place, need in enumerate(needs) for turn in range(min(need, room)))
    given = [place for _, place in turns[:room]]
    edges, hubs = [], []
    for place, each in enumerate(windows):
        rows = given.count(place)
        if rows == needs[place] and not each.stopped_at:
            edges += each.edges
        else:
            edges += each.edges[: rows - 1]
            whole = bundle.model_copy(update={"type": each.type})
            hubs.append(Hub(bundle=whole, count=len(each.edges) - rows + 1, exact=not each.stopped_at))
    return edges, hubs


def _page(windows: list[EdgeWindow], bundle: Bundle, room: int) -> Chosen:
    edges, stopped_at = [], None
    for each in windows:
        edges += each.edges
        if stopped_at := each.stopped_at:
            break
    if len(edges) <= room and not stopped_at:
        return edges, []
    page, rest = edges[: room - 1], edges[room - 1 :]
    following = bundle.model_copy(update={"after": page[-1].position if rest else stopped_at})
    return page, [Hub(bundle=following, count=len(rest), exact=not stopped_at)]
