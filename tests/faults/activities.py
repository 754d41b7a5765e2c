"""What a kill can interrupt."""

import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from random import Random

from app.admin.restoring import open_backup
from tests.faults.migrating import Migrating
from tests.faults.rounds import Activity, repeat, texts_in
from tests.faults.support import KeeperProcess
from tests.support import LOCKLEAF, PASSPHRASE, wait_for
from tests.vault.maintenance.sync.support import Replicas
from vault.crypto.header_file import open_keyring
from vault.crypto.keys import Passphrase


class Importing(Activity):
    def prepare(self):
        self._unanswered = None

    def step(self, agent):
        entries = [{"line": 1, "heading_line": 1, "text": text} for text in self.notes(30)]
        self._unanswered = entries
        self._send(agent, entries)

    def verify(self):
        """The batch that was under way is all there or not at all, and sending it again completes it."""
        if self._unanswered:
            reply = self._send(self.keeper.coder, self._unanswered)
            assert {reply["imported"], reply["duplicates"]} == {0, len(self._unanswered)}, reply

    def _send(self, agent, entries):
        reply = agent.do("import", source="notes.md", entries=entries)
        assert not reply["problems"]
        self.acknowledged.update(entry["text"] for entry in entries)
        return reply


class Collecting(Activity):
    def prepare(self):
        agent, notes = self.keeper.coder, self.notes(40)
        agent.do("remember", items=[{"text": text + end} for text in notes for end in ("", ".")])
        self.acknowledged.update(notes)
        agent.do("remember", items=[{"text": text, "ttl": "1s"} for text in self.notes(20)])
        self.keeper.wait_for_model()
        wait_for(lambda: not agent.do("status")["unindexed"])

    def step(self, agent):
        agent.do("gc")
        self.tally["collections finished"] += 1


class BackingUp(Activity):
    def prepare(self):
        self._file = self.keeper.folder / "vault.backup"

    def step(self, agent):
        agent.do("backup", output_path=str(self._file), overwrite=True)
        self.tally["backups finished"] += 1

    def verify(self):
        """The file is the earlier backup or the later, and never a part of one."""
        if self.tally["backups finished"] or self._file.exists():
            with open_backup(self._file) as reader:
                manifest, chunks = reader.open(self.keeper.keyring.everyday)
                assert sum(map(len, chunks)) == manifest.database_bytes


class Rekeying(Activity):
    """The kill is for the command and its helper, since the keeper has stopped by then."""

    window_seconds = 0.25

    def interrupt(self):
        keeper, file = self.keeper, self.keeper.folder / "passphrase"
        file.write_text(PASSPHRASE)
        agent = keeper.agent()
        for _ in range(10):
            self.write(agent)
        with ThreadPoolExecutor() as pool:
            writer = pool.submit(repeat, self.write, agent)
            command = subprocess.Popen(
                [LOCKLEAF, "rekey", "--passphrase-file", file],
                env={**os.environ, "LOCKLEAF_HOME": str(keeper.home.root)},
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
            try:
                # From when the copy appears: until then, the command has only been starting.
                wait_for(lambda: keeper.home.rekey_files() or command.poll() is not None, 60)
                time.sleep(self.random.uniform(0, self.window_seconds))
            finally:
                if command.poll() is None:
                    with suppress(ProcessLookupError):
                        os.killpg(command.pid, signal.SIGKILL)
                agent.close()
        writer.result()
        assert command.wait() in (0, -signal.SIGKILL)
        old, keeper.keyring = keeper.keyring, open_keyring(keeper.home, Passphrase(PASSPHRASE), print)
        is_old = old.raw == keeper.keyring.raw
        self.tally["left the old keys" if is_old else "left the new keys"] += 1
        # This keeps the kills on both sides of the switch, however fast the machine is.
        self.window_seconds *= 1.5 if is_old else 0.7


class Syncing(Activity):
    """The other replica runs in this process, and is not killed."""

    def __init__(self, keeper, random):
        super().__init__(keeper, random)
        self._replicas = Replicas(keeper.folder)
        self._replicas.all.append(keeper)
        keeper.reviewer().do("sync.set", destination=self._replicas.destination.model_dump())
        keeper.coder.do("sync")
        self._other = self._replicas.add()
        self._theirs = set()

    def prepare(self):
        for _ in range(4):
            notes = self.notes(15)
            self._other.coder.do("remember", items=[{"text": text} for text in notes])
            self._theirs.update(notes)
            self._other.sync()
        # A purge makes the next sync write a checkpoint, and delete the segments that it replaces.
        if self.random.random() < 0.5:
            self.keeper.reviewer().do("purge", ids=[self.keeper.coder.remember(*self.notes(1))])

    def step(self, agent):
        agent.do("sync")
        self.tally["syncs finished"] += 1

    def verify(self):
        for _ in range(2):
            states = [self.keeper.coder.do("sync"), self._other.sync()]
        assert [state["problems"] for state in states] == [[], []]
        assert texts_in(self.keeper) == texts_in(self._other) >= self._theirs

    def close(self):
        self._replicas.stop()


ACTIVITIES = {
    "write": Activity,
    "import": Importing,
    "gc": Collecting,
    "backup": BackingUp,
    "rekey": Rekeying,
    "sync": Syncing,
    "migrate": Migrating,
}


def play(name, folder, seed, rounds):
    """Some rounds of one activity on one new vault. Returns what was counted."""
    keeper = KeeperProcess(folder)
    keeper.start()
    try:
        with closing(ACTIVITIES[name](keeper, Random(seed))) as activity:
            for _ in range(rounds):
                activity.play()
    finally:
        keeper.stop()
    return activity.tally
