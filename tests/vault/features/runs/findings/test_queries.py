import pytest

from tests.vault.features.runs.findings.support import GRAPH, add, edge, finding, make_graph, node
from vault.errors import Invalid, Isolation, Limit, NotFound

INJECTION = "SQL injection vulnerability"
RISKY = {
    "select": ["node", "edges", "metadata"],
    "where": {
        "node_type": "finding",
        "metadata.severity": {"$in": ["high", "critical"]},
        "path": {"$traverses": "found_in -> depends_on", "depth": 3},
    },
    "order_by": "metadata.timestamp",
    "limit": 20,
}


@pytest.fixture
def lead(vault):
    return make_graph(
        vault.agent("lead"),
        finding(INJECTION, "src/db/queries.ts", 47, "critical", agent="scanner-1"),
        finding("Slow loop", "src/db/queries.ts", 9, "low"),
        finding("Open redirect", "src/lone.ts", 100, "high", cwe="CWE-601"),
        edge(INJECTION, "found_in", "src/db/queries.ts"),
        edge("Slow loop", "found_in", "src/db/queries.ts"),
        edge("Open redirect", "found_in", "src/lone.ts"),
        edge("src/db/queries.ts", "depends_on", "src/api/handlers.ts"),
    )


def ask(agent, **query):
    return agent.do("graph.select", graph_id=GRAPH, query=query)


def labels(agent, where, **more):
    return [
        r["node"]["label"] for r in ask(agent, where={"node_type": "finding", **where}, **more)["results"]
    ]


def test_a_query_filters_and_follows_a_path(lead):
    reply = ask(lead, **RISKY)
    [result] = reply["results"]
    assert (reply["total"], reply["traversal_depth_reached"]) == (1, 2)
    assert (result["node"]["type"], result["node"]["label"]) == ("finding", INJECTION)
    assert [(e["type"], e["target"]) for e in result["edges"]] == [
        ("found_in", "src/db/queries.ts"),
        ("depends_on", "src/api/handlers.ts"),
    ]
    expected = {"severity": "critical", "agent": "scanner-1", "timestamp": "2026-03-02T09:00:00Z"}
    assert expected.items() <= result["metadata"].items()


@pytest.mark.parametrize(("depth", "reached"), [(1, 1), (2, 2), (3, 3), (10, 3)])
def test_depth_cuts_a_walk_and_a_cycle_ends(lead, depth, reached):
    add(lead, edge("src/api/handlers.ts", "depends_on", "src/db/queries.ts"))
    reply = ask(
        lead, where={"label": INJECTION, "path": {"$traverses": "found_in->depends_on", "depth": depth}}
    )
    assert reply["traversal_depth_reached"] == len(reply["results"][0]["edges"]) == reached


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"metadata.severity": "HIGH"}, ["Open redirect"]),
        ({"metadata.severity": {"$gte": "high"}}, [INJECTION, "Open redirect"]),
        ({"metadata.line": {"$gt": 9, "$lte": 47}}, [INJECTION]),
        ({"metadata.file": "./src/lone.ts"}, ["Open redirect"]),
        ({"metadata": {"cwe": {"$exists": True}}}, ["Open redirect"]),
        ({"severity": {"$nin": ["high"], "$ne": "low"}}, [INJECTION]),
        ({"$or": [{"label": {"$regex": "^Slow"}}, {"metadata.line": 100}]}, ["Slow loop", "Open redirect"]),
        ({"metadata.timestamp": {"$lt": "2026-03-02T09:30:00+01:00"}}, []),
        ({"label": "' OR 1=1 --"}, []),
    ],
)
def test_operators(lead, where, expected):
    assert labels(lead, where) == expected


def test_order_page_and_selection(lead):
    assert labels(lead, {}, order_by="metadata.severity desc") == [INJECTION, "Open redirect", "Slow loop"]
    assert labels(lead, {}, order_by="-metadata.cwe, metadata.line") == [
        "Open redirect",
        "Slow loop",
        INJECTION,
    ]
    reply = ask(lead, where={"type": "finding"}, select=["metadata.line"], order_by="line", limit=1, offset=1)
    assert (reply["results"], reply["total"], reply["next_offset"]) == ([{"metadata": {"line": 47}}], 3, 2)


@pytest.mark.parametrize(
    ("query", "error", "message"),
    [
        ({"select": ["nodez"]}, Invalid, "query.select: .* node, edges, metadata"),
        ({"where": {"node_type": "bug"}}, Invalid, "query.where.node_type: must be one of entity"),
        ({"where": {"colour": "red"}}, Invalid, "colour: is not a field"),
        ({"where": {"label": {"$like": "x"}}}, Invalid, r"must be one of \$eq"),
        ({"where": {"label": {"$regex": "("}}}, Invalid, "RE2"),
        ({"where": {"label": {"$in": "x"}}}, Invalid, "must be a list"),
        ({"where": {"path": {"$traverses": "fond_in"}}}, Invalid, "must be one of uses"),
        ({"where": {"path": {"$traverses": "uses", "depth": 0}}}, Invalid, "depth: .* 1 to 10"),
        ({"where": {"path": {"$traverses": "uses", "depth": 11}}}, Limit, "depth: .* 1 to 10"),
        ({"order_by": "label sideways"}, Invalid, "order_by"),
    ],
)
def test_bad_queries_name_the_field(lead, query, error, message):
    with pytest.raises(error, match=message):
        ask(lead, **query)


def test_a_restricted_node_is_neither_counted_nor_walked_through(vault, lead):
    add(lead, node("hidden.ts", classification="restricted"), edge("src/lone.ts", "depends_on", "hidden.ts"))
    other = vault.agent("other")
    assert ask(lead, **RISKY)["total"] == 2
    assert ask(other, **RISKY)["total"] == 1
    assert ask(other, where={"label": {"$regex": "hidden"}})["total"] == 0
    assert vault.sql("SELECT agent FROM audit WHERE event = 'read'") == [("lead",)]


def test_only_this_runs_graphs_answer(vault, lead):
    with pytest.raises(Isolation):
        ask(vault.agent("other", run="another"))
    with pytest.raises(NotFound, match="graph_id"):
        lead.do("graph.select", graph_id="nothing", query={})
