"""Real keepers that share a folder, each with a clock of its own."""

from tests.support import PASSPHRASE, RunningVault
from vault.crypto.keys import Passphrase, Purpose
from vault.features.policy.sweep import sweep_step
from vault.maintenance.sync.invitation import Invitation
from vault.maintenance.sync.key_files import open_newest
from vault.maintenance.sync.remote import Remote
from vault.maintenance.sync.segment import Segment
from vault.model.sync import Destination


class Replica(RunningVault):
    def start(self):
        super().start()
        self.coder = self.agent()

    def identity(self, name, project="shop", **claims):
        """The project has the same path on every machine."""
        own, self.folder = self.folder, self.folder.parent
        try:
            return super().identity(name, project, **claims)
        finally:
            self.folder = own

    def sync(self):
        return self.coder.do("sync")

    def texts(self):
        return sorted(self.coder.texts(limit=1000, budget_tokens=10**6))

    def collect_for(self, days):
        """A warning stands only while the vault runs, so the days go by one at a time."""
        for _ in range(days):
            self.clock.advance(days=1)
            self.coder.do("gc")


class Replicas:
    def __init__(self, folder, destination=None):
        self._folder = folder
        self.shared = folder / "shared"
        self.shared.mkdir(parents=True)
        self.destination = destination or Destination(url=str(self.shared))
        self.all = []

    def add(self):
        replica = Replica(self._folder / f"replica{len(self.all)}")
        if self.all:
            opened = open_newest(Remote(self.destination), "", Passphrase(PASSPHRASE))
            Invitation(id_key=opened.ids.raw, generation=0, destination=self.destination).leave(
                replica.home, opened.keyring.everyday
            )
        self.all.append(replica)
        replica.start()
        if len(self.all) == 1:
            replica.reviewer().do("sync.set", destination=self.destination.model_dump())
        replica.sync()
        return replica

    def settle(self, rounds=2):
        return [replica.sync() for _ in range(rounds) for replica in self.all][-len(self.all) :]

    def settle_and_sweep(self):
        """Until every replica has brought all that it received under the rules, and sent the result."""
        while True:
            for services in (replica.services for replica in self.all):
                while sweep_step(services):
                    pass
            states = self.settle(1)
            if not any(state["sent"] or state["received"] for state in states):
                return states

    def segments(self):
        return sorted(self.shared.rglob("*.segment"), key=lambda path: path.stat().st_mtime_ns)

    def decrypted(self):
        """All that the store holds, looking with the key."""
        key = self.all[0].keyring.everyday.derive(Purpose.SYNC)
        return repr([list(Segment(key, path.read_bytes()).frames()) for path in self.segments()]).lower()

    def stop(self):
        for replica in self.all:
            replica.stop()
