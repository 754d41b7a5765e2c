"""The Memories view: the browser, and what each key does in it."""

from collections.abc import Awaitable, Callable
from functools import partial

from app.tui.background import Job
from app.tui.sections.memories import keys
from app.tui.sections.memories.browser import Browser
from app.tui.sections.memories.edit_actions import EditActions
from app.tui.sections.memories.link_actions import LinkActions
from app.tui.sections.memories.retention_actions import RetentionActions
from app.tui.session import Session
from vault.model.events import EventType
from vault.model.views import Memory, MemoryDetail
from vault.operations.memory import SHOW, OneMemory

_ON_A_ROW = {"correct", "link", "unlink", "reclassify", "pin", "forget", "revert", "purge"}


class MemoriesView(Browser):
    NAME = "memories"
    TITLE = keys.TITLE
    ABOUT = "All that your agents remember, in every project, newest first. Search by keyword or by meaning."
    ACTIONS = keys.ACTIONS
    RELOAD_ON = frozenset(
        {EventType.FACT_STORED, EventType.FACT_CHANGED, EventType.GRAPH_CHANGED, EventType.INDEX_REBUILT}
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._trail: list[str] = []

    def point_at(self, subject: str) -> None:
        if self.current and self.current.id != subject:
            self._trail.append(self.current.id)
        super().point_at(subject)

    def open(self, item: Memory) -> None:
        self._with_memory(LinkActions(self).follow)

    async def undo_earlier(self) -> None:
        await RetentionActions(self).offer_undo(self.space_id)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "clear" and self._unmasked:
            return True
        if action == "back":
            return bool(self._trail)
        if action == "unmask":
            return bool(self.current and self.current.sealed)
        if action in _ON_A_ROW:
            return self.current is not None
        return super().check_action(action, parameters)

    def action_clear(self) -> None:
        if self._unmasked:
            self.leave()
        else:
            super().action_clear()

    def action_back(self) -> None:
        super().point_at(self._trail.pop())
        self.reload()

    def action_add(self) -> None:
        Job(self, partial(EditActions(self).add, self.space_id)).start()

    def action_correct(self) -> None:
        self._with_memory(EditActions(self).correct)

    def action_reclassify(self) -> None:
        self._with_memory(EditActions(self).reclassify)

    def action_link(self) -> None:
        self._with_memory(LinkActions(self).link)

    def action_unlink(self) -> None:
        self._with_memory(LinkActions(self).unlink)

    def action_pin(self) -> None:
        self.act(RetentionActions(self).pin)

    def action_forget(self) -> None:
        self.leave()
        self.act(RetentionActions(self).forget, removes=True)

    def action_revert(self) -> None:
        self.act(RetentionActions(self).revert)

    def action_purge(self) -> None:
        self.leave()
        RetentionActions(self).purge(self.chosen)

    def _with_memory(self, work: Callable[[MemoryDetail], Awaitable[None]]) -> None:
        """Reads it afresh, since the row has only a part of it."""
        if (row := self.current) is None:
            return

        async def run() -> None:
            await work(await self.session.call(SHOW, OneMemory(id=row.id)))

        self.leave()
        Job(self, run).start()
