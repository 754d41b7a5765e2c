"""Lays a neighbourhood out in columns: what points in is on the left, and every arrow points right.

Each side is a tree, and each edge has a row of its own for its type, so that nothing can cross.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from rich.cells import cell_len

from vault.model.neighbourhood import Branch, DrawnNode, Hub, Neighbourhood, Side
from widgets.graph.canvas import DOTTED, DOUBLE, FRAME_WIDTH, ROUND, Box, Canvas, Label, fit, plain
from widgets.graph.colouring import UNCOLOURED, Colouring
from widgets.graph.names import ShortName, short_names, told_apart

CENTRE = "centre"
_NARROWEST, _WIDEST = 14, 42
_SCROLLING_WIDTH = 26
_LONGEST_TYPE = 13
_WIRE = 5
"""The cells of an edge beside its type: a stem, the trunk, one on each side of the type, and the head."""


@dataclass
class Item:
    """One box, and the edge that joins it to the box nearer the centre."""

    id: str
    column: int
    spot: DrawnNode | None = None
    branch: Branch | None = None
    hub: Hub | None = None
    parent: "Item | None" = field(default=None, repr=False, compare=False)
    children: list["Item"] = field(default_factory=list)
    short: ShortName | None = None

    @property
    def text(self) -> str:
        if self.hub:
            return f"{self.hub.count:,}{'' if self.hub.exact else '+'} more" if self.hub.count else "more"
        return self.short.text if self.short else plain(self.spot.text) if self.spot else ""

    @property
    def note(self) -> str:
        """What stands in its lower edge."""
        notes = [
            "↺" if self.branch and self.branch.repeated else "",
            "sealed" if self.spot and self.spot.sealed else "",
            self.short.within if self.short else "",
        ]
        return " ".join(filter(None, notes))

    @property
    def edge_type(self) -> str:
        return plain(self.branch.type if self.branch else (self.hub and self.hub.bundle.type) or "any")

    def walk(self) -> Iterator["Item"]:
        yield self
        for child in self.children:
            yield from child.walk()


def items_of(around: Neighbourhood) -> dict[str, Item]:
    """The boxes. Each id names the way to its box, so that the cursor stays put on a redraw."""
    centre = Item(CENTRE, 0, around.centre)
    _attach(centre, around.inbound, -1)
    _attach(centre, around.outbound, 1)
    names = short_names([item.spot for item in centre.walk() if item.spot])
    for item in centre.walk():
        item.short = names.get(item.spot.id) if item.spot else None
    return {item.id: item for item in centre.walk()}


def _attach(parent: Item, side: Side, way: int) -> None:
    children: list[Item] = []
    column = parent.column + way
    for branch in side.branches:
        name = f"{parent.id}/{way}/{branch.type}/{branch.node.id}"
        while any(child.id == name for child in children):
            name += "+"
        children.append(Item(name, column, branch.node, branch, parent=parent))
        if branch.beyond:
            _attach(children[-1], branch.beyond, way)
    children += [
        Item(f"{parent.id}/{way}/{hub.bundle.type}", column, hub=hub, parent=parent) for hub in side.hubs
    ]
    parent.children += sorted(children, key=lambda item: (item.edge_type == "any", item.edge_type))


def lay_out(items: dict[str, Item], colouring: Colouring, width: int, height: int) -> Canvas:
    """Draws the boxes, with as many lines of text as the height allows. The rest is scrolled to."""
    for most_lines in (4, 3, 2, 1):
        canvas = _Layout(items, colouring, width, most_lines).canvas
        if canvas.bounds()[3] <= height:
            break
    return canvas


class _Layout:
    def __init__(self, items: dict[str, Item], colouring: Colouring, width: int, most_lines: int) -> None:
        self.canvas = Canvas()
        self._colouring = colouring
        self._measure(list(items.values()), width)
        self._lines = told_apart(
            {item.id: item.text for item in items.values()},
            {
                item.id: (self._widths[item.column] - FRAME_WIDTH, most_lines if item.column else 5)
                for item in items.values()
            },
        )
        centre = items[CENTRE]
        self._add(centre, -((len(self._lines[CENTRE]) + 1) // 2))
        for way in (-1, 1):
            if children := [child for child in centre.children if child.column == way]:
                tops, _ = self._stack(children)
                row = self._fork(children, tops)
                for item_id, top in tops.items():
                    self._add(items[item_id], top - row)
        for item in items.values():
            if item.parent:
                self._join(item, item.parent)

    def _measure(self, items: list[Item], width: int) -> None:
        wanted: dict[int, int] = {}
        self._gaps: dict[int, int] = {}
        for item in items:
            tag = self._colouring.look(item.spot).tag if item.spot else ""
            needed = max(map(cell_len, (item.text, item.note, tag))) + FRAME_WIDTH
            wanted[item.column] = max(wanted.get(item.column, _NARROWEST), needed)
            if item.column:
                gap = cell_len(fit(item.edge_type, _LONGEST_TYPE)) + _WIRE
                self._gaps[item.column] = max(self._gaps.get(item.column, 0), gap)
        spare = width - sum(self._gaps.values())
        caps = range(_WIDEST, _NARROWEST - 1, -1)
        fitting = (cap for cap in caps if sum(min(cap, each) for each in wanted.values()) <= spare)
        # A deep picture that scrolls anyway may as well be readable.
        cap = next(fitting, _SCROLLING_WIDTH if len(wanted) > 3 else _NARROWEST)
        self._widths = {column: min(cap, each) for column, each in wanted.items()}
        slack = min(6, max(0, spare - sum(self._widths.values())) // max(1, len(self._gaps)))
        self._gaps = {column: gap + slack for column, gap in self._gaps.items()}
        self._stem = 1 + slack // 3
        self._lefts = {0: 0}
        for column in sorted(self._gaps, key=abs):
            if column > 0:
                self._lefts[column] = self._lefts[column - 1] + self._widths[column - 1] + self._gaps[column]
            else:
                self._lefts[column] = self._lefts[column + 1] - self._gaps[column] - self._widths[column]

    def _stack(self, siblings: list[Item]) -> tuple[dict[str, int], int]:
        """The top row of each of them and of all beyond them, and the rows that they take together."""
        tops: dict[str, int] = {}
        used = 0
        for item in siblings:
            height = len(self._lines[item.id]) + 2
            beyond, rows = self._stack(item.children)
            top = self._fork(item.children, beyond) - (height - 1) // 2 if beyond else 0
            start = used - min(top, 0)
            tops |= {name: start + row for name, row in {**beyond, item.id: top}.items()}
            used = start + max(rows, top + height)
        return tops, used

    def _fork(self, siblings: list[Item], tops: dict[str, int]) -> int:
        rows = [tops[item.id] + (len(self._lines[item.id]) + 1) // 2 for item in siblings]
        middle = (rows[0] + rows[-1]) // 2
        # A fork one row off a branch looks like a slip.
        return next((row for row in rows[1:-1] if abs(row - middle) == 1), middle)

    def _add(self, item: Item, top: int) -> None:
        self.canvas.add(
            Box(
                item.id,
                self._lefts[item.column],
                top,
                self._widths[item.column],
                self._lines[item.id],
                self._colouring.look(item.spot) if item.spot else UNCOLOURED,
                DOTTED if item.hub else ROUND if item.column else DOUBLE,
                item.note,
            )
        )

    def _join(self, item: Item, parent: Item) -> None:
        canvas, owners = self.canvas, {item.id}
        far, near = canvas.boxes[item.id], canvas.boxes[parent.id]
        row, fork = far.middle[1], near.middle[1]
        ended = bool(item.branch and item.branch.ended)
        name = fit(item.edge_type, _LONGEST_TYPE)
        length = cell_len(name)
        if item.column > 0:
            trunk, head = near.x + near.width + self._stem, (far.x - 1, row)
            start = (trunk + 1 + head[0] - length) // 2
            before = [(near.x + near.width - 1, fork), (trunk, fork), (trunk, row), (start, row)]
            after = [(start + length - 1, row), head]
        else:
            trunk, head = near.x - 2 - self._stem, (near.x - 1, fork)
            start = (far.x + far.width + trunk - length) // 2
            before = [(far.x + far.width - 1, row), (start, row)]
            after = [(start + length - 1, row), (trunk, row), (trunk, fork), head]
        canvas.wire(before, owners, dashed=ended)
        canvas.wire(after, owners, dashed=ended)
        canvas.labels.append(
            Label(start, row, name, "$muted strike" if ended else "$muted", frozenset(owners))
        )
        shared = [mark for mark in canvas.labels if (mark.x, mark.y) == head]
        for mark in shared:
            canvas.labels.remove(mark)
        canvas.labels.append(
            Label(*head, "▶", "$muted", frozenset(owners).union(*(m.owners for m in shared)))
        )
        canvas.joined.add(frozenset((item.id, parent.id)))
