from datetime import timedelta

import pytest

from tests.credentials import github_token
from tests.support import START
from tests.vault.features.retention.passing_time import (
    collect,
    events,
    in_run,
    in_store,
    is_stored,
    keep_graphs,
    row,
    run_for,
)
from vault.errors import Denied, NotFound
from vault.model.times import format_time


def day(number):
    return format_time(START + timedelta(days=number))


@pytest.mark.parametrize(
    ("store", "level", "days", "warning", "fate"),
    [
        (in_store, "public", 365, 7, "dormant"),
        (in_store, "normal", 90, 7, "dormant"),
        (in_store, "sensitive", 30, 3, "archived"),
        (in_store, "secret", 30, 3, "archived"),
        (in_run, "public", 365, 7, "archived"),
        (in_run, "normal", 90, 7, "deleted"),
        (in_run, "sensitive", 30, 3, "deleted"),
        (in_run, "secret", 30, 3, "deleted"),
    ],
)
def test_each_level_is_warned_about_and_then_ends(vault, store, level, days, warning, fate):
    keep_graphs(vault)
    memory = store(vault, level)
    first = row(vault, memory)
    assert (first["started_at"], first["expires_at"], first["fate"]) == (day(0), day(days), fate)

    vault.clock.advance(days=days - warning, seconds=-1)
    assert (collect(vault), row(vault, memory)["warned"]) == ({}, False)
    vault.clock.advance(seconds=1)
    with vault.services.events.subscribe() as heard:
        assert (collect(vault), row(vault, memory)["warned"]) == ({"warned": 1}, True)
        assert [event.memory for event in heard.take(5) if event.type == "RETENTION_WARNING"] == [memory]

    run_for(vault, warning - 1)
    assert row(vault, memory)["state"] == "active"
    run_for(vault, 1)
    if fate == "deleted":
        assert "invoices" not in vault.dump()
        assert events(vault, memory)[-2:] == ["warned", "purged"]
    else:
        assert row(vault, memory)["state"] == fate
        assert events(vault, memory) == ["warned", fate]


def test_an_agents_use_restarts_a_stores_countdown_and_looking_on_does_not(vault):
    memory, finding = in_store(vault, "sensitive", at="2020-01-01"), in_run(vault, "normal")
    vault.clock.advance(days=28)
    collect(vault)
    vault.agent().do("retention.list")
    vault.reviewer().texts("invoices")
    assert (row(vault, memory)["expires_at"], row(vault, memory)["warned"]) == (day(30), True)
    assert vault.agent().texts("invoices") == ["Invoices go out on Fridays"]
    vault.agent().do("show", id=finding)
    vault.restart()
    used = row(vault, memory)
    assert (used["started_at"], used["expires_at"], used["warned"]) == (day(28), day(58), False)
    assert row(vault, finding)["expires_at"] == day(90)


def test_after_200_days_away_nothing_is_lost(vault):
    token = github_token()
    note = vault.agent().remember("Staging listens on port 8443")
    secret = vault.agent().remember(f"The release bot pushes with {token}")
    finding = in_run(vault, "normal")
    vault.stop()
    vault.clock.advance(days=200)
    vault.start()
    collect(vault)
    agent, reviewer = vault.agent(), vault.reviewer()

    (found,) = agent.do("recall", query="which port does staging use?")["results"]
    assert (found["id"], found["dormant"]) == (note, True)
    assert (row(vault, note)["state"], events(vault, note)) == ("active", ["dormant", "revived"])

    assert agent.do("recall", query="release bot")["withheld"] == 1
    with pytest.raises(Denied, match="archived"):
        agent.do("reveal", id=secret, reason="to release", wait_seconds=0)
    reviewer.do("archive.restore", ids=[secret])
    assert "The release bot pushes with [SEALED:github_token]" in agent.texts("release bot")
    assert token in reviewer.read_secret(secret).text
    assert row(vault, secret)["expires_at"] == day(230)

    with pytest.raises(NotFound):
        agent.do("show", id=finding)
    run_for(vault, 6)
    assert row(vault, finding)["state"] == "due"
    run_for(vault, 1)
    assert not is_stored(vault, finding)


def test_a_warning_does_not_stand_while_the_vault_is_locked(vault):
    finding = in_run(vault, "sensitive")
    vault.clock.advance(days=27)
    collect(vault)
    vault.stop()
    vault.clock.advance(days=100)
    vault.start()
    run_for(vault, 2)
    assert is_stored(vault, finding)
    run_for(vault, 1)
    assert not is_stored(vault, finding)


@pytest.mark.parametrize("level", ["normal", "secret"])
def test_a_ttl_ends_on_time_whatever_its_use_and_needs_no_warning(vault, level):
    memory = in_store(vault, level, ttl="2h")
    vault.clock.advance(minutes=119)
    assert vault.agent().texts("invoices")
    vault.clock.advance(minutes=1)
    assert vault.agent().texts("invoices") == []
    assert vault.reviewer().do("retention.list")["total"] == 0
    assert collect(vault) == {"deleted": 1}
    assert events(vault, memory) == ["purged"]
    assert "invoices" not in vault.dump()


def test_a_long_ttl_lengthens_nothing_and_still_deletes(vault):
    memory = in_store(vault, "sensitive", ttl="100d")
    vault.clock.advance(days=31)
    assert collect(vault) == {"archived": 1}
    vault.clock.advance(days=69)
    assert collect(vault) == {"deleted": 1}
    assert not is_stored(vault, memory)


def test_a_person_searches_every_state_and_an_agent_may_not(vault):
    agent = vault.agent()
    wanted = {
        in_store(vault, "normal", "Invoices go out on Fridays"),
        in_run(vault, "normal", "Invoices are rounded twice"),
        forgotten := in_store(vault, "normal", "An invoice has a number"),
    }
    agent.do("forget", id=forgotten)
    in_store(vault, "normal", "Refunds take five days")
    agent.remember(f"The invoice token is {github_token()}", title="Billing")
    page = vault.reviewer().do("retention.list", query="invoices", level="normal")
    assert {each["id"] for each in page["memories"]} == wanted
    assert (page["total"], page["counts"]["active"], page["counts"]["forgotten"]) == (3, 2, 1)
    assert vault.reviewer().do("retention.list", query="invoices fridays")["total"] == 1
    with pytest.raises(Denied, match="only a person"):
        agent.do("retention.list", query="invoices")
