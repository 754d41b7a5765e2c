"""The policy in the vault. Only what differs from the defaults is kept, in the change log like all else."""

from typing import Any

from vault.graph.records import Records
from vault.model.base import Model
from vault.model.policy import Policy
from vault.storage.changes import Author, ChangeLog
from vault.storage.database import Database

_ID = "policy"


class _Stored(Model):
    settings: dict[str, Any]


class PolicyStore:
    def __init__(self, db: Database, log: ChangeLog) -> None:
        self._db = db
        self._records = Records(db, log, "policy", _Stored)
        self._load()

    def save(self, author: Author, policy: Policy) -> None:
        self._records.add(
            author, _ID, _Stored(settings=policy.model_dump(mode="json", exclude_defaults=True))
        )
        self._db.on_commit(self._load)

    def adopt(self, state: dict[str, Any]) -> None:
        """Another replica's change has come into the log."""
        self._records.save(_ID, state)
        self._db.on_commit(self._load)

    def _load(self) -> None:
        stored = self._records.get(_ID)
        self.current = Policy.model_validate(stored.settings if stored else {})
