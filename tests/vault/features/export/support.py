import json
from pathlib import Path

import pytest

from tests.vault.features.runs.findings.support import GRAPH, edge, finding, node
from vault.errors import ApprovalPending

HIDDEN = "Admin page skips its role check"
RESTRICTED = (
    finding(HIDDEN, "src/admin.ts", 12, "critical", classification="restricted"),
    node("src/admin.ts"),
    edge(HIDDEN, "found_in", "src/admin.ts"),
)
REVIEW = (
    finding("SQL injection", "src/db/queries.ts", 47, "high", agent="scanner-1"),
    finding("Slow loop", "src/db/queries.ts", 80, "medium", agent="hunter-2"),
    finding("Unused import", "src/api/users.ts", 1, "low", agent="hunter-2"),
    node("src/db/queries.ts"),
    node("src/api/users.ts"),
    node("repository pattern", "concept"),
    edge("SQL injection", "found_in", "src/db/queries.ts"),
    edge("Slow loop", "found_in", "src/db/queries.ts"),
    edge("Unused import", "found_in", "src/api/users.ts"),
    edge("src/api/users.ts", "depends_on", "src/db/queries.ts"),
    edge("src/db/queries.ts", "implements", "repository pattern"),
)


def export(agent, **arguments):
    return agent.do("graph.export", **{"graph_id": GRAPH, **arguments})


def written(agent, **arguments):
    return Path(export(agent, **arguments)["output_path"]).read_text(encoding="utf-8")


def document(agent, **arguments):
    return json.loads(written(agent, **arguments))


def labels(agent, **arguments):
    return {each["label"] for each in document(agent, **arguments)["nodes"]}


def pending_token(agent, **arguments):
    with pytest.raises(ApprovalPending) as waiting:
        export(agent, **arguments)
    return waiting.value.message.rpartition("approval_token ")[2]
