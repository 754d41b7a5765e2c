"""What this replica remembers of the remote. Use it inside a transaction."""

import json
import platform
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from vault.crypto.keys import EverydayKey, canonical, random_id
from vault.home import Home
from vault.maintenance.sync.coverage import Coverage
from vault.maintenance.sync.invitation import Invitation
from vault.maintenance.sync.segment import Manifest
from vault.model.sync import Destination
from vault.storage.changes import ChangeLog
from vault.storage.database import Database

EVERYTHING = -1
"""As `sent`: only a checkpoint will do. As a file's `erasures`: it holds what should be gone."""

GENERATION = "key_generation"


@dataclass(frozen=True)
class KnownFile:
    version: str
    manifest: Manifest
    erasures: int
    """How many erasures there had been when it was last known to hold nothing erased."""
    checked_at: float
    held: int = 0
    needs: int = 0
    """How many of its changes are held back, and the latest format that they need."""


class Ledger:
    def __init__(self, db: Database) -> None:
        self._db = db

    @property
    def destination(self) -> Destination | None:
        stored = self._db.local("sync:destination")
        return Destination.model_validate_json(stored) if stored else None

    def move_to(self, destination: Destination | None, sent: int = EVERYTHING) -> None:
        previous = self.destination
        self._db.set_local("sync:destination", destination and destination.model_dump_json())
        if previous is None or destination is None or previous.url != destination.url:
            self._db.execute("DELETE FROM sync_files")
            self.sent = sent

    @property
    def generation(self) -> int:
        return int(self._db.local(GENERATION) or 0)

    @property
    def sent(self) -> int:
        """The place in the change log up to which this replica's own changes are in the remote."""
        return int(self._db.local("sync:sent") or 0)

    @sent.setter
    def sent(self, seq: int) -> None:
        self._db.set_local("sync:sent", seq)

    @property
    def erasures(self) -> int:
        return int(self._db.local("sync:erasures") or 0)

    def note_erasure(self) -> None:
        self._db.set_local("sync:erasures", self.erasures + 1)

    @property
    def first_expiry(self) -> float | None:
        """When the oldest expiry happened whose content may still be in the remote."""
        moment: float | None = self._db.local("sync:first_expiry")
        return moment

    def note_expiry(self, now: float) -> None:
        if self.first_expiry is None:
            self._db.set_local("sync:first_expiry", now)

    def count_expiries_as_erasure(self) -> None:
        if self.first_expiry is not None:
            self._db.set_local("sync:first_expiry", None)
            self.note_erasure()

    def flush(self) -> None:
        """Makes the transaction write, since only then does its commit flush the earlier ones."""
        self._db.set_local("sync:flushed", random_id())

    @property
    def known(self) -> Coverage:
        """Every segment whose changes this replica has had."""
        return Coverage.read(json.loads(self._db.local("sync:known") or "{}"))

    def files(self) -> dict[str, KnownFile]:
        rows = self._db.rows(
            "SELECT name, version, manifest, erasures, checked_at, held, needs FROM sync_files"
        )
        return {
            name: KnownFile(version, Manifest.model_validate_json(manifest), *figures)
            for name, version, manifest, *figures in rows
        }

    def note_file(self, name: str, file: KnownFile) -> None:
        figures = (file.erasures, file.checked_at, file.held, file.needs)
        row = (name, file.version, file.manifest.model_dump_json(), *figures)
        self._db.execute("INSERT OR REPLACE INTO sync_files VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        if not file.held:
            known = self.known | Coverage.of([file.manifest])
            self._db.set_local("sync:known", json.dumps(known.spelled()))

    def held_back(self) -> tuple[int, int]:
        """How many changes, and the latest format that they need."""
        held, needs = self._db.rows("SELECT total(held), max(needs) FROM sync_files")[0]
        return int(held), needs or 0

    def retry_held(self) -> None:
        self._db.execute("UPDATE sync_files SET checked_at = 0 WHERE held")

    def forget_file(self, name: str) -> None:
        self._db.execute("DELETE FROM sync_files WHERE name = ?", (name,))


def place_of(home: Home, file: Path) -> str:
    """A fingerprint of where the database `file` is, or is about to be, which tells it from a copy."""
    return sha256(canonical([platform.node(), str(home.database), file.stat().st_ino])).hexdigest()


def settle_identity(db: Database, home: Home, key: EverydayKey) -> None:
    """Before anything reads the ids: takes up an invitation, and makes a copied vault a new replica."""
    ledger = Ledger(db)
    place = place_of(home, home.database)
    # A restored file may well get the inode of the one that it replaces.
    if is_restored := home.restored_mark.exists():
        db.on_commit(home.restored_mark.unlink)
    if (was := db.local("place")) != place or is_restored:
        db.set_local("place", place)
        if was is not None:
            db.set_local("replica", random_id())
            ledger.sent = EVERYTHING
    if invitation := Invitation.find(home, key):
        is_empty = not ChangeLog(db).last_seq()
        db.set_local("id_key", invitation.id_key)
        db.set_local(GENERATION, invitation.generation)
        ledger.move_to(invitation.destination, 0 if is_empty else EVERYTHING)
        db.on_commit(home.invitation.unlink)
