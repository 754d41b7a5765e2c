"""A kill while the keeper upgrades a vault that the released program wrote."""

import json
import os
import shutil
import subprocess
import sys
import time

import lockleaf_launcher
from tests.credentials import chars
from tests.faults.rounds import Activity
from tests.released import OldMachine, unpack_release
from tests.support import wait_for
from vault.crypto.keys import Purpose
from vault.storage import LATEST_FORMAT
from vault.storage.database import Database


class Migrating(Activity):
    """Every round starts from a copy of one old vault, with stubs that the upgrade must mask."""

    window_seconds = 0.1

    def __init__(self, keeper, random):
        super().__init__(keeper, random)
        keeper.stop()
        for path in (keeper.home.database, keeper.home.opened_mark):
            path.unlink()
        old = OldMachine(keeper.folder, unpack_release(keeper.folder / "release"))
        old.json("unlock", *old.as_reviewer)
        try:
            notes = self.notes(100)
            secrets = [f"**Password (host {number})**: Tulip{chars(6)}7!x" for number in range(20)]
            items = json.dumps({"items": [{"text": text} for text in (*notes, *secrets)]})
            old.json("call", "remember", "-", input=items)
        finally:
            old.upgrade()
        self.acknowledged.update(notes)
        self._sealed = sorted(secrets)
        self._original = shutil.copytree(keeper.home.root, keeper.folder / "original")

    def prepare(self):
        self.keeper.stop()
        shutil.rmtree(self.keeper.home.root)
        shutil.copytree(self._original, self.keeper.home.root)

    def interrupt(self):
        home, key = self.keeper.home, self.keeper.keyring.everyday
        with subprocess.Popen(
            [sys.executable, "-P", lockleaf_launcher.__file__, lockleaf_launcher.KEEPER_FLAG],
            env={**os.environ, "LOCKLEAF_HOME": str(home.root)},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
        ) as process:
            try:
                with process.stdin:
                    process.stdin.write(key.raw)
                # The backup is the migration's first step.
                wait_for(home.backups.exists, 60)
                time.sleep(self.random.uniform(0, self.window_seconds))
            finally:
                process.kill()
        is_old = self._format_left() < LATEST_FORMAT
        self.tally["left the old format" if is_old else "left the new format"] += 1
        # This keeps the kills on both sides of the switch, however fast the machine is.
        self.window_seconds *= 2 if is_old else 0.6

    def _format_left(self):
        """From a copy, so that it is the keeper that recovers the vault."""
        copy = shutil.copytree(self.keeper.home.root, self.keeper.folder / "copy", ignore=lambda *_: ["run"])
        db = Database(
            copy / self.keeper.home.database.name, self.keeper.keyring.everyday.derive(Purpose.DATABASE)
        )
        with db.transaction():
            version = db.value("PRAGMA user_version")
        db.close()
        shutil.rmtree(copy)
        return version

    def verify(self):
        def stubs():
            found = self.keeper.coder.do("recall", limit=1000, budget_tokens=10**7)["results"]
            assert "Tulip" not in str(found)
            sealed = [memory["id"] for memory in found if memory["level"] == "secret"]
            return len(sealed) == len(self._sealed) and sealed

        reviewer = self.keeper.reviewer()
        assert sorted(reviewer.read_secret(secret).text for secret in wait_for(stubs)) == self._sealed
