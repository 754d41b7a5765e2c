"""The neighbourhood of a node. What does not fit is counted, and can be opened a page at a time."""

from collections import deque
from dataclasses import replace
from datetime import datetime

from vault.access.call import Call
from vault.features.explore.search import starting_node
from vault.features.explore.spots import spots
from vault.features.explore.windows import Tie, Window, edge_types, window
from vault.model.neighbourhood import Branch, Bundle, Hub, Neighbourhood, Side
from vault.operations.explore import AroundRequest

_LEAST_ROOM = 2
Chosen = tuple[list[Tie], list[Hub]]


def around(call: Call, request: AroundRequest) -> Neighbourhood:
    wanted = request.opened.node if request.opened else request.node
    if wanted is None or call.graph.spaces.get(wanted):
        node = starting_node(call, wanted or request.space)
    else:
        node = call.gate.find(wanted)
    if node is None:
        return Neighbourhood(centre=None)
    call.gate.check(node)
    centre = spots(call, [node])[node.key]
    growth = _Growth(call, request, centre.in_run)
    inbound, outbound = growth.grow(node.key, node.id)
    return Neighbourhood(
        centre=centre,
        inbound=inbound,
        outbound=outbound,
        types=sorted(growth.types),
        dates=sorted(growth.dates),
    )


class _Growth:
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
                ties, side.hubs = _page(self._windows(near, request.opened), request.opened, room)
            else:
                ties, side.hubs = _share(self._windows(near, bundle), bundle, room)
            shown = spots(self._call, self._call.graph.nodes.by_keys({tie.far for tie in ties}))
            for tie in ties:
                if tie.far not in shown:
                    continue
                branch = Branch(
                    type=tie.type,
                    node=shown[tie.far],
                    valid_from=tie.valid_from,
                    valid_to=tie.valid_to,
                    ended=tie.valid_to is not None and tie.valid_to <= self._at,
                    repeated=tie.far in drawn,
                )
                side.branches.append(branch)
                drawn.add(tie.far)
                if depth < request.depth and not branch.repeated:
                    branch.beyond = Side()
                    onward = Bundle(node=branch.node.id, outgoing=bundle.outgoing)
                    share = max(_LEAST_ROOM, room // len(ties))
                    waiting.append((branch.beyond, tie.far, onward, depth + 1, share))
        return sides

    def _windows(self, key: int, bundle: Bundle) -> list[Window]:
        found = []
        for name in edge_types(self._call, key, bundle.outgoing):
            self.types.add(name)
            is_passed = bundle.after is not None and name < bundle.after[0]
            is_hidden = name in self._request.hidden_types or self._request.only_type not in (None, name)
            if is_passed or is_hidden or bundle.type not in (None, name):
                continue
            read = window(self._call, key, bundle.outgoing, name, bundle.after, in_run=self._in_run)
            self.dates.update(date for tie in read.ties for date in (tie.valid_from, tie.valid_to) if date)
            begun = [tie for tie in read.ties if tie.valid_from is None or tie.valid_from <= self._at]
            if begun or read.stopped_at:
                found.append(replace(read, ties=begun))
        return found


def _share(windows: list[Window], bundle: Bundle, room: int) -> Chosen:
    """Gives the types rows in turn, so that a common one can't crowd out a rare one."""
    if len(windows) > room:
        ties = [each.ties[0] for each in windows if each.ties][: room - 1]
        count = sum(len(each.ties) for each in windows) - len(ties)
        return ties, [Hub(bundle=bundle, count=count, exact=not any(each.stopped_at for each in windows))]
    needs = [len(each.ties) + bool(each.stopped_at) for each in windows]
    turns = sorted((turn, place) for place, need in enumerate(needs) for turn in range(min(need, room)))
    given = [place for _, place in turns[:room]]
    ties, hubs = [], []
    for place, each in enumerate(windows):
        rows = given.count(place)
        if rows == needs[place] and not each.stopped_at:
            ties += each.ties
        else:
            ties += each.ties[: rows - 1]
            whole = bundle.model_copy(update={"type": each.type})
            hubs.append(Hub(bundle=whole, count=len(each.ties) - rows + 1, exact=not each.stopped_at))
    return ties, hubs


def _page(windows: list[Window], bundle: Bundle, room: int) -> Chosen:
    ties, stopped_at = [], None
    for each in windows:
        ties += each.ties
        if stopped_at := each.stopped_at:
            break
    if len(ties) <= room and not stopped_at:
        return ties, []
    page, rest = ties[: room - 1], ties[room - 1 :]
    following = bundle.model_copy(update={"after": page[-1].place if rest else stopped_at})
    return page, [Hub(bundle=following, count=len(rest), exact=not stopped_at)]
