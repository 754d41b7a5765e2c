"""Pinning, forgetting, bringing back, reverting and purging, of one memory or many."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from app.tui.list_view import Done
from app.tui.sections.memories.base_actions import MemoryActions
from vault.errors import Conflict
from vault.model.display import counted
from vault.model.views import Memory
from vault.operations.base import Operation
from vault.operations.feed import FEED, FeedRequest
from vault.operations.memory import FORGET, REMEMBER, REVERT, SHOW, UNDO, OneMemory, RememberRequest
from vault.operations.retention import LIST_RETENTION, LONGEST_PAGE, PIN, PURGE, UNPIN, RetentionRequest
from widgets.memories.dialogs import MemoryPicker, search_among
from widgets.memories.rows import undo_row


class RetentionActions(MemoryActions):
    async def pin(self, memories: Sequence[Memory]) -> Done:
        """Pins them, or unpins them if all are pinned."""
        ids = [memory.id for memory in memories]
        loose = [each for each in ids if not (await self.session.call(SHOW, OneMemory(id=each))).pinned]

        async def change(operation: Operation[Any, Any]) -> Done:
            await self._call_on(operation, loose or ids)
            return Done(f"{'Pinned' if operation is PIN else 'Unpinned'} {_counted(loose or ids)}.")

        do, undo = (PIN, UNPIN) if loose else (UNPIN, PIN)
        return Done((await change(do)).said, partial(change, undo))

    async def forget(self, memories: Sequence[Memory]) -> Done:
        return await self.forget_ids([memory.id for memory in memories])

    async def forget_ids(self, ids: list[str]) -> Done:
        return Done((await self.hide(ids)).said, partial(self.bring_back, ids))

    async def hide(self, ids: list[str]) -> Done:
        await self._call_on(FORGET, ids)
        return Done(f"Forgot {_counted(ids)}.")

    async def bring_back(self, ids: list[str]) -> Done:
        await self._call_on(UNDO, ids)
        return Done(f"Brought back {_counted(ids)}.", show=ids[0])

    async def reinstate(self, original: str) -> Done:
        reverted = await self.session.call(REVERT, OneMemory(id=original))
        return Done(" ".join(["The original is back.", *reverted.warnings]), show=reverted.id)

    async def revert(self, memories: Sequence[Memory]) -> Done:
        """Of several, it passes over those that are no correction."""
        reverted = []
        for memory in memories:
            try:
                reverted.append((memory, await self.session.call(REVERT, OneMemory(id=memory.id))))
            except Conflict:
                if memory is memories[-1] and not reverted:
                    raise

        async def undo() -> Done:
            for memory, reply in reversed(reverted):
                correction = reply.forgotten or memory.superseded_by or memory.id
                if reply.forgotten:
                    await self._call_on(UNDO, [correction])
                    continue
                for original in (reply.id, *reply.also):
                    await self.session.call(REMEMBER, RememberRequest(id=correction, supersedes=original))
            return Done("Corrected again.", show=correction)

        warnings = [warning for _, reply in reverted for warning in reply.warnings]
        said = f"Reverted {counted(len(reverted), 'correction')}."
        return Done(" ".join([said, *warnings]), undo, reverted[0][1].id)

    def purge(self, memories: Sequence[Memory]) -> None:
        ids = [memory.id for memory in memories]

        async def work() -> None:
            await self._call_on(PURGE, ids)
            self.view.did(Done(f"Purged {_counted(ids)}."))

        subject = " · ".join(memory.text[:200] for memory in memories[:5])
        effect = "Its history and all that was derived from it are erased too. This can't be undone."
        self.confirm(f"Purge {_counted(ids)} for good?", subject, effect, "Purge", work)

    async def offer_undo(self, space_id: str | None) -> None:
        """Offers what anyone has corrected or forgotten lately."""
        request = RetentionRequest(state=["forgotten"], space=space_id, limit=LONGEST_PAGE)
        page = await self.session.call(LIST_RETENTION, request)
        forgotten = page.memories
        while page.next_cursor:
            page = await self.session.call(
                LIST_RETENTION, request.model_copy(update={"cursor": page.next_cursor})
            )
            forgotten = [*forgotten, *page.memories][-LONGEST_PAGE:]
        offers = [(m.started_at, m.id, undo_row("forgotten", m.level, m.text)) for m in reversed(forgotten)]
        originals = set()
        feed = await self.session.call(FEED, FeedRequest(kinds=["corrected"], space=space_id))
        for entry in feed.entries:
            for item in entry.items:
                if item.state == "current" and item.replaced and item.replaced.state == "corrected":
                    originals.add(item.replaced.id)
                    row = undo_row("corrected", item.level, item.text, item.replaced.text)
                    offers.append((entry.at, item.replaced.id, row))
        if not offers:
            self.view.notify("Nothing has been corrected or forgotten lately.")
            return

        async def work(key: str) -> None:
            self.view.did(await (self.reinstate(key) if key in originals else self.bring_back([key])))

        rows = {key: row for _, key, row in sorted(offers, key=lambda offer: offer[0], reverse=True)}
        self.choose(MemoryPicker("Take back", search_among(rows)), work)

    async def _call_on(self, operation: Operation[Any, Any], ids: list[str]) -> None:
        for start in range(0, len(ids), LONGEST_PAGE):
            await self.session.call(operation, operation.request(ids=ids[start : start + LONGEST_PAGE]))


def _counted(ids: list[str]) -> str:
    return counted(len(ids), "memory", "memories")
