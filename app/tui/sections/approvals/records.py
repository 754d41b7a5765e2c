"""The two lists under the queue: grants that stand, and requests that have ended."""

from collections.abc import Mapping

from textual.content import Content
from textual.widgets.option_list import Option

from app.tui.background import Job
from app.tui.session import Session
from vault.model.approvals import Grant, PastRequest
from vault.operations.approvals import HISTORY, LIST_GRANTS, REVOKE, HistoryRequest, OneApproval
from vault.operations.base import Nothing
from widgets.approvals.records import grant_row, past_row
from widgets.memories.dialogs import ConfirmDialog
from widgets.row_list import RowList

PAGE = 50
_MOST_AT_ONCE = 1000


class _Lines(RowList):
    """Rows of one line need no rule between them."""

    def extend(self, rows: Mapping[str, Content]) -> None:
        self.add_options(Option(row, id=key) for key, row in rows.items())


class Grants(_Lines):
    BORDER_TITLE = "Standing grants"
    ONE = "Grant"
    IF_NONE = (
        "No grant stands",
        "Approve a request for a time, with t, and it is listed here until it ends.",
    )

    def __init__(self, session: Session) -> None:
        super().__init__(id="grants", classes="pane")
        self._session = session
        self._grants: dict[str, Grant] = {}
        self.reading = Job(self, self._load)

    @property
    def selected(self) -> Grant | None:
        return self._grants.get(self.current_id or "")

    def draw(self) -> None:
        now = self._session.clock()
        self.show({key: grant_row(each, now) for key, each in self._grants.items() if now < each.expires_at})
        self.border_subtitle = str(self.option_count or "none")
        self.set_class(not self.option_count, "-none")

    def revoke(self) -> None:
        if (grant := self.selected) is None or not self.screen.is_active:
            return

        async def work() -> None:
            await self._session.call(REVOKE, OneApproval(id=grant.id))
            self.notify("Revoked.")

        subject, effect = f"{grant.agent}: {grant.title}", "The agent has to ask you again."
        dialog = ConfirmDialog("Revoke this grant?", subject, effect, "Revoke")
        self.app.push_screen(dialog, lambda sure: Job(self, work).start() if sure else None)

    async def _load(self) -> None:
        grants = (await self._session.call(LIST_GRANTS, Nothing())).grants
        self._grants = {grant.id: grant for grant in sorted(grants, key=lambda grant: grant.expires_at)}
        self.draw()


class Past(_Lines):
    BORDER_TITLE = "Past requests"
    ONE = "Past request"
    IF_NONE = ("No request has ended yet", "What you approve or deny, and what lapses, is listed here.")

    def __init__(self, session: Session) -> None:
        super().__init__(id="past", classes="pane")
        self._session = session
        self._requests: dict[str, PastRequest] = {}
        self._wanted = PAGE
        self._next: int | None = None
        self.reading = Job(self, self._load)

    @property
    def selected(self) -> PastRequest | None:
        return self._requests.get(self.current_id or "")

    def on_row_list_near_end(self) -> None:
        if self._next:
            self._wanted = len(self._requests) + PAGE
            self.reading.start()

    async def _load(self) -> None:
        """From the top, since an outcome can change: a grant is approved first and revoked later."""
        requests: dict[str, PastRequest] = {}
        before = None
        while (limit := min(self._wanted - len(requests), _MOST_AT_ONCE)) > 0:
            page = await self._session.call(HISTORY, HistoryRequest(limit=limit, before=before))
            requests |= {past.id: past for past in page.requests}
            if (before := page.next_before) is None:
                break
        self._requests, self._next = requests, before
        self.show({key: past_row(past) for key, past in requests.items()})
        self.border_subtitle = f"{len(requests):,}{'+' if before else ''}" if requests else "none"
