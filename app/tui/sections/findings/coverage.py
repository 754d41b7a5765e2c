"""The Coverage view: which files were analysed, and by whom."""

from collections.abc import Sequence
from functools import partial

from textual.content import Content

from app.tui import editor
from app.tui.actions import Action
from app.tui.background import Job
from app.tui.list_view import ListView
from app.tui.section import OpenSection
from app.tui.sections.findings import choice
from app.tui.sections.findings.choice import chooser
from app.tui.sections.findings.findings import FindingsView
from vault.model.display import counted
from vault.model.review import CoveredFile
from vault.operations.runs.review import LIST_COVERAGE, GraphPage
from widgets.detail_pane import Part
from widgets.findings.tables import coverage_columns
from widgets.line_table import Column
from widgets.text import dotted, line


class CoverageView(ListView[CoveredFile]):
    DEFAULT_CSS = "CoverageView .panes > DetailPane { display: none; }"
    NAME, TITLE = "coverage", "Coverage"
    ABOUT = f"The files of a run graph, and who analysed them. {choice.ABOUT}"
    SEARCH = "Search the files' names"
    ACTIONS = (
        Action(TITLE, "open", "enter", "Findings", "List the file's findings"),
        Action(TITLE, "edit", "e", "Edit", "Open the file in $VISUAL or $EDITOR"),
    )
    LACKS = frozenset({"filter", "undo", "zoom", "copy_id", "graph"})
    RELOAD_ON = choice.RELOAD_ON
    _counts = Content()

    def columns(self) -> Sequence[Column[CoveredFile]]:
        return coverage_columns()

    def key(self, item: CoveredFile) -> str:
        return item.file

    def text(self, item: CoveredFile) -> str:
        return item.file

    def node_id(self, item: CoveredFile) -> str | None:
        return item.node

    def detail(self, item: CoveredFile) -> Sequence[Part]:
        return ()

    @property
    def listing(self) -> object:
        return super().listing, chooser(self).wanted

    @property
    def state(self) -> Content:
        return dotted(super().state, self._counts)

    async def fetch(self, limit: int, cursor: str | None) -> tuple[Sequence[CoveredFile], str | None]:
        self._counts = Content()
        if (graph := await chooser(self).load()) is None:
            return [], None
        request = GraphPage(space=graph.space, words=self.words or None, limit=limit, cursor=cursor)
        page = await self.session.call(LIST_COVERAGE, request)
        chooser(self).folders = page.folders
        self.table.border_title = chooser(self).caption("Files")
        self._counts = dotted(
            line(f"{page.covered:,} of {counted(page.total, 'file')} covered"),
            line(f"{page.skipped:,} skipped" if page.skipped else ""),
        )
        return page.files, page.next_cursor

    def nothing(self) -> tuple[str, str]:
        advice = "An agent covers a file with a finding, or by naming it in `reviewed`."
        return chooser(self).nothing("No file is covered yet", advice)

    def open(self, item: CoveredFile) -> None:
        chooser(self).query_one(FindingsView).show_file(item.file)
        self.post_message(OpenSection("findings/findings"))

    def action_edit(self) -> None:
        if self.current:
            Job(self, partial(editor.edit, self.app, chooser(self).folders, self.current.file, None)).start()
