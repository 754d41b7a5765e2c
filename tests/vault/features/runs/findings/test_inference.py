import pytest

from tests.mcp_client import mcp_agent
from tests.support import make_project
from tests.vault.features.runs.findings.support import GRAPH, add, edge, finding, make_graph, node
from tests.vault.features.runs.findings.test_queries import INJECTION, RISKY
from vault.access.call import Call
from vault.errors import Invalid, Limit
from vault.features.runs.inference import infer as running
from vault.model.caller import KEEPER

RISK = "Transitive risk: high-severity issue reachable from public API"
RULE = {
    "name": "transitive_dependency_risk",
    "when": {
        "pattern": "(finding:high)-[:found_in]->(A)-[:depends_on*1..3]->(B)",
        "condition": "B.metadata.public_api == true",
    },
    "then": {
        "create_edge": {"type": "risk_propagation", "source": "A", "target": "B"},
        "create_finding": {
            "type": "finding",
            "label": RISK,
            "metadata": {"severity": "critical", "inferred": True},
        },
    },
}


def codebase(agent, classification=None, **settings):
    return make_graph(
        agent,
        finding(INJECTION, "src/db/queries.ts", classification=classification),
        finding("Slow loop", "src/db/queries.ts", severity="low"),
        node("src/api/public/users.ts", public_api=True),
        edge(INJECTION, "found_in", "src/db/queries.ts"),
        edge("Slow loop", "found_in", "src/db/queries.ts"),
        edge("src/db/queries.ts", "depends_on", "src/api/handlers.ts"),
        edge("src/api/handlers.ts", "depends_on", "src/api/public/users.ts"),
        **settings,
    )


def infer(agent, *rules):
    return agent.do("graph.infer", graph_id=GRAPH, rules=list(rules))


def rule(pattern, name="r", condition="", **then):
    return {"name": name, "when": {"pattern": pattern, "condition": condition}, "then": then}


def changes(vault):
    return vault.sql("SELECT count(*) FROM changes")


async def test_an_mcp_client_infers_and_queries(vault):
    codebase(vault.agent("lead"))
    async with mcp_agent(vault.home, "--tools", "cortivex", cwd=make_project(vault.folder, "shop")) as agent:
        reply = await agent.do("cortivex_knowledge_infer", graph_id=GRAPH, rules=[RULE])
        found = await agent.do("cortivex_knowledge_query", graph_id=GRAPH, query=RISKY)
        temporal = {"mode": "diff", "from": "2026-03-01T00:00:00Z", "to": "2026-03-03T00:00:00Z"}
        diff = await agent.do("cortivex_knowledge_query", graph_id=GRAPH, temporal=temporal)
    assert reply["inferences_created"] == 2
    assert [(e["type"], e["source"], e["target"]) for e in reply["new_edges"]] == [
        ("risk_propagation", "src/db/queries.ts", "src/api/public/users.ts")
    ]
    [made] = reply["new_findings"]
    expected = {"severity": "critical", "inferred": True, "source_finding": INJECTION, "path_length": 2}
    assert (made["label"], expected.items() <= made["metadata"].items()) == (RISK, True)
    assert [result["node"]["label"] for result in found["results"]] == [INJECTION]
    assert RISK in [added["label"] for added in diff["added"]]


@pytest.mark.parametrize("strategy", ["content-hash", "none"])
def test_rules_that_feed_each_other_add_nothing_the_second_time(vault, strategy):
    lead = codebase(vault.agent("lead"), dedup_strategy=strategy)
    add(lead, edge("src/api/public/users.ts", "depends_on", "src/end.ts"))
    echo = {"label": "Look again", "metadata": {"severity": "high"}}
    rules = [
        rule("(f:finding {inferred: true, severity: 'critical'})", "escalate", create_finding=echo),
        rule(
            "(A)-[:risk_propagation]->(B)", "back", create_edge={"type": "uses", "source": "B", "target": "A"}
        ),
        rule(
            "(A)-[:depends_on]->()-[:depends_on]->(C)",
            "closure",
            create_edge={"type": "depends_on", "source": "A", "target": "C"},
        ),
        rule("(finding:high)", "echo", create_finding=echo),
        RULE,
    ]
    first = infer(lead, *rules)
    assert sorted(e["rule"] for e in first["new_edges"]) == ["back", *["closure"] * 3, RULE["name"]]
    assert sorted(f["metadata"]["rule"] for f in first["new_findings"]) == ["echo", "escalate", RULE["name"]]
    before = changes(vault)
    vault.clock.advance(hours=1)
    assert infer(lead, *rules) == {"inferences_created": 0, "new_edges": [], "new_findings": []}
    assert changes(vault) == before


def test_a_change_during_matching_is_taken_into_account(vault, monkeypatch):
    lead, match = codebase(vault.agent("lead")), running._matches

    def match_then_restrict(*arguments):
        monkeypatch.undo()
        matches = match(*arguments)
        add(lead, finding(INJECTION, "src/db/queries.ts", classification="restricted"))
        return matches

    monkeypatch.setattr(running, "_matches", match_then_restrict)
    assert infer(vault.agent("other"), RULE)["inferences_created"] == 0


def test_a_superseded_finding_implies_nothing(vault):
    lead = codebase(vault.agent("lead"))
    add(lead, finding("Fixed", severity="info"), edge("Fixed", "supersedes", INJECTION))
    assert infer(lead, RULE)["inferences_created"] == 0


def test_what_rests_on_a_restricted_node_is_restricted(vault):
    lead, other = codebase(vault.agent("lead"), "restricted"), vault.agent("other")
    assert infer(other, RULE) == {"inferences_created": 0, "new_edges": [], "new_findings": []}
    reply = infer(lead, RULE)
    assert [made["classification"] for made in reply["new_findings"]] == ["restricted"]
    assert (reply["new_edges"], len(reply["unstored_edges"])) == ([], 1)
    assert "restricted" in reply["warnings"][0]
    assert "risk" not in repr(other.do("graph.select", graph_id=GRAPH, query={})).lower()


def test_an_inferred_finding_is_purged_with_its_source(vault):
    [made] = infer(codebase(vault.agent("lead")), RULE)["new_findings"]
    with vault.services.db.transaction():
        Call(vault.services, KEEPER).write.purge(
            vault.services.graph.nodes.get(made["derived_from"][0]), "test"
        )
    assert INJECTION.lower() not in vault.dump()


NOTE = {"create_finding": {"label": "x"}}


@pytest.mark.parametrize(
    ("bad", "error", "message"),
    [
        (rule("(A)-[:uses->(B)", **NOTE), Invalid, r"rules\[1\].when.pattern: column 11"),
        (rule("(A)-[:usse]->(B)", **NOTE), Invalid, "column 4: an edge type must be one of uses"),
        (rule("(A)-[*1..99]->(B)", **NOTE), Limit, "column 6"),
        (rule("(A)", condition="A.x ==", **NOTE), Invalid, "when.condition: column 7"),
        (rule("(A)"), Invalid, "then: give create_edge"),
        (
            rule("(A)", create_edge={"type": "uses", "source": "A", "target": "Z"}),
            Invalid,
            "target: must be a",
        ),
        (rule("(A)", create_finding={"label": "x", "metadata": {"severity": "bad"}}), Invalid, "one of info"),
        (rule("(A), (B)", **NOTE), Limit, "max_nodes of 10"),
    ],
)
def test_a_bad_rule_stores_nothing(vault, bad, error, message):
    lead = codebase(vault.agent("lead"), max_nodes=10)
    before = changes(vault)
    with pytest.raises(error, match=message):
        infer(lead, RULE, bad)
    assert changes(vault) == before
