import pytest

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
from tests.vault.features.retention.test_countdowns import day
from vault.errors import Conflict, Denied, Invalid, NotFound


def ids(reply):
    return [memory["id"] for memory in reply["memories"]]


def test_the_list_is_soonest_first_and_pages_without_repeats(vault):
    agent, reviewer = vault.agent(), vault.reviewer()
    dormant = agent.remember("An old note")
    vault.clock.advance(days=91)
    pinned = agent.remember("A pinned note")
    reviewer.do("retention.pin", ids=[pinned])
    notes = [agent.remember(f"Note {number}", about=["payments"]) for number in range(3)]
    brief = agent.remember("A brief note", ttl="1h")
    listed, cursor = [], None
    for _ in range(3):
        page = agent.do("retention.list", limit=2, cursor=cursor)
        listed, cursor = listed + ids(page), page["next_cursor"]
    assert (listed, cursor) == ([brief, *notes, pinned, dormant], None)
    assert (page["total"], page["counts"]) == (6, {"active": 5, "dormant": 1, "archived": 0})
    assert ids(agent.do("retention.list", state="dormant")) == [dormant]
    with pytest.raises(Invalid, match="cursor"):
        agent.do("retention.list", cursor="nan:1")


def test_an_agent_lists_and_counts_only_what_it_may_read(vault):
    archived = in_store(vault, "sensitive")
    vault.clock.advance(days=30)
    own, secret = in_store(vault, "normal", "Lunch is late"), in_store(vault, "secret")
    forgotten = in_store(vault, "normal", "A mistake")
    vault.agent().do("forget", id=forgotten)
    elsewhere, finding = vault.agent(project="blog").remember("Elsewhere"), in_run(vault, "sensitive")
    agent, reviewer = vault.agent(), vault.reviewer()
    page = agent.do("retention.list")
    assert (ids(page), page["total"], page["counts"]["archived"]) == ([secret, own], 2, 1)
    assert ids(agent.do("retention.list", level="secret")) == [secret]
    assert ids(agent.do("retention.list", level="normal")) == [own]
    assert ids(reviewer.do("retention.list")) == [forgotten, secret, finding, own, elsewhere, archived]
    with pytest.raises(NotFound):
        agent.do("retention.list", space=row(vault, elsewhere)["space"])


@pytest.mark.parametrize(
    "name", ["retention.extend", "retention.pin", "retention.unpin", "archive.restore", "purge"]
)
def test_an_override_is_the_reviewers_and_changes_all_or_none(vault, name):
    memory = in_store(vault, "normal")
    with pytest.raises(Denied):
        vault.agent().do(name, ids=[memory])
    with pytest.raises(NotFound, match="id number 2"):
        vault.reviewer().do(name, ids=[memory, "nonesuch"])
    assert events(vault, memory) == []


def test_extending_adds_to_the_end_and_is_audited(vault):
    memory, reviewer = in_store(vault, "sensitive"), vault.reviewer()
    for way, end in [({"by": "10d"}, 40), ({}, 70), ({"until": day(100)}, 100)]:
        assert reviewer.do("retention.extend", ids=[memory, memory], **way)["memories"][0][
            "expires_at"
        ] == day(end)
    with pytest.raises(Invalid, match="would not lengthen"):
        reviewer.do("retention.extend", ids=[memory], until=day(99))
    last = reviewer.do("audit", event="extended")["entries"][-1]
    assert (last["agent"], last["details"]) == ("reviewer", {"override": True, "kept_until": day(100)})
    vault.restart()
    vault.clock.advance(days=99)
    assert row(vault, memory)["state"] == "active"
    vault.clock.advance(days=1)
    with pytest.raises(Conflict, match="archive restore"):
        vault.reviewer().do("retention.extend", ids=[memory])


def test_a_ttl_can_be_put_off_or_dropped_until_it_has_passed(vault):
    extended, pinned, late = (in_store(vault, "normal", f"Note {number}", ttl="1d") for number in range(3))
    vault.reviewer().do("retention.extend", ids=[extended], by="1d")
    vault.reviewer().do("retention.pin", ids=[pinned])
    vault.clock.advance(days=1)
    with pytest.raises(NotFound, match="past its ttl"):
        vault.reviewer().do("retention.pin", ids=[late])
    assert (collect(vault), is_stored(vault, late)) == ({"deleted": 1}, False)
    run_for(vault, 1)
    assert (is_stored(vault, extended), is_stored(vault, pinned)) == (False, True)


def test_a_pin_stops_the_countdown_and_unpinning_starts_it_afresh(vault):
    memory = in_store(vault, "secret")
    vault.reviewer().do("retention.pin", ids=[memory])
    vault.restart()
    vault.clock.advance(days=500)
    assert collect(vault) == {}
    (unpinned,) = vault.reviewer().do("retention.unpin", ids=[memory])["memories"]
    assert (unpinned["state"], unpinned["expires_at"]) == ("active", day(530))
    assert events(vault, memory) == ["pinned", "unpinned"]


def test_a_finding_that_awaits_deletion_can_be_saved_and_is_warned_about_anew(vault):
    keep_graphs(vault)
    finding = in_run(vault, "sensitive")
    vault.clock.advance(days=27)
    run_for(vault, 2)
    vault.clock.advance(days=2)
    assert (row(vault, finding)["state"], row(vault, finding)["text"]) == (
        "due",
        "Invoices are rounded twice",
    )
    vault.reviewer().do("retention.extend", ids=[finding], by="5d")
    run_for(vault, 4)
    assert (row(vault, finding)["state"], events(vault, finding)) == (
        "active",
        ["warned", "extended", "warned"],
    )


def test_the_archive_is_searched_by_all_words_and_a_restored_memory_is_archived_again(vault):
    salaries = in_store(vault, "sensitive", "Salaries are reviewed in March")
    invoices = in_store(vault, "sensitive", "Invoices are reviewed by ana@acmeshop.io")
    vault.clock.advance(days=30)
    live, reviewer = in_store(vault, "normal", "Code is reviewed daily"), vault.reviewer()
    found = {
        None: [salaries, invoices],
        "REVIEW salary": [salaries],
        "ana@acmeshop.io": [invoices],
        '" OR *': [],
    }
    assert {query: ids(reviewer.do("archive.list", query=query)) for query in found} == found
    with pytest.raises(Conflict, match="not archived"):
        reviewer.do("archive.restore", ids=[salaries, live])
    reviewer.do("archive.restore", ids=[salaries])
    assert ids(reviewer.do("archive.list")) == [invoices]
    vault.clock.advance(days=30)
    assert ids(reviewer.do("archive.list")) == [salaries, invoices]
