"""A grid of terminal cells with boxes, labels and wires on it. Every width is in cells, not characters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from rich.cells import cell_len, chop_cells, set_cell_size

from vault.model.display import printable

Point = tuple[int, int]
UP, DOWN, LEFT, RIGHT = 1, 2, 4, 8
_WAYS = {(0, -1): (UP, DOWN), (0, 1): (DOWN, UP), (-1, 0): (LEFT, RIGHT), (1, 0): (RIGHT, LEFT)}
# Each is indexed by the sum of the ways in which a wire leaves its cell.
_SOLID = " │││─╯╮┤─╰╭├─┴┬┼"
_DASHED = " ╎╎╎╌╯╮┤╌╰╭├╌┴┬┼"
ROUND, DOUBLE, DOTTED = "╭╮╰╯─│", "╔╗╚╝═║", "┌┐└┘┄┆"
_HEAVY = "┏┓┗┛━┃"
FRAME_WIDTH = 4


def plain(text: str) -> str:
    # A mark with nothing to combine with would change the width of whatever is drawn before it.
    words = printable(" ".join(text.split()), one_line=True)
    return ("◌" + words if words and not cell_len(words[0]) else words).replace("\u200d", "")


def fit(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 1).rstrip() + "…"


def wrap(text: str, width: int, most_lines: int) -> list[str]:
    """Breaks at a space or within a path if it can. The last line is cut short if it must be."""
    lines: list[str] = []
    while cell_len(text) > width and len(lines) < most_lines - 1:
        head = chop_cells(text, width)[0]
        # A name breaks before its dot, as `.py` reads better than `py`.
        cut = text.rfind(" " if " " in text else ".", 0, len(head) + 1)
        cut = max(cut, *(head.rfind(joint) + 1 for joint in ("/-_." if " " in text else "/-_")))
        cut = cut if cut > len(head) // 3 else len(head)
        lines.append(text[:cut].rstrip())
        text = text[cut:].lstrip()
    return [*lines, fit(text, width)]


@dataclass(frozen=True)
class NodeStyle:
    """A box's colour, and the same in words."""

    tag: str
    colour: str


@dataclass(frozen=True)
class Box:
    id: str
    x: int
    y: int
    width: int
    lines: Sequence[str]
    look: NodeStyle
    frame: str = ROUND
    note: str = ""
    """Set in its lower edge."""

    @property
    def height(self) -> int:
        return len(self.lines) + 2

    @property
    def middle(self) -> Point:
        return self.x + self.width // 2, self.y + (self.height - 1) // 2

    def cells(self) -> Iterator[Point]:
        return ((self.x + x, self.y + y) for x in range(self.width) for y in range(self.height))


@dataclass(frozen=True)
class Label:
    """Text at a place. It is lit while the cursor is on one of its owners."""

    x: int
    y: int
    text: str
    style: str
    owners: frozenset[str] = frozenset()


@dataclass
class _Wire:
    ways: int = 0
    dashed: bool = True
    owners: set[str] = field(default_factory=set)


class Canvas:
    def __init__(self) -> None:
        self.boxes: dict[str, Box] = {}
        self.labels: list[Label] = []
        self.wires: dict[Point, _Wire] = {}
        self.joined: set[frozenset[str]] = set()

    def add(self, box: Box) -> None:
        self.boxes[box.id] = box

    def wire(self, corners: Sequence[Point], owners: set[str], *, dashed: bool = False) -> None:
        """Draws a wire. Its two ends lie in whatever it joins, and are not drawn."""
        path = [corners[0]]
        for x, y in corners[1:]:
            while (last := path[-1]) != (x, y):
                path.append(
                    (last[0] + (x > last[0]) - (x < last[0]), last[1] + (y > last[1]) - (y < last[1]))
                )
        for here, there in pairwise(path):
            for point, way in zip((here, there), _WAYS[there[0] - here[0], there[1] - here[1]], strict=True):
                if point not in (path[0], path[-1]):
                    wire = self.wires.setdefault(point, _Wire())
                    wire.ways |= way
                    wire.dashed &= dashed
                    wire.owners |= owners

    def bounds(self) -> tuple[int, int, int, int]:
        """Left, top, width and height."""
        points = [*self.wires]
        for box in self.boxes.values():
            points += [(box.x, box.y), (box.x + box.width - 1, box.y + box.height - 1)]
        xs, ys = zip(*points or [(0, 0)], strict=True)
        return min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1

    def marks(self, cursor: str | None = None) -> Iterator[Label]:
        for box in self.boxes.values():
            yield from _box_marks(box, box.id == cursor)
        for (x, y), wire in self.wires.items():
            glyph = (_DASHED if wire.dashed else _SOLID)[wire.ways]
            yield Label(x, y, glyph, "$muted", frozenset(wire.owners))
        yield from self.labels

    def towards(self, start: str, dx: int, dy: int) -> str | None:
        """The next box that way: along an edge when going sideways, and in the same column otherwise."""
        here = self.boxes[start]

        def is_ahead(box: Box) -> bool:
            if dx:
                return box.x >= here.x + here.width if dx > 0 else box.x + box.width <= here.x
            return box.x == here.x and (box.y - here.y) * dy > 0

        def distance(box: Box) -> tuple[bool, int]:
            across, down = (abs(a - b) for a, b in zip(box.middle, here.middle, strict=True))
            is_apart = bool(dx) and frozenset((start, box.id)) not in self.joined
            return is_apart and bool(self.joined), across + 8 * down

        nearest = min(filter(is_ahead, self.boxes.values()), key=distance, default=None)
        return nearest.id if nearest else None


def _box_marks(box: Box, has_cursor: bool) -> Iterator[Label]:
    top_left, top_right, low_left, low_right, level, upright = tuple(_HEAVY if has_cursor else box.frame)
    edge, inner = box.look.colour + (" bold" if has_cursor else ""), box.width - 2
    tag, note = (f" {fit(text, inner - 2)} " if text else "" for text in (box.look.tag, box.note))
    yield Label(box.x, box.y, top_left + tag + level * (inner - cell_len(tag)) + top_right, edge)
    body = "$muted" if box.frame == DOTTED else "$foreground bold" if box.frame == DOUBLE else "$foreground"
    for y, text in enumerate(box.lines, box.y + 1):
        yield Label(box.x, y, upright, edge)
        padded = " " + text + " " * (inner - 1 - cell_len(text))
        yield Label(box.x + 1, y, padded, "$foreground bold on $selection" if has_cursor else body)
        yield Label(box.x + box.width - 1, y, upright, edge)
    low = low_left + level * (inner - cell_len(note)) + note + low_right
    yield Label(box.x, box.y + box.height - 1, low, edge)
