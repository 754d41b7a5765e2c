import pytest

SEVERITIES = ["info", "critical", "low", "high", "medium"]


@pytest.fixture
def scanner(vault):
    scanner = vault.agent("scanner")
    scanner.do("graph.create", graph_id="review")
    nodes = [
        {"type": "finding", "label": f"Flaw {n}", "severity": SEVERITIES[n % 5], "file": f"src/{n % 4}.py"}
        for n in range(20)
    ]
    nodes += [
        {"type": "finding", "label": "Linked", "classification": "restricted"},
        {"type": "entity", "label": "Cart", "file": "src/unread.py"},
    ]
    edges = [{"type": "found_in", "source": "Linked", "target": "src/linked.py"}]
    scanner.do("graph.add", graph_id="review", nodes=nodes, edges=edges)
    return scanner


def every(reviewer, operation, field, **arguments):
    space, rows, cursor = reviewer.do("review.graphs")["graphs"][0]["space"], [], None
    while True:
        page = reviewer.do(operation, space=space, limit=3, cursor=cursor, **arguments)
        rows += page[field]
        if (cursor := page["next_cursor"]) is None:
            return rows


def test_pages_of_findings_come_by_severity_and_audit_what_is_restricted(vault, scanner):
    reviewer = vault.reviewer("blog")
    found = every(reviewer, "review.findings", "findings")
    order = [severity for severity in ("critical", "high", "medium", "low", "info") for _ in range(4)]
    assert [finding["severity"] for finding in found] == [*order, None]
    assert len({finding["id"] for finding in found}) == 21
    assert vault.sql("SELECT memory FROM audit WHERE event = 'read' AND agent = 'reviewer'") == [
        (found[-1]["id"],)
    ]
    assert every(reviewer, "review.findings", "findings", within={"file": "src/linked.py"}) == found[-1:]
    assert found[-1]["file"] == "src/linked.py"


def test_coverage_includes_files_that_nobody_has_read(vault, scanner):
    files = {row["file"]: row for row in every(vault.reviewer(), "review.coverage", "files")}
    assert list(files) == [*(f"src/{n}.py" for n in range(4)), "src/linked.py", "src/unread.py"]
    assert (files["src/0.py"]["findings"], files["src/0.py"]["worst"]) == (5, "critical")
    assert [file for file, row in files.items() if not row["covered"]] == ["src/unread.py"]


def test_a_files_fixed_findings_no_longer_count_against_it(vault, scanner):
    worst = scanner.do("graph.find", graph_id="review", query={"file": "src/0.py", "severity": "critical"})
    scanner.do("graph.triage", graph_id="review", ids=[worst["nodes"][0]["id"]], status="fixed")
    [row] = every(vault.reviewer(), "review.coverage", "files", words="0.PY")
    assert (row["findings"], row["worst"]) == (4, "high")


def test_groups_are_paged_and_a_linked_finding_is_under_its_file(vault, scanner):
    groups = every(vault.reviewer(), "review.findings", "groups", by="file")
    sizes = [(group["value"], len(group["ids"])) for group in groups]
    assert sizes == [*((f"src/{n}.py", 5) for n in range(4)), ("src/linked.py", 1)]


def test_countdowns_can_be_ordered_by_the_end_of_their_graph(vault, scanner):
    scanner.remember("In forty days", ttl="40d")
    for by_first_end, place in ((False, 1), (True, -1)):
        rows = vault.reviewer().do("retention.list", by_first_end=by_first_end)["memories"]
        assert rows[place]["text"] == "In forty days"
