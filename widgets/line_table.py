"""A table of one-line rows. Only the rows in view are drawn, so `refresh` costs the same at any length."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

ItemT = TypeVar("ItemT")

_ROWS_AHEAD = 10
_GAP = "  "
_GUTTER = 2


@dataclass(frozen=True)
class Column(Generic[ItemT]):
    title: str
    cell: Callable[[ItemT, int], Content]
    """Is given the item and the column's width."""
    width: int = 0
    share: int = 0
    """Its part of the width that is left over."""
    needs: int = 0
    """It is left out of a table narrower than this."""
    right: bool = False


class LineTable(ScrollView, Generic[ItemT], can_focus=True):
    """A table with a cursor, which stays on its item however the rows around it change."""

    ALLOW_SELECT = False
    COMPONENT_CLASSES: ClassVar[set[str]] = {"line-table--cursor"}
    DEFAULT_CSS = """
    LineTable {
        height: 1fr;
        overflow-x: hidden;
        text-wrap: nowrap;
        & > .line-table--cursor { background: $block-cursor-blurred-background; }
        &:focus > .line-table--cursor { background: $block-cursor-background; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "step(1)", show=False),
        Binding("up,k", "step(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("home,g", "first", show=False),
        Binding("end,G", "last", show=False),
        # Left and right belong to the workspace, which moves between panes.
        Binding("right", "app.focus_next", show=False),
        Binding("left", "app.focus_previous", show=False),
    ]

    class _About(Message):
        def __init__(self, table: object) -> None:
            super().__init__()
            self.table = table

    class Moved(_About):
        """The cursor is on another row."""

    class Chosen(_About):
        """A row was double-clicked."""

    class NearEnd(_About):
        """The last rows are coming into view: time for the next page."""

    def __init__(self, columns: Sequence[Column[ItemT]], key: Callable[[ItemT], str], *, id: str) -> None:
        super().__init__(id=id, classes="pane")
        self.items: Sequence[ItemT] = ()
        self.marked: set[str] = set()
        self.key = key
        self.heading: Callable[[ItemT], str] | None = None
        """Sets the rows under headings. The top one stays in view, in place of the columns' titles."""
        self._columns = columns
        self._lines: Sequence[int] = ()
        """The line of each item. Those between are headings."""
        self._cursor = 0

    @property
    def current(self) -> ItemT | None:
        return self.items[self._cursor] if self.items else None

    @property
    def in_view(self) -> Sequence[ItemT]:
        top = self.scroll_offset.y
        return self.items[bisect_left(self._lines, top) : bisect_left(self._lines, top + self._rows_shown)]

    def show(self, items: Sequence[ItemT], *, from_top: bool = False) -> None:
        before = None if self.current is None else self.key(self.current)
        places = {self.key(item): place for place, item in enumerate(items)}
        place = 0 if from_top else places.get(before or "", self._cursor)
        self.items = items
        self.marked &= places.keys()
        self._lines = range(len(items))
        if self.heading and items:
            steps = (1 + (one != other) for one, other in pairwise(map(self.heading, items)))
            self._lines = list(accumulate(steps, initial=0))
        self.virtual_size = Size(0, self._lines[-1] + 2 if items else 1)
        if from_top or place != self._cursor or place >= len(items):
            self._move(place)
        self.refresh(layout=True)

    def point_at(self, key: str) -> bool:
        place = next((place for place, item in enumerate(self.items) if self.key(item) == key), None)
        if place is not None:
            self._move(place)
        return place is not None

    def toggle_mark(self) -> None:
        if self.current is not None:
            self.marked ^= {self.key(self.current)}
            self.refresh()

    def action_step(self, rows: int) -> None:
        self._move(self._cursor + rows)

    def action_page(self, pages: int) -> None:
        self._move(self._cursor + pages * self._rows_shown)

    def action_first(self) -> None:
        self._move(0)

    def action_last(self) -> None:
        self._move(len(self.items))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.y and (line := self.scroll_offset.y + offset.y - 1) in self._lines:
            self._move(self._lines.index(line))
            if event.chain == 2:
                self.post_message(self.Chosen(self))

    def on_resize(self) -> None:
        self._scroll_to_cursor()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if new_value > old_value and new_value >= self.max_scroll_y - _ROWS_AHEAD:
            self.post_message(self.NearEnd(self))

    def render_line(self, y: int) -> Strip:
        width, line = self.scrollable_content_region.width, self.scroll_offset.y + y - 1
        place = bisect_left(self._lines, line)
        style, row = self.visual_style, Content(" ")
        if self.heading and place < len(self.items) and (y == 0 or self._lines[place] != line):
            row = Content.styled(self.heading(self.items[place]), "bold $primary")
        elif y == 0:
            row = Content(" " * _GUTTER) + self._row(width, lambda c, _: Content.styled(c.title, "$muted"))
        elif place < len(self.items):
            item, is_current = self.items[place], place == self._cursor
            gutter = ("▌" if is_current else " ") + ("✓" if self.key(item) in self.marked else " ")
            row = Content.styled(gutter, "$primary") + self._row(width, lambda c, room: c.cell(item, room))
            if is_current:
                style = self.get_visual_style("line-table--cursor")
        return Visual.to_strips(self, row.truncate(width, pad=True), width, 1, style)[0]

    @property
    def _rows_shown(self) -> int:
        return max(1, self.scrollable_content_region.height - 1)

    def _row(self, width: int, draw: Callable[[Column[ItemT], int], Content]) -> Content:
        columns = [column for column in self._columns if column.needs <= width]
        spare = width - _GUTTER - sum(column.width for column in columns) - len(_GAP) * (len(columns) - 1)
        spare -= self.show_vertical_scrollbar
        shares = sum(column.share for column in columns) or 1
        cells = []
        for column in columns:
            room = max(1, column.width + max(0, spare) * column.share // shares)
            cell = draw(column, room).truncate(room, ellipsis=True)
            padding = room - cell.cell_length
            cells.append(cell.pad_left(padding) if column.right else cell.pad_right(padding))
        return Content(_GAP).join(cells)

    def _move(self, place: int) -> None:
        self._cursor = max(0, min(place, len(self.items) - 1))
        self._scroll_to_cursor()
        self.call_after_refresh(self._scroll_to_cursor)
        self.refresh()
        self.post_message(self.Moved(self))
        if self._cursor >= len(self.items) - _ROWS_AHEAD:
            self.post_message(self.NearEnd(self))

    def _scroll_to_cursor(self) -> None:
        line = self._lines[self._cursor] if self.items else 0
        top = min(max(self.scroll_offset.y, line - self._rows_shown + 1), line)
        if self.size and top != self.scroll_offset.y:
            self.scroll_to(y=top, animate=False, immediate=True)
