"""Keeps a vault in step with its store: in the background, and at once when asked."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from vault.background import describe_failure
from vault.errors import VaultError
from vault.model.events import Event, EventType
from vault.model.graph import Node
from vault.model.sync import Destination, SyncState
from vault.storage import LATEST_FORMAT
from vault.sync.erasure import Standing, standing_of
from vault.sync.exchange import Exchange
from vault.sync.graph_uses import RESOLUTION_SECONDS
from vault.sync.key_files import vault_tag
from vault.sync.ledger import Ledger
from vault.sync.store import Interrupted, Store

if TYPE_CHECKING:
    from vault.engine import Engine

INTERVAL_SECONDS = 30
_PROBLEM = "sync"


class Syncer:
    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self._db = engine.db
        self._ledger = Ledger(engine.db)
        self._destination = self._ledger.destination
        # This start may follow an upgrade.
        self._ledger.retry_held()
        self._one_at_a_time = threading.Lock()
        self._receiver: int | None = None
        self._erased_by_receiver = 0
        stored = self._db.local("sync:last")
        self._last = SyncState.model_validate_json(stored) if stored else None

    @property
    def is_busy(self) -> bool:
        return self._one_at_a_time.locked()

    def start(self) -> None:
        self._engine.background.start("syncing", self._step, idle_seconds=INTERVAL_SECONDS)

    def state(self) -> SyncState:
        """Inside a transaction."""
        here = SyncState(
            url=self._destination and self._destination.url,
            vault=vault_tag(self._engine.graph.ids),
            replica=self._engine.graph.log.replica,
            replicas=1,
            last_at=None,
            unsent=self.count_unsent() if self._destination else 0,
        )
        held, needs = self._ledger.held_back()
        state = here if self._last is None or self._last.url != here.url else self._last
        return state.model_copy(
            update={
                "replica": here.replica,
                "unsent": here.unsent,
                "held_back": held,
                "conflicts": self._engine.policy_store.conflicts(),
                "problems": [*_held_back(held, needs), *state.problems],
            }
        )

    def problems(self) -> list[str]:
        """Those that outlast an exchange, for `status`. Inside a transaction."""
        lasting = [*_held_back(*self._ledger.held_back()), *self._engine.policy_store.problems()]
        return [f"{_PROBLEM}: {problem}" for problem in lasting]

    def count_unsent(self) -> int:
        count = "SELECT count(*) FROM changes WHERE seq > ? AND replica = ?"
        return int(self._db.value(count, (self._ledger.sent, self._engine.graph.log.replica)))

    def move_to(self, destination: Destination | None) -> None:
        with self._one_at_a_time:
            if destination is not None:
                self._exchange_with(destination).check_vault()
            with self._db.transaction():
                self._ledger.move_to(destination)
                if destination is None:
                    self._db.set_local("sync:last", None)
                    self._engine.policy_store.release()
            self._destination = destination
            self._engine.background.problems.pop(_PROBLEM, None)

    def exchange(self) -> None:
        if self._destination is not None:
            try:
                self._exchange()
            finally:
                self._engine.background.wake("policy")

    def _exchange(self) -> None:
        with self._one_at_a_time:
            if self._destination is None:
                return
            try:
                exchange = self._exchange_with(self._destination)
                problems = exchange.run()
            except Interrupted:
                raise
            except Exception as error:
                self._record(problems=[describe_failure(error)], sent=0, received=0)
                raise
            figures = {"sent": exchange.sent, "received": exchange.received, "replicas": exchange.replicas}
            self._record(problems, last_at=self._engine.clock(), **figures)

    def _exchange_with(self, destination: Destination) -> Exchange:
        return Exchange(self._engine, Store(destination, self._engine.background.stopping))

    def give_way(self) -> None:
        """Between the steps of an exchange: to callers, and to `lock`."""
        self._engine.background.give_way()
        if self._engine.background.stopping.is_set():
            raise Interrupted

    def watch(self, old: Node | None, new: Node | None) -> None:
        if self._destination is None or old is None:
            return
        if new is None:
            self._db.execute("DELETE FROM sync_uses WHERE node = ?", (old.key,))
            if standing_of(self._engine, old.id, replicas=1) is Standing.ERASED:
                self.note_erasure()
            else:
                self.note_expiry()
        elif _hour(old) != _hour(new) and self._receiver != threading.get_ident():
            self._db.execute("INSERT OR IGNORE INTO sync_uses VALUES (?)", (new.key,))

    def note_erasure(self) -> None:
        """From now on, any file in the store may hold what should be gone."""
        self._ledger.note_erasure()
        self._erased_by_receiver += self._receiver == threading.get_ident()

    def note_expiry(self) -> None:
        """An erasure that nobody chose. Those of a day share one checkpoint."""
        self._ledger.note_expiry(self._engine.clock().timestamp())

    @contextmanager
    def receiving(self) -> Iterator[Callable[[], int]]:
        """While a file is read. Gives the count of erasures that it is known to be clean of: its own too."""
        with self._db.transaction(durable=False):
            before = self._ledger.erasures
        self._receiver, self._erased_by_receiver = threading.get_ident(), 0
        try:
            yield lambda: before + self._erased_by_receiver
        finally:
            self._receiver = None

    def _step(self) -> bool:
        # `exchange` has put the failure in `status`, and being offline is no reason to try again sooner.
        with suppress(VaultError):
            self.exchange()
        return False

    def _record(self, problems: list[str], **figures: object) -> None:
        if problems:
            self._engine.background.problems[_PROBLEM] = problems[0]
        else:
            self._engine.background.problems.pop(_PROBLEM, None)
        with self._db.transaction(durable=False):
            self._last = self.state().model_copy(update={"problems": problems, **figures})
            self._db.set_local("sync:last", self._last.model_dump_json())
        self._engine.events.publish(Event(type=EventType.SYNCED, at=self._engine.clock()))


def _held_back(count: int, needs: int) -> list[str]:
    if not count:
        return []
    what = "1 change is" if count == 1 else f"{count:,} changes are"
    newer = f"format {needs}" if needs > LATEST_FORMAT else "a newer Lockleaf"
    return [f"{what} held back, for want of {newer}. Nothing is lost: upgrade Lockleaf on this machine"]


def _hour(node: Node) -> int:
    return int(node.used_at.timestamp() // RESOLUTION_SECONDS)
