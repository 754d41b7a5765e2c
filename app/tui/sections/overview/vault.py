"""The vault at a glance. Each panel leads to the section that has the rest."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal

from app.tui.actions import Action
from app.tui.background import Job
from app.tui.section import OpenSection
from app.tui.session import Session
from app.tui.views import View
from vault.model.backup import BackupState
from vault.model.events import EventType
from vault.model.overview import SeenAgent
from vault.model.views import Retained
from vault.operations.base import Nothing
from vault.operations.gc import GC_LAST, GcReport, LastCollection
from vault.operations.overview import ACTIVITY, AGENTS, ActivityRequest
from vault.operations.retention import LIST_RETENTION, RetentionRequest
from vault.operations.status import STATUS, Status
from widgets.overview import lists
from widgets.overview.chart import chart
from widgets.overview.health import Health, health
from widgets.overview.panel import Panel

# Each is a name, a number of steps, and the hours in a step.
_PERIODS = (("30 days", 30, 24), ("7 days", 28, 6), ("24 hours", 24, 1))
_MOST_EXPIRING = 20
_LOADS_A_SECOND = 4
_QUIET_RELOAD_SECONDS = 30
_MODEL_WAIT_SECONDS = 3
_BELOW = {"waiting-panel": "activity", "agents": "activity", "activity": "expiring"}
_ABOVE = {"expiring": "activity", "health": "activity", "activity": "waiting-panel"}


class VaultView(View):
    DEFAULT_CSS = """
    VaultView {
        #people { height: 20%; min-height: 5; max-height: 10; }
        #upkeep { height: 33%; min-height: 8; max-height: 16; }
        #waiting-panel, #expiring { width: 5fr; }
        #agents, #health { width: 4fr; min-width: 38; }
        #waiting-panel.-waiting { border-title-color: $pending; }
    }
    """
    NAME = "vault"
    TITLE = "Vault"
    ABOUT = (
        "What waits for you, who is connected, what they have been doing, and the state of the vault. "
        "Press enter on a panel, or click it, to see more."
    )
    ACTIONS = (
        Action(TITLE, "period", "p", "Period", "Chart the last 30 days, 7 days or 24 hours"),
        Action(TITLE, "step(1)", "down,j", "Panel below", "Go to the panel below", False, False),
        Action(TITLE, "step(-1)", "up,k", "Panel above", "Go to the panel above", False, False),
    )
    FIRST_FOCUS = "#waiting-panel"
    RELOAD_ON = frozenset(EventType) - {EventType.COMMUNITY_UPDATED}

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._waiting = Panel("Waiting for you", "approvals", id="waiting-panel")
        self._agents = Panel("Agents", "audit", id="agents")
        self._activity = Panel("Activity", "memories", id="activity")
        self._expiring = Panel("Expiring next", "retention", id="expiring")
        self._vault = Panel("Vault", "retention", id="health")
        self._period = 0
        self._seen: list[SeenAgent] = []
        self._countdowns: list[Retained] = []
        self._health: Health | None = None
        self._loads = 0
        self._quiet_seconds = 0
        self._loading_all = Job(self, self._load)

    def compose(self) -> ComposeResult:
        yield Horizontal(self._waiting, self._agents, id="people")
        yield self._activity
        yield Horizontal(self._expiring, self._vault, id="upkeep")

    def reload(self) -> None:
        # An import sends events for minutes on end. What is put off here, the next tick makes up for.
        self._loads += 1
        if self._loads <= _LOADS_A_SECOND:
            self._loading_all.start()

    def queue_changed(self) -> None:
        self._draw()

    def tick(self) -> None:
        self._quiet_seconds += 1
        now = self.session.clock()
        # No event tells of the backlog shrinking, or of a countdown running out.
        is_changing = bool(self._health and self._health.model and self._health.unindexed) or any(
            memory.expires_at and memory.expires_at <= now for memory in self._countdowns
        )
        patience = _QUIET_RELOAD_SECONDS if self._health and self._health.model else _MODEL_WAIT_SECONDS
        if is_changing or self._loads > _LOADS_A_SECOND or self._quiet_seconds >= patience:
            self._loading_all.start()
        self._loads = 0
        self._draw()

    def on_panel_chosen(self, event: Panel.Chosen) -> None:
        self.post_message(OpenSection(event.section))

    def action_period(self) -> None:
        self._period = (self._period + 1) % len(_PERIODS)
        self._loading_all.start()

    def action_step(self, direction: int) -> None:
        focused = self.screen.focused
        if focused and (target := (_BELOW if direction > 0 else _ABOVE).get(focused.id or "")):
            self.screen.set_focus(self.query_one(f"#{target}"))

    async def _load(self) -> None:
        self._quiet_seconds = 0
        call, space = self.session.call, self.session.space
        space_id = space.id if space else None
        period, steps, step_hours = _PERIODS[self._period]
        activity = await call(ACTIVITY, ActivityRequest(space=space_id, steps=steps, step_hours=step_hours))
        self._seen = (await call(AGENTS, Nothing())).agents
        soonest = RetentionRequest(space=space_id, state=["active"], limit=_MOST_EXPIRING, at_a_glance=True)
        self._countdowns = (await call(LIST_RETENTION, soonest)).memories
        self._health = _health_of(await call(STATUS, Nothing()), await call(GC_LAST, Nothing()))
        self._activity.border_title = f"Activity · last {period}"
        self._activity.show(partial(chart, activity))
        self._draw()

    def _draw(self) -> None:
        now, queue = self.session.clock(), self.session.queue
        self._waiting.set_class(bool(queue), "-waiting")
        self._waiting.show(partial(lists.waiting, queue, now), f"{len(queue)} to answer" if queue else "")
        if self._health is None:
            return
        connected = sum(bool(agent.sessions) for agent in self._seen)
        self._agents.show(partial(lists.agents, self._seen, now), f"{connected or 'none'} connected")
        self._expiring.show(partial(lists.expiring, self._countdowns, now))
        self._vault.show(partial(health, self._health, now))


def _health_of(status: Status, collection: LastCollection) -> Health:
    report = collection.report
    return Health(
        items=status.nodes or 0,
        size=status.size_bytes or 0,
        limit=status.max_size_bytes or 0,
        model=status.model,
        unindexed=status.unindexed or 0,
        next_model=status.next_model,
        gc_at=report.at if report else None,
        gc_done=_done_by(report) if report else [],
        next_gc_at=collection.next_at,
        sync=status.sync,
        backup=status.backup or BackupState(),
        problems=status.problems,
    )


def _done_by(report: GcReport) -> list[str]:
    tidied = {"merged": report.merged, "summed up": report.consolidated}
    return [*report.expiry_words(), *(f"{count:,} {what}" for what, count in tidied.items() if count)]
