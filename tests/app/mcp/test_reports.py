import json
from pathlib import Path

from tests.mcp_client import mcp_agent
from tests.support import make_project
from tests.vault.features.export.support import HIDDEN, RESTRICTED, REVIEW
from tests.vault.features.runs.findings.support import make_graph

TOOL, GRAPH = "cortivex_knowledge", "review-session-1"


async def test_a_pipelines_requests_for_a_report_and_exports(vault):
    make_graph(vault.agent("lead"), *REVIEW, *RESTRICTED, graph_id=GRAPH)
    project = make_project(vault.folder, "shop")
    # The client starts the server elsewhere, and names the project as its root.
    async with mcp_agent(
        vault.home, "--tools", "cortivex", cwd=vault.folder, name="lead", roots=[project]
    ) as agent:
        report = await agent.do(TOOL, action="synthesize", graph_id=GRAPH, output_format="structured")
        assert report == await agent.do(TOOL, action="synthesize", graph_id=GRAPH)
        assert list(report) == [
            "graph_stats",
            "findings_summary",
            "duplicate_work_prevented",
            "architecture_insights",
        ]
        assert report["graph_stats"] == {
            "total_nodes": 8,
            "total_edges": 5,
            "entities": 3,
            "findings": 4,
            "concepts": 1,
            "agents_contributed": 3,
        }
        assert report["findings_summary"][1] == {
            "severity": "high",
            "count": 1,
            "items": ["SQL injection in src/db/queries.ts:47"],
        }

        drawn = await agent.do(
            TOOL,
            action="export",
            graph_id=GRAPH,
            format="d3-force",
            filters={"node_types": ["finding", "entity"], "min_severity": "medium", "include_inferred": True},
            layout={"algorithm": "force-directed", "cluster_by": "severity", "collapse_threshold": 15},
        )
        assert drawn["output_path"] == str(vault.home.exports / f"{GRAPH}.json")
        read = json.loads(Path(drawn["output_path"]).read_text())
        assert (
            (len(read["nodes"]), len(read["links"])) == (drawn["node_count"], drawn["edge_count"]) == (6, 3)
        )

        await agent.do(TOOL, action="export", graph_id=GRAPH, format="graphml", output_path="out/a.graphml")
        assert (project / "out/a.graphml").is_file()

        guarded = {"action": "export", "graph_id": GRAPH, "format": "json", "include_restricted": True}
        guarded |= {"ast_risk_id": "AST09", "audit_export": True}
        assert (await agent.failure(TOOL, **guarded, approval_token="approval-tx-5f3e2d1c")).startswith(
            "denied"
        )
        assert (await agent.failure(TOOL, **guarded)).startswith("approval_pending")
        reply = await agent.do(TOOL, **guarded, approval_token=vault.reviewer().approve_next()["id"])
        assert HIDDEN in Path(reply["output_path"]).read_text()
