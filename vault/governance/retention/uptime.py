"""How long the vault has run, in seconds. Warnings stand by this clock, and not by the calendar.

Time counts from one look to the next, within one run of the keeper. A gap too long to be the wait
between two collections means that the machine slept or its clock jumped, and counts for nothing.
"""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vault.engine import Engine

LONGEST_GAP = timedelta(days=1)
_NAME = "uptime"


class Uptime:
    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self._looked_at = engine.clock()

    def at(self, now: datetime) -> float:
        gap = now - self._looked_at
        longest = max(LONGEST_GAP, 2 * timedelta(minutes=self._engine.policy.gc.interval_minutes))
        counted = gap.total_seconds() if timedelta(0) < gap <= longest else 0.0
        return float(self._engine.db.local(_NAME) or 0) + counted

    def advance(self, now: datetime) -> float:
        uptime = self.at(now)
        self._engine.db.set_local(_NAME, uptime)
        self._engine.db.on_commit(lambda: setattr(self, "_looked_at", now))
        return uptime
