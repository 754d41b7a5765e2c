"""Shows a canvas, with a cursor on one of its boxes. A canvas that is too large scrolls to the cursor."""

from collections import defaultdict

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget

from widgets.graph.canvas import Canvas, Label

_PEEK = (8, 2)
"""How much is kept in view past the cursor's box."""


class GraphView(Widget, can_focus=True):
    DEFAULT_CSS = "GraphView { height: 1fr; }"
    ALLOW_SELECT = False

    class Moved(Message):
        """The cursor is on another box."""

    class Chosen(Message):
        """The box under the cursor was clicked."""

    class Resized(Message):
        """The picture needs laying out again."""

    def __init__(self) -> None:
        super().__init__()
        self.canvas = Canvas()
        self.cursor: str | None = None
        self.origin = (0, 0)
        """The place on the canvas that is shown at the top left."""
        self._rows: dict[int, list[Label]] = {}

    @property
    def hidden_ways(self) -> str:
        """Arrows to where the picture goes on out of sight."""
        left, top, width, height = self.canvas.bounds()
        x, y = self.origin
        beyond = (left < x, top < y, top + height > y + self.size.height, left + width > x + self.size.width)
        return "".join(arrow for arrow, is_cut in zip("←↑↓→", beyond, strict=True) if is_cut)

    def show(self, canvas: Canvas, cursor: str | None, *, afresh: bool = True) -> None:
        self.canvas = canvas
        cursor = cursor if cursor in canvas.boxes else next(iter(canvas.boxes), None)
        if afresh and cursor:
            x, y = canvas.boxes[cursor].middle
            self.origin = (x - self.size.width // 2, y - self.size.height // 2)
        self.point_at(cursor)

    def point_at(self, cursor: str | None) -> None:
        self.cursor = cursor
        if cursor:
            box, (left, top, width, height) = self.canvas.boxes[cursor], self.canvas.bounds()
            self.origin = (
                _scrolled(self.origin[0], self.size.width, (left, width), (box.x, box.width), _PEEK[0]),
                _scrolled(self.origin[1], self.size.height, (top, height), (box.y, box.height), _PEEK[1]),
            )
        self._rows = defaultdict(list)
        for mark in sorted(self.canvas.marks(cursor), key=lambda mark: mark.x):
            self._rows[mark.y].append(mark)
        self.refresh()
        self.post_message(self.Moved())

    def step(self, dx: int, dy: int) -> None:
        if self.cursor and (following := self.canvas.towards(self.cursor, dx, dy)):
            self.point_at(following)

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def on_mouse_scroll_down(self) -> None:
        self.step(0, 1)

    def on_mouse_scroll_up(self) -> None:
        self.step(0, -1)

    def on_click(self, event: events.Click) -> None:
        point = (event.x + self.origin[0], event.y + self.origin[1])
        clicked = next((box.id for box in self.canvas.boxes.values() if point in box.cells()), None)
        if clicked and clicked == self.cursor:
            self.post_message(self.Chosen())
        elif clicked:
            self.point_at(clicked)

    def render_line(self, y: int) -> Strip:
        ground, (left, top) = self.visual_style, self.origin
        marks = self._rows.get(y + top, [])
        start = x = min(left, marks[0].x) if marks else left
        segments = []
        for mark in marks:
            style = (
                mark.style.replace("$muted", "$primary bold") if self.cursor in mark.owners else mark.style
            )
            segments.append(Segment(" " * (mark.x - x), ground.rich_style))
            segments.append(Segment(mark.text, (ground + Style.parse(style)).rich_style))
            x = mark.x + cell_len(mark.text)
        return Strip(segments).crop_extend(left - start, left - start + self.size.width, ground.rich_style)


def _scrolled(origin: int, view: int, whole: tuple[int, int], box: tuple[int, int], peek: int) -> int:
    """Along one axis; a pair is a start and a length. What fits is centred."""
    if whole[1] <= view:
        return whole[0] - (view - whole[1]) // 2
    origin = min(max(origin, sum(box) + peek - view), box[0] - peek)
    return min(max(origin, whole[0]), sum(whole) - view)
