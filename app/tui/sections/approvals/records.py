"""Grants that stand, and requests that have ended."""

from collections.abc import Sequence

from app.tui.actions import Action
from app.tui.list_view import Done
from app.tui.section import OpenSection
from app.tui.whole_list import WholeList
from vault.model.approvals import Grant, PastRequest
from vault.model.display import counted
from vault.operations.approvals import HISTORY, LIST_GRANTS, REVOKE, HistoryRequest, OneApproval
from vault.operations.base import Nothing
from widgets.approvals.records import facets_of, grant_columns, in_words, past_columns, record_fields
from widgets.detail_pane import Part
from widgets.fields import labelled
from widgets.form_dialog import Values
from widgets.line_table import Column
from widgets.retention.dialogs import DestroyDialog
from widgets.text import line

_SEARCHED_A_STEP = 500


class Grants(WholeList[Grant]):
    NAME = "grants"
    TITLE = "Grants"
    DETAIL = "Grant"
    SEARCH = "Search the grants"
    ABOUT = "What you have approved for a time, until it ends or you revoke it."
    ACTIONS = (Action("Approvals", "revoke", "r", "Revoke", "End the grants now, after asking"),)
    LACKS = frozenset({"undo", "file", "graph"})

    def columns(self) -> Sequence[Column[Grant]]:
        return grant_columns(self.session.clock)

    def key(self, item: Grant) -> str:
        return item.id

    def text(self, item: Grant) -> str:
        return in_words(item)

    def facets(self, item: Grant) -> Values:
        return facets_of(item)

    def detail(self, item: Grant) -> Sequence[Part]:
        return [labelled(record_fields(item, self.session.clock()))]

    def nothing(self) -> tuple[str, str]:
        return (
            "No grant stands",
            "Approve a request for a time, with `t`, and it is listed here until it ends.",
        )

    async def everything(self) -> Sequence[Grant]:
        grants, now = (await self.session.call(LIST_GRANTS, Nothing())).grants, self.session.clock()
        return sorted((each for each in grants if now < each.expires_at), key=lambda each: each.expires_at)

    def queue_changed(self) -> None:
        self.reload()

    def tick(self) -> None:
        self.table.refresh()
        if any(grant.expires_at <= self.session.clock() for grant in self.table.items):
            self.reload()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.chosen) if action == "revoke" else super().check_action(action, parameters)

    def action_revoke(self) -> None:
        grants = self.chosen
        amount = counted(len(grants), "grant")

        async def revoke() -> Done:
            for grant in grants:
                await self.session.call(REVOKE, OneApproval(id=grant.id))
            if not await self.everything() and self.is_on_show:
                self.post_message(OpenSection("approvals/queue"))
            return Done(f"Revoked {amount}.")

        lines = [line(f"{grant.agent}: {grant.title}") for grant in grants]
        dialog = DestroyDialog(f"Revoke {amount}?", lines, "The agent has to ask you again.", "Revoke")
        self.app.push_screen(dialog, lambda yes: self.perform(revoke) if yes else None)


class PastRequests(WholeList[PastRequest]):
    """Paged, unlike its base: a search reads on until it has filled the page."""

    NAME = "past"
    TITLE = "Past"
    DETAIL = "Past request"
    SEARCH = "Search past requests"
    ABOUT = "The requests that have ended, newest first, and how each ended."
    LACKS = frozenset({"undo", "file", "graph"})

    def columns(self) -> Sequence[Column[PastRequest]]:
        return past_columns(self.session.clock)

    def key(self, item: PastRequest) -> str:
        return item.id

    def text(self, item: PastRequest) -> str:
        return in_words(item) + (f"\n{item.note}" if item.note else "")

    def facets(self, item: PastRequest) -> Values:
        return {"outcome": item.outcome} | facets_of(item)

    def detail(self, item: PastRequest) -> Sequence[Part]:
        return [labelled(record_fields(item, self.session.clock()))]

    def nothing(self) -> tuple[str, str]:
        return "No request has ended yet", "What you approve or deny, and what lapses, is listed here."

    def queue_changed(self) -> None:
        self.reload()

    async def everything(self) -> Sequence[PastRequest]:
        """The newest, from which the filter's choices come."""
        return (await self.session.call(HISTORY, HistoryRequest(limit=_SEARCHED_A_STEP))).requests

    async def fetch(self, limit: int, cursor: str | None) -> tuple[Sequence[PastRequest], str | None]:
        limit = _SEARCHED_A_STEP if self.words or self.filters else limit
        asked = HistoryRequest(
            by=self.filters.get("agent"), limit=limit, before=int(cursor) if cursor else None
        )
        page = await self.session.call(HISTORY, asked)
        following = None if page.next_before is None else str(page.next_before)
        return [past for past in page.requests if self.matches(past)], following
