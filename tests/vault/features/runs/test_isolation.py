import pytest

from tests.mcp_client import mcp_agent
from tests.support import covers, make_project
from tests.vault.features.runs.support import add, audited, labels, start
from vault.errors import Invalid, Isolation, NotFound

INHERITED = "graph_isolation: {policy: inherited, inherited_mode: {parent_run_id: a, %s}}"


def verify(agent, **arguments):
    return agent.do("graph.verify_isolation", graph_id="review", **arguments)


def test_by_default_another_run_can_neither_read_nor_write_and_is_audited(vault):
    start(vault, "a", "Leak in a")
    other = vault.agent("lead", run="b")
    with pytest.raises(Isolation, match="may not read"):
        labels(other)
    with pytest.raises(Isolation, match="may not write"):
        add(other, "From b")
    with pytest.raises(Isolation):
        labels(other, "review-a")
    with pytest.raises(NotFound):
        other.do("show", id=vault.sql("SELECT id FROM nodes")[0][0])
    assert [entry["details"]["run"] for entry in audited(vault, "cross_run_denied")] == ["b"] * 4
    assert labels(vault.agent("helper", run="a"), "review-a") == ["Leak in a"]


def test_agents_that_name_no_run_share_one_within_their_project(vault):
    start(vault, None, "Shared")
    assert labels(vault.agent("helper")) == ["Shared"]
    with pytest.raises(NotFound):
        labels(vault.agent("helper", "blog"))


@covers("graph_isolation.strict_mode.graph_id_includes_run_id")
def test_each_run_has_its_own_graph_of_one_id_unless_ids_are_common(vault):
    first, second = start(vault, "a", "In a"), start(vault, "b", "In b")
    assert (labels(first), labels(second)) == (["In a"], ["In b"])
    vault.set_policy("graph_isolation: {strict_mode: {graph_id_includes_run_id: false}}")
    with pytest.raises(Isolation):
        start(vault, "c")


@covers("graph_isolation.policy", "graph_isolation.enforce_run_boundary")
@pytest.mark.parametrize("setting", ["policy: shared", "enforce_run_boundary: false"])
def test_without_the_boundary_runs_share_a_graph_but_projects_do_not(vault, setting):
    start(vault, "a", "In a")
    vault.set_policy(f"graph_isolation: {{{setting}}}")
    assert labels(start(vault, "b", "In b")) == ["In a", "In b"]
    with pytest.raises(NotFound):
        labels(vault.agent("lead", "blog", run="a"))


@covers("graph_isolation.strict_mode.cross_run_read", "graph_isolation.strict_mode.cross_run_write")
def test_reading_and_writing_across_runs_are_allowed_one_by_one(vault):
    start(vault, "a", "In a")
    vault.set_policy("graph_isolation: {strict_mode: {cross_run_read: allow}}")
    assert labels(vault.agent(run="b")) == ["In a"]
    with pytest.raises(Isolation):
        add(vault.agent(run="b"), "In b")
    vault.set_policy("graph_isolation: {strict_mode: {cross_run_write: allow}}")
    add(vault.agent(run="b"), "In b")
    assert labels(vault.agent(run="a")) == ["In a", "In b"]


@covers(
    "graph_isolation.inherited_mode.parent_run_id", "graph_isolation.inherited_mode.allow_read_from_parent"
)
def test_a_run_reads_its_parent_and_no_other_run(vault):
    start(vault, "a", "In a")
    start(vault, "z", "In z", graph_id="other")
    vault.set_policy(INHERITED % "")
    child = start(vault, "b", "In b")
    assert (labels(child), labels(vault.agent(run="a"))) == (["In a", "In b"], ["In a"])
    report = verify(child, expected_policy="inherited", reject_if_contaminated=True)
    assert (report["isolated"], report["inherits_from"]) == (True, "a")
    with pytest.raises(Isolation):
        labels(child, "other")
    vault.set_policy(INHERITED % "allow_read_from_parent: false")
    assert labels(vault.agent(run="b")) == ["In b"]


@covers("graph_isolation.inherited_mode.allow_write_to_parent")
def test_the_parent_is_written_to_only_if_allowed(vault):
    start(vault, "a")
    vault.set_policy(INHERITED % "")
    with pytest.raises(Isolation):
        add(vault.agent(run="b"), "In b")
    vault.set_policy(INHERITED % "allow_write_to_parent: true")
    add(vault.agent(run="b"), "In b")
    assert labels(vault.agent(run="a")) == ["In b"]


@covers("graph_isolation.inherited_mode.inherit_restricted_nodes")
def test_restricted_nodes_are_inherited_only_if_allowed(vault):
    add(start(vault, "a", "Plain"), "Delicate", classification="restricted")
    vault.set_policy(INHERITED % "")
    assert labels(vault.agent("lead", run="b")) == ["Plain"]
    vault.set_policy(INHERITED % "inherit_restricted_nodes: true")
    assert labels(vault.agent("lead", run="b")) == ["Delicate", "Plain"]
    assert labels(vault.agent("helper", run="b")) == ["Plain"]


@covers(
    "graph_isolation.enforcement.reject_cross_run_queries",
    "graph_isolation.enforcement.audit_cross_run_attempts",
)
def test_a_refusal_can_be_quiet_and_still_gives_nothing(vault):
    start(vault, "a", "In a")
    vault.set_policy(
        "graph_isolation: {enforcement: {reject_cross_run_queries: false, audit_cross_run_attempts: false}}"
    )
    with pytest.raises(NotFound, match="no such graph"):
        labels(vault.agent(run="b"))
    assert audited(vault, "cross_run_denied") == []


def test_a_write_from_another_run_contaminates_a_graph_for_good(vault):
    start(vault, "a", "In a")
    vault.set_policy("graph_isolation: {policy: shared}")
    labels(vault.agent(run="c"))
    with pytest.raises(Invalid):
        add(vault.agent(run="c"))
    assert not verify(vault.agent(run="a"))["contaminated"]
    add(vault.agent(run="b"), "In b")
    vault.set_policy("graph_isolation: {policy: strict}")
    report = verify(vault.agent(run="a"))
    assert (report["isolated"], report["contaminated"], report["other_runs"]) == (False, True, ["b"])
    with pytest.raises(Isolation, match="contaminated"):
        verify(vault.agent(run="a"), reject_if_contaminated=True)


def test_what_differs_from_the_callers_expectation_is_named(vault):
    vault.set_policy("graph_isolation: {strict_mode: {cross_run_read: allow}}")
    report = verify(start(vault, "a"), run_id="b", expected_policy="shared")
    assert not report["isolated"]
    for problem, wording in zip(
        report["problems"], ["--run-id", "not shared", "cross_run_read"], strict=True
    ):
        assert wording in problem


async def test_an_mcp_connection_is_in_the_run_that_its_flag_names(vault):
    start(vault, "elsewhere", graph_id="theirs")
    flags = ("--tools", "cortivex", "--run-id", "ctx-a1b2c3")
    graph, tool = {"graph_id": "review-session-1"}, "cortivex_knowledge"
    async with mcp_agent(vault.home, *flags, cwd=make_project(vault.folder, "shop")) as agent:
        await agent.do(tool, action="create", **graph)
        report = await agent.do(
            tool,
            action="verify_isolation",
            **graph,
            run_id="ctx-a1b2c3",
            expected_policy="strict",
            reject_if_contaminated=True,
            ast_risk_ids=["AST09"],
        )
        status = await agent.do(
            tool,
            action="retention_status",
            **graph,
            include_expiring_soon=True,
            expiry_horizon_days=7,
            ast_risk_id="AST09",
        )
        refusal = await agent.failure(tool, action="retention_status", graph_id="theirs")
    assert (report["isolated"], report["run_id"], report["problems"]) == (True, "ctx-a1b2c3", [])
    assert (status["nodes_expiring_within_7_days"], status["ast_risk_id"]) == (0, "AST09")
    assert refusal.startswith("isolation: ")
