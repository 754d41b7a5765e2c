"""The two lists under the queue: grants that stand, and requests that have ended."""

from app.tui.background import Job, if_confirmed
from app.tui.pager import Pager
from app.tui.session import Session
from vault.model.approvals import Grant, PastRequest
from vault.operations.approvals import HISTORY, LIST_GRANTS, REVOKE, HistoryRequest, OneApproval
from vault.operations.base import Nothing
from widgets.approvals.records import grant_row, past_row
from widgets.memories.dialogs import ConfirmDialog
from widgets.row_list import RowList


class Grants(RowList):
    BORDER_TITLE = "Standing grants"
    ONE = "Grant"
    IF_NONE = (
        "No grant stands",
        "Approve a request for a time, with t, and it is listed here until it ends.",
    )

    def __init__(self, session: Session) -> None:
        super().__init__(ruled=False, id="grants", classes="pane")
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
        self.app.push_screen(dialog, if_confirmed(self, work))

    async def _load(self) -> None:
        grants = (await self._session.call(LIST_GRANTS, Nothing())).grants
        self._grants = {grant.id: grant for grant in sorted(grants, key=lambda grant: grant.expires_at)}
        self.draw()


class PastRequests(RowList):
    BORDER_TITLE = "Past requests"
    ONE = "Past request"
    IF_NONE = ("No request has ended yet", "What you approve or deny, and what lapses, is listed here.")

    def __init__(self, session: Session) -> None:
        super().__init__(ruled=False, id="past", classes="pane")
        self._session = session
        self.pager = Pager(self, self._fetch, lambda past: past.id, self._draw)

    @property
    def selected(self) -> PastRequest | None:
        return self.pager.items.get(self.current_id or "")

    def on_row_list_near_end(self) -> None:
        self.pager.more()

    async def _fetch(self, limit: int, cursor: str | None) -> tuple[list[PastRequest], str | None]:
        page = await self._session.call(
            HISTORY, HistoryRequest(limit=limit, before=int(cursor) if cursor else None)
        )
        return page.requests, None if page.next_before is None else str(page.next_before)

    def _draw(self, _is_new: bool) -> None:
        requests = self.pager.items
        self.show({key: past_row(past) for key, past in requests.items()})
        self.border_subtitle = f"{len(requests):,}{'+' if self.pager.cursor else ''}" if requests else "none"
