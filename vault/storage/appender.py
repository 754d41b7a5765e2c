"""Appends rows to one table, many to a statement. During a batch it gathers them first."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

from vault.errors import VaultError
from vault.storage.database import Database, Row

# Few enough that a statement of the longest texts keeps no reader waiting.
_ROWS_A_STATEMENT = 32
_ROWS_GATHERED = 8 * _ROWS_A_STATEMENT


class Appender:
    """Whatever reads the table during a batch must call `flush` first."""

    def __init__(self, db: Database, table: str, columns: str) -> None:
        self._db = db
        marks = f"({', '.join('?' for _ in columns.split(','))})"
        self._insert_one = f"INSERT INTO {table} ({columns}) VALUES {marks}"
        self._insert_many = self._insert_one + f", {marks}" * (_ROWS_A_STATEMENT - 1)
        self._batching: int | None = None
        self._rows: list[Row] = []
        self.last: Row | None = None
        """The latest row of the batch under way."""

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Inside a transaction."""
        if self._batching is not None:
            yield
            return
        self._batching = threading.get_ident()
        try:
            yield
        except VaultError:
            # The caller may go on after a refusal. Any other failure ends the transaction.
            self.flush()
            raise
        else:
            self.flush()
        finally:
            self._batching, self._rows, self.last = None, [], None

    def insert(self, rows: Sequence[Row]) -> range:
        """At once, even during a batch. Returns their keys, if the table gives keys."""
        whole, last = len(rows) - len(rows) % _ROWS_A_STATEMENT, 0
        for start in range(0, whole, _ROWS_A_STATEMENT):
            values = tuple(chain.from_iterable(rows[start : start + _ROWS_A_STATEMENT]))
            last = self._db.execute(self._insert_many, values)
        for row in rows[whole:]:
            last = self._db.execute(self._insert_one, row)
        return range(last + 1 - len(rows), last + 1)

    def append(self, *rows: Row) -> None:
        if self._batching != threading.get_ident():
            self.insert(rows)
        elif rows:
            self.last = rows[-1]
            self._rows += rows
            if len(self._rows) >= _ROWS_GATHERED:
                self.flush()

    def flush(self) -> None:
        if self._rows and self._batching == threading.get_ident():
            rows, self._rows = self._rows, []
            self.insert(rows)
