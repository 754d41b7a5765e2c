"""The one SQLCipher connection. Every use is inside a transaction, and one thread has it at a time.

So what a transaction reads is consistent with the in-memory indexes, which change only at a commit.
"""

import json
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlcipher3 import dbapi2

from vault.crypto.keys import Key
from vault.errors import Damaged, Unavailable, VaultError

Row = tuple[Any, ...]
Parameters = Sequence[Any]

IN_LIST = "IN (SELECT value FROM json_each(?))"
"""Takes `as_list(values)` as its one parameter, however many values there are."""

_SETTINGS = (
    "journal_mode = WAL",
    "fullfsync = ON",
    "secure_delete = ON",
    "temp_store = MEMORY",
    "cache_size = -32768",
    "journal_size_limit = 8388608",
)


def as_list(values: Iterable[str | int]) -> str:
    return json.dumps(list(values))


class Database:
    def __init__(self, path: Path, key: Key) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._owner: int | None = None
        self._closed = False
        self._durable: bool | None = None
        self._on_commit: list[Callable[[], object]] = []
        self._on_rollback: list[Callable[[], object]] = []
        self._must_scrub = False
        os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))
        with self._explained():
            self._connection = dbapi2.connect(
                str(path), isolation_level=None, check_same_thread=False, cached_statements=512
            )
            self._connection.execute("PRAGMA cipher_log_level = NONE")
            self._connection.execute(f"PRAGMA key = \"x'{key.raw.hex()}'\"")
            # This one takes effect only before the first table exists.
            self._connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
            for setting in _SETTINGS:
                self._connection.execute(f"PRAGMA {setting}").fetchall()

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[None]:
        """All or nothing. One that is not `durable` survives a kill, but perhaps not a power cut.

        Inside another transaction, it is part of that one.
        """
        if self._owner == threading.get_ident():
            yield
            return
        with self._lock, self._explained():
            self._begin(durable)
            try:
                yield
                self._connection.execute("COMMIT")
            except BaseException:
                self._roll_back()
                raise
            else:
                self._after_commit()
            finally:
                self._owner = None

    def on_commit(self, action: Callable[[], object]) -> None:
        self._on_commit.append(action)

    def on_rollback(self, action: Callable[[], object]) -> None:
        self._on_rollback.append(action)

    def scrub_on_commit(self) -> None:
        """Empties the write-ahead log, which still holds the old pages of what was erased."""
        self._must_scrub = True

    def execute(self, statement: str, parameters: Parameters = ()) -> int:
        """Returns the key of the row that was inserted last."""
        return int(self._cursor(statement, parameters).lastrowid or 0)

    def execute_many(self, statement: str, rows: Iterable[Parameters]) -> None:
        self._require_transaction()
        self._connection.executemany(statement, rows)

    def rows(self, statement: str, parameters: Parameters = ()) -> list[Row]:
        return list(self._cursor(statement, parameters).fetchall())

    def stream(self, statement: str, parameters: Parameters = ()) -> Iterator[Row]:
        yield from self._cursor(statement, parameters)

    def column(self, statement: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.rows(statement, parameters)]

    def value(self, statement: str, parameters: Parameters = ()) -> Any:
        rows = self.rows(statement, parameters)
        return rows[0][0] if rows else None

    def local(self, name: str) -> Any:
        """A value of this replica's own, outside the change log."""
        return self.value("SELECT value FROM local WHERE name = ?", (name,))

    def set_local(self, name: str, value: object) -> None:
        self.execute("INSERT OR REPLACE INTO local VALUES (?, ?)", (name, value))

    def size_bytes(self) -> int:
        return int(self.value("PRAGMA page_count")) * int(self.value("PRAGMA page_size"))

    def free_bytes(self) -> int:
        """The part of `size_bytes` that deletions left empty."""
        return int(self.value("PRAGMA freelist_count")) * int(self.value("PRAGMA page_size"))

    def copy_into(self, other: "Database") -> None:
        """Page by page, each encrypted with the other's key. Outside a transaction."""
        with self._lock, other._lock, self._explained():
            self._connection.backup(other._connection)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._connection.close()

    def _cursor(self, statement: str, parameters: Parameters) -> Any:
        self._require_transaction()
        return self._connection.execute(statement, parameters)

    def _require_transaction(self) -> None:
        if self._owner != threading.get_ident():
            raise RuntimeError("the database was used outside a transaction")

    def _begin(self, durable: bool) -> None:
        if self._closed:
            raise Unavailable("the vault is being locked. A person must run `lockleaf unlock`")
        if durable != self._durable:
            self._connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._durable = durable
        self._connection.execute("BEGIN")
        self._owner = threading.get_ident()
        self._on_commit, self._on_rollback, self._must_scrub = [], [], False

    def _roll_back(self) -> None:
        if self._connection.in_transaction:
            self._connection.execute("ROLLBACK")
        for action in reversed(self._on_rollback):
            action()

    def _after_commit(self) -> None:
        for action in self._on_commit:
            action()
        if self._must_scrub:
            self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except dbapi2.DatabaseError as error:
            if explanation := _explain(error, self.path):
                raise explanation from None
            raise


def _explain(error: Exception, path: Path) -> VaultError | None:
    text = str(error)
    if "malformed" in text or "not a database" in text or text == "SQL logic error":
        return Damaged(f"the database {path} is damaged, or is another vault's; put back a backup of it")
    if any(cause in text for cause in ("disk is full", "disk I/O", "readonly", "unable to open", "locked")):
        return Unavailable(
            f"cannot write to {path} ({text}), so this change was not stored. "
            "Free some disk space or mend the folder's rights, then try again"
        )
    return None
