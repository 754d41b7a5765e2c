"""The writer that callers get: it keeps the vault within its size limit."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from vault.access.edge_writer import Link
from vault.access.writer import Addition, Writer
from vault.governance.classification.screening import Screened
from vault.model.graph import Edge, Node, Space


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

    def add_all(self, space: Space, additions: Sequence[Addition]) -> list[tuple[Node, bool]]:
        if added := super().add_all(space, additions):
            self._require_room()
        return added

    def link_all(self, links: Sequence[Link]) -> list[tuple[Edge, bool]]:
        linked = super().link_all(links)
        if any(is_new for _, is_new in linked):
            self._require_room()
        return linked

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
