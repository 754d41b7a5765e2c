from datetime import timedelta

import pytest

from tests.credentials import github_token
from tests.support import wait_for
from tests.vault.maintenance.rekey.test_rekey import PATTERN, rekey_stopped
from tests.vault.maintenance.sync.support import Replicas
from vault.errors import ApprovalPending, Conflict, Denied, NotFound, Rejected
from vault.model.hosts import is_host_allowed

VALUE, HOST = "plum and anvil", "door.example"


def store(client, name="DOOR", value=VALUE, **more):
    return client.do("secret.set", name=name, value=value, **more)["id"]


def lend(agent, name="DOOR"):
    return agent.do("lend", ids=[name], command=["true"], wait_seconds=0)["values"][name]


def ask(vault, agent, name="DOOR"):
    """What the card shows."""
    with pytest.raises(ApprovalPending):
        lend(agent, name)
    reviewer = vault.reviewer()
    return reviewer.examine(reviewer.do("approvals.list")["approvals"][-1]["id"])[1]


def edit_stored(vault, expression):
    vault.sql(f"UPDATE nodes SET body = {expression} WHERE sealed")


def test_the_value_is_lent_whole(vault):
    agent, value = vault.agent(), f"{github_token()}\n{github_token()}"
    store(agent, value=value)
    assert ask(vault, agent).stub == "DOOR"
    vault.reviewer().approve_next()
    assert lend(agent) == value


def test_a_name_may_not_hold_the_value(vault):
    for name, value in (("my_marmalade", "marmalade"), (github_token(), VALUE)):
        with pytest.raises(Rejected, match="name: "):
            store(vault.agent(), name, value)


def test_only_the_person_replaces_or_shadows(vault):
    agent = vault.agent()
    shared, own = store(agent, "GATE", location="global"), store(agent)
    agent.do("forget", id=own)
    for name in ("DOOR", "GATE"):
        with pytest.raises(Denied, match="only a person"):
            store(agent, name)
        agent.remember("mine", level="secret", title=name)
    with pytest.raises(NotFound):
        agent.do("show", id="DOOR")
    assert agent.do("show", id="GATE")["id"] == shared
    shadow = store(vault.reviewer(), "GATE")
    assert agent.do("show", id="GATE")["id"] == shadow
    assert vault.agent(project="blog").do("show", id="GATE")["id"] == shared


@pytest.mark.parametrize("duration", [None, timedelta(hours=1)])
@pytest.mark.parametrize("by_agent", [False, True])
def test_a_new_value_keeps_the_host_and_ends_what_was_approved(vault, duration, by_agent):
    agent, reviewer = vault.agent(), vault.reviewer()
    old = store(reviewer, host=HOST)
    ask(vault, agent)
    reviewer.approve_next(duration)
    if by_agent:
        agent.do("remember", items=[{"text": "marmalade", "supersedes": "DOOR"}])
    else:
        store(reviewer, value="marmalade")
    assert reviewer.do("approvals.grants")["grants"] == []
    shown = ask(vault, agent)
    assert (shown.host, shown.replaced_by_agent) == (HOST, by_agent)
    assert shown.stored_by == ("agent coder" if by_agent else "the person")
    reviewer.approve_next()
    assert lend(agent) == "marmalade" and "marmalade" not in vault.dump()
    with pytest.raises(ApprovalPending):
        lend(agent, old)


def test_a_request_for_the_old_value_is_withdrawn(vault):
    store(vault.agent())
    ask(vault, vault.agent())
    vault.clock.advance(seconds=1)
    store(vault.reviewer(), value="marmalade")
    reviewer = vault.reviewer()
    wait_for(lambda: reviewer.do("approvals.list")["approvals"] == [])


def test_a_stored_memory_cannot_take_a_name_over(vault):
    agent = vault.agent()
    store(agent, host=HOST)
    with pytest.raises(Conflict, match="has a name"):
        agent.do("remember", id=agent.remember("mine", level="secret", title="Mine"), supersedes="DOOR")


def test_an_ambiguous_title_lists_only_what_the_caller_may_see(vault):
    writer = vault.agent("writer")
    seen = [writer.remember(text, level="secret", title="The door") for text in ("one", "two")]
    hidden = writer.remember("three", level="secret", title="The door", context="hr")
    store(writer, context="hr")
    store(vault.agent(project="blog"), "GATE")
    vault.set_policy('supervisor: {rules: [{agent: spy, space: "*/hr", action: deny}]}')
    spy = vault.agent("spy")
    with pytest.raises(Conflict, match="2 secrets") as error:
        spy.do("show", id="the door")
    assert all(one in str(error.value) for one in seen) and hidden not in str(error.value)
    errors = set()
    for name in ("DOOR", "GATE", "NONE"):
        with pytest.raises(NotFound) as missing:
            lend(spy, name)
        errors.add(str(missing.value))
    assert len(errors) == 1 and spy.do("secret.list")["secrets"] == []


@pytest.mark.parametrize("edit", ["json_set(body, '$.host', 'other.example')", "json_remove(body, '$.host')"])
def test_the_envelope_binds_the_host(vault, edit):
    memory = store(vault.agent(), host=HOST)
    edit_stored(vault, edit)
    with pytest.raises(Rejected, match="stays closed"):
        vault.reviewer().read_secret(memory)


def test_the_host_outlasts_a_further_mask_and_new_keys(vault):
    first = store(vault.agent(), "DOOR.marmalade", host=HOST)
    vault.set_policy(PATTERN.replace("Quokka [A-Z][a-z]+", "marmalade"))
    wait_for(lambda: vault.services.governance.sweep.is_done(vault.services.classifier.fingerprint))
    vault.stop()
    assert rekey_stopped(vault).unopened == []
    vault.start()
    [(memory,)] = vault.sql("SELECT id FROM nodes WHERE sealed")
    content = vault.reviewer().read_secret(memory)
    assert memory != first and (content.text, content.host) == (VALUE, HOST)
    assert "door.marmalade" not in vault.dump()


def test_a_variable_of_format_3_has_its_name(vault):
    entry = {"line": 1, "variable": "DOOR", "value": VALUE, "file_name": ".env", "modified_at": "2026-01-01"}
    vault.agent().do("import", source=".env", entries=[entry])
    edit_stored(vault, "json_remove(body, '$.secret_name', '$.stored_by')")
    assert ask(vault, vault.agent()).stub == "DOOR (from .env)"
    with pytest.raises(Denied):
        store(vault.agent())


def test_a_held_write_does_not_show_the_value(vault):
    vault.set_policy("global_writes: ask")
    with pytest.raises(ApprovalPending):
        store(vault.agent(), location="global")
    assert VALUE not in vault.dump()
    vault.reviewer().approve_next()
    assert ask(vault, vault.agent()).stored_by == "agent coder"


def test_another_replica_gets_the_host_and_honours_an_order_by_name(tmp_path, model):
    replicas = Replicas(tmp_path)
    try:
        laptop, desktop = replicas.add(), replicas.add()
        memory = store(laptop.reviewer(), host=HOST, location="global")
        laptop.reviewer().do("retention.pin", ids=["DOOR"])
        for each in (laptop, desktop):
            assert each.agent().do("sync")["problems"] == []
        assert desktop.agent().do("show", id="DOOR")["pinned"]
        assert desktop.reviewer().read_secret(memory).host == HOST
    finally:
        replicas.stop()


@pytest.mark.parametrize(
    ("bound", "host", "port", "is_allowed"),
    [
        (None, "any.example", None, True),
        (HOST, "DOOR.Example.:8443", None, True),
        (HOST, "a.door.example", None, False),
        (HOST, "d\u043eor.example", None, False),
        (HOST, "door.example@other.example", None, False),
        ("xn--bcher-kva.example", "Bücher.example", None, True),
        ("door.example:443", HOST, 443, True),
        ("door.example:443", "door.example:8443", 443, False),
        ("[::1]", "0:0::1", 80, True),
    ],
)
def test_hosts_are_compared_as_in_a_url(bound, host, port, is_allowed):
    assert is_host_allowed(bound, host, port) is is_allowed
