"""False alarms that the reviewer has cleared, each kept as a keyed hash of what raised it."""

from collections.abc import Iterable

from vault.crypto.keys import IdKey
from vault.graph.records import Records
from vault.model.base import Model
from vault.storage.changes import Author, ChangeLog, Fields
from vault.storage.database import Database


class _Clearance(Model):
    stands: bool


class _CountedRecords(Records[_Clearance]):
    settled = 0
    """Moves when a transaction that saved one commits."""

    def save(self, record_id: str, state: Fields) -> _Clearance:
        saved = super().save(record_id, state)
        self._db.on_commit(self._count)
        return saved

    def _count(self) -> None:
        self.settled += 1


class Clearances:
    def __init__(self, db: Database, log: ChangeLog, ids: IdKey) -> None:
        self._ids = ids
        self.records = _CountedRecords(db, log, "clearance", _Clearance)

    def covers(self, value: str) -> bool:
        clearance = self.records.get(self._ids.id_for("clearance", value))
        return clearance is not None and clearance.stands

    def set(self, author: Author, values: Iterable[str], *, stands: bool) -> None:
        for value in values:
            if self.covers(value) != stands:
                self.records.add(author, self._ids.id_for("clearance", value), _Clearance(stands=stands))
