"""Changes from a release that knows more than this one."""

import pytest

from tests.support import START
from vault.crypto.keys import Purpose
from vault.errors import Denied
from vault.maintenance.sync import versions
from vault.maintenance.sync.key_files import key_tag
from vault.maintenance.sync.segment import Frame, Manifest, WireChange, pack
from vault.storage import LATEST_FORMAT

NEXT = LATEST_FORMAT + 1
LATER = "l" * 16
NEW_KEY = {"edits": [{"path": ["gc", "pace"], "was": 1, "value": 2}]}


def entry(kind, subject, action, body, needs=2, number=0):
    stamp = (round(START.timestamp() * 1000) + 1000 + number) << 16
    origin = {"stamp": stamp, "replica": LATER, "at": START.timestamp(), "agent": "coder"}
    return WireChange(**origin, kind=kind, subject=subject, action=action, body=body, needs=needs)


def publish(replicas, *entries, number=0):
    key = replicas.all[0].keyring.everyday
    path = replicas.shared / "lockleaf-sync" / key_tag(key) / f"{LATER}-{number:08}-{'a' * 16}.segment"
    manifest = Manifest(replica=LATER, number=number)
    path.write_bytes(pack(key.derive(Purpose.SYNC), manifest, [Frame(changes=list(entries))]))
    return path


@pytest.mark.parametrize(
    ("kind", "action", "body", "needs"),
    [
        ("node", "set", {"importance": 0.1}, NEXT),
        ("node", "set", {"importance": 0.1, "colour": "red"}, 2),
        ("node", "paint", {"importance": 0.1}, 2),
        ("painting", "add", {}, 2),
    ],
)
def test_a_change_is_held_back_whole_and_its_file_is_kept(replicas, kind, action, body, needs):
    here = replicas.add()
    memory, regretted = here.coder.remember("The port is 80"), here.coder.remember("Soon gone")
    here.sync()
    plain = entry("node", memory, "set", {"tier": "episodic"}, number=1)
    path = publish(replicas, entry(kind, memory, action, body, needs), plain)
    publish(replicas, number=1)
    state = here.sync()
    assert (state["received"], state["held_back"], len(state["problems"])) == (1, 1, 1)
    shown = here.coder.do("show", id=memory)
    assert (shown["importance"], shown["tier"]) == (0.5, "episodic")
    here.reviewer().do("purge", ids=[regretted])
    here.sync()
    here.restart()
    written = replicas.segments()
    here.sync()
    assert replicas.segments() == written and path in written
    (problem,) = here.coder.do("status")["problems"]
    assert "1 change is held back" in problem and "upgrade Lockleaf" in problem


def test_after_an_upgrade_it_is_applied_and_passed_on(replicas, monkeypatch):
    here = replicas.add()
    memory = here.coder.remember("The port is 80")
    here.sync()
    path = publish(replicas, entry("node", memory, "set", {"importance": 0.1}, needs=NEXT))
    assert f"format {NEXT}" in here.sync()["problems"][0]
    monkeypatch.setattr(versions, "LATEST_FORMAT", NEXT)
    monkeypatch.setitem(versions.INTRODUCED, "node.importance", NEXT)
    here.restart()
    state = here.sync()
    assert (state["held_back"], state["problems"]) == (0, [])
    assert here.coder.do("show", id=memory)["importance"] == 0.1
    path.unlink()
    here.sync()
    assert (replicas.decrypted().count(f"needs={NEXT}"), replicas.decrypted().count("needs=1")) == (1, 0)


def test_while_a_policy_is_held_back_nothing_sensitive_is_read(replicas):
    here = replicas.add()
    here.coder.remember("The port is 80")
    here.coder.remember("Salaries rose", level="sensitive")
    secret = here.coder.remember("Plum and anvil", level="secret", title="The door")
    here.sync()
    path = publish(replicas, entry("policy", "policy", "set", NEW_KEY))
    here.sync()
    path.unlink()
    here.sync()
    here.restart()
    assert here.texts() == ["The door", "The port is 80"]
    with pytest.raises(Denied, match="waits for an upgrade"):
        here.coder.do("reveal", id=secret, reason="to get in", wait_seconds=0)
    assert any("no sensitive memory" in problem for problem in here.coder.do("status")["problems"])
    assert "Salaries rose" in here.reviewer().texts()
    here.reviewer().do("sync.set")
    assert "Salaries rose" in here.texts()


@pytest.mark.parametrize(
    ("term", "change"),
    [
        ("node:paint", entry("node", "n", "paint", {})),
        ("node.tier=dream", entry("node", "n", "add", {"tier": "dream"})),
        ("space.settings.pace", entry("space", "s", "add", {"settings": {"pace": 1}})),
        (
            "policy.agents.pace",
            entry(
                "policy",
                "policy",
                "set",
                {"edits": [{"path": ["agents", "x", "pace"], "was": 1, "value": 2}]},
            ),
        ),
        ("policy.gc.pace", entry("policy", "policy", "set", NEW_KEY)),
    ],
)
def test_only_a_change_that_uses_a_new_term_needs_the_new_format(monkeypatch, term, change):
    monkeypatch.setitem(versions.INTRODUCED, term, 3)
    assert versions.needed_by(change) == 3
    assert versions.needed_by(entry("node", "n", "add", {"tier": "episodic"})) == 2
