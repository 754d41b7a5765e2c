"""Listing, keeping and ending run graphs, which both Findings and Retention offer."""

from app.tui.background import if_confirmed
from app.tui.section import Section
from app.tui.session import Session
from vault.errors import Conflict
from vault.model.display import counted, printable
from vault.model.review import ListedGraph
from vault.operations.base import Nothing
from vault.operations.runs.graphs import GraphRequest
from vault.operations.runs.lifecycle import END_RUN, KEEP_GRAPH, EndRunRequest
from vault.operations.runs.review import LIST_GRAPHS
from widgets.findings.graphs import named
from widgets.retention.dialogs import DestroyDialog
from widgets.text import line
from widgets.times import relative


async def graphs_in_space(session: Session) -> list[ListedGraph]:
    """The run graphs of the chosen space. A store stands for its project's graphs."""
    graphs = (await session.call(LIST_GRAPHS, Nothing())).graphs
    if (space := session.space) is None:
        return graphs
    return [g for g in graphs if (g.space == space.id if space.kind == "run" else g.project == space.project)]


async def keep(section: Section, graph: ListedGraph) -> None:
    kept = await section.session.call(KEEP_GRAPH, GraphRequest(graph_id=graph.space))
    if kept.state == "expired":
        raise Conflict(
            f"this graph has expired by its {kept.expiry_cause}; to keep it, raise that limit under "
            "temporal_retention.graph_level_expiry in the policy"
        )
    end = f"expires {relative(kept.expires_at, section.session.clock())}" if kept.expires_at else "has no end"
    section.notify(printable(f"Kept {kept.graph_id}. It {end}.", one_line=True), markup=False)


async def ask_to_end(section: Section, *chosen: ListedGraph) -> None:
    """Asks before ending their runs, naming all the graphs, even those that the space switcher hides."""
    graphs = (await section.session.call(LIST_GRAPHS, Nothing())).graphs
    runs = {(graph.project_id, graph.run_id): graph for graph in chosen}
    lines = []
    for run, graph in runs.items():
        lines.append(line(f"Run {graph.run_id} of {graph.project or 'no project'}", "$muted"))
        lines += [named(each) for each in graphs if (each.project_id, each.run_id) == run]
    warning = (
        "Its graphs are deleted for good. One stays if it was made with persist, "
        "has a node that you pinned or extended, or is shared with other runs."
    )

    async def end() -> None:
        for graph in runs.values():
            await _end(section, graph)

    if section.screen.is_active:
        question = "End this run?" if len(runs) == 1 else f"End {len(runs)} runs?"
        section.app.push_screen(DestroyDialog(question, lines, warning, "End"), if_confirmed(section, end))


async def _end(section: Section, graph: ListedGraph) -> None:
    request = EndRunRequest(
        run_id=graph.run_id, project_id=graph.project_id, outside_projects=graph.project_id is None
    )
    ended = await section.session.call(END_RUN, request)
    lines = [f"Ended {ended.run_id}, and deleted {counted(len(ended.deleted), 'graph')}."]
    lines += [f"Kept {kept.graph_id}: {kept.reason}." for kept in ended.kept]
    section.notify("\n".join(printable(each, one_line=True) for each in lines), markup=False)
