import pytest

from tests.support import covers
from tests.vault.features.runs.support import add, audited, graphs, labels, start
from vault.access.call import Call
from vault.errors import Isolation, NotFound
from vault.features.runs.deletion import close
from vault.model.caller import KEEPER


def test_ending_a_run_erases_its_graphs_but_not_those_that_persist(vault):
    start(vault, "b", "In b")
    start(vault, "a", "Lasting", graph_id="nightly", persist=True)
    lead = start(vault, "a", "Quokka overflow")
    ended = lead.do("runs.end")
    assert (ended["deleted"], [graph["graph_id"] for graph in ended["kept"]]) == (["review"], ["nightly"])
    assert "quokka" not in vault.dump()
    assert vault.home.database.with_name(f"{vault.home.database.name}-wal").stat().st_size == 0
    assert audited(vault, "graph_deleted")[0]["details"]["cause"] == "run_ended"
    vault.restart()
    assert labels(vault.agent(run="a"), "nightly") == ["Lasting"]
    assert labels(vault.agent(run="b")) == ["In b"]
    assert labels(start(vault, "a", "Quokka overflow")) == ["Quokka overflow"]


def test_a_graph_outlives_its_connections_and_the_keeper(vault):
    start(vault, "a", "Still here")
    vault.restart()
    vault.reviewer().do("gc")
    assert labels(vault.agent(run="a")) == ["Still here"]


@covers("graph_isolation.strict_mode.cleanup_on_pipeline_end")
@pytest.mark.parametrize(
    "setting",
    [
        "strict_mode: {cleanup_on_pipeline_end: false}",
        "policy: inherited, inherited_mode: {parent_run_id: a}",
    ],
)
def test_the_policy_can_keep_an_ended_runs_graphs(vault, setting):
    start(vault, "a", "Kept")
    vault.set_policy(f"graph_isolation: {{{setting}}}")
    assert vault.agent(run="a").do("runs.end")["deleted"] == []
    assert labels(vault.agent(run="a")) == ["Kept"]


def test_ending_a_run_spares_another_runs_work_in_a_shared_graph(vault):
    vault.set_policy("graph_isolation: {policy: shared}")
    first, second = start(vault, "a"), start(vault, "b", "In b")
    assert first.do("runs.end")["deleted"] == []
    assert labels(second) == ["In b"]


def test_only_its_own_agents_and_the_reviewer_end_a_run(vault):
    project = start(vault, "a", "In a").do("runs.list")["runs"][0]["project_id"]
    with pytest.raises(Isolation):
        vault.agent(run="b").do("runs.end", run_id="a")
    with pytest.raises(NotFound):
        vault.agent(project="blog", run="a").do("runs.end", project_id=project)
    assert vault.reviewer("blog").do("runs.end", run_id="a", project_id=project)["deleted"] == ["review"]


def test_a_collection_finishes_a_deletion_that_was_cut_short(vault):
    space = graphs(start(vault, "a", "Quokka overflow"))[0]["space"]
    with vault.services.db.transaction():
        close(Call(vault.services, KEEPER), vault.services.graph.spaces[space], "run_ended")
    vault.restart()
    vault.reviewer().do("gc")
    assert "quokka" not in vault.dump()


def test_a_listing_counts_only_what_the_caller_may_read(vault):
    lead = start(vault, "a", "Plain")
    add(lead, "Delicate", classification="restricted")
    vault.agent(project="blog").do("graph.create", graph_id="posts")
    assert [graph["counts"]["findings"] for graph in graphs(lead)] == [2]
    assert [graph["counts"]["findings"] for graph in graphs(vault.agent("helper", run="a"))] == [1]
    assert [graph["counts"] for graph in graphs(vault.agent(run="b"))] == [None]
    runs = vault.reviewer().do("runs.list")["runs"]
    assert {(run["project"], run["run_id"]) for run in runs} == {("shop", "a"), ("blog", "default")}
