"""The writer that callers get: it keeps the vault within its size limit."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from vault.access.writer import Writer
from vault.governance.classification.screening import Screened
from vault.model.graph import Edge, Node


class BoundedWriter(Writer):
    """Checks after writing, so that what would overfill the vault is rolled back whole."""

    _is_replacing = False
    _is_batching = False
    _grew = False

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Measures once, at the end of many writes in one transaction."""
        self._is_batching, self._grew = True, False
        try:
            with super().batch():
                yield
        finally:
            self._is_batching = False
        if self._grew:
            self._require_room()

    def add(self, *arguments: Any, **fields: Any) -> tuple[Node, bool]:
        added = super().add(*arguments, **fields)
        self._require_room()
        return added

    def link(self, *arguments: Any, **terms: Any) -> tuple[Edge, bool]:
        edge, is_new = super().link(*arguments, **terms)
        if is_new:
            self._require_room()
        return edge, is_new

    def replace(self, old: Node, screened: Screened) -> Node:
        """A full vault must not stop a memory from being sealed."""
        self._is_replacing = True
        try:
            return super().replace(old, screened)
        finally:
            self._is_replacing = False

    def _require_room(self) -> None:
        self._grew = True
        if not (self._is_replacing or self._is_batching):
            self._services.quota.require()
