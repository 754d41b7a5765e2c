"""What one run graph holds, loaded a view at a time."""

from collections.abc import Callable, Sequence

from textual.content import Content

from app.tui.background import Job, in_thread
from app.tui.pager import TablePager
from app.tui.section import Section
from vault.model.display import counted
from vault.model.review import CoveredFile, ListedFinding, ListedGraph
from vault.operations.export import SYNTHESIZE, SynthesizeRequest
from vault.operations.runs.review import LIST_COVERAGE, LIST_FINDINGS, FindingsRequest, GraphPage
from widgets.findings.synthesis import SynthesisPane, shortened
from widgets.findings.tables import coverage_table, findings_table
from widgets.text import dotted, line


class GraphContents:
    def __init__(self, section: Section, loaded: Callable[[], None]) -> None:
        self._session = section.session
        self.findings = TablePager(section, findings_table(), self._fetch_findings, loaded)
        self.files = TablePager(section, coverage_table(), self._fetch_files, loaded)
        self.synthesis = SynthesisPane(id="synthesis")
        self.space = ""
        self.group: str | None = None
        self.file: str | None = None
        self.counts: dict[str, int] = {}
        self.folders: list[str] = []
        self._synthesizing = Job(section, self._load_synthesis)

    def load(self, graph: ListedGraph, view: str) -> None:
        if graph.space != self.space:
            self.space, self.group, self.file = graph.space, None, None
        # Always, since it also brings the counts and the project's folders.
        self.findings.reload((self.space, self.group, self.file))
        if view == "coverage":
            self.files.reload(self.space)
        elif view == "synthesis":
            self._synthesizing.start()

    def next_group(self) -> None:
        groups = [None, *(group for group, count in self.counts.items() if count or group == self.group)]
        self.group = groups[(groups.index(self.group) + 1) % len(groups)]

    def advice(self, view: str) -> tuple[str, str] | None:
        """What an empty view says."""
        if view == "list" and self.findings.is_current and not self.findings.table.items:
            if self.group or self.file:
                return "No findings there", "Press `esc` to list them all."
            return (
                "No findings in this graph",
                "They appear as agents add them. Press `v` for what is covered.",
            )
        if view == "coverage" and self.files.is_current and not self.files.table.items:
            return (
                "No file is covered yet",
                "An agent covers a file with a finding, or by naming it in `reviewed`.",
            )
        return None

    async def _fetch_findings(
        self, limit: int, cursor: str | None
    ) -> tuple[Sequence[ListedFinding], str | None]:
        request = FindingsRequest(
            space=self.space, group=self.group, file=self.file, limit=limit, cursor=cursor
        )
        page = await self._session.call(LIST_FINDINGS, request)
        self.counts, self.folders = page.counts, page.folders
        table, filters = self.findings.table, [line(each) for each in (request.group, request.file) if each]
        table.border_title = dotted(*filters, Content("esc lists all")) if filters else "Most severe first"
        table.border_subtitle = f"{page.total:,}"
        return page.findings, page.next_cursor

    async def _fetch_files(self, limit: int, cursor: str | None) -> tuple[Sequence[CoveredFile], str | None]:
        page = await self._session.call(
            LIST_COVERAGE, GraphPage(space=self.space, limit=limit, cursor=cursor)
        )
        table = self.files.table
        table.border_title = f"{page.covered:,} of {counted(page.total, 'file')} covered"
        table.border_subtitle = f"{page.skipped:,} skipped as already covered" if page.skipped else ""
        return page.files, page.next_cursor

    async def _load_synthesis(self) -> None:
        request = SynthesizeRequest(graph_id=self.space, output_format="markdown")
        report = await self._session.run(self._session.reviewer.call_aside, SYNTHESIZE, request)
        await self.synthesis.show(await in_thread(shortened, report.content or ""))
