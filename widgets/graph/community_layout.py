"""Lays communities out on a grid, linked ones side by side, and routes their links between the boxes."""

import heapq
from collections.abc import Sequence
from math import ceil, sqrt

from vault.operations.communities import Community
from widgets.graph.canvas import DOWN, FRAME_WIDTH, LEFT, RIGHT, UP, Box, Canvas, Point, fit, plain, wrap
from widgets.graph.colouring import community_look
from widgets.graph.names import last_part
from widgets.text import place_name

_BOX_WIDTH, _WIDEST, _BOX_HEIGHT = 20, 34, 4
_GUTTER = (6, 2)
_LINKS_EACH = 3
_TURN, _CROSSING = 4, 8
_STEPS = ((1, 0), (-1, 0), (0, 1), (0, -1))


def _grid(width: int, height: int) -> tuple[int, int]:
    columns = (width + _GUTTER[0]) // (_BOX_WIDTH + _GUTTER[0])
    rows = (height + _GUTTER[1]) // (_BOX_HEIGHT + _GUTTER[1])
    return min(6, max(1, columns)), min(6, max(1, rows))


def capacity(width: int, height: int) -> int:
    columns, rows = _grid(width, height)
    return columns * rows


def lay_out_communities(communities: Sequence[Community], first_rank: int, width: int, height: int) -> Canvas:
    """Draws communities, given largest first. A bar shows each one's size, and a weak link is dashed."""
    canvas, count = Canvas(), len(communities)
    most_columns, most_rows = _grid(width, height)
    columns = min(most_columns, max(ceil(sqrt(count)), ceil(count / most_rows)))
    rows = ceil(count / columns)
    box_width = max(_BOX_WIDTH, min(_WIDEST, (width - 2 - (columns - 1) * (_GUTTER[0] + 2)) // columns))
    name_lines = 2 if rows * (_BOX_HEIGHT + 1 + _GUTTER[1]) - _GUTTER[1] <= height else 1
    box_height = _BOX_HEIGHT + name_lines - 1
    across = box_width + min(14, max(_GUTTER[0], (width - 2 - columns * box_width) // max(1, columns - 1)))
    down = box_height + min(3, max(_GUTTER[1], (height - rows * box_height) // max(1, rows - 1)))
    weights = _weights(communities)
    places = _places([each.id for each in communities], weights, columns, rows)
    inner, largest = box_width - FRAME_WIDTH, max(each.size for each in communities)
    stores = {each.store for each in communities}
    for rank, each in enumerate(communities, first_rank):
        central = fit(last_part(each.members[0].text), inner) if each.members else ""
        name = [*wrap(plain(each.name), inner, name_lines), central][:name_lines]
        size = f" {each.size:,}"
        bar = "■" * ceil(each.size / largest * (inner - len(f" {largest:,}")))
        x, y = places[each.id]
        lines, look = [*name, bar + size], community_look(rank)
        store = place_name(plain(each.store)) if len(stores) > 1 else ""
        canvas.add(Box(each.id, x * across, y * down, box_width, lines, look, note=store))
    strongest = max(weights.values(), default=0)
    walls = {cell for box in canvas.boxes.values() for cell in box.cells()}
    for (one, other), weight in weights.items():
        if path := _route(canvas, canvas.boxes[one], canvas.boxes[other], walls):
            canvas.wire(path, {one, other}, dashed=weight < strongest / 3)
    return canvas


def _weights(communities: Sequence[Community]) -> dict[tuple[str, str], float]:
    """The few strongest links of each, the strongest of all first."""
    ranks = {each.id: rank for rank, each in enumerate(communities)}
    found: dict[tuple[str, str], float] = {}
    for each in communities:
        for link in [link for link in each.links if link.to in ranks and link.to != each.id][:_LINKS_EACH]:
            one, other = sorted((each.id, link.to), key=ranks.__getitem__)
            found[one, other] = max(link.weight, found.get((one, other), 0))
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def _places(
    ids: list[str], weights: dict[tuple[str, str], float], columns: int, rows: int
) -> dict[str, Point]:
    """Starts in reading order, and swaps two for as long as that shortens the links."""
    places = {name: (rank % columns, rank // columns) for rank, name in enumerate(ids)}

    def length() -> float:
        return sum((1 + weight) * _apart(places[a], places[b]) ** 2 for (a, b), weight in weights.items())

    best = length()
    for _ in range(rows + 1):
        for rank, one in enumerate(ids):
            for other in ids[:rank]:
                places[one], places[other] = places[other], places[one]
                if (tried := length()) < best:
                    best = tried
                else:
                    places[one], places[other] = places[other], places[one]
    return places


def _apart(one: Point, other: Point) -> int:
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


def _ports(box: Box) -> dict[Point, Point]:
    """The cells of its frame where a wire may end, each with the way out."""
    ports: dict[Point, Point] = {}
    for x in range(box.x + 2, box.x + box.width - 2):
        ports |= {(x, box.y): (0, -1), (x, box.y + box.height - 1): (0, 1)}
    for y in range(box.y + 1, box.y + box.height - 1):
        ports |= {(box.x, y): (-1, 0), (box.x + box.width - 1, y): (1, 0)}
    return ports


def _route(canvas: Canvas, start: Box, end: Box, walls: set[Point]) -> list[Point] | None:
    """The cheapest way that shares no stretch with another wire: it may only cross one squarely."""
    left, top, width, height = canvas.bounds()
    goals, seen = _ports(end), set()
    queue = [(_apart(port, start.middle) / 4, [port], way) for port, way in _ports(start).items()]
    heapq.heapify(queue)
    while queue:
        cost, path, way = heapq.heappop(queue)
        if len(path) > 1 and path[-1] in goals:
            return path
        point = (path[-1][0] + way[0], path[-1][1] + way[1])
        if (point, way) in seen or not (left <= point[0] < left + width and top <= point[1] < top + height):
            continue
        seen.add((point, way))
        if goals.get(point) == (-way[0], -way[1]):
            heapq.heappush(queue, (cost + _apart(point, end.middle) / 4, [*path, point], way))
        elif point in canvas.wires:
            if canvas.wires[point].ways == (UP | DOWN if way[0] else LEFT | RIGHT):
                heapq.heappush(queue, (cost + _CROSSING, [*path, point], way))
        elif point not in walls:
            for onward in _STEPS:
                if onward != (-way[0], -way[1]):
                    hugs = sum((point[0] + x, point[1] + y) in walls for x, y in _STEPS)
                    step = 1 + hugs / 2 + _TURN * (onward != way)
                    heapq.heappush(queue, (cost + step, [*path, point], onward))
    return None
