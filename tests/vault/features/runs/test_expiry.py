import pytest

from tests.support import covers
from tests.vault.features.runs.support import add, audited, graphs, labels, start
from vault.errors import Denied, NotFound

LIMITS = "temporal_retention: {graph_level_expiry: {%s}}"


def run_for(vault, days, each_day=lambda: None):
    reviewer = vault.reviewer()
    for _ in range(days):
        vault.clock.advance(days=1)
        each_day()
        reviewer.do("gc")


def states(vault):
    return [graph["state"] for graph in graphs(vault.reviewer())]


def status(agent, **arguments):
    return agent.do("graph.retention_status", graph_id="review", **arguments)


@covers("temporal_retention.graph_level_expiry.idle_expiry_days")
def test_an_idle_graph_is_warned_of_and_then_erased_even_if_it_persists(vault):
    start(vault, "a", "Quokka overflow", persist=True)
    vault.set_policy(LIMITS % "idle_expiry_days: 10")
    lead = vault.agent("lead", run="a")
    run_for(vault, 2)
    assert not status(lead)["purge_scheduled"]
    run_for(vault, 7)
    assert status(lead)["purge_scheduled"]
    assert (states(vault), len(audited(vault, "graph_warned"))) == (["warned"], 1)
    run_for(vault, 1)
    assert (states(vault), audited(vault, "graph_deleted")[0]["details"]["cause"]) == ([], "idle")
    assert "quokka" not in vault.dump()


def test_use_lifts_a_warning_and_the_next_one_must_stand_afresh(vault):
    vault.set_policy(LIMITS % "idle_expiry_days: 10")
    lead = start(vault, "a", "Used")
    run_for(vault, 9)
    labels(lead)
    vault.restart()
    assert states(vault) == ["active"]
    vault.clock.advance(days=11)
    run_for(vault, 7)
    assert states(vault) == ["expired"]


@covers("temporal_retention.graph_level_expiry.max_graph_age_days")
def test_use_does_not_save_a_graph_from_its_age(vault):
    start(vault, "a", "Busy")
    vault.set_policy(LIMITS % "max_graph_age_days: 9")
    lead = vault.agent("lead", run="a")
    run_for(vault, 8, lambda: labels(lead))
    assert status(lead)["nodes_expiring_within_7_days"] == graphs(lead)[0]["counts"]["nodes"] > 0
    run_for(vault, 1)
    assert audited(vault, "graph_deleted")[0]["details"]["cause"] == "age"


@covers("temporal_retention.graph_level_expiry.max_graph_size_nodes")
def test_a_graph_that_is_too_large_is_served_until_its_warning_has_stood(vault):
    start(vault, "a", "One", "Two", "Three", "Four")
    start(vault, "b", "Small")
    vault.set_policy(LIMITS % "max_graph_size_nodes: 3")
    assert vault.reviewer().do("gc", dry_run=True)["expired"] == {"graphs_warned": 1}
    assert states(vault) == ["active", "active"]
    run_for(vault, 7)
    assert len(labels(vault.agent(run="a"))) == 4
    run_for(vault, 1)
    assert [run["run_id"] for run in vault.reviewer().do("runs.list")["runs"]] == ["b"]


def test_raising_the_size_limit_lifts_the_warning(vault):
    vault.set_policy(LIMITS % "max_graph_size_nodes: 1")
    start(vault, "a", "One", "Two")
    run_for(vault, 6)
    vault.set_policy(LIMITS % "max_graph_size_nodes: 100")
    run_for(vault, 3)
    assert states(vault) == ["active"]


def test_a_vault_opened_after_200_days_withholds_a_graph_and_destroys_nothing_for_a_week(vault):
    add(start(vault, "a"), "Quokka overflow", classification="public")
    vault.stop()
    vault.clock.advance(days=200)
    vault.start()
    assert vault.agent().do("gc")["expired"] == {"graphs_warned": 1}
    with pytest.raises(NotFound, match="has expired"):
        labels(vault.agent(run="a"))
    with pytest.raises(NotFound):
        vault.agent(run="a").do("show", id=vault.sql("SELECT id FROM nodes WHERE type = 'finding'")[0][0])
    vault.clock.advance(days=30)
    run_for(vault, 7)
    assert labels(vault.reviewer()) == ["Quokka overflow"]
    run_for(vault, 1)
    assert "quokka" not in vault.dump()


def test_only_the_reviewer_brings_an_idle_graph_back(vault):
    lead = start(vault, "a", "Parked")
    vault.clock.advance(days=40)
    with pytest.raises(Denied):
        lead.do("runs.keep", graph_id="review")
    assert vault.reviewer().do("runs.keep", graph_id="review")["state"] == "active"
    assert (labels(lead), len(audited(vault, "graph_kept"))) == (["Parked"], 1)


def test_an_expired_graphs_id_can_be_used_again_at_once(vault):
    start(vault, "a", "Old")
    vault.clock.advance(days=40)
    assert labels(start(vault, "a", "New")) == ["New"]


def test_no_graph_expires_while_retention_is_off(vault):
    vault.set_policy("temporal_retention: {enabled: false}")
    lead = start(vault, "a", "Timeless")
    vault.clock.advance(days=400)
    assert (labels(lead), status(lead)["expires_at"]) == (["Timeless"], None)


def test_retention_status_gives_the_dates_and_counts_what_the_caller_may_read(vault):
    lead = start(vault, "a", "Plain")
    add(lead, "Delicate", classification="restricted")
    vault.clock.advance(days=14)
    labels(lead)
    vault.clock.advance(days=10)
    assert status(lead, include_expiring_soon=True, expiry_horizon_days=7, ast_risk_id="AST09") == {
        "graph_id": "review",
        "created_at": "2026-03-02T09:00:00Z",
        "last_accessed_at": "2026-03-16T09:00:00Z",
        "retention_policy": "internal",
        "expires_at": "2026-05-31T09:00:00Z",
        "nodes_expiring_within_7_days": 1,
        "restricted_nodes_count": 1,
        "restricted_earliest_expiry": "2026-04-01T09:00:00Z",
        "purge_scheduled": False,
        "graph_expires_at": "2026-04-15T09:00:00Z",
        "graph_expiry_cause": "idle",
        "ast_risk_id": "AST09",
    }
    assert status(lead, expiry_horizon_days=5)["nodes_expiring_within_5_days"] == 0
    assert "nodes_expiring_within_7_days" not in status(lead, include_expiring_soon=False)
    assert status(vault.agent("helper", run="a"))["restricted_nodes_count"] == 0


def finding_id(vault, label):
    return vault.sql(f"SELECT id FROM nodes WHERE name = '{label}'")[0][0]


@pytest.mark.parametrize("limit", ["idle_expiry_days: 2", "max_graph_age_days: 2", "max_graph_size_nodes: 1"])
def test_a_pinned_node_keeps_its_graph_until_it_is_unpinned(vault, limit):
    add(start(vault, "a", "Plain"), "Quokka", classification="public")
    vault.set_policy(LIMITS % limit)
    ids = [finding_id(vault, "quokka")]
    vault.reviewer().do("retention.pin", ids=ids)
    run_for(vault, 9)
    vault.restart()
    assert states(vault) == ["active"]
    assert "pinned" in vault.agent(run="a").do("runs.end")["kept"][0]["reason"]
    vault.reviewer().do("retention.unpin", ids=ids)
    run_for(vault, 7)
    assert "quokka" in vault.dump()
    run_for(vault, 2)
    assert "quokka" not in vault.dump()


def test_an_extended_node_keeps_its_graph_until_its_new_end(vault):
    start(vault, "a", "Quokka", "Plain")
    (row,) = vault.reviewer().do("retention.extend", ids=[finding_id(vault, "quokka")], by="100d")["memories"]
    assert row["graph_ends_at"] == row["expires_at"]
    vault.clock.advance(days=175)
    run_for(vault, 9)
    assert labels(vault.agent(run="a")) == ["Quokka"]
    run_for(vault, 14)
    assert states(vault) == []
