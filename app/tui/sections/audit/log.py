"""The audit log, a page at a time. A search or a check of the chain never holds up the app's other calls."""

from textual.content import Content

from app.tui.background import Job
from app.tui.sections.audit.filter_syntax import read_filter
from app.tui.sections.audit.view import JournalView
from app.tui.session import Session
from vault.errors import Invalid, Limit
from vault.model.display import counted
from vault.operations.audit import AUDIT, VERIFY_AUDIT, AuditRequest, ChainState, VerifyRequest
from widgets.audit.journal import Journal, JournalEntry

PAGE = 100
_POLL_SECONDS = 2


class LogView(JournalView):
    KEY = "a"
    TITLE = "Audit log"

    def __init__(self, session: Session) -> None:
        super().__init__(
            session, Journal("Newest first", "Filter: words, event:denied, agent:NAME, since:2h")
        )
        self._listed: tuple[str, str | None] | None = None
        self._request = AuditRequest()
        self._entries: list[JournalEntry] = []
        self._read_to = 0
        self._has_older = self._wants_older = False
        self._ticks = 0
        self._chain: ChainState | None = None
        self._awaits_first_page = True
        self._is_verifying = False
        self._check = VerifyRequest()
        self._verifying = Job(self, self._verify)

    @property
    def state(self) -> Content:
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

    def offers(self, action: str) -> bool:
        return action == "verify" or super().offers(action)

    def tick(self) -> None:
        # Some entries, such as a refusal, come with no event.
        self._ticks += 1
        if self._ticks % _POLL_SECONDS == 0:
            self.reload()

    def on_row_list_near_end(self) -> None:
        self._wants_older = True
        self.reload()

    def action_verify(self, *, resume: bool = False) -> None:
        self._is_verifying, self._check = True, VerifyRequest(resume=resume)
        self.post_message(self.Changed())
        self._verifying.start()

    async def load(self) -> None:
        wanted = (self.journal.filter.value.strip(), self.session.space.id if self.session.space else None)
        newest = (await self.session.call(AUDIT, AuditRequest(limit=1))).entries
        end = newest[0].seq if newest else 0
        try:
            if wanted != self._listed or (end - self._read_to > PAGE and not self.journal.rows.highlighted):
                await self._load_afresh(wanted, end)
            elif end > self._read_to:
                await self._load_newer(end)
        except (Invalid, Limit) as error:
            self.journal.show_problem(error.message)
            return
        if self._wants_older and self._has_older:
            older, self._has_older = await self._page(before=self._entries[-1].number)
            self._entries += older
            self.journal.extend(older)
        self._wants_older = False
        if self._awaits_first_page:
            # Only now, so that a long check doesn't slow the page down.
            self._awaits_first_page = False
            self.action_verify(resume=True)
        self.journal.show_problem("")
        self.journal.show_count(f"{len(self._entries):,}{'+' * self._has_older}")
        self.post_message(self.Changed())

    async def _load_afresh(self, wanted: tuple[str, str | None], end: int) -> None:
        text, space = wanted
        self._listed = None
        self._request = read_filter(text, self.session.clock()).model_copy(update={"space": space})
        self._entries, self._has_older = await self._page(before=end + 1)
        self._listed, self._read_to, self._wants_older = wanted, end, False
        self._show(from_top=True)

    async def _load_newer(self, end: int) -> None:
        newer, more = await self._page(after=self._read_to, before=end + 1)
        self._read_to = newer[0].number if more else end
        self._entries = newer + self._entries
        if len(self._entries) > 3 * PAGE and not self.journal.rows.highlighted:
            self._entries, self._has_older = self._entries[:PAGE], True
        self._show(from_top=False)

    def _show(self, *, from_top: bool) -> None:
        nothing = ("Nothing matches", "Try other words, or press `esc` to see everything.")
        if not self.journal.filter.value.strip():
            nothing = ("Nothing is on record yet", "Requests, decisions and reads of secrets are kept here.")
        self.journal.show(self._entries, nothing, from_top=from_top)

    async def _page(self, **place: int) -> tuple[list[JournalEntry], bool]:
        request = self._request.model_copy(update={**place, "limit": PAGE})
        reply = await self.session.run(self.session.reviewer.call_aside, AUDIT, request)
        places = await self.places({entry.space for entry in reply.entries})
        return [
            JournalEntry(
                each.seq, each.at, each.event, each.agent, each.memory, places[each.space], each.details
            )
            for each in reversed(reply.entries)
        ], reply.more

    async def _verify(self) -> None:
        self._chain = None
        try:
            self._chain = await self.session.run(self.session.reviewer.call_aside, VERIFY_AUDIT, self._check)
        finally:
            self._is_verifying = False
            self.post_message(self.Changed())
