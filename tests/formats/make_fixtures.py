"""Makes one format's fixtures with the real product: `python -m tests.formats.make_fixtures`.

Once a format has landed, its fixtures are never made again.
"""

import platform
import shutil
import tempfile
from datetime import timedelta
from pathlib import Path

from app.admin.archive_export import export_archive
from tests.support import PASSPHRASE, START, RunningVault
from tests.vault.features.sessions.records import record
from vault.crypto.header import Header
from vault.crypto.header_file import write_header
from vault.crypto.keys import KEY_BYTES, Keyring, Passphrase
from vault.crypto.recovery import RecoveryKey
from vault.maintenance.sync.invitation import Invitation
from vault.model.caller import Checkout, Identity
from vault.model.sync import Destination
from vault.storage import LATEST_FORMAT

RECOVERY = RecoveryKey(bytes(range(KEY_BYTES)))
MADE_AT = START + timedelta(days=40)
SECRET = "The door opens to plum and anvil"
ARCHIVED = "Salary bands are in the wiki"
FINDING = "The cart total is not checked"
RULE = "Migrations never drop a column"
NAMED = {"name": "MAIL_KEY", "host": "api.mail.example", "value": "walnut and lantern"}
MUTED = "The kettle is in the back room"
UPHELD, DISPUTING = "The cache holds 500 items", "The cache now holds 900 items"
VERDICT = {"status": "accepted", "note": "The gateway checks it"}
_SHOP = Checkout(path="/home/dev/shop", name="shop", remote="example.com/acme/shop", mark=None)


class Shop(RunningVault):
    """Its callers are in a project that is on no disk."""

    def identity(self, name, project=None, **claims):
        return Identity(agent=name, checkout=_SHOP, **claims)

    def start_joined(self, id_key, store):
        destination = Destination(url=str(store))
        Invitation(id_key=id_key, generation=0, destination=destination).leave(
            self.home, self.keyring.everyday
        )
        self.start()


def make(target, scratch):
    keyring, store = Keyring.generate(), scratch / "sync"
    header = Header.wrapping(keyring, Passphrase(PASSPHRASE), RECOVERY.public)
    id_key = Keyring.generate().everyday.raw
    store.mkdir()
    laptop, desktop = pair = Shop(scratch / "laptop"), Shop(scratch / "desktop")
    try:
        for vault in pair:
            vault.keyring = keyring
            write_header(vault.home, header)
            vault.start_joined(id_key, store)
        laptop.agent().remember(ARCHIVED, level="sensitive")
        laptop.clock.now = desktop.clock.now = MADE_AT
        laptop.agent().do("gc")
        _fill(laptop, desktop)
        for vault in pair:
            vault.reviewer().do("sync.set")
        for private in (str(scratch), str(Path.cwd()), f"{Path.home()}/", f'"{platform.node()}"'):
            assert private.lower() not in laptop.dump(), f"the vault holds {private}"
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(store, target / "sync")
        export_archive(laptop.reviewer(), keyring, target / "old.archive")
        laptop.stop()
        (target / "vault").mkdir()
        for path in (laptop.home.header, laptop.home.spare_header, laptop.home.database):
            shutil.copy(path, target / "vault")
        laptop.start()
        laptop.reviewer().do("backup", output_path=str(target / "vault.backup"))
    finally:
        for vault in pair:
            vault.stop()


def _fill(laptop, desktop):
    coder, reviewer, other = laptop.agent(), laptop.reviewer(), desktop.agent("helper")
    reviewer.do("policy.set", text="gc: {stale_after_days: 77}")
    coder.remember("The shop sells tea, 茶", level="public", location="global", tags=["product"])
    audit = coder.remember("The audit is in May")
    for level in ("public", "sensitive"):
        reviewer.do("reclassify", id=audit, level=level)
    coder.remember(SECRET, level="secret", title="The door's words")
    coder.remember(
        "The port is 81", about=["api"], supersedes=coder.remember("The port is 80", about=["api"])
    )
    coder.do("edges.link", source="api", target="db", rel_type="depends_on")
    reviewer.do("retention.pin", ids=[coder.remember("Releases are on Tuesdays")])
    coder.do("graph.create", graph_id="review")
    place = {"file": "cart.py", "line": 7, "severity": "high"}
    coder.do("graph.add", graph_id="review", nodes=[{"type": "finding", "label": FINDING, "metadata": place}])
    (finding,) = coder.do("graph.find", graph_id="review")["nodes"]
    coder.do("graph.triage", graph_id="review", ids=[finding["id"]], **VERDICT)
    reviewer.do("secret.set", **NAMED)
    reviewer.do("injections.mute", ids=[coder.remember(MUTED)])
    reviewer.do("inbox.uphold", ids=[coder.remember(UPHELD)], evidence=[[coder.remember(DISPUTING)]])
    coder.do("hook", moment="start", client="claude-code", session="s1")
    reviewer.do("rules.confirm", ids=[coder.remember(RULE, always=True, paths=["*.sql"])])
    coder.do("sessions.import", record=record().model_dump(mode="json"))
    regretted = coder.remember("Quokkas guard the cluster")
    coder.do("sync")
    reviewer.do("purge", ids=[regretted])
    coder.do("sync")
    other.remember("The desktop builds the images")
    for client in (other, coder):
        assert client.do("sync")["problems"] == []


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make(Path(__file__).resolve().with_name(f"format_{LATEST_FORMAT}"), Path(folder))
