"""Answering requests. A decision applies to the case that its dialog showed, whatever the queue does."""

from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.events import DescendantFocus
from textual.widgets import Button

from app.tui.actions import Action, bindings
from app.tui.background import Job
from app.tui.section import Section
from app.tui.sections.approvals.records import Grants, PastRequests
from app.tui.sections.approvals.secrets import Secrets
from app.tui.session import Session
from vault.errors import NotFound, Rejected
from vault.model.approvals import GONE_NOTICE
from vault.model.cards import client_of, once
from vault.model.display import printable
from vault.model.events import EventType
from vault.operations.approvals import DENY, HISTORY, DenyRequest, HistoryRequest
from widgets.approvals.card import RequestCard
from widgets.approvals.case import Case, request_row
from widgets.approvals.dialogs import ApproveDialog, Decision, DecisionDialog, DenyDialog, GrantDialog
from widgets.approvals.records import RecordCard
from widgets.row_list import RowList
from widgets.times import span
from widgets.view_strip import ViewStrip

_RECENT = 5
_VIEWS = {"requests": ("w", "Requests"), "secrets": ("s", "Secrets")}


class Approvals(Section):
    DEFAULT_CSS = """
    Approvals {
        #requests { height: 1fr; }
        #lists { width: 1fr; }
        #queue { height: auto; max-height: 50%; }
        #queue.-none, #grants.-none { height: 3; }
        #grants { height: auto; max-height: 20%; }
        #past { height: 1fr; }
        RequestCard, RecordCard { width: 2fr; }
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
        Action(TITLE, "grant", "t", "For a time", "Approve for a time, or while the client runs"),
        Action(TITLE, "deny", "d", "Deny", "Refuse, with a note for the agent if you like"),
        Action(TITLE, "revoke", "r", "Revoke", "End the selected grant now"),
        Action(TITLE, "next_list", "v", "Next list", "Go on to the grants, past requests or the queue"),
        Action(TITLE, "secret('new')", "n", "New secret", "Store a value under a name"),
        Action(TITLE, "secret('rotate')", "r", "Rotate", "Give the selected name a new value"),
        Action(TITLE, "secret('forget')", "d", "Forget", "Forget the selected secret"),
        Action(TITLE, "view('requests')", "w", "Requests", "Show the requests and grants", False),
        Action(TITLE, "view('secrets')", "s", "Secrets", "Show the named secrets", False),
    )
    BINDINGS = bindings(ACTIONS)
    FIRST_FOCUS = ".-main"
    RELOAD_ON = frozenset({EventType.FACT_CHANGED, EventType.FACT_STORED})

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._list = RowList(id="queue", classes="pane -main")
        self._list.border_title = "Waiting"
        self._grants = Grants(session)
        self._past = PastRequests(session)
        self._current: RowList = self._list
        """The list whose row the card shows."""
        self._card = RequestCard(classes="pane")
        self._record = RecordCard(classes="pane")
        self._record.display = False
        self._examining = Job(self, self._examine)
        self._tabs = ViewStrip(
            {
                name: Content.assemble((key, "bold $primary"), f" {title}")
                for name, (key, title) in _VIEWS.items()
            }
        )
        self._secrets = Secrets(session)
        self._secrets.display = False

    def compose(self) -> ComposeResult:
        yield self._tabs
        lists = Vertical(self._list, self._grants, self._past, id="lists")
        yield Horizontal(lists, self._card, self._record, id="requests")
        yield self._secrets

    def reload(self) -> None:
        if self._secrets.display:
            self._secrets.reading.start()
            return
        self.tick()
        self._examining.start()
        self._grants.reading.start()
        self._past.pager.reload()

    def leave(self) -> None:
        """Whoever comes back has most likely been called by a request."""
        self._select("requests")

    def queue_changed(self) -> None:
        self.reload()
        dialog = self.app.screen
        if isinstance(dialog, DecisionDialog) and not self._is_waiting(dialog.case):
            dialog.action_decline()
            self.notify("That request has lapsed, or was answered elsewhere.", severity="warning")

    def tick(self) -> None:
        now = self.session.clock()
        self._list.show({request.id: request_row(request, now) for request in self.session.queue})
        self._list.border_subtitle = str(len(self.session.queue) or "none")
        self._list.set_class(not self.session.queue, "-none")
        self._grants.draw()
        self._card.show(self._card.case if self.session.queue else None, now)
        self._show_record()

    def on_option_list_option_highlighted(self, event: RowList.OptionHighlighted) -> None:
        if event.option_list is self._list:
            self._examining.start()
        self._show_record()

    def on_descendant_focus(self, event: DescendantFocus) -> None:
        if isinstance(event.widget, RowList):
            self._current = event.widget
            self._show_record()
            self.refresh_bindings()

    async def on_button_pressed(self, event: Button.Pressed) -> None:
        await self.run_action(event.button.name or "")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "view":
            return True
        if action == "secret":
            return self._secrets.display and (parameters == ("new",) or bool(self._secrets.table.items))
        if self._secrets.display:
            return False
        if action == "next_list":
            return True
        if action == "revoke":
            return self._current is self._grants and self._grants.selected is not None
        case = self._card.case
        if case is None or case.request.id != self._list.current_id or self._current is not self._list:
            return False
        if action == "grant" and case.request.kind == "export":
            return False
        return action == "deny" or case.refusal is None

    def on_view_strip_picked(self, event: ViewStrip.Picked) -> None:
        self.action_view(event.view)

    def action_view(self, name: str) -> None:
        self._select(name)
        self.screen.set_focus(self.query_one(self.FIRST_FOCUS))
        self.reload()

    def action_secret(self, verb: str) -> None:
        {"new": self._secrets.new, "rotate": self._secrets.rotate, "forget": self._secrets.forget}[verb]()

    def action_next_list(self) -> None:
        lists = [self._list, self._grants, self._past]
        lists[(lists.index(self._current) + 1) % len(lists)].focus()

    def action_revoke(self) -> None:
        self._grants.revoke()

    def action_approve(self) -> None:
        self._ask(ApproveDialog)

    def action_grant(self) -> None:
        self._ask(GrantDialog)

    def action_deny(self) -> None:
        self._ask(DenyDialog)

    def _select(self, view: str) -> None:
        self._tabs.select(view)
        self._secrets.display = view == "secrets"
        self.query_one("#requests").display = view == "requests"
        self._secrets.table.set_class(view == "secrets", "-main")
        self._list.set_class(view == "requests", "-main")

    def _show_record(self) -> None:
        current = self._current
        self._card.display, self._record.display = current is self._list, current is not self._list
        if isinstance(current, Grants | PastRequests):
            self._record.border_title = current.ONE
            self._record.show(current.selected, self.session.clock(), current.IF_NONE)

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
        if case:
            asked = HistoryRequest(by=case.request.agent, limit=_RECENT)
            case = replace(case, recent=tuple((await self.session.call(HISTORY, asked)).requests))
        self._card.show(case, self.session.clock())
        self.refresh_bindings()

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
