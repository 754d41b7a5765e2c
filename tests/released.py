"""The released Lockleaf, taken from git's history, to write real files of format 1."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from tests.support import Machine

COMMIT = "901c1673be0fcf6c40e8b3177d052709ecdc727a"
_REPOSITORY = Path(__file__).resolve().parent.parent


def unpack_release(folder):
    """Returns the command that starts it. It runs on today's libraries."""
    source = ["app", "vault", "widgets", "themes", "lockleaf_launcher.py"]
    done = subprocess.run(["git", "archive", COMMIT, *source], cwd=_REPOSITORY, capture_output=True)
    if done.returncode:
        pytest.skip(f"this checkout lacks commit {COMMIT[:7]}; run `git fetch --unshallow`")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder, filter="data")
    return [sys.executable, str(folder / "lockleaf_launcher.py")]


class OldMachine(Machine):
    """Runs the release until it is upgraded."""

    def __init__(self, folder, release):
        super().__init__(folder)
        self.command = release

    def upgrade(self):
        """Leaves the vault locked."""
        self.json("lock")
        self.command = Machine.command
