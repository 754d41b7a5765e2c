"""The Graphs view: every run graph, to show, keep or end."""

from collections.abc import Sequence
from functools import partial

from app.tui.actions import Action
from app.tui.background import Job
from app.tui.list_view import ListView
from app.tui.run_graphs import ask_to_end, keep
from app.tui.section import OpenSection
from app.tui.sections.findings import choice
from app.tui.sections.findings.choice import chooser
from vault.model.review import ListedGraph
from widgets.detail_pane import Part
from widgets.findings.graphs import described, graph_columns
from widgets.line_table import Column


class GraphsView(ListView[ListedGraph]):
    NAME, TITLE = "graphs", "Graphs"
    ABOUT = f"The run graphs, the most recently used first. {choice.ABOUT}"
    SEARCH, DETAIL = "Search graphs, runs and projects", "Graph"
    ACTIONS = (
        Action(TITLE, "open", "enter", "Findings", "List the graph's findings"),
        Action(TITLE, "keep", "r", "Keep", "Restart the graph's idle countdown"),
        Action(TITLE, "end_run", "x", "End run", "End the graph's run, and delete its graphs"),
    )
    LACKS = frozenset({"filter", "undo", "file", "graph"})
    RELOAD_ON = choice.RELOAD_ON

    def columns(self) -> Sequence[Column[ListedGraph]]:
        return graph_columns(self.session.clock)

    def key(self, item: ListedGraph) -> str:
        return item.space

    def text(self, item: ListedGraph) -> str:
        return item.graph_id

    def detail(self, item: ListedGraph) -> Sequence[Part]:
        return [described(item, self.session.clock())]

    async def fetch(self, limit: int, cursor: str | None) -> tuple[Sequence[ListedGraph], str | None]:
        shown, words = await chooser(self).load(), self.words.casefold().split()
        if shown and not words:
            self.point_at(shown.space)
        names = {
            g.space: f"{g.graph_id} {g.run_id} {g.project or ''}".casefold() for g in chooser(self).graphs
        }
        return [g for g in chooser(self).graphs if all(word in names[g.space] for word in words)], None

    def nothing(self) -> tuple[str, str]:
        return chooser(self).nothing("", "")

    def moved(self) -> None:
        super().moved()
        self.call_later(self._choose_current)

    def _choose_current(self) -> None:
        if self.current:
            chooser(self).wanted = self.current.space

    def open(self, item: ListedGraph) -> None:
        chooser(self).wanted = item.space
        self.post_message(OpenSection("findings/findings"))

    def action_keep(self) -> None:
        for graph in self.chosen:
            Job(self, partial(keep, self, graph)).start()

    def action_end_run(self) -> None:
        if self.chosen:
            Job(self, partial(ask_to_end, self, *self.chosen)).start()
