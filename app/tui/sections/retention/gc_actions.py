"""Previewing and running garbage collection."""

from collections.abc import Callable

from app.tui.background import Job
from app.tui.section import Section
from vault.operations.base import Nothing
from vault.operations.gc import GC, GC_LAST, GcReport, GcRequest, LastCollection
from widgets.retention.collection import report_lines
from widgets.retention.dialogs import DestroyDialog


class GcActions:
    def __init__(self, section: Section, changed: Callable[[], None]) -> None:
        self.last: LastCollection | None = None
        self.preview: GcReport | None = None
        self.doing = ""
        self.loading = Job(section, self._load)
        self.previewing = Job(section, self._preview)
        self.asking = Job(section, self._ask)
        self._collecting = Job(section, self._collect)
        self._section = section
        self._changed = changed

    async def _load(self) -> None:
        last = await self._section.session.call(GC_LAST, Nothing())
        if self.last and self.last.report != last.report:
            self.preview = None
        self.last = last
        self._changed()

    async def _preview(self) -> None:
        self.preview = await self._run("Previewing…", dry_run=True)
        self._changed()

    async def _ask(self) -> None:
        def answered(yes: bool | None) -> None:
            if yes:
                self._collecting.start()

        await self._preview()
        section = self._section
        # A preview can be slow, and the person may have gone elsewhere.
        if self.preview and section.display and section.screen.is_active:
            warning = "It covers the whole vault. What it deletes is gone for good."
            dialog = DestroyDialog("Collect garbage now?", report_lines(self.preview), warning, "Collect")
            section.app.push_screen(dialog, answered)

    async def _collect(self) -> None:
        await self._run("Collecting…", dry_run=False)
        self.preview = None
        self._section.notify("The collection has finished.")
        await self._load()

    async def _run(self, doing: str, *, dry_run: bool) -> GcReport:
        self.doing = doing
        self._changed()
        try:
            session = self._section.session
            return await session.run(session.reviewer.call_aside, GC, GcRequest(dry_run=dry_run))
        finally:
            self.doing = ""
