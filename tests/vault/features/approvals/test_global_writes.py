import json
from datetime import timedelta

import pytest

from tests.credentials import github_token
from tests.support import covers
from vault.errors import ApprovalPending, Denied, NotFound, Rejected

OLD, NEW = "Editors use tabs", "Editors use spaces"
ENTRY = {"line": 1, "name": "editors", "observation": NEW}


def held(agent, operation="remember", **arguments):
    with pytest.raises(ApprovalPending, match="The write is held"):
        agent.do(operation, **arguments)


def waiting(client):
    return client.do("approvals.list")["approvals"]


def known(vault):
    return {text for text in vault.agent().texts("Editors use", modes=["keyword"]) if " " in text}


@covers("global_writes")
@pytest.mark.parametrize("kind", ["remember", "import", "supersedes", "forget", "undo"])
def test_each_kind_of_write_is_denied_or_held_across_a_restart(vault, kind):
    old = vault.agent().remember(OLD, location="global")
    if kind == "undo":
        vault.agent().do("forget", id=old)
    operation, arguments, after = {
        "remember": ("remember", {"text": NEW, "location": "global", "context": "style"}, {OLD, NEW}),
        "import": ("import", {"source": "f", "entries": [ENTRY], "location": "global"}, {OLD, NEW}),
        "supersedes": ("remember", {"text": NEW, "supersedes": old}, {NEW}),
        "forget": ("forget", {"id": old}, set()),
        "undo": ("undo", {"id": old}, {OLD}),
    }[kind]
    before = known(vault)
    vault.set_policy("global_writes: deny")
    with pytest.raises(Denied, match="^denied: Access denied: the policy denies writes"):
        vault.agent().do(operation, **arguments)
    vault.set_policy("global_writes: ask")
    held(vault.agent(), operation, **arguments)
    vault.restart()
    vault.clock.advance(days=2)
    held(vault.agent(), operation, **arguments)
    assert known(vault) == before
    assert len(waiting(vault.reviewer())) == 1
    vault.reviewer().approve_next()
    assert known(vault) == after
    vault.restart()
    assert waiting(vault.reviewer()) == []


def test_other_writes_need_nobody(vault):
    vault.set_policy("global_writes: deny")
    vault.agent().remember("Editors use one")
    vault.agent(project=None).remember("Editors use two")
    vault.reviewer().remember("Editors use three", location="global")
    assert len(known(vault)) == 3


@pytest.fixture
def asking(vault):
    vault.set_policy("global_writes: ask")
    return vault


def test_no_secret_of_a_held_write_is_kept_or_shown_in_the_clear(asking):
    token, agent, reviewer = github_token(), asking.agent(), asking.reviewer()
    items = [{"text": f"Push with {token}"}, {"text": "zebra stripes", "level": "secret", "title": "Door"}]
    held(agent, items=items, location="global", tags=["yakherd"])
    (request,) = waiting(reviewer)
    preview = reviewer.examine(request["id"])[1].stub
    assert "Push with [SEALED:github_token]" in preview
    assert "Door" in preview
    for hidden in (token[4:].lower(), "zebra", "yakherd"):
        assert hidden not in asking.dump() + preview.lower()
    assert "Push" not in json.dumps(waiting(agent))
    reviewer.approve_next()
    receipt = agent.do("remember", items=items, location="global", tags=["yakherd"])["items"]
    assert reviewer.read_secret(receipt[1]["id"]).text == "zebra stripes"
    assert reviewer.do("show", id=receipt[0]["id"])["author"] == "coder"
    assert len(asking.sql("SELECT id FROM nodes")) == 2


def test_the_envelope_binds_the_preview(asking):
    held(asking.agent(), text=NEW, location="global")
    asking.sql("UPDATE local SET value = replace(value, ?, ?) WHERE name GLOB 'held*'", NEW, OLD)
    with pytest.raises(Rejected):
        asking.reviewer().approve_next()


def test_a_denied_write_is_erased_and_its_repeat_refused(asking):
    agent, reviewer = asking.agent(), asking.reviewer()
    held(agent, text=NEW, location="global")
    reviewer.do("approvals.deny", id=waiting(reviewer)[0]["id"], note="keep it local")
    for message in ("by human approval: keep it local", "can't be asked again"):
        with pytest.raises(Denied, match=message):
            agent.remember(NEW, location="global")
    assert NEW.lower() not in asking.dump()


def test_a_failure_is_told_to_the_reviewer(asking):
    old = asking.reviewer().remember(OLD, location="global")
    held(asking.agent(), text=NEW, supersedes=old)
    asking.reviewer().do("forget", id=old)
    with pytest.raises(NotFound, match="the held write failed"):
        asking.reviewer().approve_next()
    assert (known(asking), waiting(asking.reviewer())) == (set(), [])


def test_a_receipt_does_not_stand_in_for_a_write_that_is_needed_again(asking):
    old = asking.reviewer().remember(OLD, location="global")
    held(asking.agent(), "forget", id=old)
    assert asking.reviewer().approve_next()["title"] == OLD
    asking.reviewer().do("undo", id=old)
    held(asking.agent(), "forget", id=old)


def test_a_grant_covers_further_writes_until_the_policy_denies_them(asking):
    held(asking.agent(), text=OLD, location="global")
    asking.reviewer().approve_next(timedelta(hours=1))
    asking.agent().remember(NEW, location="global")
    assert known(asking) == {OLD, NEW}
    held(asking.agent("other"), text="Editors use both", location="global")
    reviewer = asking.reviewer()
    reviewer.do("policy.set", text="global_writes: deny")
    assert (waiting(reviewer), reviewer.do("approvals.grants")["grants"]) == ([], [])
    assert "use both" not in asking.dump()
