"""Making and filling a run graph."""

GRAPH = "review"


def node(label, type="entity", classification=None, **metadata):
    return {"type": type, "label": label, "classification": classification, "metadata": metadata}


def finding(label, file="src/a.ts", line=1, severity="high", **more):
    return node(label, "finding", file=file, line=line, severity=severity, **more)


def edge(source, type, target):
    return {"source": source, "type": type, "target": target}


def add(agent, /, *items, graph_id=GRAPH, **arguments):
    """Nodes and edges in any order. Returns the reply."""
    nodes, edges = [i for i in items if "label" in i], [i for i in items if "label" not in i]
    return agent.do("graph.add", graph_id=graph_id, nodes=nodes, edges=edges, **arguments)


def make_graph(agent, *items, graph_id=GRAPH, **settings):
    """Returns the agent, who is the graph's coordinator."""
    agent.do("graph.create", graph_id=graph_id, **settings)
    if items:
        add(agent, *items, graph_id=graph_id)
    return agent


def read(agent, action, **arguments):
    return agent.do(f"graph.{action}", **{"graph_id": GRAPH} | arguments)


def find(agent, /, **query):
    return read(agent, "find", query=query)["nodes"]


def labels(agent, /, **query):
    return [found["label"] for found in find(agent, **query)]
