"""Runs collections, one at a time: on schedule, and when asked.

Each step is a transaction that leaves the vault consistent. A run is recorded only once it has finished,
so one that was cut short is still due, and finds the rest of its work.
"""

import threading
import time
from collections import Counter
from datetime import datetime, timedelta
from itertools import chain

from vault.access.call import Call
from vault.access.services import Services
from vault.features.retention.expiry import expire_step, preview_expiry
from vault.maintenance.gc.compaction import compact
from vault.maintenance.gc.consolidation import Consolidation
from vault.maintenance.gc.decay import decay
from vault.maintenance.gc.duplicates import Duplicates
from vault.maintenance.gc.gc_pass import GcPass, Steps
from vault.maintenance.gc.graphs import expire_graphs
from vault.model.caller import KEEPER, Caller
from vault.model.events import EventType
from vault.operations.base import Nothing
from vault.operations.gc import GcReport, GcRequest, LastCollection

_LAST_REPORT = "gc:last_report"
_COUNTED_FROM = "gc:counted_from"
_EXPIRED_A_STEP = 5
_PRUNED_A_STEP = 500


class Collector:
    settle_seconds: float | None = 20.0
    """Real time after unlocking that is left to the model and the first callers. None: no schedule."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._running = threading.Lock()
        self._duplicates = Duplicates()
        self._consolidation = Consolidation()
        self._opened = time.monotonic()
        if services.db.local(_COUNTED_FROM) is None:
            services.db.set_local(_COUNTED_FROM, services.clock().isoformat())
        self._counted_from = datetime.fromisoformat(services.db.local(_COUNTED_FROM))
        stored = services.db.local(_LAST_REPORT)
        self.last_report = GcReport.model_validate_json(stored) if stored else None

    @property
    def next_at(self) -> datetime:
        now = self._services.clock()
        # A run recorded under a clock that was far ahead must not put off all the others.
        return now if self._counted_from - now > self._interval else self._counted_from + self._interval

    def run_if_due(self) -> bool:
        if self.settle_seconds is None:
            return False
        is_settled = time.monotonic() - self._opened >= min(
            self.settle_seconds, self._interval.total_seconds()
        )
        if is_settled and self.next_at <= self._services.clock():
            self.run(KEEPER)
        return False

    def run(self, caller: Caller, *, dry_run: bool = False) -> GcReport:
        """Makes one pass. An agent's covers only what it may read, so the scheduled one stays due."""
        background = self._services.background
        with self._running:
            report = GcReport(at=self._services.clock(), dry_run=dry_run, automatic=caller is KEEPER)
            gc_pass = GcPass(self._services, caller, report)
            expiry = chain(_expire(gc_pass), expire_graphs(gc_pass))
            tidying = chain(self._duplicates.merge_all(gc_pass), self._consolidation.reflect_all(gc_pass))
            for _ in chain(expiry, tidying, decay(gc_pass), _prune_feed(gc_pass), compact(gc_pass)):
                background.give_way(
                    if_locking="the vault is being locked; the next collection does what is left"
                )
            if not dry_run:
                self._record(gc_pass)
        return report

    @property
    def _interval(self) -> timedelta:
        return timedelta(minutes=self._services.policy.gc.interval_minutes)

    def _record(self, gc_pass: GcPass) -> None:
        call, report = gc_pass.as_caller(), gc_pass.report
        with call.db.transaction():
            if gc_pass.caller.is_reviewer:
                call.db.set_local(_LAST_REPORT, report.model_dump_json())
                call.db.set_local(_COUNTED_FROM, call.now.isoformat())
                call.db.on_commit(lambda: self._remember(report, call.now))
            # Every agent hears this event, so it carries no counts.
            call.publish(EventType.GC_RUN, None, automatic=report.automatic)

    def _remember(self, report: GcReport, finished_at: datetime) -> None:
        self.last_report, self._counted_from = report, finished_at


def _expire(gc_pass: GcPass) -> Steps:
    space_ids = (
        None if gc_pass.caller.is_reviewer else [space.id for space in gc_pass.as_caller().gate.spaces()]
    )
    tally: Counter[str] = Counter()
    if gc_pass.report.dry_run:
        tally = preview_expiry(gc_pass.as_keeper(), space_ids)
    else:
        while expire_step(gc_pass.as_keeper(), tally, limit=_EXPIRED_A_STEP, space_ids=space_ids):
            yield
    gc_pass.report.expired = dict(sorted((+tally).items()))


def _prune_feed(gc_pass: GcPass) -> Steps:
    services, has_more = gc_pass.services, not gc_pass.report.dry_run
    while has_more:
        with services.db.transaction(durable=False):
            has_more = services.feed.prune(services.clock(), _PRUNED_A_STEP)
        yield


def collect(collector: Collector, call: Call, request: GcRequest) -> GcReport:
    call.indexes.semantic.catch_up()
    with call.background.not_serving():
        return collector.run(call.caller, dry_run=request.dry_run)


def last(collector: Collector, call: Call, request: Nothing) -> LastCollection:
    return LastCollection(report=collector.last_report, next_at=collector.next_at)
