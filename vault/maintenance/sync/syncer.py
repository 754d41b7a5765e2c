"""Keeps a vault in step with its remote: in the background, and at once when asked."""

import threading
from contextlib import suppress

from vault.access.services import Services
from vault.background import Interrupted, describe_failure
from vault.crypto.keys import EverydayKey
from vault.errors import VaultError
from vault.maintenance.sync.exchange import Exchange
from vault.maintenance.sync.key_files import vault_tag
from vault.maintenance.sync.ledger import Ledger
from vault.maintenance.sync.remote import Remote
from vault.maintenance.sync.tracker import Tracker
from vault.model.events import Event, EventType
from vault.model.sync import Destination, SyncState
from vault.storage import LATEST_FORMAT

INTERVAL_SECONDS = 30
_PROBLEM = "sync"


class Syncer:
    def __init__(self, services: Services, key: EverydayKey) -> None:
        self._services = services
        self._db = services.db
        self._ledger = Ledger(services.db)
        self._key = key
        self.tracker = Tracker(services)
        # This start may follow an upgrade.
        self._ledger.retry_held()
        self._one_at_a_time = threading.Lock()
        stored = self._db.local("sync:last")
        self._last = SyncState.model_validate_json(stored) if stored else None

    @property
    def is_busy(self) -> bool:
        return self._one_at_a_time.locked()

    def start(self) -> None:
        self._services.background.start("syncing", self._step, idle_seconds=INTERVAL_SECONDS)

    def state(self) -> SyncState:
        """What `sync` reports. Call it inside a transaction."""
        log = self._services.graph.log
        here = SyncState(
            url=self.tracker.destination and self.tracker.destination.url,
            vault=vault_tag(self._services.graph.ids),
            replica=log.replica,
            replicas=1,
            last_at=None,
            unsent=log.count_own(after=self._ledger.sent) if self.tracker.destination else 0,
        )
        held, needs = self._ledger.held_back()
        state = here if self._last is None or self._last.url != here.url else self._last
        return state.model_copy(
            update={
                "replica": here.replica,
                "unsent": here.unsent,
                "held_back": held,
                "conflicts": self._services.governance.policies.conflicts(),
                "problems": [*_held_back(held, needs), *state.problems],
            }
        )

    def problems(self) -> list[str]:
        """The problems that outlast an exchange, for `status`. Call it inside a transaction."""
        lasting = [*_held_back(*self._ledger.held_back()), *self._services.governance.policies.problems()]
        return [f"{_PROBLEM}: {problem}" for problem in lasting]

    def move_to(self, destination: Destination | None) -> None:
        with self._one_at_a_time:
            if destination is not None:
                self._exchange_with(destination).check_vault()
            with self._db.transaction():
                self._ledger.move_to(destination)
                if destination is None:
                    self._db.set_local("sync:last", None)
                    self._services.governance.policies.release()
            self.tracker.destination = destination
            self._services.background.report(_PROBLEM, None)

    def exchange(self) -> None:
        if self.tracker.destination is not None:
            try:
                self._exchange()
            finally:
                self._services.background.wake("policy")

    def _exchange(self) -> None:
        with self._one_at_a_time:
            if self.tracker.destination is None:
                return
            try:
                exchange = self._exchange_with(self.tracker.destination)
                problems = exchange.run()
            except Interrupted:
                raise
            except Exception as error:
                self._record(problems=[describe_failure(error)], sent=0, received=0)
                raise
            figures = {"sent": exchange.sent, "received": exchange.received, "replicas": exchange.replicas}
            self._record(problems, last_at=self._services.clock(), **figures)

    def _exchange_with(self, destination: Destination) -> Exchange:
        return Exchange(
            self._services, self._key, self.tracker, Remote(destination, self._services.background.stopping)
        )

    def _step(self) -> bool:
        # `exchange` has put the failure in `status`, and being offline is no reason to try again sooner.
        with suppress(VaultError):
            self.exchange()
        return False

    def _record(self, problems: list[str], **figures: object) -> None:
        self._services.background.report(_PROBLEM, problems[0] if problems else None)
        with self._db.transaction(durable=False):
            self._last = self.state().model_copy(update={"problems": problems, **figures})
            self._db.set_local("sync:last", self._last.model_dump_json())
        self._services.events.publish(Event(type=EventType.SYNCED, at=self._services.clock()))


def _held_back(count: int, needs: int) -> list[str]:
    if not count:
        return []
    what = "1 change is" if count == 1 else f"{count:,} changes are"
    newer = f"format {needs}" if needs > LATEST_FORMAT else "a newer Lockleaf"
    return [f"{what} held back, for want of {newer}. Nothing is lost: upgrade Lockleaf on this machine"]
