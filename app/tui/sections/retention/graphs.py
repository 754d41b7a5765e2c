"""Run graphs, the soonest to end first."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial

from app.tui.actions import Action
from app.tui.background import Job
from app.tui.run_graphs import ask_to_end, graphs_in_space, keep
from app.tui.section import OpenSection
from app.tui.sections.retention.retained import CHANGES
from app.tui.whole_list import WholeList
from vault.model.review import ListedGraph
from widgets.detail_pane import Part
from widgets.findings.graphs import countdown_columns, described
from widgets.form_dialog import Values
from widgets.line_table import Column

_NEVER = datetime.max.replace(tzinfo=UTC)


class Graphs(WholeList[ListedGraph]):
    NAME = "graphs"
    TITLE = "Graphs"
    DETAIL = "Outlook"
    SEARCH = "Search the run graphs"
    ABOUT = "When each run graph ends, soonest first. Looking at a graph doesn't keep it alive."
    ACTIONS = (
        Action("Retention", "keep", "r", "Keep", "Restart their idle countdowns"),
        Action("Retention", "end_run", "x", "End run", "End their runs, and delete the graphs, after asking"),
    )
    LACKS = frozenset({"undo", "file", "graph"})
    RELOAD_ON = CHANGES
    IS_STACKED = True

    def columns(self) -> Sequence[Column[ListedGraph]]:
        return countdown_columns(self.session.clock)

    def key(self, item: ListedGraph) -> str:
        return item.space

    def text(self, item: ListedGraph) -> str:
        return item.graph_id

    def facets(self, item: ListedGraph) -> Values:
        return {"project": item.project or "no project", "run": item.run_id, "state": item.state}

    def detail(self, item: ListedGraph) -> Sequence[Part]:
        return [described(item, self.session.clock())]

    def nothing(self) -> tuple[str, str]:
        return "No run graphs", "Agents make them with `lockleaf mcp --tools cortivex`."

    async def everything(self) -> Sequence[ListedGraph]:
        return sorted(await graphs_in_space(self.session), key=lambda graph: graph.expires_at or _NEVER)

    def open(self, item: ListedGraph) -> None:
        self.post_message(OpenSection("findings", item.space))

    def tick(self) -> None:
        self.table.refresh()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return (
            bool(self.chosen) if action in ("keep", "end_run") else super().check_action(action, parameters)
        )

    def action_keep(self) -> None:
        for graph in self.chosen:
            self.perform(partial(keep, self, graph))
        self.table.marked.clear()

    def action_end_run(self) -> None:
        Job(self, partial(ask_to_end, self, *self.chosen)).start()
