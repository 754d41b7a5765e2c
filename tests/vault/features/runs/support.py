def finding(label, file="src/a.ts", **fields):
    metadata = {"file": file, "line": 1, "severity": "low"}
    return {"type": "finding", "label": label, "metadata": metadata, **fields}


def add(agent, *labels, graph_id="review", **fields):
    return agent.do("graph.add", graph_id=graph_id, nodes=[finding(label, **fields) for label in labels])


def start(vault, run, *labels, graph_id="review", **settings):
    """The run's coordinator, once it has made a graph that holds these findings."""
    agent = vault.agent("lead", run=run)
    agent.do("graph.create", graph_id=graph_id, **settings)
    if labels:
        add(agent, *labels, graph_id=graph_id)
    return agent


def labels(agent, graph_id="review"):
    found = agent.do("graph.find", graph_id=graph_id, query={"type": "finding"})
    return sorted(node["label"] for node in found["nodes"])


def audited(vault, event):
    entries = vault.reviewer().do("audit", limit=1000)["entries"]
    return [entry for entry in entries if entry["event"] == event]


def graphs(client):
    return [graph for run in client.do("runs.list")["runs"] for graph in run["graphs"]]
