"""The Memories section: the browser, and what each key does in it."""

from collections.abc import Awaitable, Callable
from functools import partial

from app.tui.background import Job
from app.tui.section import OpenSection
from app.tui.sections.memories import keys
from app.tui.sections.memories.base_actions import MemoryActions
from app.tui.sections.memories.browser import Browser
from app.tui.sections.memories.edit_actions import EditActions
from app.tui.sections.memories.filters import Filters
from app.tui.sections.memories.link_actions import LinkActions
from app.tui.sections.memories.retention_actions import RetentionActions
from vault.model.events import EventType
from vault.model.graph import SUPERSEDES
from vault.model.views import MemoryDetail
from vault.model.vocabulary import NodeType
from vault.operations.base import Nothing
from vault.operations.memory import SHOW, OneMemory
from vault.operations.status import SPACES
from widgets.form_dialog import Values

_NEEDS: dict[str, Callable[[MemoryDetail], object]] = {
    "unmask": lambda memory: memory.sealed,
    "correct": lambda memory: memory.type is NodeType.FACT and not memory.superseded_by,
    "revert": lambda memory: memory.superseded_by or any(link.type == SUPERSEDES for link in memory.links),
    **dict.fromkeys(("follow", "unlink"), lambda memory: memory.links),
    **dict.fromkeys(("graph", "link", "reclassify", "pin", "forget", "purge"), lambda memory: True),
}


class MemoriesView(Browser):
    NAME = "memories"
    TITLE = keys.TITLE
    ABOUT = "All that your agents remember, in every project, newest first. Search by keyword or by meaning."
    ACTIONS = keys.ACTIONS
    FIRST_FOCUS = "RowList"
    RELOAD_ON = frozenset(
        {EventType.FACT_STORED, EventType.FACT_CHANGED, EventType.GRAPH_CHANGED, EventType.INDEX_REBUILT}
    )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "search":
            return self.screen.focused is not self._search
        if action == "clear":
            return bool(self._unmasked or self._search.value or self._search.has_focus or self._filters)
        if action == "back":
            return bool(self._trail or self._visited)
        if action in _NEEDS:
            return bool(self._detail.memory and _NEEDS[action](self._detail.memory))
        return True

    def on_option_list_option_selected(self) -> None:
        # Enter, or a click on the row that is already on show.
        if self._detail.memory and self._detail.memory.id == self._subject and self._detail.memory.links:
            self.action_follow()

    def action_search(self) -> None:
        self.screen.set_focus(self._search)

    def action_clear(self) -> None:
        if self._unmasked:
            self.leave()
        elif self._search.value or self._search.has_focus:
            self._search.clear()
            self._list.focus()
        else:
            self._filters = Filters()
            self.search_again()

    def action_unmask(self) -> None:
        if self._unmasked:
            self.leave()
        else:
            self._unmasking.start()

    def action_filter(self) -> None:
        Job(self, self._ask_for_filters).start()

    def action_back(self) -> None:
        if self._trail:
            self._go_to(self._trail.pop())
        else:
            self.search_again()

    def action_graph(self) -> None:
        self.post_message(OpenSection("graph", self._subject))

    def action_add(self) -> None:
        Job(self, partial(EditActions(self).add, self._space.id if self._space else None)).start()

    def action_undo(self) -> None:
        Job(self, partial(RetentionActions(self).undo, self._space.id if self._space else None)).start()

    def action_correct(self) -> None:
        self._with_memory(EditActions(self).correct)

    def action_reclassify(self) -> None:
        self._with_memory(EditActions(self).reclassify)

    def action_link(self) -> None:
        self._with_memory(LinkActions(self).link)

    def action_unlink(self) -> None:
        self._with_memory(LinkActions(self).unlink)

    def action_follow(self) -> None:
        self._with_memory(LinkActions(self).follow)

    def action_pin(self) -> None:
        self._with_memory(RetentionActions(self).pin)

    def action_forget(self) -> None:
        self._with_memory(RetentionActions(self).forget)

    def action_revert(self) -> None:
        self._with_memory(RetentionActions(self).revert)

    def action_purge(self) -> None:
        self._with_memory(RetentionActions(self).purge)

    def _with_memory(self, work: Callable[[MemoryDetail], Awaitable[None]]) -> None:
        """Reads it afresh, since after a quick move the pane may still show the row before."""
        if (subject := self._subject) is None:
            return

        async def run() -> None:
            await work(await self.session.call(SHOW, OneMemory(id=subject)))

        self.leave()
        Job(self, run).start()

    async def _ask_for_filters(self) -> None:
        spaces = (await self.session.call(SPACES, Nothing())).spaces

        async def apply(values: Values) -> None:
            self._filters = Filters.entered(values, spaces)
            self.search_again()

        MemoryActions(self).form("Show only", self._filters.entries(spaces), "Apply", apply)
