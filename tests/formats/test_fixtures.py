"""Every version must open what each format wrote, and leave alone what a later format writes."""

import json
import re
import shutil
from hashlib import sha256
from pathlib import Path

import pytest

from app.admin import restoring
from tests.formats.make_fixtures import (
    ARCHIVED,
    DISPUTING,
    FINDING,
    MADE_AT,
    MUTED,
    NAMED,
    RECOVERY,
    RULE,
    SECRET,
    UPHELD,
    VERDICT,
    Shop,
)
from tests.support import PASSPHRASE
from tests.vault.features.sessions.records import FOUND, found
from vault.crypto.envelope import open_envelope
from vault.crypto.header_file import read_header, write_header
from vault.crypto.keys import Passphrase, Purpose, canonical
from vault.errors import VaultError
from vault.formats.archive_file import ArchiveFile
from vault.maintenance.sync.key_files import open_newest
from vault.maintenance.sync.remote import Remote
from vault.model.approvals import SealedSecret
from vault.model.sync import Destination
from vault.storage import LATEST_FORMAT
from vault.storage.database import Database

WORDS = Passphrase(PASSPHRASE)
LEVELS = {
    "The shop sells tea, 茶": "public",
    "The port is 81": "normal",
    "Releases are on Tuesdays": "normal",
    "The desktop builds the images": "normal",
    "The audit is in May": "sensitive",
    "The door's words": "secret",
}


@pytest.fixture(params=range(1, LATEST_FORMAT + 1), ids="format {}".format)
def files(request, tmp_path):
    return shutil.copytree(Path(__file__).with_name(f"format_{request.param}"), tmp_path / "files")


@pytest.fixture
def shop(tmp_path, model, files):
    """It has the fixtures' keys, and nothing on disk."""
    shop = Shop(tmp_path / "shop")
    shop.clock.now, shop.keyring = MADE_AT, ArchiveFile(files / "old.archive").header.open(WORDS)
    for path in (shop.home.header, shop.home.spare_header):
        path.unlink()
    yield shop
    shop.stop()


def place_vault(shop, files):
    shutil.copytree(files / "vault", shop.home.root, dirs_exist_ok=True)


def join(shop, files):
    opened = open_newest(Remote(Destination(url=str(files / "sync"))), "there", WORDS)
    write_header(shop.home, opened.header)
    shop.start_joined(opened.ids.raw, files / "sync")
    return shop.agent().do("sync")


def assert_whole(shop):
    coder, reviewer = shop.agent(), shop.reviewer()
    served = {memory["text"]: memory["level"] for memory in reviewer.do("recall", limit=100)["results"]}
    assert LEVELS.items() <= served.items()
    assert "The port is 80" not in served
    assert coder.texts("port", modes=["keyword"]) == ["The port is 81"]
    assert shop.services.policy.gc.stale_after_days == 77
    assert not coder.do("graph.create", graph_id="review")["created"]
    with shop.services.db.transaction():
        nodes = {node.text: node for node in shop.services.graph.nodes.where("1")}
        edges = {(edge.source, edge.type, edge.target) for edge in shop.services.graph.edges.where("1")}
    assert (nodes["api"].id, "depends_on", nodes["db"].id) in edges
    assert nodes["The port is 80"].superseded_by == nodes["The port is 81"].id
    assert nodes["Releases are on Tuesdays"].pinned
    assert nodes[FINDING].metadata["severity"] == "high"
    assert ARCHIVED in nodes
    stub = nodes["The door's words"]
    sealed = SealedSecret(id=stub.id, space=stub.space, stub=stub.text, envelope=stub.envelope)
    assert open_envelope(shop.keyring.reviewer, sealed).text == SECRET
    assert shop.sql("SELECT count(*) FROM tombstones") == [(1,)]
    assert "quokka" not in shop.dump()
    assert reviewer.do("check")["problems"] == []


def test_the_vault_opens_by_passphrase_or_recovery_key(shop, files):
    place_vault(shop, files)
    header = read_header(shop.home)
    assert header.open(WORDS).raw == header.recover(RECOVERY).raw == shop.keyring.raw
    shop.start()
    assert_whole(shop)


def test_the_backup_is_restored(shop, files, monkeypatch):
    # The keeper that it would start goes by the real clock.
    monkeypatch.setattr("app.admin.control.unlock", lambda *_: shop.start())
    with restoring.open_backup(files / "vault.backup") as backup:
        key = backup.header.open(WORDS).everyday
        restoring.restore(shop.home, backup, backup.header, key, pytest.fail, replace=False)
    assert_whole(shop)


def test_the_sync_folder_is_joined(shop, files):
    state = join(shop, files)
    assert (state["problems"], state["replicas"]) == ([], 3)
    assert_whole(shop)


@pytest.mark.parametrize("files", range(3, LATEST_FORMAT + 1), indirect=True)
def test_rules_and_sessions_are_kept(shop, files):
    place_vault(shop, files)
    shop.start()
    (rule,) = shop.agent().do("rules.list")["rules"]
    assert (rule["text"], rule["paths"], rule["confirmed"]) == (RULE, ["*.sql"], True)
    assert [FOUND in session["passage"] for session in found(shop.agent())] == [True]


@pytest.mark.parametrize("files", range(4, LATEST_FORMAT + 1), indirect=True)
@pytest.mark.parametrize("way", ["vault", "sync"])
def test_named_secrets_and_verdicts_are_kept(shop, files, way):
    if way == "vault":
        place_vault(shop, files)
        shop.start()
    else:
        join(shop, files)
    (named,) = shop.agent().do("secret.list")["secrets"]
    assert (named["name"], named["host"], named["stored_by"]) == (NAMED["name"], NAMED["host"], "the person")
    assert shop.reviewer().read_secret(named["id"]).text == NAMED["value"]
    with shop.services.db.transaction():
        nodes = {node.text: node for node in shop.services.graph.nodes.where("1")}
    assert [text for text, node in nodes.items() if node.muted] == [MUTED]
    assert list(nodes[UPHELD].upheld) == [nodes[DISPUTING].id]
    decided = nodes[FINDING].metadata
    assert {"status": decided["triage_status"], "note": decided["triage_note"]} == VERDICT


@pytest.mark.parametrize("files", range(4, LATEST_FORMAT + 1), indirect=True)
def test_the_feed_is_kept(shop, files):
    place_vault(shop, files)
    shop.start()
    entries = shop.reviewer().do("feed", limit=100)["entries"]
    newest = {entry["kind"]: entry for entry in reversed(entries)}
    (correction,), (muted,) = newest["corrected"]["items"], newest["muted"]["items"]
    assert (correction["text"], correction["replaced"]["text"]) == ("The port is 81", "The port is 80")
    assert (muted["text"], newest["muted"]["agent"]) == (MUTED, None)
    assert newest["briefed"]["session"]["client"] == "claude-code"


def test_the_archive_is_read(files):
    archive = ArchiveFile(files / "old.archive")
    assert [memory.text for memory in archive.open(archive.header.recover(RECOVERY))] == [ARCHIVED]


def renumber(path, before):
    """Gives the version that follows `before` a number from the future."""
    data, count = re.subn(re.escape(before) + rb"[0-9]+", before + b"999", path.read_bytes(), count=1)
    assert count
    path.write_bytes(data)


def assert_refused(attempt, paths):
    before = {path: path.read_bytes() for path in paths}
    with pytest.raises(VaultError, match=r"(?i)upgrade"):
        attempt()
    assert {path: path.read_bytes() for path in before} == before


def test_a_newer_database_is_refused_untouched(shop, files):
    place_vault(shop, files)
    db = Database(shop.home.database, shop.keyring.everyday.derive(Purpose.DATABASE))
    with db.transaction():
        db.execute("PRAGMA user_version = 999")
    db.close()
    assert_refused(shop.start, [shop.home.database, shop.home.header, shop.home.spare_header])


def test_a_newer_header_is_refused_untouched(shop, files):
    place_vault(shop, files)
    fields = json.loads(shop.home.header.read_text()) | {"format": 999}
    del fields["checksum"]
    shop.home.header.write_text(json.dumps(fields | {"checksum": sha256(canonical(fields)).hexdigest()}))
    assert_refused(shop.start, [shop.home.database, shop.home.header, shop.home.spare_header])


def test_a_newer_backup_is_refused_untouched(files):
    renumber(path := files / "vault.backup", b"lockleaf backup ")
    assert_refused(restoring.open_backup(path).__enter__, [path])


def test_a_newer_archive_is_refused_untouched(files):
    renumber(path := files / "old.archive", b'"version":')
    assert_refused(lambda: ArchiveFile(path), [path])


def test_a_newer_sync_folder_is_refused_untouched(shop, files):
    for path in (files / "sync").rglob("*.json"):
        renumber(path, b'"format": ')
    assert_refused(lambda: join(shop, files), (files / "sync").rglob("*.*"))
    assert not shop.home.has_vault()


def test_a_newer_segment_is_reported_and_outlives_a_checkpoint(shop, files):
    segments = list((files / "sync").rglob("*.segment"))
    for path in segments:
        renumber(path, b"lockleaf-segment ")
    before = [path.read_bytes() for path in segments]
    problems = join(shop, files)["problems"]
    shop.reviewer().do("purge", ids=[shop.agent().remember("Soon gone")])
    shop.agent().do("sync")
    assert ["newer Lockleaf" in problem for problem in problems] == [True] * len(segments)
    assert [path.read_bytes() for path in segments] == before
