"""The reading half of a list view: a paged table, a search field, and the detail of the current row."""

import asyncio
from collections.abc import Sequence
from typing import ClassVar, Generic

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input

from app.tui.background import Job
from app.tui.offered_keys import OfferedKeys
from app.tui.pager import Pager
from app.tui.session import Session
from app.tui.views import View
from widgets.covered import Covered
from widgets.detail_pane import DetailPane, Part
from widgets.empty import Empty
from widgets.form_dialog import Values
from widgets.line_table import Column, ItemT, LineTable
from widgets.text import dotted, line

REST_SECONDS = 0.15
_LONGEST_SEARCH = 1000
_SIDE_BY_SIDE = 110
_TICKS_A_REDRAW = 30


class _SearchField(Input):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "submit", "Go to the results")]


class ListFrame(View, Generic[ItemT]):
    DEFAULT_CSS = """
    ListFrame {
        & > Input { display: none; }
        & > Input.-in-use { display: block; }
        .panes { & > LineTable { height: 3fr; } & > DetailPane { height: 2fr; } }
        &.-wide .panes { layout: horizontal; & > LineTable { width: 3fr; } & > DetailPane { width: 2fr; } }
        &.-wide .panes > LineTable, &.-wide .panes > DetailPane { height: 1fr; }
        &.-stacked .panes > DetailPane { height: 6; }
        &.-stacked.-zoomed .panes > DetailPane { height: 1fr; }
        &.-zoomed .panes > LineTable { display: none; }
        .panes > Empty { display: none; }
        &.-empty .panes { & > Empty { display: block; } & > DetailPane { display: none; } }
        &.-empty .panes > LineTable { dock: top; width: 0; height: 0; }
    }
    """
    BLANK = True
    SEARCH: ClassVar[str] = "Search"
    """The search field's placeholder."""
    DETAIL: ClassVar[str] = "Detail"
    """The detail pane's title."""
    IS_STACKED: ClassVar[bool] = False
    """Its rows need the whole width, and its detail only a few lines under them."""
    FOLLOWS_NEWEST: ClassVar[bool] = False
    """A cursor on the first row stays on the first row when newer ones come."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.set_class(self.IS_STACKED, "-stacked")
        self.filters: Values = {}
        """The filter form's values that are not blank."""
        self.table = LineTable(self.columns(), self.key, id=f"{self.NAME}-rows")
        self.table.border_title = self.TITLE
        self.table.follow = self.moved
        self.pane = DetailPane()
        self.pane.border_title = self.DETAIL
        self.pager = Pager(self, self.fetch, self.key, self._loaded)
        self._search = _SearchField(placeholder=self.SEARCH, max_length=_LONGEST_SEARCH, compact=True)
        self._empty = Empty(classes="pane")
        self._keys = OfferedKeys(self)
        self._leaving: set[str] = set()
        self._wanted: str | None = None
        self._visitor: ItemT | None = None
        """What was pointed at although the list does not have it. It stands first."""
        self._full: tuple[str, Sequence[Part]] | None = None
        self._is_moving = self._is_behind = False
        self._ticks = 0
        self._resting = Job(self, self._rest)
        self._finding = Job(self, self._find_wanted)

    def columns(self) -> Sequence[Column[ItemT]]:
        raise NotImplementedError

    def key(self, item: ItemT) -> str:
        raise NotImplementedError

    async def fetch(self, limit: int, cursor: str | None) -> tuple[Sequence[ItemT], str | None]:
        """A page for `words`, `filters` and `session.space`, and the next page's cursor."""
        raise NotImplementedError

    def detail(self, item: ItemT) -> Sequence[Part]:
        """What the row itself can tell. It runs on every move."""
        raise NotImplementedError

    async def full_detail(self, item: ItemT) -> Sequence[Part] | None:
        """What takes the place of `detail` once the cursor rests. It may call the keeper."""
        return None

    async def find(self, key: str) -> ItemT | None:
        """The item that was pointed at, when it is not among those loaded."""
        return None

    def nothing(self) -> tuple[str, str]:
        """The headline and advice of an empty list that no search or filter narrows."""
        raise NotImplementedError

    def no_match(self) -> tuple[str, str]:
        return "Nothing matches", "Try other words or filters, or press `esc` to see everything."

    def filter_words(self) -> str:
        return " · ".join(f"{name} {value}" for name, value in self.filters.items())

    @property
    def listing(self) -> object:
        """What is listed. When it changes, the list starts from its top and drops its marks."""
        return self.words, self.filters, self.session.space and self.session.space.id

    @property
    def words(self) -> str:
        return self._search.value.strip()

    @property
    def current(self) -> ItemT | None:
        return self.table.current

    @property
    def main(self) -> Widget:
        return self.pane if self.has_class("-zoomed") else self.table

    @property
    def state(self) -> Content:
        marked = len(self.table.marked)
        return dotted(
            line(f"{marked:,} marked" if marked else "", "bold $primary"),
            line(f"only {self.filter_words()}" if self.filters else "", "$primary"),
        )

    def compose(self) -> ComposeResult:
        yield self._search
        yield Covered(self.table, self.pane, self._empty, classes="panes")

    def reload(self) -> None:
        self.pager.reload(self.listing)

    def point_at(self, subject: str) -> None:
        self._wanted = subject

    def tick(self) -> None:
        self._ticks += 1
        if self._ticks % _TICKS_A_REDRAW == 0:
            self.table.refresh()

    def redraw(self) -> None:
        """Draws the detail again from the row, and then in full."""
        self._full = None
        self._show_detail()

    def zoom(self, is_zoomed: bool) -> None:
        """Gives the detail the whole view, or brings the list back."""
        if is_zoomed != self.has_class("-zoomed"):
            self.set_class(is_zoomed, "-zoomed")
            if self.is_on_show:
                self.screen.set_focus(self.main)

    def on_resize(self, event: events.Resize) -> None:
        self.set_class(event.size.width >= _SIDE_BY_SIDE and not self.IS_STACKED, "-wide")

    def on_input_changed(self) -> None:
        self.reload()

    def on_input_submitted(self) -> None:
        self.screen.set_focus(self.main)

    def on_input_blurred(self) -> None:
        self._search.set_class(bool(self._search.value), "-in-use")

    def on_line_table_near_end(self) -> None:
        self.pager.more()

    def moved(self) -> None:
        """Runs within each move of the cursor, also one that new rows cause."""
        if self.current is not None and self.key(self.current) != self.pane.subject:
            self._is_moving = True
            self._show_detail()

    def _loaded(self, is_new: bool) -> None:
        if is_new or (self._visitor is not None and self.key(self._visitor) in self.pager.items):
            self._visitor = None
        if is_new:
            self.table.marked.clear()
        if self._visitor is not None and self._wanted is None:
            self._finding.start()
        is_following = self.FOLLOWS_NEWEST and list(self.table.items[:1]) == [self.current]
        self._show_rows(from_top=is_new or is_following)
        if self._wanted is not None:
            if self.table.point_at(self._wanted):
                self._wanted = None
            else:
                self._finding.start()

    async def _find_wanted(self) -> None:
        wanted, self._wanted = self._wanted, None
        key = wanted or (None if self._visitor is None else self.key(self._visitor))
        if key is not None:
            self._visitor = await self.find(key)
            self._show_rows()
            if wanted and self._visitor is not None:
                self.table.point_at(self.key(self._visitor))
            elif wanted:
                self.notify("That is not here any more.")

    def _show_rows(self, *, from_top: bool = False) -> None:
        items = self.pager.items
        count = f"{len(items.keys() - self._leaving):,}{'+' if self.pager.cursor else ''}"
        if self._visitor is not None and self.key(self._visitor) not in items:
            count += ", and the first row from elsewhere"
            items = {self.key(self._visitor): self._visitor} | items
        rows = [item for key, item in items.items() if key not in self._leaving]
        was_moving = self._is_moving
        self.table.show(rows, from_top=from_top)
        self._is_moving = was_moving
        self.table.border_subtitle = count
        self.set_class(not rows, "-empty")
        # An empty table keeps the focus, and so the view's keys, but takes no room.
        self.table.set_class(bool(rows), "pane")
        if not rows:
            self._empty.say(*(self.no_match() if self.words or self.filters else self.nothing()))
            self.zoom(False)
            if self.pane.has_focus:
                self.screen.set_focus(self.table)
        self._show_detail()
        self.post_message(self.Changed())

    def _show_detail(self) -> None:
        item = self.current
        key = "" if item is None else self.key(item)
        if self._full is None or self._full[0] != key:
            self._full = None
            self.pane.show(() if item is None else self.detail(item), key)
        self._is_behind = True
        self._resting.start()

    async def _rest(self) -> None:
        while self._is_moving:
            self._is_moving = False
            await asyncio.sleep(REST_SECONDS)
        if not self._is_behind:
            return
        self._is_behind = False
        self._keys.refresh()
        if (item := self.current) is not None and self.is_on_show:
            parts = await self.full_detail(item)
            if parts is not None and self.pane.subject == self.key(item):
                self._full = self.key(item), parts
                self.pane.show(parts, self.key(item))
