import pytest

from tests import credentials
from tests.vault.features.runs.findings.support import (
    GRAPH,
    add,
    edge,
    find,
    finding,
    labels,
    make_graph,
    node,
    read,
)
from vault.errors import VaultError


@pytest.fixture
def lead(vault):
    return make_graph(vault.agent("lead"))


def ends(agent, label):
    return {
        (e["source"], e["type"], e["target"]) for e in read(agent, "neighbors", node_label=label)["edges"]
    }


def test_creating_again_changes_nothing(vault, lead):
    again = vault.agent("other").do("graph.create", graph_id=GRAPH, max_nodes=5)
    assert (again["created"], again["coordinator"], again["max_nodes"]) == (False, "lead", 10_000)


def test_every_type_of_node_and_edge_in_any_case(lead):
    types = ["Entity", "concept", "PROCESS", "data", "finding"]
    links = ["uses", "implements", "depends_on", "produces", "related_to", "found_in", "supersedes"]
    add(
        lead,
        *(node(name, name) for name in types),
        *(edge("finding", link.upper(), "data") for link in links),
    )
    stats = read(lead, "stats")
    assert stats["nodes_by_type"] == {name.lower(): 1 for name in types}
    assert stats["edges_by_type"] == dict.fromkeys(links, 1)


def test_spellings_of_a_path_are_one_file(vault, lead):
    spellings = ["./src/a.ts", "src\\a.ts", "src//a.ts", f"{vault.folder}/projects/shop/src/a.ts"]
    add(lead, *(finding("XSS", file, "1") for file in spellings), *map(node, spellings), node("GET /a//"))
    assert labels(lead) == ["XSS", "src/a.ts", "GET /a//"]


def test_a_vague_finding_is_stored_with_a_warning(lead):
    reply = add(lead, {"type": "finding", "label": "Smells", "file": "a.ts"}, finding("Precise"))
    assert reply["warnings"] == ["nodes[0]: stored, but its metadata lacks line, severity."]
    assert labels(lead, file="a.ts") == ["Smells"]


@pytest.mark.parametrize("strategy", ["content-hash", "label-match", "semantic-similarity", "none"])
@pytest.mark.parametrize("together", [True, False])
def test_one_label_in_two_files_is_two_findings_each_with_its_edges(vault, strategy, together):
    lead = make_graph(vault.agent(), dedup_strategy=strategy)
    batches = [[finding("XSS", file), edge("XSS", "found_in", f"./{file}")] for file in ("a.ts", "b.ts")]
    for batch in [batches[0] + batches[1]] if together else batches:
        add(lead, *batch)
    for file in ("a.ts", "b.ts"):
        assert [n["metadata"]["file"] for n in read(lead, "neighbors", node_label=file)["nodes"]] == [file]


def test_an_end_that_could_be_either_is_refused_until_it_has_an_id(lead):
    first = add(lead, finding("XSS", "a.ts"), finding("XSS", "b.ts"))["nodes"][0]["id"]
    with pytest.raises(VaultError, match=rf"edges\[0\]: source: 2 nodes .*{first}"):
        add(lead, edge("XSS", "related_to", "escaping"))
    add(lead, finding("XSS", "c.ts") | {"id": "n1"}, edge("n1", "related_to", first))
    assert [n["metadata"]["file"] for n in read(lead, "neighbors", node_label=first)["nodes"]] == ["c.ts"]


def test_a_fix_supersedes_the_finding_in_its_own_file(lead):
    add(lead, finding("XSS", "a.ts"), finding("XSS", "b.ts"))
    add(lead, finding("fixed: XSS", "a.ts"), edge("fixed: XSS", "supersedes", "XSS"))
    assert [n.get("superseded") for n in find(lead, label="XSS")] == [True, None]


@pytest.mark.parametrize("added", [node("caching"), node("caching", "concept"), finding("caching")])
def test_a_node_takes_over_from_its_placeholder(lead, added):
    assert add(lead, node("Store"), edge("Store", "implements", "caching"))["placeholders"] == ["caching"]
    add(lead, added)
    assert [(n["type"], n.get("placeholder")) for n in find(lead, label="caching")] == [(added["type"], None)]
    assert ends(lead, "caching") == {("Store", "implements", "caching")}
    assert (read(lead, "stats")["total_nodes"], read(lead, "stats")["total_edges"]) == (2, 1)


def test_labels_are_filtered_and_edges_still_find_them(vault, lead):
    token = credentials.github_token()
    add(lead, finding(f"Leaked {token}"))
    add(lead, edge(f"Leaked {token}", "found_in", "src/a.ts"))
    assert ends(lead, "src/a.ts") == {("Leaked [REDACTED:github_token]", "found_in", "src/a.ts")}
    assert token.lower() not in vault.dump()


@pytest.mark.parametrize(
    ("items", "message"),
    [
        (
            [node("x", "bug")],
            r"invalid: nodes\[1\].type: .*'entity', 'concept', 'process', 'data' or 'finding'",
        ),
        ([node("x", classification="top")], r"nodes\[1\].classification: .*'internal' or 'restricted'"),
        ([node(" ")], r"nodes\[1\].label: must not be empty"),
        ([finding("x", severity="grave")], "severity must be one of info, low, medium, high, critical"),
        ([finding("x", confidence=7)], "confidence must be a number from 0 to 1"),
        ([finding("x", file=["a"])], "file must be text"),
        ([edge("a", "likes", "b")], r"edges\[0\].type: .*'uses', .*'supersedes'"),
        ([edge("a", "uses", "b") | {"strength": 1.5}], r"edges\[0\].strength: .* 1"),
        ([edge("a", "uses", "b") | {"valid_to": "soon"}], r"edges\[0\].valid_to: "),
        ([edge("a", "uses", "b") | {"valid_from": "2026-02-01", "valid_to": "2026-01-01"}], "valid_to must"),
        ([node("x"), edge("x", "uses", "y"), edge("x", "uses", "z")], "limit: nodes: .*max_nodes of 3"),
        ([edge("a", "uses", "b"), edge("b", "uses", "a")], "limit: edges: .*max_edges of 1"),
        ([finding(credentials.private_key())], r"rejected: nodes\[1\]: .*private key"),
        ([edge("a", "uses", credentials.private_key())], r"rejected: edges\[0\]: .*private key"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_input_names_the_field_and_stores_nothing(vault, items, message):
    lead = make_graph(vault.agent(), max_nodes=3, max_edges=1)
    with pytest.raises(VaultError, match=message):
        add(lead, finding("Sound"), *items)
    assert vault.sql("SELECT key FROM nodes UNION ALL SELECT key FROM edges") == []


def test_other_refusals(lead):
    with pytest.raises(VaultError, match=r"not_found: graph_id: .*these exist: review"):
        add(lead, node("x"), graph_id="reveiw")
    with pytest.raises(VaultError, match="nothing to add"):
        add(lead)
    with pytest.raises(VaultError, match=r"nodes\[0\].classification: is required"):
        add(lead, node("x"), enforce_classification=True)


def test_a_full_graph_still_takes_a_repeat(vault):
    lead = make_graph(vault.agent(), finding("XSS", severity="low"), max_nodes=1)
    assert add(lead, finding("XSS", severity="high"))["nodes_merged"] == 1
