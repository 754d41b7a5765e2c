"""The one SQLCipher connection. Every use is inside a transaction, and one thread has it at a time.

So what a transaction reads is consistent with the in-memory indexes, which change only at a commit.
"""

import json
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from sqlcipher3 import dbapi2

from vault.background import describe_failure
from vault.crypto.keys import Key
from vault.errors import Damaged, DamagedDatabase, Unavailable, VaultError
from vault.storage import local_keys

Row = tuple[Any, ...]
Parameters = Sequence[Any]

IN_LIST = "IN (SELECT value FROM json_each(?))"
"""Takes `as_list(values)` as its one parameter, however many values there are."""

_REMEDY = "A person must run `lockleaf check`, and put a backup back with `lockleaf restore FILE --force`"
_HOOK_PROBLEM = "after a write"
_SCRUB_PROBLEM = "erasure"
_NO_ROOM = ("disk is full", "disk I/O")
_CHECKPOINT_PAGES = 1000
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
    def __init__(self, path: Path, key: Key, *, read_only: bool = False) -> None:
        self.path = path
        self.problems: dict[str, str] = {}
        """What failed once a transaction had ended, which its caller is not told."""
        self.is_one_file = False
        self._key = key
        self._checkpoints_held = 0
        self._lock = threading.RLock()
        self._owner: int | None = None
        self._closed = False
        self._durable: bool | None = None
        self._on_commit: list[Callable[[], object]] = []
        self._on_rollback: list[Callable[[], object]] = []
        self._must_scrub = False
        self._one_freeze = threading.Lock()
        self._owes_scrub = False
        # It stays open: closing any descriptor of a file drops the locks that SQLite holds on it.
        self._file = None if read_only else os.fdopen(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600), "rb")
        with self._explained():
            self._connection = dbapi2.connect(
                str(path), isolation_level=None, check_same_thread=False, cached_statements=512
            )
            self._connection.execute("PRAGMA cipher_log_level = NONE")
            self._connection.execute(f"PRAGMA key = \"x'{key.raw.hex()}'\"")
            if read_only:
                self._connection.execute("PRAGMA query_only = ON")
                self._connection.execute("PRAGMA temp_store = MEMORY")
                return
            # This one takes effect only before the first table exists.
            # Later it would still write, even to a newer format.
            if not path.stat().st_size:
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

    @contextmanager
    def frozen(self) -> Iterator["Database"]:
        """A second connection, inside a transaction, that sees this moment while others go on writing.

        Until it ends the file does not change. It is the whole database (`is_one_file`), unless the disk
        has no room to move the write-ahead log into it. Call it outside any transaction.
        """
        with self._one_freeze, ExitStack() as cleanup:
            with self._lock, self._explained():
                self._require_open()
                self._require_same_file()
                try:
                    if self._empty_log():
                        raise Unavailable(f"another program is reading {self.path}; close it, then try again")
                except dbapi2.OperationalError as error:
                    if not any(cause in str(error) for cause in _NO_ROOM):
                        raise
                    is_one_file = False
                else:
                    is_one_file = True
                cleanup.enter_context(self.without_checkpoints())
                reader = Database(self.path, self._key, read_only=True)
                reader.is_one_file = is_one_file
                cleanup.callback(reader.close)
                cleanup.enter_context(reader.transaction(durable=False))
                reader.value("PRAGMA user_version")
            yield reader

    @contextmanager
    def without_checkpoints(self) -> Iterator[None]:
        """Meanwhile no commit moves the write-ahead log into the file, which may take megabytes."""
        self._hold_checkpoints(1)
        try:
            yield
        finally:
            self._hold_checkpoints(-1)

    def copy_to(self, path: Path) -> "Database":
        """A new database under the same key, which the caller closes."""
        copy = Database(path, self._key)
        try:
            self.copy_into(copy)
        except BaseException:
            copy.close()
            raise
        return copy

    def file_chunks(self, size: int, chunk_bytes: int) -> Iterator[bytes]:
        """The encrypted file as it is on disk, while it is `frozen`."""
        assert self._file is not None
        for start in range(0, size, chunk_bytes):
            self._require_open()
            yield os.pread(self._file.fileno(), min(chunk_bytes, size - start), start)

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
        if name not in local_keys.KEYS and not name.startswith(local_keys.PREFIXES):
            raise RuntimeError("the key is not listed in vault.storage.local_keys")
        self.execute("INSERT OR REPLACE INTO local VALUES (?, ?)", (name, value))

    def size_bytes(self) -> int:
        return int(self.value("PRAGMA page_count")) * int(self.value("PRAGMA page_size"))

    def free_bytes(self) -> int:
        """The part of `size_bytes` that deletions left empty."""
        return int(self.value("PRAGMA freelist_count")) * int(self.value("PRAGMA page_size"))

    def copy_into(self, other: "Database") -> None:
        """Page by page, each encrypted with the other's key. Outside a transaction."""
        with self._lock, other._lock, self._explained(other.path):
            self._connection.backup(other._connection)

    def frames_in_log(self) -> int:
        """Outside a transaction."""
        with self._lock, self._explained():
            return int(self._connection.execute("PRAGMA wal_checkpoint(NOOP)").fetchone()[1])

    def close(self) -> None:
        self._closed = True
        with self._one_freeze, self._lock:
            self._connection.close()
            if self._file is not None:
                self._file.close()

    def _cursor(self, statement: str, parameters: Parameters) -> Any:
        self._require_transaction()
        return self._connection.execute(statement, parameters)

    def _require_transaction(self) -> None:
        if self._owner != threading.get_ident():
            raise RuntimeError("the database was used outside a transaction")

    def _require_open(self) -> None:
        if self._closed:
            raise Unavailable("the vault is being locked. A person must run `lockleaf unlock`")

    def _require_same_file(self) -> None:
        assert self._file is not None
        if not (self.path.exists() and os.path.samestat(self.path.stat(), os.fstat(self._file.fileno()))):
            raise Damaged(f"the database {self.path} was deleted or replaced while it was open. {_REMEDY}")

    def _begin(self, durable: bool) -> None:
        self._require_open()
        if durable != self._durable:
            self._connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._durable = durable
        self._connection.execute("BEGIN")
        self._owner = threading.get_ident()
        self._on_commit, self._on_rollback, self._must_scrub = [], [], False

    def _roll_back(self) -> None:
        if self._connection.in_transaction:
            self._connection.execute("ROLLBACK")
        self._run_hooks(reversed(self._on_rollback))

    def _after_commit(self) -> None:
        self._run_hooks(self._on_commit)
        self._owes_scrub |= self._must_scrub
        self._scrub_if_owed()

    def _run_hooks(self, hooks: Iterable[Callable[[], object]]) -> None:
        """The transaction's outcome is settled, so a failure changes neither it nor the other hooks."""
        for hook in hooks:
            try:
                hook()
            except Exception as error:
                self.problems[_HOOK_PROBLEM] = (
                    f"{describe_failure(error)}. Nothing stored is lost, but answers may be out of date "
                    "until `lockleaf lock` and `lockleaf unlock`"
                )

    def _hold_checkpoints(self, change: int) -> None:
        with self._lock:
            self._checkpoints_held += change
            if not self._closed:
                pages = 0 if self._checkpoints_held else _CHECKPOINT_PAGES
                self._connection.execute(f"PRAGMA wal_autocheckpoint = {pages}").fetchall()
                self._scrub_if_owed()

    def _scrub_if_owed(self) -> None:
        if not self._owes_scrub or self._checkpoints_held:
            return
        try:
            self._empty_log()
        except dbapi2.DatabaseError as error:
            self.problems[_SCRUB_PROBLEM] = (
                f"the write-ahead log still holds what was erased, encrypted ({error}); free some disk space"
            )
        else:
            self._owes_scrub = False
            self.problems.pop(_SCRUB_PROBLEM, None)

    def _empty_log(self) -> bool:
        """True if a reader was in the way."""
        return bool(self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0])

    @contextmanager
    def _explained(self, written: Path | None = None) -> Iterator[None]:
        try:
            yield
        except dbapi2.DatabaseError as error:
            if explanation := _explain(error, self.path, written or self.path):
                raise explanation from None
            raise


def _explain(error: Exception, path: Path, written: Path) -> VaultError | None:
    text = str(error)
    if "malformed" in text or "not a database" in text or text == "SQL logic error":
        return DamagedDatabase(f"the database {path} is damaged, or is another vault's. {_REMEDY}")
    if any(cause in text for cause in (*_NO_ROOM, "readonly", "unable to open", "locked")):
        return Unavailable(
            f"cannot write to {written} ({text}), so this change was not stored. "
            "Free some disk space or mend the folder's rights, then try again"
        )
    return None
