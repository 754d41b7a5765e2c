"""A bare date is a whole day, and the caller's own."""

from datetime import UTC, date, datetime

import pytest

from tests.vault.features.runs.findings.support import GRAPH, finding, make_graph
from vault.errors import ApprovalPending, Invalid
from vault.model.times import parse_day_or_time
from vault.model.zones import Zone, own_zone

CALIFORNIA = Zone(name="America/Los_Angeles")
EVENING = datetime(2026, 3, 3, 2, tzinfo=UTC)
"""18:00 on Monday 2 March in California."""


@pytest.fixture
def agent(vault):
    vault.clock.now = EVENING
    return vault.agent(zone=CALIFORNIA)


@pytest.mark.parametrize("text", ["2026-03-31", " 20260331 ", "31 March 2026", "Mar 31, 2026", "2026/03/31"])
def test_a_date_in_any_spelling_stays_a_date(text):
    assert parse_day_or_time(text) == date(2026, 3, 31)


@pytest.mark.parametrize("text", ["2026-03-31T00:00", "2026-03-31T00:00:00Z", "31 March 2026 12am"])
def test_midnight_is_a_time_and_in_utc(text):
    assert parse_day_or_time(text) == datetime(2026, 3, 31, tzinfo=UTC)


@pytest.mark.parametrize("bound", ["until", "as_of"])
def test_an_upper_bound_includes_its_day(vault, bound):
    agent = vault.agent()
    agent.remember("Shipped", at="2026-03-31T15:00:00Z")
    agent.remember("Rolled back", at="2026-04-01T00:00:00Z")
    assert agent.texts(**{bound: "2026-03-31"}) == ["Shipped"]
    assert agent.texts(**{bound: "2026-03-31T00:00:00Z"}) == []


@pytest.mark.parametrize("zone", [CALIFORNIA, Zone(name="Nowhere/Known", offset_seconds=-7 * 3600)])
def test_a_day_is_the_callers_with_its_summer_time(vault, zone):
    agent = vault.agent(zone=zone)
    for at in ("2026-07-01T06:59Z", "2026-07-01", "2026-07-02T06:59Z", "2026-07-02T07:00Z"):
        agent.remember(at, at=at)
    assert sorted(agent.texts(since="2026-07-01", until="2026-07-01")) == ["2026-07-01", "2026-07-02T06:59Z"]
    assert len(agent.texts(since="0001-01-01", until="9999-12-31")) == 4


@pytest.mark.parametrize(
    ("phrase", "found"), [("yesterday", "Sunday"), ("today", "Monday"), ("2026-03-02", "Monday")]
)
def test_a_phrase_means_the_callers_day(agent, phrase, found):
    agent.remember("Sunday", at="2026-03-01T12:00-08:00")
    agent.remember("Monday", at="2026-03-02T12:00-08:00")
    assert agent.texts(f"what happened {phrase}")[0] == found


def test_the_audit_log_and_an_extension_take_whole_days(vault, agent):
    memory = agent.remember("Shipped")
    reviewer = vault.reviewer(zone=CALIFORNIA)
    for day, count in (("2026-03-02", 1), ("2026-03-03", 0)):
        assert len(reviewer.do("audit", event=["stored"], since=day, until=day)["entries"]) == count
    [kept] = reviewer.do("retention.extend", ids=[memory], until="2030-01-31")["memories"]
    assert kept["expires_at"] == "2030-02-01T07:59:59.999999Z"


def test_a_run_graphs_queries_take_whole_days(agent):
    make_graph(agent, finding("Leak"))

    def count(query=None, **temporal):
        return agent.do("graph.select", graph_id=GRAPH, query=query, temporal=temporal or None)["total"]

    findings = {"node_filter": {"type": "finding"}}
    assert [count(mode="snapshot", at=f"2026-03-0{day}", **findings) for day in (1, 2)] == [0, 1]
    assert count(mode="diff", to="2026-03-02", **{"from": "2026-03-02"}, **findings) == 1
    with pytest.raises(Invalid, match="to is before from"):
        count(mode="diff", to="2026-03-01", **{"from": "2026-03-02T09:00Z"})
    for operator, matches in {"$lte": 1, "$gte": 1, "$eq": 1, "$lt": 0, "$gt": 0}.items():
        assert count({"where": {"type": "finding", "created_at": {operator: "2026-03-02"}}}) == matches


def test_an_edge_ends_on_the_callers_date_which_it_excludes(agent):
    ends = {"source": "api", "target": "db"}
    agent.do("edges.link", **ends, rel_type="depends_on", valid_from="2026-02-01T15:00Z")
    assert agent.do("edges.invalidate", **ends)["valid_to"] == "2026-03-02"
    days = ("2026-01-31", "2026-02-01", "2026-03-01", "2026-03-02")
    assert [len(agent.do("edges.list", as_of=day)["edges"]) for day in days] == [0, 1, 1, 0]


def test_a_held_write_keeps_its_callers_zone(vault):
    vault.set_policy("global_writes: ask")
    with pytest.raises(ApprovalPending):
        vault.agent(zone=CALIFORNIA).remember("Shipped", at="2026-03-01", location="global")
    vault.reviewer().approve_next()
    assert vault.agent().do("recall")["results"][0]["at"] == "2026-03-01T08:00:00Z"


@pytest.mark.parametrize("setting", ["Asia/Tokyo", ":Asia/Tokyo", "/usr/share/zoneinfo/Asia/Tokyo"])
def test_a_client_names_its_zone(monkeypatch, setting):
    monkeypatch.setenv("TZ", setting)
    assert own_zone().name == "Asia/Tokyo"
