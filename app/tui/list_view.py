"""A list, with the keys that all lists share: search, filter, mark, act, undo and copy."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

from textual.widget import Widget

from app.tui.actions import Action
from app.tui.background import Job
from app.tui.list_frame import ListFrame
from app.tui.section import OpenSection
from app.tui.session import Session
from app.tui.textual_internals import tell_outcome
from vault.model.display import counted, printable
from widgets.form_dialog import FormDialog, FormField, Values
from widgets.line_table import ItemT

_shown = partial(Action, "Lists")
_listed = partial(Action, "Lists", in_footer=False)

SHARED = (
    _shown("search", "slash", "Search", "Search as you type; enter goes to the results", priority=True),
    _shown("filter", "f", "Filter", "Narrow the list"),
    _shown("mark", "space", "Mark", "Mark the row; actions then apply to all that are marked"),
    _listed("mark_all", "ctrl+a", "Mark all", "Mark every row that is loaded"),
    _listed("clear", "escape", "Clear", "Clear the marks, then the search, then the filter"),
    _listed("undo", "u", "Undo", "Take the last action back"),
    _listed("copy", "y", "Copy", "Copy the text, over SSH too"),
    _listed("copy_id", "Y", "Copy id", "Copy the id"),
    _listed("open", "enter", "Open", "Open the row"),
    _listed("zoom", "z", "Zoom", "Give the detail the whole view, or bring the list back"),
    _listed("file", "F", "File", "Show all that is known about its file"),
    _listed("graph", "o", "Graph", "Open it in the Graph"),
)
_ON_A_ROW = {"mark", "mark_all", "copy", "copy_id", "open", "zoom"}


@dataclass(frozen=True)
class Done:
    """What an action did, as a sentence, and the work that takes it back."""

    said: str
    undo: Callable[[], Awaitable["Done"]] | None = None
    show: str | None = None
    """The key of the row that the cursor goes to."""


class ListView(ListFrame[ItemT]):
    """A subclass lists only its own `ACTIONS`. One with the keys of a shared action takes its place."""

    ACTIONS: ClassVar[tuple[Action, ...]] = SHARED
    LACKS: ClassVar[frozenset[str]] = frozenset()
    """The shared actions that mean nothing in this list."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._undoable: list[Callable[[], Awaitable[Done]]] = []
        self._turn = asyncio.Lock()

    def text(self, item: ItemT) -> str:
        """What `y` copies."""
        raise NotImplementedError

    def node_id(self, item: ItemT) -> str | None:
        """What `Y` copies, and what `F` and `o` open."""
        return self.key(item)

    async def filter_fields(self) -> Sequence[FormField]:
        """The filter form, blank. A field of choices starts with `""`, for any."""
        raise NotImplementedError

    def check_filters(self, filters: Values) -> None:
        """Raises a `ValueError` or `VaultError` that the form shows."""

    def open(self, item: ItemT) -> None:
        self.action_zoom()

    async def undo_earlier(self) -> None:
        """`u` was pressed, and this window has nothing to take back."""
        tell_outcome(self, "There is nothing to undo.")

    @property
    def chosen(self) -> list[ItemT]:
        """The marked rows, or else the current one."""
        marked = [item for item in self.table.items if self.key(item) in self.table.marked]
        return marked or ([] if self.current is None else [self.current])

    def act(self, work: Callable[[list[ItemT]], Awaitable[Done]], *, removes: bool = False) -> None:
        """Does `work` to the chosen rows. If it `removes` them they go at once, so a key can be repeated."""
        if not (items := self.chosen):
            return
        keys = {self.key(item) for item in items} if removes else set()
        self.table.marked.clear()
        self._leaving |= keys
        self._show_rows()

        async def run() -> Done:
            try:
                done = await work(items)
                for key in keys:
                    self.pager.items.pop(key, None)
                if self._visitor is not None and self.key(self._visitor) in keys:
                    self._visitor = None
                return done
            finally:
                self._leaving -= keys

        self.perform(run)

    def perform(self, work: Callable[[], Awaitable[Done | None]]) -> None:
        """Does `work` after all that was asked for before it, so that `u` never overtakes its action."""

        async def run() -> None:
            async with self._turn:
                try:
                    if done := await work():
                        self.did(done)
                finally:
                    self.reload()

        Job(self, run).start()

    def did(self, done: Done) -> None:
        """Says what was done, and keeps its undo. `act` and `perform` call it; a form does so itself."""
        if done.undo:
            self._undoable.append(done.undo)
        tell_outcome(self, printable(done.said) + (" u undoes it." if done.undo else ""))
        if done.show:
            self._wanted = done.show
        self.reload()

    def actions(self) -> Iterator[tuple[Widget, Action]]:
        own = [action for action in self.ACTIONS if action not in SHARED]
        taken = {action.keys for action in own}
        shared = [action for action in SHARED if action.run not in self.LACKS and action.keys not in taken]
        return ((self, action) for action in (*own, *shared))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in self.LACKS:
            return False
        if action == "search":
            return self.screen.focused is not self._search
        if action == "clear":
            is_searching = self._search.has_class("-in-use")
            return bool(self.table.marked or is_searching or self.filters or self.has_class("-zoomed"))
        if action in ("file", "graph"):
            return self.current is not None and self.node_id(self.current) is not None
        return action not in _ON_A_ROW or self.current is not None

    def on_line_table_chosen(self) -> None:
        self.action_open()

    def action_search(self) -> None:
        self.zoom(False)
        self._search.add_class("-in-use")
        self.screen.set_focus(self._search)

    def action_filter(self) -> None:
        async def apply(values: Values) -> None:
            filters = {name: value.strip() for name, value in values.items() if value.strip()}
            self.check_filters(filters)
            self.filters = filters
            self.reload()

        async def ask() -> None:
            fields = [replace(f, value=self.filters.get(f.name, "")) for f in await self.filter_fields()]
            if self.screen.is_active and self.is_on_show:
                self.app.push_screen(FormDialog("Show only", fields, "Apply", submit=apply, is_draft=False))

        Job(self, ask).start()

    def action_mark(self) -> None:
        if self.current is not None:
            self.table.toggle_mark()
            self.table.action_step(1)
            self.post_message(self.Changed())

    def action_mark_all(self) -> None:
        self._mark({self.key(item) for item in self.table.items})

    def action_clear(self) -> None:
        if self.has_class("-zoomed"):
            self.zoom(False)
        elif self.table.marked and not self._search.has_focus:
            self._mark(set())
        elif self._search.has_class("-in-use"):
            self._search.clear()
            self._search.remove_class("-in-use")
            self.screen.set_focus(self.main)
        else:
            self.filters = {}
            self.reload()

    def action_undo(self) -> None:
        async def undo() -> Done | None:
            if not self._undoable:
                await self.undo_earlier()
                return None
            return await self._undoable.pop()()

        self.perform(undo)

    def action_copy(self) -> None:
        self._copy([self.text(item) for item in self.chosen], "\n\n", "text")

    def action_copy_id(self) -> None:
        self._copy([self.node_id(item) or self.key(item) for item in self.chosen], "\n", "id")

    def action_open(self) -> None:
        if self.current is not None:
            self.open(self.current)

    def action_zoom(self) -> None:
        self.zoom(not self.has_class("-zoomed"))

    def action_file(self) -> None:
        self._send_to("memories/files")

    def action_graph(self) -> None:
        self._send_to("graph")

    def _send_to(self, place: str) -> None:
        if self.current is not None:
            self.post_message(OpenSection(place, self.node_id(self.current)))

    def _mark(self, keys: set[str]) -> None:
        self.table.marked = keys
        self.table.refresh()
        self.post_message(self.Changed())

    def _copy(self, texts: list[str], between: str, noun: str) -> None:
        # It may be pasted into a terminal, which would obey what the screen only spelled out.
        self.app.copy_to_clipboard(printable(between.join(texts)))
        tell_outcome(self, f"Copied {f'the {noun}' if len(texts) == 1 else counted(len(texts), noun)}.")
