"""State in memory that a transaction changes: it sees its own changes, and others see them at its commit."""

from copy import copy
from typing import Generic, TypeVar

from vault.storage.database import Database

ValueT = TypeVar("ValueT")


class Staged(Generic[ValueT]):
    def __init__(self, db: Database, value: ValueT) -> None:
        self._db = db
        self._committed = self._draft = value

    @property
    def value(self) -> ValueT:
        """Not to be changed: see `draft`."""
        return self._draft if self._db.is_writing else self._committed

    def draft(self) -> ValueT:
        """The transaction's own shallow copy, to change in place."""
        if self._draft is self._committed:
            self._db.on_commit(lambda: setattr(self, "_committed", self._draft))
            self._db.on_rollback(lambda: setattr(self, "_draft", self._committed))
            self._draft = copy(self._committed)
        return self._draft
