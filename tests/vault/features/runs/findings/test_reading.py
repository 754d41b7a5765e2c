import pytest

from tests.vault.features.runs.findings.support import add, edge, finding, labels, make_graph, node, read
from vault.errors import Invalid

UNCOVERED = {"covered": False, "agents": [], "findings_count": 0}


@pytest.fixture
def lead(vault):
    return make_graph(vault.agent("lead"))


def covered(agent, file, **arguments):
    return read(agent, "check_covered", files=[file], **arguments)[file]


def pages(agent, action, **arguments):
    found = [read(agent, action, **arguments)]
    while "next_cursor" in found[-1]:
        found.append(read(agent, action, cursor=found[-1]["next_cursor"], **arguments))
    return found


def test_a_clean_file_is_covered_with_each_agents_focus(vault, lead):
    add(vault.agent("scanner"), reviewed=["./a.ts"], focus="security")
    add(vault.agent("stylist"), node("a.ts", reviewed=True, focus="style"), node("b.ts"))
    assert covered(lead, "./a.ts") == {
        "covered": True,
        "agents": ["scanner", "stylist"],
        "findings_count": 0,
        "focus": ["security", "style"],
    }
    assert covered(lead, "b.ts") == covered(lead, "A.ts") == UNCOVERED
    assert covered(lead, "a.ts", focus="speed")["analyse_anyway"]
    assert "analyse_anyway" not in covered(lead, "a.ts", focus="Style")


def test_findings_cover_by_file_or_by_edge_and_superseded_ones_are_not_counted(lead):
    add(lead, finding("Old"), finding("New"), node("Vague", "finding"), edge("Vague", "found_in", "src/a.ts"))
    add(lead, edge("New", "supersedes", "Old"), edge("New", "found_in", "src/a.ts"))
    assert covered(lead, "src/a.ts")["findings_count"] == 2
    assert read(lead, "stats")["files_covered"] == 1


def test_a_skip_is_counted_once_and_not_if_the_agent_reports_on_the_file(vault, lead):
    add(lead, reviewed=["a.ts", "b.ts", "c.ts"])
    other = vault.agent("other")
    for file in ("a.ts", "./a.ts", "b.ts", "new.ts"):
        covered(other, file)
    covered(lead, "c.ts")
    assert read(lead, "stats")["files_skipped"] == 2
    add(other, finding("XSS", "b.ts"))
    assert read(lead, "stats")["files_skipped"] == 1


def test_a_graph_that_skips_nothing(vault):
    make_graph(vault.agent(), finding("XSS"), skip_known_findings=False)
    assert covered(vault.agent("other"), "src/a.ts")["analyse_anyway"]
    assert read(vault.agent(), "stats")["files_skipped"] == 0


def test_query_by_each_field(lead):
    add(lead, finding("A", cwe="CWE-89", line=4), finding("B", "b.ts", severity="low", agent="x"), node("C"))
    assert labels(lead, type="Finding") == ["A", "B"]
    assert labels(lead, label="a") == labels(lead, metadata={"cwe": "CWE-89", "line": "4"}) == ["A"]
    assert labels(lead, file="./b.ts") == labels(lead, severity="LOW") == labels(lead, agent="x") == ["B"]
    assert labels(lead, type="concept", label="A") == labels(lead, file="b.ts", severity="high") == []


def test_pages_hold_each_node_and_edge_once(lead):
    names = [f"Finding {number}" for number in range(520)]
    add(lead, *map(finding, names), *(edge(name, "found_in", "src/a.ts") for name in names))
    for action, arguments in [
        ("find", {"query": {"type": "finding", "severity": "high"}}),
        ("search", {"pattern": "^Finding"}),
        ("neighbors", {"node_label": "src/a.ts"}),
    ]:
        found = pages(lead, action, limit=510, **arguments)
        assert [one["label"] for page in found for one in page["nodes"]] == names
    assert [link["source"] for page in found for link in page["edges"]] == names


def test_neighbors_by_depth_and_direction_through_a_cycle(lead):
    add(lead, *(edge(a, "uses", b) for a, b in ("ab", "bc", "cd", "da")))

    def near(**arguments):
        return {n["label"]: n["depth"] for n in read(lead, "neighbors", node_label="a", **arguments)["nodes"]}

    assert near() == {"b": 1, "d": 1}
    assert near(depth=10) == {"b": 1, "d": 1, "c": 2}
    assert near(depth=10, direction="outbound") == {"b": 1, "c": 2, "d": 3}
    assert read(lead, "neighbors", node_label="z") == {"start": [], "nodes": [], "edges": []}


def test_a_restricted_finding_leaves_no_trace_for_another_agent(vault, lead):
    add(lead, node("src/a.ts"), node("far"), finding("Old", "b.ts"))
    other = vault.agent("other")
    asks = [
        ("find", {"query": {"type": "finding"}, "limit": 1}),
        ("find", {"query": {"label": "Key"}}),
        ("search", {"pattern": "Key"}),
        ("check_covered", {"files": ["src/a.ts", "b.ts"]}),
        ("neighbors", {"node_label": "src/a.ts", "depth": 3}),
        ("scan_and_filter", {"dry_run": True}),
        ("stats", {}),
    ]
    before = [read(other, action, **arguments) for action, arguments in asks]
    links = [
        edge("Key", "found_in", "src/a.ts"),
        edge("Key", "uses", "far"),
        edge("Key", "supersedes", "Old"),
    ]
    add(vault.agent("scanner"), finding("Key", classification="restricted"), *links)
    assert [read(other, action, **arguments) for action, arguments in asks] == before
    assert labels(lead, label="Key") == ["Key"]
    assert vault.sql("SELECT agent FROM audit WHERE event = 'read'") == [("lead",)]


@pytest.mark.parametrize(
    ("action", "arguments", "message"),
    [
        ("search", {"pattern": "(auth"}, "pattern: is not a valid"),
        ("search", {"pattern": "a", "cursor": "x"}, "cursor: "),
        ("find", {"query": {"type": "bug"}}, "query.type: .*'entity'"),
        ("neighbors", {"node_label": "a", "depth": 11}, "depth: .* 10"),
        ("neighbors", {"node_label": "a", "cursor": "x"}, "cursor: "),
        ("check_covered", {}, "files: is required"),
    ],
)
def test_bad_input(lead, action, arguments, message):
    with pytest.raises(Invalid, match=message):
        read(lead, action, **arguments)
