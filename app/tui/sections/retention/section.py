"""Countdowns, graph expiry, the archive and garbage collection."""

from app.tui.background import Job
from app.tui.run_graphs import graphs_in_space
from app.tui.sections.retention.archive import Archive
from app.tui.sections.retention.collection import Collection
from app.tui.sections.retention.countdowns import Countdowns
from app.tui.sections.retention.graphs import Graphs
from app.tui.views import ViewsSection


class Retention(ViewsSection):
    NAME = "retention"
    TITLE = "Retention"
    VIEWS = (Countdowns, Graphs, Archive, Collection)

    def point_at(self, subject: str) -> None:
        """It may be a memory or a run graph."""

        async def find() -> None:
            if any(graph.space == subject for graph in await graphs_in_space(self.session)):
                await self.action_view(Graphs.NAME)
            self.view.point_at(subject)
            self.reload()

        Job(self, find).start()
