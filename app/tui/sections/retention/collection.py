"""Previewing and running garbage collection."""

from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget

from app.tui.actions import Action
from app.tui.background import Job
from app.tui.session import Session
from app.tui.views import View
from vault.model.events import EventType
from vault.operations.base import Nothing
from vault.operations.gc import GC, GC_LAST, GcReport, GcRequest, LastCollection
from widgets.detail_pane import DetailPane
from widgets.retention.collection import collection_page, report_lines, schedule
from widgets.retention.dialogs import DestroyDialog


class Collection(View):
    NAME = "collection"
    TITLE = "Collection"
    ABOUT = "What the last garbage collection did, and what the next would do."
    ACTIONS = (
        Action("Retention", "preview", "p", "Preview", "See what a garbage collection would do"),
        Action("Retention", "collect", "c", "Collect", "Preview a garbage collection, then run it"),
    )
    RELOAD_ON = frozenset({EventType.GC_RUN, EventType.POLICY_CHANGED})

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._last: LastCollection | None = None
        self._previewed: GcReport | None = None
        self._doing = ""
        self._page = DetailPane()
        self._page.border_title = "Garbage collection"
        self._loading = Job(self, self._load)
        self._previewing = Job(self, self._preview)
        self._asking = Job(self, self._ask)
        self._collecting = Job(self, self._collect)

    @property
    def main(self) -> Widget:
        return self._page

    @property
    def state(self) -> Content:
        if self._doing or self._last is None:
            return Content.styled(self._doing, "bold $primary")
        return schedule(self._last, self.session.clock())

    def compose(self) -> ComposeResult:
        yield self._page

    def reload(self) -> None:
        self._loading.start()

    def tick(self) -> None:
        if self._last:
            self._page.show([collection_page(self._last, self._previewed, self.session.clock())])
        self.post_message(self.Changed())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("preview", "collect") or not self._doing

    def action_preview(self) -> None:
        self._previewing.start()

    def action_collect(self) -> None:
        self._asking.start()

    async def _load(self) -> None:
        last = await self.session.call(GC_LAST, Nothing())
        if self._last and self._last.report != last.report:
            self._previewed = None
        self._last = last
        self.tick()

    async def _preview(self) -> None:
        self._previewed = await self._run("Previewing…", dry_run=True)
        self.tick()

    async def _ask(self) -> None:
        def answered(yes: bool | None) -> None:
            if yes:
                self._collecting.start()

        await self._preview()
        # A preview can be slow, and the person may have gone elsewhere.
        if self._previewed and self.is_on_show and self.screen.is_active:
            warning = "It covers the whole vault. What it deletes is gone for good."
            dialog = DestroyDialog("Collect garbage now?", report_lines(self._previewed), warning, "Collect")
            self.app.push_screen(dialog, answered)

    async def _collect(self) -> None:
        await self._run("Collecting…", dry_run=False)
        self._previewed = None
        self.notify("The collection has finished.")
        await self._load()

    async def _run(self, doing: str, *, dry_run: bool) -> GcReport:
        self._doing = doing
        self.refresh_bindings()
        self.tick()
        try:
            session = self.session
            return await session.run(session.reviewer.call_aside, GC, GcRequest(dry_run=dry_run))
        finally:
            self._doing = ""
            self.refresh_bindings()
