"""Answering requests. A decision applies to the case that its dialog showed, whatever the queue does."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.content import Content
from textual.message import Message
from textual.widgets import Button

from app.tui.actions import Action
from app.tui.background import Job
from app.tui.session import Session
from app.tui.whole_list import WholeList
from vault.errors import NotFound, Rejected
from vault.model.approvals import GONE_NOTICE, Approval
from vault.model.cards import client_of, once
from vault.model.display import printable
from vault.operations.approvals import DENY, HISTORY, DenyRequest, HistoryRequest
from widgets.approvals.card import Answers, request_card
from widgets.approvals.case import Case, request_columns
from widgets.approvals.dialogs import ApproveDialog, Decision, DecisionDialog, DenyDialog, GrantDialog
from widgets.approvals.records import facets_of, in_words
from widgets.detail_pane import Part
from widgets.form_dialog import Values
from widgets.line_table import Column
from widgets.times import span

_RECENT = 5
_DIALOGS = {"approve": ApproveDialog, "grant": GrantDialog}


class AllAnswered(Message):
    """The person has answered the last request that waited."""


class Queue(WholeList[Approval]):
    DEFAULT_CSS = """
    Queue {
        .panes > #queue-rows { height: auto; max-height: 35%; }
        &.-stacked .panes > DetailPane.pane { height: 1fr; }
        &.-empty .panes > #queue-rows { height: 0; }
        &.-empty Answers { display: none; }
    }
    """
    NAME = "queue"
    TITLE = "Waiting"
    DETAIL = "Request"
    SEARCH = "Search the requests"
    ABOUT = (
        "An agent reads a secret only after you approve, one request at a time. Each answer asks again "
        "and starts on no: choose with the arrow keys or the mouse, then press enter."
    )
    ACTIONS = (
        Action("Approvals", "approve", "a", "Approve once", "Let the agent read this one time"),
        Action("Approvals", "grant", "t", "For a time", "Approve for a time, or while the client runs"),
        Action("Approvals", "deny", "d", "Deny", "Refuse, with a note for the agent if you like"),
    )
    LACKS = frozenset({"mark", "mark_all", "undo", "file", "graph"})
    IS_STACKED = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._cases: dict[str, Case] = {}
        self._notes: dict[str, str] = {}
        """What was typed for the agent, in a denial that was then left."""
        self._answers = Answers()

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield self._answers

    def columns(self) -> Sequence[Column[Approval]]:
        return request_columns(self.session.clock)

    def key(self, item: Approval) -> str:
        return item.id

    def text(self, item: Approval) -> str:
        return in_words(item)

    def facets(self, item: Approval) -> Values:
        return facets_of(item)

    async def everything(self) -> Sequence[Approval]:
        return self.session.queue

    def nothing(self) -> tuple[str, str]:
        advice = "When an agent asks to read a secret, the bell rings and its request appears here."
        return "Nothing is waiting for you", advice

    def detail(self, item: Approval) -> Sequence[Part]:
        if case := self._cases.get(item.id):
            return request_card(case, self.session.clock())
        return [Content.styled("Verifying…", "$muted")]

    async def full_detail(self, item: Approval) -> Sequence[Part] | None:
        await self._examine(item)
        self._answers.offer(lambda action: self.check_action(action, ()))
        self._keys.refresh()
        return self.detail(item)

    def reload(self) -> None:
        self._cases.clear()
        waiting = {request.id for request in self.session.queue}
        self._notes = {key: note for key, note in self._notes.items() if key in waiting}
        super().reload()

    def leave(self) -> None:
        """Whoever comes back has most likely been called by a request, which nothing may hide."""
        self.filters = {}
        self._search.clear()
        self._search.remove_class("-in-use")
        self.zoom(False)

    def queue_changed(self) -> None:
        self.reload()
        dialog = self.app.screen
        if isinstance(dialog, DecisionDialog) and not self._is_waiting(dialog.case.request):
            dialog.action_decline()
            self.notify("That request has lapsed, or was answered elsewhere.", severity="warning")

    def tick(self) -> None:
        self.table.refresh()

    async def on_button_pressed(self, event: Button.Pressed) -> None:
        await self.run_action(event.button.name or "")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action not in ("approve", "grant", "deny"):
            return super().check_action(action, parameters)
        if (request := self.current) is None or (action, request.kind) == ("grant", "export"):
            return False
        case = self._cases.get(request.id)
        return action == "deny" or case is None or case.refusal is None

    def action_approve(self) -> None:
        self._ask("approve")

    def action_grant(self) -> None:
        self._ask("grant")

    def action_deny(self) -> None:
        self._ask("deny")

    def _is_waiting(self, request: Approval) -> bool:
        return any(each.id == request.id for each in self.session.queue)

    def _ask(self, answer: str) -> None:
        if (request := self.current) is None:
            return

        async def examine_first() -> None:
            if case := await self._examine(request):
                self._open_dialog(answer, case)

        if case := self._cases.get(request.id):
            self._open_dialog(answer, case)
        else:
            Job(self, examine_first).start()

    def _open_dialog(self, answer: str, case: Case) -> None:
        if not (self.screen.is_active and self.is_on_show) or (case.refusal and answer != "deny"):
            return
        key = case.request.id
        dialog = DenyDialog(case, self._notes.get(key, "")) if answer == "deny" else _DIALOGS[answer](case)

        def decided(decision: Decision | None) -> None:
            if isinstance(dialog, DenyDialog):
                self._notes[key] = dialog.note.value
            if decision:
                Job(self, partial(self._carry_out, case, decision)).start()

        self.app.push_screen(dialog, decided)

    async def _examine(self, request: Approval) -> Case | None:
        try:
            case = Case(*await self.session.run(self.session.reviewer.examine, request.id))
        except (Rejected, NotFound) as error:
            if not self._is_waiting(request):
                return None
            case = Case(request, refusal=error.message)
        asked = HistoryRequest(by=case.request.agent, limit=_RECENT)
        case = replace(case, recent=tuple((await self.session.call(HISTORY, asked)).requests))
        self._cases[request.id] = case
        return case

    async def _carry_out(self, case: Case, decision: Decision) -> None:
        request = case.request
        if decision.approved:
            approve, extent = self.session.reviewer.approve, (decision.duration, decision.while_client_runs)
            if (await self.session.run(approve, request.id, case.secret, *extent)).gone:
                self.notify(GONE_NOTICE, severity="warning")
            outcome = (
                f"Approved for {span(decision.duration) if decision.duration else f'one {once(request)[0]}'}"
            )
            if decision.while_client_runs:
                outcome = f"Approved while {client_of(request)} runs"
        else:
            await self.session.call(DENY, DenyRequest(id=request.id, note=decision.note))
            outcome = "Denied"
        self.notify(printable(f"{outcome}: {request.agent}", one_line=True), markup=False)
        if all(each.id == request.id for each in self.session.queue):
            self.post_message(AllAnswered())
