import json
import shutil
import subprocess
from math import dist

import networkx as nx
import pytest

from tests.vault.features.export.support import REVIEW, document, export, labels, written
from tests.vault.features.runs.findings.support import add, edge, finding, make_graph, node
from vault.errors import Invalid, NotFound
from vault.features.export.export_graph import ExportEdge, ExportGraph, ExportNode
from vault.features.export.layouts import lay_out

AWKWARD = [
    'a "quote" and a last backslash \\',
    '"]; evil -> node; //',
    "<b>&amp; ]]> <!-- </data>",
    "two\nlines\rand\ta tab",
    "\\N \\G \\l {a|b}",
    "数据库 🙂 é",
    "node",
]
UNPRINTABLE = "nul \x00 escape \x1b[2J and \uffff"
LONG = "long é\\ " * 110
ALGORITHMS = ["force-directed", "hierarchical", "radial"]


@pytest.fixture
def lead(vault):
    return make_graph(vault.agent("lead"), *REVIEW)


@pytest.fixture
def awkward(vault):
    texts = [*AWKWARD, UNPRINTABLE, LONG]
    findings = [
        finding(text, f'd"{n}<\\/a.ts', note=text * 30 if n < 7 else "") for n, text in enumerate(texts)
    ]
    edges = [edge(texts[0], kind, texts[1]) for kind in ("related_to", "uses")]
    return make_graph(vault.agent(), *findings, *edges)


def test_networkx_reads_the_graphml_whatever_the_labels_hold(awkward):
    reply = export(awkward, format="graphml", layout={"algorithm": "radial", "cluster_by": "directory"})
    graph = nx.read_graphml(reply["output_path"])
    assert (len(graph), graph.size()) == (reply["node_count"], reply["edge_count"]) == (9, 2)
    read = {data["label"]: data for _, data in graph.nodes(data=True)}
    assert read.keys() == {*AWKWARD, LONG.strip(), "nul \\x00 escape \\x1b[2J and \\uffff"}
    assert json.loads(read[AWKWARD[2]]["metadata"])["note"] == AWKWARD[2] * 30


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz's dot is not installed")
@pytest.mark.parametrize("algorithm", [None, *ALGORITHMS])
def test_graphviz_draws_the_dot_whatever_the_labels_hold(awkward, algorithm):
    layout = algorithm and {"algorithm": algorithm, "cluster_by": "directory"}
    path = export(awkward, format="dot", layout=layout)["output_path"]
    done = subprocess.run(["dot", "-Tjson", path], capture_output=True, check=True)
    drawing = json.loads(done.stdout, strict=False)
    nodes = [each for each in drawing["objects"] if "nodes" not in each]
    drawn = {"\n".join(step["text"] for step in each["_ldraw_"] if step["op"] == "T") for each in nodes}
    assert (len(nodes), len(drawing["edges"])) == (9, 2)
    assert drawn >= {text.replace("\r", "\\r") for text in AWKWARD}


def test_the_three_json_formats_hold_the_same_graph(lead):
    plain, d3 = document(lead), document(lead, format="D3-Force")
    elements = document(lead, format="cytoscape")["elements"]
    ends = {(each["source"], each["target"]) for each in plain["edges"]}
    assert len(ends) == 5
    assert ends == {(each["source"], each["target"]) for each in d3["links"]}
    assert ends == {(each["data"]["source"], each["data"]["target"]) for each in elements["edges"]}
    assert {each["id"] for each in d3["nodes"]} == {end for pair in ends for end in pair}


def test_cytoscape_gets_positions_and_a_parent_for_each_cluster(lead):
    read = document(lead, format="cytoscape", layout={"algorithm": "radial", "cluster_by": "node_type"})
    nodes = {each["data"]["id"]: each for each in read["elements"]["nodes"]}
    placed = [each["data"] for each in nodes.values() if "position" in each]
    assert (len(placed), read["layout"]["name"]) == (6, "preset")
    assert all(nodes[data["parent"]]["data"]["label"] == data["type"] for data in placed)


def test_filters(lead):
    add(lead, finding("Derived risk", severity="critical", inferred=True))
    serious = {"node_types": ["Finding"], "min_severity": "HIGH"}
    assert labels(lead, filters=serious) == {"SQL injection", "Derived risk"}
    assert labels(lead, filters=serious | {"include_inferred": False}) == {"SQL injection"}
    assert labels(lead, filters={"agents": ["hunter-2"]}) == {"Slow loop", "Unused import"}
    reply = export(lead, filters={"min_severity": "critical"})
    assert (reply["node_count"], reply["edge_count"]) == (4, 2)


def test_inferred_edges_can_be_left_out(lead):
    then = {"create_edge": {"type": "uses", "source": "A", "target": "B"}}
    rule = {"name": "r", "when": {"pattern": "(A)-[:depends_on]->(B)"}, "then": then}
    lead.do("graph.infer", graph_id="review", rules=[rule])
    assert [export(lead, filters={"include_inferred": keep})["edge_count"] for keep in (True, False)] == [
        6,
        5,
    ]


@pytest.mark.parametrize("format", ["json", "graphml", "dot", "cytoscape", "d3-force"])
def test_an_empty_graph_exports(vault, format):
    assert "review" in written(make_graph(vault.agent()), format=format, layout={"algorithm": "radial"})


def test_layouts_follow_the_edges(lead):
    def places(algorithm):
        nodes = document(lead, layout={"algorithm": algorithm})["nodes"]
        return {each["label"]: (each["x"], each["y"]) for each in nodes}

    hub = "src/db/queries.ts"
    rows, rings, springs = places("hierarchical"), places("radial"), places("force-directed")
    assert (
        rows["Unused import"][1] < rows["src/api/users.ts"][1] < rows[hub][1] < rows["repository pattern"][1]
    )
    assert {round(dist(rings[hub], place)) for place in rings.values()} == {0, 120, 240}
    assert dist(springs[hub], springs["Slow loop"]) < dist(springs["Unused import"], springs["Slow loop"])
    assert springs == places("force-directed")


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_large_graph_with_cycles_gives_each_node_its_own_place(algorithm):
    nodes = [ExportNode(id=str(n), type="entity", label="", cluster=str(n < 510)) for n in range(530)]
    edges = [ExportEdge(id=str(n), source=str(n), target=str(n * 7 % 500), type="uses") for n in range(520)]
    lay_out(ExportGraph(name="large", nodes=nodes, edges=edges), algorithm)
    assert len({(each.x, each.y) for each in nodes}) == 530


@pytest.mark.parametrize(
    ("key", "clusters"),
    [
        ("node_type", {"finding", "entity", "concept"}),
        ("agent", {"scanner-1", "hunter-2", "lead"}),
        ("directory", {"src/db/", "src/api/", "none"}),
        ("severity", {"high", "medium", "low", "none"}),
    ],
)
def test_clusters(lead, key, clusters):
    assert {each["cluster"] for each in document(lead, layout={"cluster_by": key})["nodes"]} == clusters


def test_a_cluster_over_the_threshold_becomes_one_node_that_keeps_its_edges(lead):
    assert export(lead, layout={"collapse_threshold": 3})["node_count"] == 6
    read = document(lead, layout={"cluster_by": "node_type", "collapse_threshold": 2})
    (summary,) = [each for each in read["nodes"] if each["type"] == "cluster"]
    assert (summary["label"], len(read["nodes"])) == ("finding (3 nodes)", 4)
    assert sorted(each["count"] for each in read["edges"] if each["source"] == summary["id"]) == [1, 2]


@pytest.mark.parametrize(
    ("arguments", "wording"),
    [
        ({"format": "pdf"}, "format: .*'sarif' or 'aim'"),
        ({"filters": {"node_types": ["bug"]}}, r"filters.node_types\[0\]: .*'finding'"),
        ({"filters": {"min_severity": "awful"}}, "filters.min_severity: .*'critical'"),
        ({"layout": {"algorithm": "spiral"}}, "layout.algorithm: .*'radial'"),
        ({"layout": {"cluster_by": "size"}}, "layout.cluster_by: .*'directory'"),
        ({"layout": {"collapse_threshold": 0}}, "layout.collapse_threshold: .* 1"),
        ({"output_path": "https://example.com/graph"}, "output_path: .*not a URL"),
        ({"graph_id": "other"}, "graph_id: .*review"),
    ],
)
def test_bad_input_names_the_field_and_writes_nothing(vault, arguments, wording):
    with pytest.raises((Invalid, NotFound), match=wording):
        export(make_graph(vault.agent(), node("a")), **arguments)
    assert not vault.home.exports.exists()
