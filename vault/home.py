"""Every path that Lockleaf owns. Asking for a path creates nothing."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from vault.errors import NoVault

HOME_VARIABLE = "LOCKLEAF_HOME"


def _usual_root() -> str:
    """The plain cases go without platformdirs, which takes as long to load as Python does to start."""
    is_macos, moved = sys.platform == "darwin", os.environ.get("XDG_DATA_HOME")
    if not moved:
        return "~/Library/Application Support/lockleaf" if is_macos else "~/.local/share/lockleaf"
    if moved.startswith("/") and moved == moved.strip() and not is_macos:
        return f"{moved}/lockleaf"
    from platformdirs import user_data_dir

    return user_data_dir("lockleaf")


class Home(NamedTuple):
    root: Path

    @classmethod
    def from_environment(cls) -> "Home":
        named = os.environ.get(HOME_VARIABLE, "").strip() or _usual_root()
        # A client's JSON configuration reaches us with no shell to expand `~`.
        return cls(Path(os.path.expanduser(named)).resolve())  # noqa: PTH111 (never raises)

    @property
    def header(self) -> Path:
        return self.root / "header.json"

    @property
    def spare_header(self) -> Path:
        return self.root / "header.spare.json"

    @property
    def database(self) -> Path:
        return self.root / "vault.db"

    def rekeyed_database(self, tag: str) -> Path:
        return self.root / f"rekey-{tag}.db"

    def rekey_files(self) -> list[Path]:
        """What a `rekey` that was cut short has left."""
        return list(self.root.glob("rekey-*.db*"))

    @property
    def keychain_note(self) -> Path:
        return self.root / "keychain.json"

    @property
    def paused_keychain_note(self) -> Path:
        return self.root / "keychain.paused.json"

    @property
    def invitation(self) -> Path:
        return self.root / "joining.bin"

    @property
    def derived(self) -> Path:
        return self.root / "derived"

    @property
    def vector_snapshot(self) -> Path:
        return self.derived / "vectors.bin"

    @property
    def exports(self) -> Path:
        return self.root / "exports"

    @property
    def backups(self) -> Path:
        return self.root / "backups"

    @property
    def restore_ready(self) -> Path:
        return self.root / "restore.ready"

    @property
    def restore_placing(self) -> Path:
        return self.root / "restore.placing"

    @property
    def restored_mark(self) -> Path:
        """Tells the keeper that the database is from a backup, and so a new replica."""
        return self.root / "restored"

    @property
    def left_out(self) -> Path:
        return self.root / "left-out"

    @property
    def run(self) -> Path:
        return self.root / "run"

    @property
    def socket(self) -> Path:
        return self.run / "keeper.sock"

    @property
    def keeper_lock(self) -> Path:
        return self.run / "keeper.lock"

    @property
    def keeper_log(self) -> Path:
        return self.run / "keeper.log"

    def tool_listing(self, tag: str) -> Path:
        return self.run / f"tools-{tag}.json"

    @property
    def reserve(self) -> Path:
        return self.run / "reserve"

    @property
    def opened_mark(self) -> Path:
        """There once the vault has had a database."""
        return self.run / "opened"

    @property
    def unopenable_mark(self) -> Path:
        return self.run / "unopenable"

    def is_being_restored(self) -> bool:
        return self.restore_ready.exists() or self.restore_placing.exists()

    def has_vault(self) -> bool:
        files = (self.header, self.spare_header, self.database)
        return any(path.exists() for path in files) or self.is_being_restored()

    def require_vault(self) -> None:
        if not self.has_vault():
            raise NoVault(f"there is no vault in {self.root}. A person must create it with `lockleaf init`")
