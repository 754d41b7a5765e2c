"""The SQLCipher database. Every use is inside `transaction()`, which writes, or `reading()`, which doesn't.

Either reads what agrees with the indexes in memory: those change only at a commit, while nobody reads.
"""

import json
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from sqlcipher3 import dbapi2

from vault.background import describe_failure
from vault.crypto.keys import Key
from vault.errors import Damaged, DamagedDatabase, Unavailable, VaultError
from vault.storage import local_keys
from vault.storage.turns import SLICE_SECONDS, FairLock, Turns

Row = tuple[Any, ...]
Parameters = Sequence[Any]

IN_LIST = "IN (SELECT value FROM json_each(?))"
"""Takes `as_list(values)` as its one parameter, however many values there are."""

_REMEDY = "A person must run `lockleaf check`, and put a backup back with `lockleaf restore FILE --force`"
_HOOK_PROBLEM = "after a write"
_SCRUB_PROBLEM = "erasure"
_DEFERRED_PROBLEM = "countdowns"
_NO_ROOM = ("disk is full", "disk I/O")
_CHECKPOINT_PAGES = 1000
_ROWS_AT_ONCE = 200
_FEW_DEFERRED = 4
_SHORT_WRITE_SECONDS = 0.03
_READS = ("SELECT", "WITH", "PRAGMA")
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


class ReadOnly(RuntimeError):
    """A write was tried inside `reading()`."""


class Database:
    def __init__(self, path: Path, key: Key, *, read_only: bool = False) -> None:
        self.path = path
        self.problems: dict[str, str] = {}
        """What failed once a transaction had ended, which its caller is not told."""
        self.is_one_file = False
        self.commits = 0
        """Two readings that see the same count see the same moment."""
        self._key = key
        self._checkpoints_held = 0
        self._writer = FairLock()
        self._turns = Turns()
        self._writing_since: float | None = None
        self._second: Any = None
        """The connection that readers use while a writer has the first."""
        self._deferred: deque[Callable[[], object]] = deque()
        self._owner: int | None = None
        self._closed = False
        self._durable: bool | None = None
        self._on_commit: list[Callable[[], object]] = []
        self._on_rollback: list[Callable[[], object]] = []
        self._must_scrub = False
        self._may_pause = True
        self._is_pinned = False
        self._is_taken = False
        self._one_freeze = threading.Lock()
        self._owes_scrub = False
        # It stays open: closing any descriptor of a file drops the locks that SQLite holds on it.
        self._file = None if read_only else os.fdopen(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600), "rb")
        with self._explained():
            self._connection = self._connect(read_only)
            if read_only:
                return
            # This one takes effect only before the first table exists.
            # Later it would still write, even to a newer format.
            if not path.stat().st_size:
                self._connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
            for setting in _SETTINGS:
                self._connection.execute(f"PRAGMA {setting}").fetchall()

    def admit_readers(self) -> None:
        """From now on, `reading()` does not wait for a transaction to end."""
        with self._alone():
            self._second = self._connect(read_only=True)
            self._second.execute("SELECT count(*) FROM sqlite_schema").fetchall()

    @property
    def is_writing(self) -> bool:
        """Whether this thread is inside a transaction."""
        return self._owner == threading.get_ident()

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[None]:
        """All or nothing. One that is not `durable` survives a kill, but perhaps not a power cut.

        Inside another transaction, or inside `reading()`, it is part of that.
        """
        if self.is_writing or self._is_reading:
            yield
            return
        with self._alone():
            self._write_deferred()
            with self._committing(durable):
                yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Sees the last commit, and waits for no transaction. Inside one, it is part of that one."""
        if self.is_writing or self._is_reading:
            yield
            return
        self.flush_if_quick()
        with self._turns.reader(), self._explained():
            self._require_open()
            connection = self._readers_connection
            if not connection.in_transaction:
                connection.execute("BEGIN")
            try:
                yield
            finally:
                is_pinned = connection is self._second and self._is_pinned
                if len(self._turns.readers) == 1 and not is_pinned:
                    connection.rollback()

    def give_way(self) -> None:
        """Lets readers go first if any wait. Every statement does; a long loop without one should too."""
        turns = self._turns
        if turns.baton.waiters and turns.baton.holder == threading.get_ident() and self._may_pause:
            turns.pass_on()

    def defer(self, write: Callable[[], object]) -> None:
        """Queues a small write that a read gives rise to. It is made before any transaction that follows."""
        self._deferred.append(write)

    def flush(self) -> None:
        """Makes the deferred writes. Outside a transaction."""
        if self._deferred:
            with self._alone():
                self._write_deferred()

    def flush_if_quick(self) -> None:
        """Like `flush`, unless they are many, or a long reader or writer would have to be waited for."""
        if not 0 < len(self._deferred) <= _FEW_DEFERRED:
            return
        now = time.monotonic()
        if self._writer.acquire(max(0, (self._writing_since or now) + _SHORT_WRITE_SECONDS - now)):
            with self._holding():
                if not self._turns.readers and len(self._deferred) <= _FEW_DEFERRED:
                    self._write_deferred()

    @contextmanager
    def frozen(self) -> Iterator["Database"]:
        """A second connection, inside a transaction, that sees this moment while others go on writing.

        Until it ends the file does not change. It is the whole database (`is_one_file`), unless the disk
        has no room to move the write-ahead log into it. Call it outside any transaction.
        """
        with self._one_freeze, ExitStack() as cleanup:
            with self._alone():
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
        self._require_writer()
        self._on_commit.append(action)
        self.give_way()

    def on_rollback(self, action: Callable[[], object]) -> None:
        self._require_writer()
        self._on_rollback.append(action)

    def scrub_on_commit(self) -> None:
        """Empties the write-ahead log, which still holds the old pages of what was erased."""
        self._must_scrub = True

    def execute(self, statement: str, parameters: Parameters = ()) -> int:
        """Returns the key of the row that was inserted last."""
        self._require_writer()
        with self._aside() if self._turns.is_slice_over else nullcontext():
            return int(self._connection.execute(statement, parameters).lastrowid or 0)

    def execute_many(self, statement: str, rows: Iterable[Parameters]) -> None:
        self._require_writer()
        listed = []
        for row in rows:
            listed.append(row)
            self.give_way()
        with self._aside() if len(listed) > _ROWS_AT_ONCE or self._turns.is_slice_over else nullcontext():
            self._connection.executemany(statement, listed)

    def rows(self, statement: str, parameters: Parameters = ()) -> list[Row]:
        cursor = self._cursor(statement, parameters)
        found: list[Row] = cursor.fetchmany(_ROWS_AT_ONCE)
        if len(found) == _ROWS_AT_ONCE:
            found += self._rest(cursor)
        return found

    def stream(self, statement: str, parameters: Parameters = ()) -> Iterator[Row]:
        yield from self._rest(self._cursor(statement, parameters))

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
        with self._alone(), other._alone(), self._explained(other.path):
            self._connection.backup(other._connection)

    def frames_in_log(self) -> int:
        """Outside a transaction."""
        with self._alone():
            return self._frames()

    def close(self) -> None:
        with suppress(VaultError):
            self.flush()
        self._closed = True
        with self._one_freeze, self._alone():
            if self._second is not None:
                self._second.close()
            self._connection.close()
            if self._file is not None:
                self._file.close()

    def _connect(self, read_only: bool) -> Any:
        connection = dbapi2.connect(
            str(self.path), isolation_level=None, check_same_thread=False, cached_statements=512
        )
        connection.execute("PRAGMA cipher_log_level = NONE")
        connection.execute(f"PRAGMA key = \"x'{self._key.raw.hex()}'\"")
        if read_only:
            connection.execute("PRAGMA query_only = ON")
            connection.execute("PRAGMA temp_store = MEMORY")
        return connection

    @property
    def _is_reading(self) -> bool:
        return threading.get_ident() in self._turns.readers

    @property
    def _readers_connection(self) -> Any:
        # The first is better when it is free: each commit empties the second's cache of decrypted pages.
        return self._second if self._is_taken else self._connection

    def _cursor(self, statement: str, parameters: Parameters) -> Any:
        self.give_way()
        if self._is_reading and statement.lstrip().startswith(_READS):
            return self._readers_connection.execute(statement, parameters)
        self._require_writer()
        return self._connection.execute(statement, parameters)

    def _rest(self, cursor: Any) -> Iterator[Row]:
        while some := cursor.fetchmany(_ROWS_AT_ONCE):
            yield from some
            self.give_way()

    def _require_writer(self) -> None:
        if self._owner != threading.get_ident():
            if self._is_reading:
                raise ReadOnly("the database was written to while reading")
            raise RuntimeError("the database was used outside a transaction")

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Takes the first connection. Readers who come meanwhile use the second."""
        if self._writer.holder == threading.get_ident():
            yield
            return
        self._writer.acquire()
        with self._holding():
            self._turns.outlast_readers()
            self._is_taken = True
            yield

    @contextmanager
    def _holding(self) -> Iterator[None]:
        """Takes the baton for the thread that has acquired the writer's lock, and in the end frees both."""
        self._writing_since = time.monotonic()
        self._turns.take()
        try:
            with self._explained():
                yield
        finally:
            if self._is_taken:
                self._turns.outlast_readers()
            self._is_taken, self._writing_since = False, None
            self._turns.baton.release()
            self._writer.release()

    def _aside(self) -> AbstractContextManager[None]:
        """Readers may go on while the first connection works."""
        return self._turns.aside() if self._second and self._may_pause else nullcontext()

    @contextmanager
    def _committing(self, durable: bool) -> Iterator[None]:
        self._turns.outlast_readers()
        self._is_taken, self._may_pause = True, self._second is not None
        began, changes = time.monotonic(), self._connection.total_changes if not self._closed else 0
        try:
            self._begin(durable)
            try:
                yield
                is_long = (
                    time.monotonic() - began > SLICE_SECONDS and self._connection.total_changes > changes
                )
                self._commit(is_long)
            except BaseException as error:
                self._roll_back()
                # SQLCipher reports a page that fails to decrypt during a commit as a lack of memory.
                if isinstance(error, MemoryError) and self.rows("PRAGMA cipher_integrity_check"):
                    raise _damaged(self.path) from None
                raise
            self.commits += 1
            self._run_hooks(self._on_commit)
        finally:
            self._owner, self._may_pause = None, True
            self._on_commit, self._on_rollback = [], []
        self._owes_scrub |= self._must_scrub
        self._scrub_if_owed()
        if is_long and self._second and not self._checkpoints_held:
            # As SQLite does after a commit, and as little concerned by a failure: the log keeps everything.
            with suppress(dbapi2.OperationalError):
                if self._frames() >= _CHECKPOINT_PAGES:
                    self._checkpoint()

    def _commit(self, is_long: bool) -> None:
        """Readers keep the moment before a long commit, which the indexes still show, until it is done."""
        if not (self._second and (is_long or self._turns.readers)):
            self._connection.execute("COMMIT")
            return
        try:
            if not self._second.in_transaction:
                self._second.execute("BEGIN")
            self._second.execute("PRAGMA user_version").fetchall()
            self._is_pinned = True
            with self._aside():
                self._connection.execute("COMMIT")
        finally:
            self._turns.outlast_readers()
            self._is_pinned = False
            self._second.rollback()

    def _write_deferred(self) -> None:
        """A full disk must not stop reads, so a failure is only reported."""
        if not self._deferred:
            return
        try:
            with self._explained(), self._committing(durable=False):
                for _ in range(len(self._deferred)):
                    self._deferred.popleft()()
        except Exception as error:
            self.problems[_DEFERRED_PROBLEM] = describe_failure(error)
        else:
            self.problems.pop(_DEFERRED_PROBLEM, None)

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

    def _run_hooks(self, hooks: Iterable[Callable[[], object]]) -> None:
        """The transaction's outcome is settled, so a failure changes neither it nor the other hooks."""
        self._may_pause = False
        for hook in hooks:
            try:
                hook()
            except Exception as error:
                self.problems[_HOOK_PROBLEM] = (
                    f"{describe_failure(error)}. Nothing stored is lost, but answers may be out of date "
                    "until `lockleaf lock` and `lockleaf unlock`"
                )

    def _hold_checkpoints(self, change: int) -> None:
        with self._alone():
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

    def _frames(self) -> int:
        return int(self._connection.execute("PRAGMA wal_checkpoint(NOOP)").fetchone()[1])

    def _checkpoint(self) -> None:
        with self._aside():
            self._connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def _empty_log(self) -> bool:
        """True if another program's reader was in the way."""
        self._checkpoint()
        self._turns.outlast_readers()
        return bool(self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0])

    @contextmanager
    def _explained(self, written: Path | None = None) -> Iterator[None]:
        try:
            yield
        except dbapi2.DatabaseError as error:
            if explanation := _explain(error, self.path, written or self.path):
                raise explanation from None
            raise


def _damaged(path: Path) -> DamagedDatabase:
    return DamagedDatabase(f"the database {path} is damaged, or is another vault's. {_REMEDY}")


def _explain(error: Exception, path: Path, written: Path) -> VaultError | None:
    text = str(error)
    if "malformed" in text or "not a database" in text or text == "SQL logic error":
        return _damaged(path)
    if any(cause in text for cause in (*_NO_ROOM, "readonly", "unable to open", "locked")):
        return Unavailable(
            f"cannot write to {written} ({text}), so this change was not stored. "
            "Free some disk space or mend the folder's rights, then try again"
        )
    return None
