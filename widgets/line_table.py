"""A table of one-line rows. Only the rows in view are drawn, so `refresh` costs the same at any length."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import ClassVar, Generic, Self, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

ItemT = TypeVar("ItemT")

_ROWS_AHEAD = 10
_GAP = "  "
_GUTTER = 2
_ROWS_KEPT = 500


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
        &:nocolor > .line-table--cursor { text-style: bold underline; }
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

    class Chosen(_About):
        """A row was double-clicked."""

    class NearEnd(_About):
        """The last rows are coming into view: time for the next page."""

    def __init__(self, columns: Sequence[Column[ItemT]], key: Callable[[ItemT], str], *, id: str) -> None:
        self._drawn: dict[tuple[int, bool, bool, int], Strip] = {}
        self._is_scrolling = False
        super().__init__(id=id, classes="pane")
        self.items: Sequence[ItemT] = ()
        self.marked: set[str] = set()
        self.key = key
        self.follow: Callable[[], None] = lambda: None
        """Called within each move, so that what it draws shares the cursor's frame."""
        self.heading: Callable[[ItemT], str] | None = None
        """Sets the rows under headings. The top one stays in view, in place of the columns' titles."""
        self.columns = columns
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
        self.refresh()
        if from_top or place != self._cursor or place >= len(items):
            self._move(place)

    def refresh(
        self, *regions: Region, repaint: bool = True, layout: bool = False, recompose: bool = False
    ) -> Self:
        """Draws the cells anew, unless the rows have only scrolled or the cursor has moved."""
        if not (regions or self._is_scrolling):
            self._drawn.clear()
        return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)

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
        self._is_scrolling = len(self._drawn) < _ROWS_KEPT
        super().watch_scroll_y(old_value, new_value)
        self._is_scrolling = False
        if new_value > old_value and new_value >= self.max_scroll_y - _ROWS_AHEAD:
            self.post_message(self.NearEnd(self))

    def render_line(self, y: int) -> Strip:
        width, line = self.scrollable_content_region.width, self.scroll_offset.y + y - 1
        place = bisect_left(self._lines, line) if y or self.heading else 0
        is_title = y == 0 or (place < len(self.items) and self._lines[place] != line)
        key = place, is_title, place == self._cursor, width
        if key not in self._drawn:
            self._drawn[key] = self._draw(place, is_title, width)
        return self._drawn[key]

    def _draw(self, place: int, is_title: bool, width: int) -> Strip:
        style, row = self.visual_style, Content(" ")
        if is_title and self.heading and place < len(self.items):
            row = Content.styled(self.heading(self.items[place]), "bold $primary")
        elif is_title:
            row = Content(" " * _GUTTER) + self._row(width, lambda c, _: Content.styled(c.title, "$muted"))
        elif place < len(self.items):
            item, is_current = self.items[place], place == self._cursor
            gutter = ("▌" if is_current else " ") + ("✓" if self.key(item) in self.marked else " ")
            row = Content.styled(gutter, "$primary") + self._row(width, lambda c, room: c.cell(item, room))
            if is_current:
                style = self.get_visual_style("line-table--cursor")
        return Strip(row.truncate(width, pad=True).render_segments(style), width)

    @property
    def _rows_shown(self) -> int:
        return max(1, self.scrollable_content_region.height - 1)

    def _row(self, width: int, draw: Callable[[Column[ItemT], int], Content]) -> Content:
        columns = [column for column in self.columns if column.needs <= width]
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
        before, self._cursor = self._cursor, max(0, min(place, len(self.items) - 1))
        if not self._scroll_to_cursor():
            self.call_after_refresh(self._scroll_to_cursor)
        for row in (
            self._lines[each] - self.scroll_offset.y
            for each in (before, self._cursor)
            if each < len(self.items)
        ):
            if 0 <= row < self._rows_shown:
                self.refresh(Region(0, row + 1, self.size.width, 1))
        self.follow()
        if self._cursor >= len(self.items) - _ROWS_AHEAD:
            self.post_message(self.NearEnd(self))

    def _scroll_to_cursor(self) -> bool:
        """False if it can't until the layout has caught up with the rows."""
        line = self._lines[self._cursor] if self.items else 0
        top = min(max(self.scroll_offset.y, line - self._rows_shown + 1), line)
        if self.size and top != self.scroll_offset.y:
            self.scroll_to(y=top, animate=False, immediate=True)
        return bool(self.size) and top == self.scroll_offset.y
