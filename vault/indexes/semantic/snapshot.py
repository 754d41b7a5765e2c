"""The HNSW graph on disk, encrypted. It only saves time: without it the graph is built again."""

import threading
from pathlib import Path

from vault.crypto.ciphers import NotAuthentic, decrypt, encrypt
from vault.crypto.keys import Key, Purpose
from vault.files import make_private_folder, write_atomically
from vault.indexes.vectors import VectorIndex

_WORTH_SAVING = 2000


class VectorSnapshot:
    def __init__(self, path: Path, key: Key) -> None:
        self._path = path
        self._key = key
        self._file = threading.Lock()
        self._unsaved = 0
        self._discards = 0

    @property
    def is_far_behind(self) -> bool:
        return self._unsaved >= _WORTH_SAVING

    def note_linked(self, count: int) -> None:
        self._unsaved += count

    def save(self, model: str, vectors: VectorIndex) -> None:
        if not self._unsaved:
            return
        discards = self._discards
        data = encrypt(self._key, Purpose.INDEX_SNAPSHOT, vectors.snapshot(), model.encode())
        with self._file:
            # A node that was erased meanwhile must not come back in the file.
            if discards == self._discards:
                make_private_folder(self._path.parent)
                write_atomically(self._path, data)
                self._unsaved = 0

    def restore(self, model: str, vectors: VectorIndex) -> str | None:
        """Loads the saved graph. Returns the reason if it must be built again."""
        try:
            data = decrypt(self._key, Purpose.INDEX_SNAPSHOT, self._path.read_bytes(), model.encode())
        except FileNotFoundError:
            return "its snapshot was missing" if len(vectors) else None
        except NotAuthentic:
            data = None
        if data is None or not vectors.restore(data):
            self.discard()
            return "its snapshot was damaged"
        return None

    def is_damaged(self, model: str) -> bool:
        try:
            decrypt(self._key, Purpose.INDEX_SNAPSHOT, self._path.read_bytes(), model.encode())
        except FileNotFoundError:
            return False
        except NotAuthentic:
            return True
        return False

    def discard(self) -> None:
        with self._file:
            self._discards += 1
            self._unsaved += 1
            self._path.unlink(missing_ok=True)
