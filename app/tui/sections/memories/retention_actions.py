"""Pinning, forgetting, bringing back, reverting and purging."""

from app.tui.sections.memories.base_actions import MemoryActions
from vault.model.views import MemoryDetail
from vault.operations.memory import FORGET, REVERT, UNDO, OneMemory, OneOrMore
from vault.operations.retention import (
    LIST_RETENTION,
    LONGEST_PAGE,
    PIN,
    PURGE,
    UNPIN,
    RetentionRequest,
    SomeMemories,
)
from widgets.memories.dialogs import MemoryPicker, search_among
from widgets.memories.rows import forgotten_row
from widgets.times import span


class RetentionActions(MemoryActions):
    async def pin(self, memory: MemoryDetail) -> None:
        await self.session.call(UNPIN if memory.pinned else PIN, SomeMemories(ids=[memory.id]))
        self.done("Unpinned: its countdown runs again." if memory.pinned else "Pinned.")

    async def forget(self, memory: MemoryDetail) -> None:
        async def work() -> None:
            until = (await self.session.call(FORGET, OneOrMore(id=memory.id))).undo_until
            self.done(f"Forgotten. For {span(until - self.session.clock())}, u brings it back.")

        self.confirm("Forget this?", memory, "It is hidden at once. You can undo that.", "Forget", work)

    async def revert(self, memory: MemoryDetail) -> None:
        async def work() -> None:
            reverted = await self.session.call(REVERT, OneMemory(id=memory.id))
            self.done(" ".join(["The original is back.", *reverted.warnings]), reverted.id)

        if memory.superseded_by:
            question, effect = "Bring this wording back?", "Its correction is forgotten."
        else:
            question, effect = "Take this correction back?", "The original returns, and this is forgotten."
        self.confirm(question, memory, f"{effect} You can undo that.", "Revert", work)

    async def purge(self, memory: MemoryDetail) -> None:
        async def work() -> None:
            await self.session.call(PURGE, SomeMemories(ids=[memory.id]))
            self.done("Purged.")

        effect = "It is erased with its history and all that was derived from it. This can't be undone."
        self.confirm("Purge this for good?", memory, effect, "Purge", work)

    async def undo(self, space_id: str | None) -> None:
        request = RetentionRequest(state=["forgotten"], space=space_id, limit=LONGEST_PAGE)
        page = await self.session.call(LIST_RETENTION, request)
        forgotten = page.memories
        while page.next_cursor:
            page = await self.session.call(
                LIST_RETENTION, request.model_copy(update={"cursor": page.next_cursor})
            )
            forgotten = [*forgotten, *page.memories][-LONGEST_PAGE:]
        if not forgotten:
            self.section.notify("Nothing has been forgotten lately.")
            return

        async def work(memory_id: str) -> None:
            self.done("Brought back.", (await self.session.call(UNDO, OneOrMore(id=memory_id))).id)

        rows = {memory.id: forgotten_row(memory, page.now) for memory in reversed(forgotten)}
        self.choose(MemoryPicker("Bring back", search_among(rows)), work)
