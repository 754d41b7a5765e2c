"""Credentials that the released program left readable, in a vault that it really wrote."""

import json
from datetime import UTC, datetime

import pytest

from tests.credentials import api_key, chars
from tests.support import PASSPHRASE, RunningVault, wait_for
from vault.crypto.header_file import read_header
from vault.crypto.keys import Passphrase, Purpose
from vault.errors import VaultError
from vault.maintenance.sync.segment import Segment

FORMS = (
    "stub",
    "title",
    "about",
    "metadata",
    "corrected",
    "forgotten",
    "relation",
    "reversed",
    "shared",
    "finding",
)
VALUES = {form: f"maple{chars(6, '23456789')}!x" for form in FORMS} | {"token": api_key()}
STAGING = f"**Password (staging)**: {VALUES['stub']}"
READS = {
    "recall": {"limit": 100, "budget_tokens": 10**5},
    "briefing": {},
    "entities.read": {},
    "context.list": {},
    "graph.find": {"graph_id": "review"},
}


def readable_in(text):
    """Without its punctuation, since the keyword index holds a value so."""
    return [form for form, value in VALUES.items() if value.removesuffix("!x").lower() in text.lower()]


def write_with_the_release(machine):
    def call(tool, **arguments):
        return machine.json("call", tool, json.dumps(arguments))

    items = [
        {"text": STAGING, "about": ["staging"]},
        {"text": f"**Token value**: {VALUES['token']}"},
        {"text": VALUES["title"], "title": "Prod DB password"},
        {"text": VALUES["about"], "about": ["DB_PASSWORD"]},
        {"text": "The replica's login", "metadata": {"password": {"prod": VALUES["metadata"]}}},
        {"text": f"Usuario: admin, clave: {VALUES['corrected']}"},
        {"text": VALUES["forgotten"], "title": "Old root password"},
        {"text": "Releases are on Tuesdays"},
    ]
    ids = [item["id"] for item in call("remember", items=items)["items"]]
    call("remember", text="The admin signs in with a badge", supersedes=ids[5])
    call("forget", id=ids[6])
    relations = [("db", "has_password", VALUES["relation"]), (VALUES["reversed"], "password_of", "cache")]
    call(
        "create_relations", relations=[{"from": a, "relationType": kind, "to": b} for a, kind, b in relations]
    )
    call("shared_context", action="set", key="db_password", value={"prod": VALUES["shared"]})
    finding = {"type": "finding", "label": "A login", "metadata": {"password": {"prod": VALUES["finding"]}}}
    call("cortivex_knowledge", action="create", graph_id="review")
    call("cortivex_knowledge", action="add", graph_id="review", nodes=[finding])
    machine.json("retention", "pin", ids[0], *machine.as_reviewer)
    (machine.folder / "sync").mkdir()
    machine.json("sync", machine.folder / "sync", *machine.as_reviewer)


@pytest.fixture
def upgraded(old_machine, tmp_path):
    """Today's keeper on the release's vault, not yet started."""
    old_machine.init()
    write_with_the_release(old_machine)
    old_machine.upgrade()
    vault = RunningVault(tmp_path)
    vault.home, vault.folder, vault.clock.now = old_machine.home, old_machine.folder, datetime.now(UTC)
    vault.keyring = read_header(vault.home).open(Passphrase(PASSPHRASE))
    yield vault
    vault.stop()


def all_that_an_agent_gets(vault):
    agent = vault.agent()
    seen = [agent.do(operation, **arguments) for operation, arguments in READS.items()]
    for (memory,) in vault.sql("SELECT id FROM nodes"):
        try:
            seen.append(agent.do("show", id=memory))
        except VaultError as error:
            seen.append(error.message)
    return repr(seen)


def in_the_sync_folder(vault):
    key = vault.keyring.everyday.derive(Purpose.SYNC)
    return repr([list(Segment(key, path.read_bytes()).frames()) for path in vault.folder.rglob("*.segment")])


def test_what_the_release_left_readable_is_withheld_then_erased_and_listed(upgraded, monkeypatch):
    vault = upgraded
    with monkeypatch.context() as patch:
        patch.setattr("vault.engine.sweep_step", lambda _: False)
        vault.start()
        vault.agent().do("sync")
        assert readable_in(vault.dump()) == readable_in(in_the_sync_folder(vault)) == list(VALUES)
        seen = all_that_an_agent_gets(vault)
        assert (readable_in(seen), "Tuesdays" in seen) == ([], True)
    vault.restart()
    agent, reviewer = vault.agent(), vault.reviewer()
    wait_for(lambda: not agent.do("status")["to_rescan"])
    agent.do("sync")
    assert readable_in(vault.dump() + in_the_sync_folder(vault) + all_that_an_agent_gets(vault)) == []
    assert vault.sql("SELECT node FROM vectors WHERE node NOT IN (SELECT key FROM nodes)") == []
    assert reviewer.do("check")["ok"]

    exposures = reviewer.do("exposed.list")["exposures"]
    assert (len(exposures), readable_in(repr(exposures))) == (len(VALUES), [])
    agent.do("undo", id=next(entry["id"] for entry in exposures if entry["title"] == "Old root password"))
    secrets = [reviewer.read_secret(entry["id"]) for entry in exposures if entry["store"] == "shop/default"]
    assert {*readable_in(repr([secret.content_fields() for secret in secrets]))} == VALUES.keys() - {
        "finding"
    }

    (staging,) = (entry["id"] for entry in exposures if entry["about"] == ["staging"])
    shown = agent.do("show", id=staging)
    assert (shown["pinned"], [link["text"] for link in shown["links"]]) == (True, ["staging"])
    assert reviewer.read_secret(staging).text == STAGING
    asking = {"ids": [staging], "reason": "to migrate", "command": ["psql"], "wait_seconds": 0}
    with pytest.raises(VaultError, match="approval_pending"):
        agent.do("lend", **asking)
    reviewer.approve_next()
    assert agent.do("lend", **asking)["values"] == {staging: VALUES["stub"]}


def test_unlock_tells_the_person_and_the_command_lists_and_dismisses(old_machine):
    machine = old_machine
    machine.init()
    machine.json("remember", STAGING)
    machine.upgrade()
    assert "lockleaf exposed list" in machine.run("unlock", *machine.as_reviewer).stderr
    assert "lockleaf exposed list" in machine.run("doctor").stdout
    listed = machine.run("exposed", "list", *machine.as_reviewer).stdout
    assert ("shop/default" in listed, readable_in(listed)) == (True, [])
    assert machine.json("exposed", "dismiss", "--all", *machine.as_reviewer)["left"] == 0
    assert machine.json("status")["problems"] == []
