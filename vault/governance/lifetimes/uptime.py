"""How long the vault has run, in seconds. Warnings stand by this clock, and not by the calendar.

Time counts from one look to the next, within one run of the keeper. A gap too long to be the wait
between two collections means that the machine slept or its clock jumped, and counts for nothing.
"""

from datetime import datetime, timedelta

from vault.clock import Clock
from vault.governance.policy.store import PolicyStore
from vault.storage.database import Database

LONGEST_GAP = timedelta(days=1)
_NAME = "uptime"


class Uptime:
    def __init__(self, db: Database, policies: PolicyStore, clock: Clock) -> None:
        self._db = db
        self._policies = policies
        self._looked_at = clock()

    def at(self, now: datetime) -> float:
        gap = now - self._looked_at
        longest = max(LONGEST_GAP, 2 * timedelta(minutes=self._policies.current.gc.interval_minutes))
        counted = gap.total_seconds() if timedelta(0) < gap <= longest else 0.0
        return float(self._db.local(_NAME) or 0) + counted

    def advance(self, now: datetime) -> float:
        uptime = self.at(now)
        self._db.set_local(_NAME, uptime)
        self._db.on_commit(lambda: setattr(self, "_looked_at", now))
        return uptime
