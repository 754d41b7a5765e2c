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
from vault.operations.overview import AGENTS
from vault.operations.retention import LIST_RETENTION, RetentionRequest
from vault.operations.status import STATUS, Status
from widgets.overview import lists
from widgets.overview.health import Health, health
from widgets.overview.panel import Panel

_MOST_EXPIRING = 20
_LOADS_A_SECOND = 4
_QUIET_RELOAD_SECONDS = 30
_MODEL_WAIT_SECONDS = 3


class VaultView(View):
    DEFAULT_CSS = """
    VaultView {
        #state { height: 50%; min-height: 8; max-height: 14; }
        #health { width: 5fr; }
        #agents { width: 4fr; min-width: 38; }
    }
    """
    NAME = "vault"
    TITLE = "Vault"
    ABOUT = (
        "The state of the vault, the agents that have called, and what expires next. "
        "Press enter on a panel, or click it, to see more."
    )
    ACTIONS = (
        Action(TITLE, "go('expiring')", "down,j", "Panel below", "Go to the panel below", False, False),
        Action(TITLE, "go('health')", "up,k", "Panel above", "Go to the panel above", False, False),
    )
    FIRST_FOCUS = "#health"
    RELOAD_ON = frozenset(EventType) - {EventType.COMMUNITY_UPDATED, EventType.FEED_GREW}

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._agents = Panel("Agents", "audit", id="agents")
        self._expiring = Panel("Expiring next", "retention", id="expiring")
        self._vault = Panel("Vault", "retention", id="health")
        self._seen: list[SeenAgent] = []
        self._countdowns: list[Retained] = []
        self._health: Health | None = None
        self._loads = 0
        self._quiet_seconds = 0
        self._loading_all = Job(self, self._load)

    def compose(self) -> ComposeResult:
        yield Horizontal(self._vault, self._agents, id="state")
        yield self._expiring

    def reload(self) -> None:
        # An import sends events for minutes on end. What is put off here, the next tick makes up for.
        self._loads += 1
        if self._loads <= _LOADS_A_SECOND:
            self._loading_all.start()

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

    def action_go(self, panel: str) -> None:
        self.screen.set_focus(self.query_one(f"#{panel}"))

    async def _load(self) -> None:
        self._quiet_seconds = 0
        call, space = self.session.call, self.session.space
        space_id = space.id if space else None
        self._seen = (await call(AGENTS, Nothing())).agents
        soonest = RetentionRequest(space=space_id, state=["active"], limit=_MOST_EXPIRING, at_a_glance=True)
        self._countdowns = (await call(LIST_RETENTION, soonest)).memories
        self._health = _health_of(await call(STATUS, Nothing()), await call(GC_LAST, Nothing()))
        self._draw()

    def _draw(self) -> None:
        now = self.session.clock()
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
