import networkx as nx
import pytest
from markdown_it import MarkdownIt

from tests.support import covers
from tests.vault.features.export.support import HIDDEN, RESTRICTED, REVIEW
from tests.vault.features.runs.findings.support import GRAPH, add, edge, finding, make_graph, node
from vault.errors import Invalid

PLACEHOLDER = "[REDACTED: restricted finding]"


def report(agent, **arguments):
    return agent.do("graph.synthesize", graph_id=GRAPH, **arguments)


def items(agent):
    return {group["severity"]: group["items"] for group in report(agent)["findings_summary"]}


def test_a_report_comes_from_the_graph(vault):
    lead = make_graph(vault.agent("lead"), *REVIEW, edge("src/db/queries.ts", "uses", "src/api/users.ts"))
    assert list(items(lead).items()) == [
        ("high", ["SQL injection in src/db/queries.ts:47"]),
        ("medium", ["Slow loop in src/db/queries.ts:80"]),
        ("low", ["Unused import in src/api/users.ts:1"]),
    ]
    assert report(lead)["architecture_insights"] == [
        "Repository pattern detected in src/db/",
        "Dependency cycle among src/api/users.ts, src/db/queries.ts",
        "2 findings are in src/db/queries.ts",
    ]


def test_an_empty_graph_has_an_empty_report(vault):
    lead = make_graph(vault.agent())
    assert (report(lead)["findings_summary"], report(lead)["architecture_insights"]) == ([], [])
    assert "No findings." in report(lead, output_format="Markdown")["content"]
    with pytest.raises(Invalid, match="output_format: .*'structured', 'markdown' or 'graphml'"):
        report(lead, output_format="pdf")


def test_a_superseded_finding_is_left_out(vault):
    lead = make_graph(
        vault.agent(), finding("Old"), node("Fixed", "finding"), edge("Fixed", "supersedes", "Old")
    )
    assert items(lead) == {"unspecified": ["Fixed"]}
    graph = nx.parse_graphml(report(lead, output_format="graphml")["content"])
    assert [label for _, label in graph.nodes(data="label")] == ["Fixed"]


@covers("data_classification.levels.redact_in_synthesis")
def test_a_restricted_finding_becomes_a_placeholder(vault):
    lead = make_graph(vault.agent("lead"), *RESTRICTED)
    assert items(lead) == {"critical": [PLACEHOLDER]}
    for format in ("markdown", "graphml"):
        content = report(lead, output_format=format)["content"]
        assert "REDACTED" in content
        assert HIDDEN not in content
    vault.set_policy("data_classification: {levels: [{name: restricted, redact_in_synthesis: false}]}")
    assert items(vault.agent("lead")) == {"critical": [f"{HIDDEN} in src/admin.ts:12"]}
    assert items(vault.agent("other")) == {"restricted": [PLACEHOLDER]}


@covers("knowledge_fusion.cost_per_file")
def test_money_is_claimed_only_at_the_users_own_price(vault):
    add(make_graph(vault.agent("lead")), finding("A", "a.ts"), finding("B", "b.ts"))
    vault.agent("second").do("graph.check_covered", graph_id=GRAPH, files=["a.ts", "b.ts", "c.ts"])
    assert report(vault.agent())["duplicate_work_prevented"] == {"files_skipped": 2}
    vault.set_policy("knowledge_fusion: {cost_per_file: 0.012}")
    assert report(vault.agent())["duplicate_work_prevented"]["estimated_savings"] == "$0.024"


def markdown(agent):
    return report(agent, output_format="markdown")["content"]


def found(label, line, **metadata):
    place = {"file": "src/a.py", "line": line, "severity": "high"}
    return {"type": "finding", "label": label, "metadata": place | metadata}


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("![x](http://example.com/x) <img src=x>", ["![x](http://example.com/x)"]),
        ("# *a* _b_ `c` ~~d~~ &amp; e_f \\", ["c"]),
        ("Ask @someone about #12 at www.example.com", ["@someone", "#12", "www.example.com"]),
        ("``` [a](b) ` <b>", []),
        ("1. one", []),
        ("---", []),
        ("a\n# b", []),
    ],
)
def test_what_agents_wrote_stays_text_in_markdown(vault, text, code):
    lead = make_graph(vault.agent(), node(text, "finding", description=text, fix=text))
    tokens = MarkdownIt().enable("strikethrough").parse(markdown(lead))
    assert [token.tag for token in tokens if token.type == "heading_open"] == ["h1", "h2"]
    lines = [token.children for token in tokens if token.type == "inline"][-3:]
    for children in lines:
        assert {child.type for child in children} <= {
            "text",
            "code_inline",
            "strong_open",
            "strong_close",
            "em_open",
            "em_close",
        }
        assert [child.content for child in children if child.type == "code_inline"] == code
        assert text.replace("\n", " ↵ ").replace("`c`", "c") in "".join(child.content for child in children)


def test_markdown_keeps_what_a_reader_needs_and_shows_twins_together(vault):
    lead = make_graph(
        vault.agent("lead"),
        found(
            "Path traversal in download", 640, description="The name is joined unchecked", fix="Resolve it"
        ),
        found("Download allows traversal of the path", 641, severity="medium"),
        found("Missing timeout", 642),
        found("Path traversal in download", 900),
    )
    assert markdown(lead).split("\n\n")[1:4] == [
        "**4 open findings**: 3 high, 1 medium. Reported by lead.",
        "## High (3)",
        "- `src/a.py:640` Path traversal in download *(lead)*\n"
        "  - The name is joined unchecked\n"
        "  - **Fix:** Resolve it\n"
        "  - **Likely the same:** `src/a.py:641` Download allows traversal of the path *(medium, lead)*\n"
        "- `src/a.py:642` Missing timeout *(lead)*\n"
        "- `src/a.py:900` Path traversal in download *(lead)*",
    ]


def test_a_flood_of_one_rule_is_folded_and_a_serious_one_keeps_its_places(vault):
    style = [
        found("D1: No docstring", n, rule="D1", severity="low", file=f"{n % 4}.py") for n in range(1, 41)
    ]
    serious = [found("S1: Injection", n, rule="S1") for n in range(1, 7)]
    content = markdown(make_graph(vault.agent("lint"), *style, *serious))
    assert content.count("No docstring") == content.count("Injection") == 1
    assert (
        "**40 ×** D1: No docstring *(lint)* in `1.py` (10), `2.py` (10), `3.py` (10) and 1 more file"
        in content
    )
    assert all(f"`src/a.py:{n}`" in content for n in range(1, 7))


def test_fixed_and_false_findings_leave_the_report_and_accepted_ones_say_why(vault):
    statuses = ("open", "fixed", "false_positive", "accepted")
    lead = make_graph(vault.agent("lead"))
    added = add(lead, *(found(f"Flaw {n}", n * 10) for n in range(4)))["nodes"]
    for each, status in zip(added, statuses, strict=True):
        lead.do("graph.triage", graph_id=GRAPH, ids=[each["id"]], status=status, note=f"It is {status}")
    assert items(lead) == {"high": ["Flaw 0 in src/a.py:0", "Flaw 3 in src/a.py:30"]}
    content = markdown(lead)
    assert "Triaged: 1 fixed, 1 false positive, 1 accepted" in content
    assert "Flaw 3 *(high, lead)*\n  - **Note:** It is accepted" in content.partition("## Accepted (1)")[2]
    assert "Flaw 1" not in content
