"""Countdowns, graph expiry, the archive and garbage collection. Only the view on show is loaded."""

from datetime import UTC, datetime

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input

from app.tui.actions import bindings
from app.tui.background import Job
from app.tui.panes import show_only
from app.tui.run_graphs import RunGraphSection, graphs_in_space
from app.tui.section import OpenSection
from app.tui.sections.retention import keys
from app.tui.sections.retention.gc_actions import GcActions
from app.tui.sections.retention.lists import MemoryLists
from app.tui.sections.retention.overrides import SET_ASIDE, CountdownActions, archive_export_form
from app.tui.session import Session
from vault.model.events import EventType
from vault.model.views import Retained
from widgets.findings import graphs
from widgets.line_table import LineTable
from widgets.note_pane import NotePane
from widgets.retention import memories
from widgets.retention.collection import collection_page, schedule

_VIEWS = {"countdowns": "Countdowns", "graphs": "Graphs", "archive": "Archive", "collection": "Collection"}
_NEVER = datetime.max.replace(tzinfo=UTC)


class Retention(RunGraphSection):
    DEFAULT_CSS = "Retention #detail { height: 6; }"
    NAME = "retention"
    TITLE = "Retention"
    ABOUT = "What will happen to each memory and run graph, soonest first. Looking restarts no countdown."
    ACTIONS = keys.ACTIONS
    BINDINGS = bindings(ACTIONS)
    RELOAD_ON = frozenset(
        {kind for kind in EventType if kind.startswith("FACT_")}
        | {EventType.GRAPH_CHANGED, EventType.RETENTION_WARNING, EventType.POLICY_CHANGED, EventType.GC_RUN}
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session, _VIEWS, ticking=True)
        self._lists = MemoryLists(self, self._draw_page)
        self._graphs.border_title = "Run graphs, soonest first"
        self._collection = NotePane(id="collection")
        self._collection.border_title = "Garbage collection"
        self._detail = NotePane(id="detail")
        self._wanted: dict[str, str] = {}
        self._loaded_at = session.clock()
        self._listing_graphs = Job(self, self._load_graphs)
        self._gc = GcActions(self, self._draw)

    def compose(self) -> ComposeResult:
        yield self._strip
        for widget in (self._lists.search, *self._panes, self._detail):
            widget.display = widget is self._empty
            yield widget

    @on(Input.Changed)
    def reload(self) -> None:
        view, self._loaded_at = self._strip.current, self.session.clock()
        if view in self._lists.pagers:
            self._lists.reload(view)
        elif view == "collection":
            self._gc.loading.start()
        if view == "graphs" or "graphs" in self._wanted:
            self._listing_graphs.start()

    def point_at(self, subject: str) -> None:
        """It may be a memory or a graph, so both lists look for it."""
        self._wanted, self._lists.filter = dict.fromkeys(("countdowns", "graphs"), subject), {}
        self._strip.select("countdowns")

    def tick(self) -> None:
        now, view = self.session.clock(), self._strip.current
        if self._table:
            self._table.refresh()
        elif view == "graphs":
            self._graphs.refresh()
        self._draw_words()
        # The keeper sends no event at the very moment that a countdown ends.
        ends = map(memories.first_end, self._table.in_view) if self._table else ()
        if any(end and self._loaded_at < end <= now for end in ends):
            self.reload()

    def on_resize(self) -> None:
        self._draw_words()

    def on_input_submitted(self) -> None:
        self.query_one(self.FIRST_FOCUS).focus()

    def on_line_table_moved(self) -> None:
        self._draw_words()

    def on_line_table_near_end(self) -> None:
        if pager := self._lists.pagers.get(self._strip.current):
            pager.more()

    def on_line_table_chosen(self) -> None:
        self.action_choose()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        view, chosen = self._strip.current, self._chosen
        graph = view == "graphs" and self._graphs.current
        needs = {
            **dict.fromkeys(("mark", "mark_all", "purge"), bool(chosen)),
            **dict.fromkeys(("extend", "pin"), any(memory.state not in SET_ASIDE for memory in chosen)),
            **dict.fromkeys(("keep", "end_run"), bool(graph)),
            **dict.fromkeys(("search", "export"), view == "archive"),
            **dict.fromkeys(("preview", "collect"), view == "collection" and not self._gc.doing),
            "restore": any(memory.state in SET_ASIDE for memory in chosen),
            "filter": view == "countdowns",
            "choose": bool(graph or chosen),
            "clear": self._table is not None,
        }
        return needs.get(action, True)

    def action_mark(self) -> None:
        if (table := self._table) and table.current:
            table.marked ^= {table.current.id}
            table.action_step(1)

    def action_mark_all(self) -> None:
        if table := self._table:
            self._mark(set() if len(table.marked) == len(table.items) else {each.id for each in table.items})

    def action_extend(self) -> None:
        self._overrides().extend()

    def action_pin(self) -> None:
        self._overrides().pin()

    def action_restore(self) -> None:
        self._overrides().restore()

    def action_purge(self) -> None:
        self._overrides().purge()

    def action_filter(self) -> None:
        self._lists.ask_for_filter()

    def action_search(self) -> None:
        self.screen.set_focus(self._lists.search)

    def action_export(self) -> None:
        self.app.push_screen(archive_export_form(self))

    def action_preview(self) -> None:
        self._gc.previewing.start()

    def action_collect(self) -> None:
        self._gc.asking.start()

    def action_choose(self) -> None:
        if self._table is None and (graph := self._graphs.current):
            self.post_message(OpenSection("findings", graph.space))
        elif self._table and (memory := self._table.current):
            if memory.state in ("due", "forgotten"):
                self.notify("Only this list shows it now. Extend or restore it to read all of it.")
            else:
                self.post_message(OpenSection("memories", memory.id))

    def action_clear(self) -> None:
        if self._table and self._table.marked:
            self._mark(set())
        else:
            self._lists.filter = {}
            self._lists.search.clear()
            self.on_input_submitted()
            self.reload()

    @property
    def _panes(self) -> list[Widget]:
        return [
            *(pager.table for pager in self._lists.pagers.values()),
            self._graphs,
            self._collection,
            self._empty,
        ]

    @property
    def _table(self) -> LineTable[Retained] | None:
        pager = self._lists.pagers.get(self._strip.current)
        return pager.table if pager else None

    @property
    def _chosen(self) -> list[Retained]:
        """The marked memories, or else the selected one."""
        table = self._table
        if table is None or table.current is None:
            return []
        return [each for each in table.items if each.id in table.marked] if table.marked else [table.current]

    def _overrides(self) -> CountdownActions:
        return CountdownActions(self, self._chosen, lambda: self._mark(set()))

    def _mark(self, ids: set[str]) -> None:
        if table := self._table:
            table.marked = ids
            table.refresh()
        self._draw_words()

    def _open(self, view: str) -> None:
        self._strip.select(view)
        self.reload()
        self._draw()

    async def _load_graphs(self) -> None:
        listed = await graphs_in_space(self.session)
        self._graphs.show(sorted(listed, key=lambda graph: graph.expires_at or _NEVER))
        self._graphs.border_subtitle = f"{len(listed):,}"
        if self._graphs.point_at(self._wanted.pop("graphs", "")):
            self._strip.select("graphs")
        self._draw()

    def _draw_page(self) -> None:
        if self._strip.current != "archive" and (subject := self._wanted.pop("countdowns", None)):
            self._lists.pagers["countdowns"].table.point_at(subject)
        self._draw()

    def _draw(self) -> None:
        view, table = self._strip.current, self._table
        is_empty = not (table or self._graphs).items and view != "collection"
        if table and not self._lists.pagers[view].is_current:
            self._empty.say("", "Loading…")
        elif is_empty:
            self._empty.say(*self._lists.advice(view))
        self._lists.search.display = view == "archive"
        self._detail.display = not is_empty and view != "collection"
        main = self._empty if is_empty else next(pane for pane in self._panes if pane.id == view)
        show_only(self, main, self._panes)
        self._draw_words()

    def _draw_words(self) -> None:
        view, table, now, summary = self._strip.current, self._table, self.session.clock(), Content()
        if view == "countdowns":
            summary = memories.state_counts(self._lists.counts, self._strip.room(self.size.width))
        if table and table.current:
            self._detail.show(memories.described(table.current, now), table.current.id)
            if table.marked:
                summary = Content.styled(f"✓ {len(table.marked):,} marked · esc clears", "bold $primary")
        elif view == "graphs" and (graph := self._graphs.current):
            self._detail.show(graphs.described(graph, now), graph.space)
        elif view == "collection" and (last := self._gc.last):
            self._collection.show(collection_page(last, self._gc.preview, now))
            summary = Content.styled(self._gc.doing, "bold $primary") or schedule(last, now)
        self._strip.summary.update(summary, layout=False)
        self._keys.refresh()
