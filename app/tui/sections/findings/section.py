"""A run graph's findings, coverage and synthesis. Only the view on show is loaded."""

from functools import partial

from textual.app import ComposeResult

from app.tui import editor
from app.tui.actions import bindings
from app.tui.background import Job
from app.tui.panes import show_only
from app.tui.run_graphs import RunGraphSection, graphs_in_space
from app.tui.section import OpenSection
from app.tui.sections.findings import keys
from app.tui.sections.findings.contents import GraphContents
from app.tui.sections.findings.export_form import export_form
from app.tui.session import Session
from vault.model.events import EventType
from vault.model.review import ListedFinding
from vault.operations.memory import UNDO, OneOrMore
from widgets.findings.detail import described
from widgets.findings.tables import group_counts
from widgets.form_dialog import FormDialog, FormField, Values
from widgets.line_table import LineTable
from widgets.note_pane import NotePane

_VIEWS = {"list": "Findings", "coverage": "Coverage", "synthesis": "Synthesis"}
_NO_GRAPHS = (
    "Agents that review a codebase together share their findings here. Give them "
    "`lockleaf mcp --tools cortivex`, or bring a SARIF report with `lockleaf import FILE --graph ID`."
)
_WIDE = 110


class Findings(RunGraphSection):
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
    RELOAD_ON = frozenset(
        {
            EventType.GRAPH_CHANGED,
            EventType.FACT_CHANGED,
            EventType.RETENTION_WARNING,
            EventType.POLICY_CHANGED,
        }
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session, _VIEWS)
        self._graphs.border_title = "Run graphs"
        self._contents = GraphContents(self, self._draw)
        self._detail = NotePane(id="detail")
        self._wanted: str | None = None
        self._listing = Job(self, self._load_graphs)

    def compose(self) -> ComposeResult:
        panes = (
            self._contents.findings.table,
            self._detail,
            self._contents.files.table,
            self._contents.synthesis,
        )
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

    def on_line_table_moved(self, event: LineTable.Moved) -> None:
        if (graph := self._graphs.current) and graph.space != self._contents.space:
            self._load_view()
        self._draw_detail()

    def on_line_table_near_end(self, event: LineTable.NearEnd) -> None:
        for pager in (self._contents.findings, self._contents.files):
            if event.table is pager.table:
                pager.more()

    def on_line_table_chosen(self) -> None:
        self.action_choose()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        finding = self._finding
        needs = {
            "edit": self._place,
            "severity": self._strip.current == "list" and any(self._contents.counts.values()),
            "clear": self._contents.group or self._contents.file,
            "separate": finding and finding.merged,
        }
        return bool(self._graphs.current and needs.get(action, True))

    def action_next_graph(self) -> None:
        is_last = self._graphs.current is self._graphs.items[-1]
        self._graphs.action_step(-len(self._graphs.items) if is_last else 1)

    def action_severity(self) -> None:
        self._contents.next_group()
        self._load_view()

    def action_clear(self) -> None:
        self._contents.group = self._contents.file = None
        self._open("list")

    def action_choose(self) -> None:
        if self._graphs.has_focus:
            self.query_one(self.FIRST_FOCUS).focus()
        elif self._finding:
            self.post_message(OpenSection("graph", self._finding.id))
        elif self._place:
            self._contents.group, self._contents.file = None, self._place[0]
            self._open("list")

    def action_edit(self) -> None:
        if place := self._place:
            Job(self, partial(editor.edit, self.app, self._contents.folders, *place)).start()

    def action_export(self) -> None:
        if (graph := self._graphs.current) and self.screen.is_active:
            self.app.push_screen(export_form(self, graph))

    def action_separate(self) -> None:
        async def separate(values: Values) -> None:
            await self.session.call(UNDO, OneOrMore(id=values["wording"]))

        if self._finding:
            entry = FormField(
                "wording", "Duplicate", choices={each.id: each.label for each in self._finding.merged}
            )
            note = "It becomes a finding of its own again."
            self.app.push_screen(FormDialog("Undo a merge", [entry], "Separate", submit=separate, note=note))

    @property
    def _finding(self) -> ListedFinding | None:
        is_listed = self._strip.current == "list" and self._contents.findings.is_current
        return self._contents.findings.table.current if is_listed else None

    @property
    def _place(self) -> tuple[str, str | None] | None:
        """The selected file and line."""
        if (
            self._strip.current == "coverage"
            and self._contents.files.is_current
            and (row := self._contents.files.table.current)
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
        else:
            self._contents.load(graph, self._strip.current)

    async def _load_graphs(self) -> None:
        self._graphs.show(await graphs_in_space(self.session))
        self._graphs.border_subtitle = f"{len(self._graphs.items):,}"
        if self._wanted:
            self._graphs.point_at(self._wanted)
            self._wanted = None
        self._load_view()

    def _nothing(self) -> tuple[str, str] | None:
        """What to say in place of the view."""
        if not self._graphs.items:
            return "No run graphs in this space" if self.session.space else "No findings yet", _NO_GRAPHS
        return self._contents.advice(self._strip.current)

    def _draw(self) -> None:
        nothing = self._nothing()
        if nothing:
            self._empty.say(*nothing)
        panes = (self._contents.findings.table, self._contents.files.table, self._contents.synthesis)
        main = self._empty if nothing else next(pane for pane in panes if pane.id == self._strip.current)
        self._graphs.display = self._strip.display = bool(self._graphs.items)
        self._detail.display = main is self._contents.findings.table
        show_only(self, main, (*panes, self._empty))
        self._draw_counts()
        self._draw_detail()

    def _draw_counts(self) -> None:
        self._strip.summary.update(group_counts(self._contents.counts, brief=self.size.width < _WIDE))

    def _draw_detail(self) -> None:
        if finding := self._contents.findings.table.current:
            self._detail.show(described(finding, self.session.clock()), finding.id)
        self._keys.refresh()
