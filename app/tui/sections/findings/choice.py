"""The run graph that the section's views show, and what can be done with it from any of them."""

from functools import partial

from textual.content import Content
from textual.widget import Widget

from app.tui.actions import Action, bindings
from app.tui.background import Job
from app.tui.run_graphs import graphs_in_space
from app.tui.sections.findings.exporting import export_form, write
from app.tui.session import Session
from app.tui.views import ViewsSection
from vault.model.events import EventType
from vault.model.review import ListedGraph
from widgets.text import dotted, line

ABOUT = "Looking keeps no graph alive."
RELOAD_ON = frozenset(
    {EventType.GRAPH_CHANGED, EventType.FACT_CHANGED, EventType.RETENTION_WARNING, EventType.POLICY_CHANGED}
)
_NO_GRAPHS = (
    "Agents that review a codebase together share their findings here. Give them "
    "`lockleaf mcp --tools cortivex`, or bring a SARIF report with `lockleaf import FILE --graph ID`."
)
_action = partial(Action, "Run graph", in_footer=False)
_ON_THE_GRAPH = (
    _action("next_graph", "n", "Next graph", "Show the next run graph"),
    _action("write('markdown')", "w", "Write Markdown", "Write the synthesis to a Markdown file"),
    _action("write('sarif')", "W", "Write SARIF", "Write the findings to a SARIF file"),
    _action("export", "E", "Export", "Export the graph, with a choice of file, format and filters"),
)


class GraphChooser(ViewsSection):
    ACTIONS = (*_ON_THE_GRAPH, *ViewsSection.ACTIONS)
    BINDINGS = bindings(ACTIONS)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.graphs: list[ListedGraph] = []
        self.wanted: str | None = None
        """The space of the graph that the person chose. Until then it is the one used last."""
        self.folders: list[str] = []
        """Where its project has been seen, for the editor."""
        self._shown: str | None = None

    @property
    def graph(self) -> ListedGraph | None:
        by_space = {graph.space: graph for graph in self.graphs}
        # It stays on show when an agent uses another one.
        return by_space.get(self.wanted or self._shown or "") or next(iter(self.graphs), None)

    async def load(self) -> ListedGraph | None:
        self.graphs = await graphs_in_space(self.session)
        self._shown = self.graph.space if self.graph else None
        return self.graph

    def caption(self, what: str) -> Content:
        """A pane's title, which names the graph."""
        if (graph := self.graph) is None:
            return line(what)
        place = f"graph {self.graphs.index(graph) + 1} of {len(self.graphs)}, n for the next"
        return dotted(
            line(f"{what} of {graph.graph_id}"),
            line(f"run {graph.run_id}", "$muted"),
            line(place if len(self.graphs) > 1 else "", "$muted"),
        )

    def nothing(self, headline: str, advice: str) -> tuple[str, str]:
        """What an empty view says: this, unless there is no graph at all."""
        if self.graphs:
            return headline, advice
        return "No run graphs in this space" if self.session.space else "No findings yet", _NO_GRAPHS

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "step_view" or self.graph is not None

    def action_next_graph(self) -> None:
        if self.graph:
            self.wanted = self.graphs[(self.graphs.index(self.graph) + 1) % len(self.graphs)].space
            self.reload()

    def action_write(self, form: str) -> None:
        if self.graph:
            Job(self, partial(write, self, self.graph, {"format": form})).start()

    def action_export(self) -> None:
        if self.graph and self.screen.is_active:
            self.app.push_screen(export_form(self, self.graph))


def chooser(view: Widget) -> GraphChooser:
    return view.query_ancestor(GraphChooser)
