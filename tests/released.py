"""The released Lockleaf, taken from git's history, to write real files of format 1."""

import pytest

from bench import release
from tests.support import Machine


def unpack_release(folder):
    return release.unpack(folder) or pytest.skip(release.MISSING)


class OldMachine(Machine):
    """Runs the release until it is upgraded."""

    def __init__(self, folder, command):
        super().__init__(folder)
        self.command = command

    def upgrade(self):
        """Leaves the vault locked."""
        self.json("lock")
        self.command = Machine.command
