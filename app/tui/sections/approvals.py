"""Answering requests. A decision applies to the case that its dialog showed, whatever the queue does."""

from functools import partial

from textual.app import ComposeResult
from textual.widgets import Button

from app.tui.actions import Action, bindings
from app.tui.background import Job
from app.tui.section import Section
from app.tui.session import Session
from vault.errors import NotFound, Rejected
from vault.model.display import printable
from vault.operations.approvals import DENY, DenyRequest
from widgets.approvals.card import RequestCard
from widgets.approvals.case import Case, request_row
from widgets.approvals.dialogs import ApproveDialog, Decision, DecisionDialog, DenyDialog, GrantDialog
from widgets.row_list import RowList
from widgets.times import span


class Approvals(Section):
    DEFAULT_CSS = """
    Approvals {
        layout: horizontal;
        RowList { width: 3fr; }
        RequestCard { width: 5fr; }
    }
    """
    NAME = "approvals"
    TITLE = "Approvals"
    ABOUT = (
        "An agent reads a secret only after you approve. Each answer asks again and starts on no: "
        "choose with the arrow keys or the mouse, then press enter."
    )
    ACTIONS = (
        Action(TITLE, "approve", "a", "Approve once", "Let the agent read this one time"),
        Action(TITLE, "grant", "t", "For a time", "Approve this agent's reads of it for a time"),
        Action(TITLE, "deny", "d", "Deny", "Refuse, with a note for the agent if you like"),
    )
    BINDINGS = bindings(ACTIONS)
    FIRST_FOCUS = "RowList"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._list = RowList(classes="pane")
        self._list.border_title = "Waiting"
        self._card = RequestCard(classes="pane")
        self._examining = Job(self, self._examine)

    def compose(self) -> ComposeResult:
        yield self._list
        yield self._card

    def reload(self) -> None:
        self.tick()
        self._examining.start()

    def queue_changed(self) -> None:
        self.reload()
        dialog = self.app.screen
        if isinstance(dialog, DecisionDialog) and not self._is_waiting(dialog.case):
            dialog.action_decline()
            self.notify("That request has lapsed, or was answered elsewhere.", severity="warning")

    def tick(self) -> None:
        now = self.session.clock()
        self._list.show({request.id: request_row(request, now) for request in self.session.queue})
        self._list.border_subtitle = str(len(self.session.queue))
        self._card.show(self._card.case if self.session.queue else None, now)

    def on_option_list_option_highlighted(self) -> None:
        self._examining.start()

    async def on_button_pressed(self, event: Button.Pressed) -> None:
        await self.run_action(event.button.name or "")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        case = self._card.case
        if case is None or case.request.id != self._list.current_id:
            return False
        if action == "grant" and case.request.kind == "export":
            return False
        return action == "deny" or case.refusal is None

    def action_approve(self) -> None:
        self._ask(ApproveDialog)

    def action_grant(self) -> None:
        self._ask(GrantDialog)

    def action_deny(self) -> None:
        self._ask(DenyDialog)

    def _is_waiting(self, case: Case) -> bool:
        return any(request.id == case.request.id for request in self.session.queue)

    def _ask(self, dialog: type[ApproveDialog | GrantDialog | DenyDialog]) -> None:
        case = self._card.case
        if case is None or not self.screen.is_active:
            return

        def decided(decision: Decision | None) -> None:
            if decision:
                Job(self, partial(self._carry_out, case, decision)).start()

        self.app.push_screen(dialog(case), decided)

    async def _examine(self) -> None:
        request = next((each for each in self.session.queue if each.id == self._list.current_id), None)
        case = None
        if request:
            try:
                case = Case(*await self.session.run(self.session.reviewer.examine, request.id))
            except Rejected as error:
                case = Case(request, refusal=error.message)
            except NotFound as error:
                case = Case(request, refusal=error.message) if request in self.session.queue else None
        self._card.show(case, self.session.clock())
        self.refresh_bindings()

    async def _carry_out(self, case: Case, decision: Decision) -> None:
        request = case.request
        if decision.approved:
            await self.session.run(self.session.reviewer.approve, request.id, case.secret, decision.duration)
            once = f"one {request.kind if request.kind in ('run', 'write', 'export') else 'read'}"
            outcome = f"Approved for {span(decision.duration) if decision.duration else once}"
        else:
            await self.session.call(DENY, DenyRequest(id=request.id, note=decision.note))
            outcome = "Denied"
        self.notify(f"{outcome}: {printable(request.agent, one_line=True)}", markup=False)
