"""A run graph's findings, coverage and synthesis. Only the view on show is loaded."""

from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult
from textual.content import Content

from app.tui import editor, run_graphs
from app.tui.actions import bindings
from app.tui.background import Job, in_thread
from app.tui.pager import Pager
from app.tui.panes import OfferedKeys, show_only
from app.tui.section import OpenSection, Section
from app.tui.sections.findings import keys
from app.tui.sections.findings.exporting import export_form
from app.tui.session import Session
from vault.model.events import EventType
from vault.model.review import CoveredFile, Finding
from vault.operations.memory import UNDO, OneMemory
from vault.operations.reports import SYNTHESIZE, SynthesizeRequest
from vault.operations.review import LIST_COVERAGE, LIST_FINDINGS, FindingsRequest, GraphPage
from widgets.empty import Empty
from widgets.findings.detail import described
from widgets.findings.graphs import graph_table
from widgets.findings.synthesis import SynthesisPane, shortened
from widgets.findings.tables import coverage_table, findings_table, group_counts
from widgets.form_dialog import Entry, FormDialog, Values
from widgets.line_table import LineTable
from widgets.note_pane import NotePane
from widgets.text import counted, dotted, line
from widgets.view_strip import ViewStrip

_VIEWS = {"list": "Findings", "coverage": "Coverage", "synthesis": "Synthesis"}
_NO_GRAPHS = (
    "Agents that review a codebase together share their findings here. Give them "
    "`lockleaf mcp --tools cortivex`, or bring a SARIF report with `lockleaf import FILE --graph ID`."
)
_WIDE = 110


class Findings(Section):
    DEFAULT_CSS = """
    Findings {
        #graphs { height: auto; max-height: 24%; }
        #list { height: 3fr; }
        #detail { height: 2fr; max-height: 11; }
    }
    """
    NAME = "findings"
    TITLE = "Findings"
    ABOUT = "What agents found in each run graph, the most severe first. Looking keeps no graph alive."
    ACTIONS = keys.ACTIONS
    BINDINGS = bindings(ACTIONS)
    FIRST_FOCUS = ".-main"
    RELOAD_ON = frozenset(
        {
            EventType.GRAPH_CHANGED,
            EventType.FACT_CHANGED,
            EventType.RETENTION_WARNING,
            EventType.POLICY_CHANGED,
        }
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._graphs = graph_table(session.clock, ticking=False)
        self._graphs.border_title = "Run graphs"
        self._keys = OfferedKeys(self)
        self._strip = ViewStrip(_VIEWS)
        self._findings = Pager(self, findings_table(), self._fetch_findings, self._draw)
        self._files = Pager(self, coverage_table(), self._fetch_files, self._draw)
        self._synthesis = SynthesisPane(id="synthesis")
        self._detail = NotePane(id="detail")
        self._empty = Empty(classes="pane -main")
        self._empty.can_focus = True
        self._space = ""
        self._wanted: str | None = None
        self._group: str | None = None
        self._file: str | None = None
        self._counts: dict[str, int] = {}
        self._folders: list[str] = []
        self._listing = Job(self, self._load_graphs)
        self._synthesizing = Job(self, self._load_synthesis)

    def compose(self) -> ComposeResult:
        panes = (self._findings.table, self._detail, self._files.table, self._synthesis)
        for widget in (self._graphs, self._strip, *panes):
            widget.display = False
            yield widget
        yield self._empty

    def reload(self) -> None:
        self._listing.start()

    def point_at(self, subject: str) -> None:
        self._wanted = subject

    def tick(self) -> None:
        self._graphs.refresh()
        self._draw_detail()

    def on_resize(self) -> None:
        self._draw_counts()

    def on_view_strip_picked(self, event: ViewStrip.Picked) -> None:
        self._open(event.view)

    def on_line_table_moved(self, event: LineTable.Moved) -> None:
        if (graph := self._graphs.current) and graph.space != self._space:
            self._load_view()
        self._draw_detail()

    def on_line_table_near_end(self, event: LineTable.NearEnd) -> None:
        for pager in (self._findings, self._files):
            if event.table is pager.table:
                pager.more()

    def on_line_table_chosen(self) -> None:
        self.action_choose()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        finding = self._finding
        needs = {
            "edit": self._place,
            "severity": self._strip.current == "list" and any(self._counts.values()),
            "clear": self._group or self._file,
            "separate": finding and finding.merged,
        }
        return bool(self._graphs.current and needs.get(action, True))

    def action_view(self, step: int) -> None:
        self._open(self._strip.neighbour(step))

    def action_next_graph(self) -> None:
        is_last = self._graphs.current is self._graphs.items[-1]
        self._graphs.action_step(-len(self._graphs.items) if is_last else 1)

    def action_severity(self) -> None:
        groups = [None, *(group for group, count in self._counts.items() if count or group == self._group)]
        self._group = groups[(groups.index(self._group) + 1) % len(groups)]
        self._load_view()

    def action_clear(self) -> None:
        self._group = self._file = None
        self._open("list")

    def action_choose(self) -> None:
        if self._graphs.has_focus:
            self.query_one(self.FIRST_FOCUS).focus()
        elif self._finding:
            self.post_message(OpenSection("graph", self._finding.id))
        elif self._place:
            self._group, self._file = None, self._place[0]
            self._open("list")

    def action_edit(self) -> None:
        if place := self._place:
            Job(self, partial(editor.edit, self.app, self._folders, *place)).start()

    def action_export(self) -> None:
        if (graph := self._graphs.current) and self.screen.is_active:
            self.app.push_screen(export_form(self, graph))

    def action_separate(self) -> None:
        async def separate(values: Values) -> None:
            await self.session.call(UNDO, OneMemory(id=values["wording"]))

        if self._finding:
            entry = Entry(
                "wording", "Duplicate", choices={each.id: each.label for each in self._finding.merged}
            )
            note = "It becomes a finding of its own again."
            self.app.push_screen(FormDialog("Undo a merge", [entry], "Separate", submit=separate, note=note))

    def action_keep(self) -> None:
        if graph := self._graphs.current:
            Job(self, partial(run_graphs.keep, self, graph)).start()

    def action_end_run(self) -> None:
        if graph := self._graphs.current:
            Job(self, partial(run_graphs.ask_to_end, self, graph)).start()

    @property
    def _finding(self) -> Finding | None:
        is_listed = self._strip.current == "list" and self._findings.is_current
        return self._findings.table.current if is_listed else None

    @property
    def _place(self) -> tuple[str, str | None] | None:
        """The selected file and line."""
        if (
            self._strip.current == "coverage"
            and self._files.is_current
            and (row := self._files.table.current)
        ):
            return row.file, None
        finding = self._finding
        return (finding.file, finding.line) if finding and finding.file else None

    def _open(self, view: str) -> None:
        self._strip.select(view)
        self._load_view()
        self._draw()

    def _load_view(self) -> None:
        graph = self._graphs.current
        if graph is None:
            self._draw()
            return
        if graph.space != self._space:
            self._space, self._group, self._file = graph.space, None, None
        # Always, since it also brings the counts and the project's folders.
        self._findings.reload((self._space, self._group, self._file))
        if self._strip.current == "coverage":
            self._files.reload(self._space)
        elif self._strip.current == "synthesis":
            self._synthesizing.start()

    async def _load_graphs(self) -> None:
        self._graphs.show(await run_graphs.graphs_in_space(self.session))
        self._graphs.border_subtitle = f"{len(self._graphs.items):,}"
        if self._wanted:
            self._graphs.point_at(self._wanted)
            self._wanted = None
        self._load_view()

    async def _fetch_findings(self, limit: int, cursor: str | None) -> tuple[Sequence[Finding], str | None]:
        request = FindingsRequest(
            space=self._space, group=self._group, file=self._file, limit=limit, cursor=cursor
        )
        page = await self.session.call(LIST_FINDINGS, request)
        self._counts, self._folders = page.counts, page.folders
        table, filters = self._findings.table, [line(each) for each in (request.group, request.file) if each]
        table.border_title = dotted(*filters, Content("esc lists all")) if filters else "Most severe first"
        table.border_subtitle = f"{page.total:,}"
        return page.findings, page.next_cursor

    async def _fetch_files(self, limit: int, cursor: str | None) -> tuple[Sequence[CoveredFile], str | None]:
        page = await self.session.call(
            LIST_COVERAGE, GraphPage(space=self._space, limit=limit, cursor=cursor)
        )
        table = self._files.table
        table.border_title = f"{page.covered:,} of {counted(page.total, 'file', 'files')} covered"
        table.border_subtitle = f"{page.skipped:,} skipped as already covered" if page.skipped else ""
        return page.files, page.next_cursor

    async def _load_synthesis(self) -> None:
        request = SynthesizeRequest(graph_id=self._space, output_format="markdown")
        report = await self.session.run(self.session.reviewer.call_aside, SYNTHESIZE, request)
        await self._synthesis.show(await in_thread(shortened, report.content or ""))

    def _nothing(self) -> tuple[str, str] | None:
        """What to say in place of the view."""
        view = self._strip.current
        if not self._graphs.items:
            return "No run graphs in this space" if self.session.space else "No findings yet", _NO_GRAPHS
        if view == "list" and self._findings.is_current and not self._findings.table.items:
            if self._group or self._file:
                return "No findings there", "Press esc to list them all."
            return "No findings in this graph", "They appear as agents add them. Press v for what is covered."
        if view == "coverage" and self._files.is_current and not self._files.table.items:
            return (
                "No file is covered yet",
                "An agent covers a file with a finding, or by naming it in `reviewed`.",
            )
        return None

    def _draw(self) -> None:
        nothing = self._nothing()
        if nothing:
            self._empty.say(*nothing)
        panes = (self._findings.table, self._files.table, self._synthesis)
        main = self._empty if nothing else next(pane for pane in panes if pane.id == self._strip.current)
        self._graphs.display = self._strip.display = bool(self._graphs.items)
        self._detail.display = main is self._findings.table
        show_only(self, main, (*panes, self._empty))
        self._draw_counts()
        self._draw_detail()

    def _draw_counts(self) -> None:
        self._strip.summary.update(group_counts(self._counts, brief=self.size.width < _WIDE))

    def _draw_detail(self) -> None:
        if finding := self._findings.table.current:
            self._detail.show(described(finding, self.session.clock()), finding.id)
        self._keys.refresh()
