"""Hourly counts of activity, kept as it happens, so that a chart never reads the logs."""

from datetime import datetime

from vault.model.events import EventType
from vault.storage.database import Database

KINDS = {
    EventType.FACT_STORED: "stored",
    EventType.FACT_RETRIEVED: "recalled",
    EventType.APPROVAL_REQUESTED: "requested",
}


def hour_of(moment: datetime) -> int:
    return int(moment.timestamp() // 3600)


def tally(db: Database, event_type: EventType, at: datetime, space: str | None, count: int = 1) -> None:
    if kind := KINDS.get(event_type):
        db.execute(
            "INSERT INTO activity VALUES (?, ?, ?, ?4) ON CONFLICT DO UPDATE SET count = count + ?4",
            (hour_of(at), space or "", kind, count),
        )
