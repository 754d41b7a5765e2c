"""How each transcript stood when it was last read, so that an unchanged one is not opened again."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

from vault.storage.database import Database

_PREFIX = "transcript:"
UNKNOWN_LINES = 5
"""So many lines that give nothing, since a client last gave something, mean that its format has changed."""


@dataclass
class Mark:
    client: str
    files: dict[str, str]
    """Each with its stamp."""
    modified: float
    stamp: str = ""
    """The whole session's. Empty for a file that holds none."""
    threads: list[str] = field(default_factory=list)
    excluded_folder: str | None = None
    """Its working folder, if it was skipped for that."""
    leaks: int = 0
    yielded: int = 0
    yielded_at: float = 0
    skipped_by_then: int = 0
    unknown_lines: int = 0
    failure: str | None = None

    @property
    def is_final(self) -> bool:
        """Otherwise it is tried again at each unlock, when an upgrade or a repair may have helped."""
        return not self.failure and self.unknown_lines < (UNKNOWN_LINES if self.yielded else 1)


class Marks:
    """By the session's id in the vault. Only capture's own thread uses it."""

    def __init__(self, db: Database) -> None:
        self._db = db
        with db.reading():
            rows = db.rows("SELECT name, value FROM local WHERE name GLOB ?", (f"{_PREFIX}*",))
        self.all = {name.removeprefix(_PREFIX): Mark(**json.loads(value)) for name, value in rows}

    def put(self, key: str, mark: Mark) -> None:
        with self._db.transaction(durable=False):
            if mark.is_final:
                self._db.set_local(_PREFIX + key, json.dumps(asdict(mark)))
            else:
                erase_mark(self._db, key)
        self.all[key] = mark

    def drop(self, keys: Iterable[str]) -> None:
        if known := [key for key in keys if key in self.all]:
            with self._db.transaction(durable=False):
                for key in known:
                    erase_mark(self._db, key)
            for key in known:
                del self.all[key]

    def has_stopped_yielding(self, client: str) -> bool:
        marks = [mark for mark in self.all.values() if mark.client == client]
        last = max((mark.yielded_at for mark in marks), default=0)
        return sum(mark.unknown_lines for mark in marks if mark.modified >= last) >= UNKNOWN_LINES


def erase_mark(db: Database, key: str) -> None:
    db.execute("DELETE FROM local WHERE name = ?", (_PREFIX + key,))
