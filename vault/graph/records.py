"""Small replicated records, such as projects and spaces, kept whole in memory."""

from collections.abc import Iterator
from itertools import count
from typing import Generic, TypeVar

from pydantic_core import to_jsonable_python

from vault.graph.merge import merge_addition
from vault.model.base import Model
from vault.storage.changes import Author, ChangeLog, Fields, Kind
from vault.storage.database import Database
from vault.storage.staged import Staged

RecordT = TypeVar("RecordT", bound=Model)


class Records(Generic[RecordT]):
    def __init__(self, db: Database, log: ChangeLog, kind: Kind, model: type[RecordT]) -> None:
        self._db = db
        self._log = log
        self._kind = kind
        self._model = model
        rows = db.rows("SELECT id, body FROM records WHERE kind = ?", (kind,))
        self._records = Staged(db, {record_id: model.model_validate_json(body) for record_id, body in rows})
        self._version = Staged(db, [0])
        self._saves = count(1)

    @property
    def version(self) -> int:
        """Differs whenever a record may."""
        return self._version.value[0]

    def __iter__(self) -> Iterator[RecordT]:
        return iter(list(self._records.value.values()))

    def __getitem__(self, record_id: str) -> RecordT:
        return self._records.value[record_id]

    def get(self, record_id: str) -> RecordT | None:
        return self._records.value.get(record_id)

    def add(self, author: Author, record_id: str, record: RecordT) -> RecordT:
        added = record.model_dump(mode="json")
        self._log.append(author, self._kind, record_id, "add", added)
        current = self.get(record_id)
        return self.save(
            record_id, merge_addition(current.model_dump(mode="json") if current else None, added)
        )

    def update(self, author: Author, record_id: str, **fields: object) -> RecordT:
        changed = to_jsonable_python(fields)
        self._log.append(author, self._kind, record_id, "set", changed)
        return self.save(record_id, self[record_id].model_dump(mode="json") | changed)

    def save(self, record_id: str, state: Fields) -> RecordT:
        """Stores the state that a record's changes add up to. It logs nothing."""
        record = self._model.model_validate(state)
        row = (self._kind, record_id, record.model_dump_json())
        self._db.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", row)
        self._records.draft()[record_id] = record
        self._version.draft()[0] = next(self._saves)
        return record
