"""Appends rows to one table: each at once, or during a batch many to a statement."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

from vault.errors import VaultError
from vault.storage.database import Database, Row

_ROWS_A_STATEMENT = 100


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

    def append(self, row: Row) -> None:
        if self._batching != threading.get_ident():
            self._db.execute(self._insert_one, row)
            return
        self.last = row
        self._rows.append(row)
        if len(self._rows) == _ROWS_A_STATEMENT:
            rows, self._rows = self._rows, []
            self._db.execute(self._insert_many, tuple(chain.from_iterable(rows)))

    def flush(self) -> None:
        if self._rows and self._batching == threading.get_ident():
            rows, self._rows = self._rows, []
            self._db.execute_many(self._insert_one, rows)
