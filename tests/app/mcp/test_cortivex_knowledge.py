"""Two agents share a graph, with requests as Cortivex pipelines send them."""

from functools import partial

from tests.mcp_client import mcp_agent
from tests.support import make_project

LOGIN, QUERIES, INJECTION = "src/auth/login.ts", "src/db/queries.ts", "SQL injection vulnerability"
SCANNER = "agent-security-scanner-1"


async def test_agents_add_findings_and_read_each_others(vault):
    connect = partial(mcp_agent, vault.home, "--tools", "cortivex", cwd=make_project(vault.folder, "shop"))
    async with connect(name="scanner") as first, connect(name="agent-code-reviewer-2") as second:
        scanner, reviewer = (
            partial(agent.do, "cortivex_knowledge", graph_id="review-session-1") for agent in (first, second)
        )
        assert (await scanner(action="create"))["created"]
        about_login = {"action": "query", "query": {"type": "entity", "label": LOGIN}}
        assert (await scanner(**about_login))["nodes"] == []

        metadata = {"file": QUERIES, "line": 47, "severity": "high", "agent": SCANNER, "cwe": "CWE-89"}
        added = await scanner(
            action="add",
            nodes=[{"type": "finding", "label": INJECTION, "metadata": metadata}],
            edges=[{"type": "found_in", "source": INJECTION, "target": QUERIES}],
        )
        assert (added["nodes_added"], added["edges_added"], added["warnings"]) == (1, 1, [])
        key = {"file": "src/config.ts", "line": 12, "severity": "critical", "agent": SCANNER}
        label = "Hardcoded API key in config.ts"
        added = await scanner(
            action="add",
            nodes=[{"type": "finding", "label": label, "classification": "restricted", "metadata": key}],
            ast_risk_id="AST09",
            enforce_classification=True,
        )
        assert added["nodes"][0]["classification"] == "restricted"
        await reviewer(
            action="add",
            nodes=[{"type": "finding", "label": "Weak JWT", "file": LOGIN, "line": n} for n in (3, 9, 27)],
            edges=[{"type": "depends_on", "source": LOGIN, "target": QUERIES}],
        )

        assert await scanner(action="check_covered", files=[LOGIN, "src/auth/session.ts"]) == {
            LOGIN: {"covered": True, "agents": ["agent-code-reviewer-2"], "findings_count": 3},
            "src/auth/session.ts": {"covered": False, "agents": [], "findings_count": 0},
        }
        found = await scanner(**about_login)
        assert (found["nodes"][0]["label"], found["coverage"]["findings_count"]) == (LOGIN, 3)
        assert (await scanner(action="search", pattern="auth|login|jwt", case_insensitive=True))["count"] == 4
        assert (await scanner(action="search", pattern="auth|login|jwt"))["count"] == 1
        near = await reviewer(action="neighbors", node_label=LOGIN, depth=2)
        assert [(n["label"], n["depth"]) for n in near["nodes"]] == [(QUERIES, 1), (INJECTION, 2)]
        assert (await scanner(action="stats"))["nodes_by_type"] == {"finding": 5, "entity": 2}
        assert (await reviewer(action="stats"))["nodes_by_type"] == {"finding": 4, "entity": 2}
        scanned = await scanner(
            action="scan_and_filter",
            filter_config="pii-secret-filter.yaml",
            dry_run=False,
            ast_risk_id="AST09",
        )
        assert (scanned["nodes_scanned"], scanned["matches"]) == (7, [])
        refusal = await first.failure("cortivex_knowledge", action="drop", graph_id="review-session-1")
        assert refusal.startswith("invalid: action: must be one of create, add, query")
