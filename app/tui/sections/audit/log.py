"""The audit log, a page at a time. A search or a check of the chain never holds up the app's other calls."""

from dataclasses import dataclass

from textual.content import Content

from app.tui.actions import Action
from app.tui.background import Job
from app.tui.sections.audit.journal import JournalView, Page, page_of
from app.tui.session import Session
from vault.model.display import counted
from vault.operations.audit import AUDIT, VERIFY_AUDIT, AuditRequest, ChainState, VerifyRequest
from widgets.audit.journal import JournalEntry
from widgets.text import dotted

_POLL_SECONDS = 2


@dataclass(frozen=True)
class _Search:
    """A search as far as entry `end`. It may have read the whole log, so it is carried on, not repeated."""

    listing: object
    end: int
    page: Page


class LogView(JournalView):
    NAME = "log"
    TITLE = "Audit log"
    ABOUT = (
        "The tamper-evident record of who asked for what. It holds no content: a title is looked up when "
        "it is shown, and is not searched. Enter on an entry opens its memory."
    )
    ACTIONS = (Action("Audit", "verify", "V", "Verify chain", "Check the whole audit log again"),)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._searched: _Search | None = None
        self._read_to = 0
        self._chain: ChainState | None = None
        self._awaits_first_page = True
        self._is_verifying = False
        self._check = VerifyRequest()
        self._verifying = Job(self, self._verify)
        self._polling = Job(self, self._poll)

    def nothing(self) -> tuple[str, str]:
        return "Nothing is on record yet", "Requests, decisions and reads of secrets are kept here."

    @property
    def state(self) -> Content:
        # A broken chain comes before all else.
        parts = super().state, self._chain_state
        return dotted(*(reversed(parts) if self._chain and self._chain.broken else parts))

    @property
    def _chain_state(self) -> Content:
        if self._awaits_first_page:
            return Content()
        if self._is_verifying:
            return Content("… checking the chain")
        if self._chain is None:
            return Content.styled("! chain not checked", "$warning")
        if broken := self._chain.broken:
            return Content.styled(f"✗ chain broken: entry {broken.seq:,} {broken.problem}", "bold $error")
        sound = counted(self._chain.entries, "entry", "entries")
        if (newer := self._read_to - self._chain.entries) > 0:
            return Content.assemble((f"✓ chain intact: {sound}", "$verified"), f", {newer:,} since")
        return Content.styled(f"✓ chain intact: {sound}", "$verified")

    def tick(self) -> None:
        # Some entries, such as a refusal, come with no event.
        self._ticks += 1
        if self._ticks % _POLL_SECONDS == 0:
            self._polling.start()

    def leave(self) -> None:
        self._searched = None

    def action_verify(self, *, resume: bool = False) -> None:
        self._is_verifying, self._check = True, VerifyRequest(resume=resume)
        self.post_message(self.Changed())
        self._verifying.start()

    async def entries(self, wanted: AuditRequest, limit: int, before: int | None) -> Page:
        if before is not None:
            return await self._page(wanted, limit, before)
        listing, known, end = self.listing, self._searched, await self._end()
        if known and known.listing == listing and end - known.end <= limit:
            newer, _ = await self._page(wanted.model_copy(update={"after": known.end}), limit, end + 1)
            page = page_of([*newer, *known.page[0]], limit, has_older=known.page[1] is not None)
        else:
            page = await self._page(wanted, limit, end + 1)
        self._searched = _Search(listing, end, page) if self.words or self.filters else None
        self._read_to = end
        if self._awaits_first_page:
            # Only now, so that a long check doesn't slow the page down.
            self._awaits_first_page = False
            self.action_verify(resume=True)
        return page

    async def _end(self) -> int:
        newest = (await self.session.call(AUDIT, AuditRequest(limit=1))).entries
        return newest[0].seq if newest else 0

    async def _poll(self) -> None:
        if await self._end() > self._read_to:
            self.reload()

    async def _page(self, wanted: AuditRequest, limit: int, before: int) -> Page:
        request = wanted.model_copy(update={"before": before, "limit": limit, "titled": True})
        reply = await self.session.run(self.session.reviewer.call_aside, AUDIT, request)
        places = await self.places({entry.space for entry in reply.entries})
        entries = [
            JournalEntry(
                e.seq,
                e.at,
                e.event,
                e.agent,
                e.memory,
                places[e.space],
                e.details,
                reply.titles.get(e.memory or ""),
            )
            for e in reversed(reply.entries)
        ]
        return page_of(entries, limit, has_older=reply.more)

    async def _verify(self) -> None:
        self._chain = None
        try:
            self._chain = await self.session.run(self.session.reviewer.call_aside, VERIFY_AUDIT, self._check)
        finally:
            self._is_verifying = False
            self.post_message(self.Changed())
