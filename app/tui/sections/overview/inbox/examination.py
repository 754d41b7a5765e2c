"""The slow half of the Inbox: the newest facts, examined a few at a time and then kept current."""

import asyncio
from collections.abc import Callable, Collection

from app.tui.session import Session
from vault.operations.inbox import DOUBTS, FACTS_A_CALL, Dispute, Doubts, DoubtsRequest, StaleFact

DEPTH = 1000
"""How many facts are examined unasked, and how many more at each asking."""


class Examination:
    """Of one space, or of all. `changed` is called whenever there is something new to show."""

    def __init__(self, session: Session, changed: Callable[[], None]) -> None:
        self.space = session.space.id if session.space else None
        self.found: dict[str, list[Dispute | StaleFact]] = {}
        """By the fact that was examined. One stays when it is settled, since that may be taken back."""
        self.notes: dict[str, None] = {}
        self.examined = self.left = 0
        self._session, self._changed = session, changed
        self._depth = DEPTH
        self._span: tuple[int, int] | None = None
        self._must_restart = True
        self._turn = asyncio.Lock()

    @property
    def is_under_way(self) -> bool:
        return self._must_restart or (self.left > 0 and self.examined < self._depth)

    def restart(self) -> None:
        """No event tells of a change in a worktree. What was found stays until it is examined again."""
        self._must_restart = True

    def deepen(self) -> None:
        self._depth = self.examined + DEPTH

    async def catch_up(self, is_wanted: Callable[[], bool]) -> None:
        await self.again(list(self.found))
        if self._span is not None and not self._must_restart:
            newer = await self._ask(DoubtsRequest(space=self.space, after=self._span[1]))
            self._take(newer)
            # A flood of new facts leaves a gap.
            self._must_restart |= newer.left > 0
        if self._span is None or self._must_restart:
            newest = await self._ask(DoubtsRequest(space=self.space))
            self._must_restart, self._span, self.examined, self.notes = False, None, 0, {}
            self.left = newest.left
            self._take(newest)
        while self._span and self.is_under_way and not self._must_restart and is_wanted():
            older = await self._ask(DoubtsRequest(space=self.space, before=self._span[0]))
            self.left = older.left
            self._take(older)

    async def again(self, ids: list[str]) -> None:
        for start in range(0, len(ids), FACTS_A_CALL):
            some = ids[start : start + FACTS_A_CALL]
            await self._ask(DoubtsRequest(space=self.space, ids=some), some)
            self._changed()

    async def _ask(self, request: DoubtsRequest, ids: Collection[str] = ()) -> Doubts:
        # In turn, so that an earlier answer never overwrites a later one.
        async with self._turn:
            reply = await self._session.run(self._session.reviewer.call_aside, DOUBTS, request)
        self.found |= {fact: [] for fact in (*ids, *reply.examined) if fact in self.found}
        for dispute in reply.disputes:
            self.found.setdefault(dispute.newer.id, []).append(dispute)
        for stale in reply.stale:
            self.found.setdefault(stale.fact.id, []).append(stale)
        return reply

    def _take(self, reply: Doubts) -> None:
        if reply.span:
            ends = (*reply.span, *(self._span or ()))
            self._span = min(ends), max(ends)
        self.examined += len(reply.examined)
        self.notes |= dict.fromkeys(reply.notes)
        self._changed()
