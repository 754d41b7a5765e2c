"""What the countdowns and the archive share: memories that can be restored, forgotten or purged."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from app.tui.actions import Action
from app.tui.list_view import Done, ListView
from app.tui.section import OpenSection
from vault.model.display import counted
from vault.model.events import EventType
from vault.model.views import Retained
from vault.model.vocabulary import Level
from vault.operations.memory import FORGET, UNDO, OneOrMore
from vault.operations.retention import PURGE, RESTORE, SomeMemories
from widgets.detail_pane import Part
from widgets.form_dialog import FormField
from widgets.retention.dialogs import DestroyDialog
from widgets.retention.memories import described
from widgets.text import line

SET_ASIDE = ("archived", "forgotten")
CHANGES = frozenset(
    {kind for kind in EventType if kind.startswith("FACT_")}
    | {EventType.GRAPH_CHANGED, EventType.RETENTION_WARNING, EventType.POLICY_CHANGED, EventType.GC_RUN}
)
LEVEL = FormField("level", "Level", choices={"": "any"} | {level.value: level.value for level in Level})


class RetainedList(ListView[Retained]):
    ACTIONS: ClassVar[tuple[Action, ...]] = (
        Action("Retention", "restore", "r", "Restore", "Give archived or forgotten memories back to agents"),
        Action("Retention", "purge", "x", "Purge", "Erase them for good, after asking", in_footer=False),
        Action("Retention", "mark_all", "a", "Mark loaded", "Mark every row that is loaded", False, False),
    )
    RELOAD_ON = CHANGES
    DETAIL = "Outlook"
    IS_STACKED = True

    def key(self, item: Retained) -> str:
        return item.id

    def text(self, item: Retained) -> str:
        return item.text

    def detail(self, item: Retained) -> Sequence[Part]:
        return [described(item, self.session.clock())]

    def open(self, item: Retained) -> None:
        if item.state in ("due", "forgotten"):
            self.notify("Only this list shows it now. Extend or restore it to read all of it.")
        else:
            self.post_message(OpenSection("memories", item.id))

    def narrowing(self, limit: int, cursor: str | None) -> dict[str, object]:
        space = self.session.space and self.session.space.id
        return {"space": space, "query": self.words or None, "limit": limit, "cursor": cursor, **self.filters}

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "restore":
            return any(memory.state in SET_ASIDE for memory in self.chosen)
        return bool(self.chosen) if action == "purge" else super().check_action(action, parameters)

    def action_restore(self) -> None:
        self.act(self._restore)

    def action_purge(self) -> None:
        memories = self.chosen

        async def purge() -> Done:
            await self.session.call(PURGE, SomeMemories.parse({"ids": ids_of(memories)}))
            return Done(f"Purged {amount(memories)}.")

        warning = "A purge erases text, history and links for good. There is no undo."
        texts = [line(memory.text) for memory in memories]
        dialog = DestroyDialog(f"Purge {amount(memories)}?", texts, warning, "Purge")
        self.app.push_screen(dialog, lambda yes: self.perform(purge) if yes else None)

    async def forget(self, ids: list[str]) -> Done:
        await self.session.call(FORGET, OneOrMore.parse({"ids": ids}))
        return Done(f"Forgot {amount(ids)}.", partial(self._bring_back, ids))

    async def _bring_back(self, ids: list[str]) -> Done:
        await self.session.call(UNDO, OneOrMore.parse({"ids": ids}))
        return Done(f"Restored {amount(ids)}.")

    async def _restore(self, memories: list[Retained]) -> Done:
        archived, forgotten = ([each.id for each in memories if each.state == state] for state in SET_ASIDE)
        if archived:
            await self.session.call(RESTORE, SomeMemories.parse({"ids": archived}))
        if forgotten:
            await self._bring_back(forgotten)

        async def forget_again() -> Done:
            return Done((await self.forget(forgotten)).said)

        # Only time puts a memory in the archive.
        return Done(f"Restored {amount(archived + forgotten)}.", None if archived else forget_again)


def ids_of(memories: Sequence[Retained]) -> list[str]:
    return [memory.id for memory in memories]


def amount(memories: Sequence[object]) -> str:
    return counted(len(memories), "memory", "memories")
