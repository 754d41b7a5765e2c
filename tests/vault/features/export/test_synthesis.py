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


def test_labels_stay_text_in_markdown(vault):
    texts = [
        "![x](http://example.com/x) <img src=x>",
        "# *a* _b_ `c` ~~d~~ &amp; e_f \\",
        "1. one",
        "---",
        "a\n# b",
    ]
    lead = make_graph(vault.agent(), *(node(text, "finding") for text in texts))
    tokens = MarkdownIt().enable("strikethrough").parse(report(lead, output_format="markdown")["content"])
    inline = [child for token in tokens for child in token.children or []]
    assert {child.content for child in inline if child.type == "text"} >= {
        t.replace("\n", " ↵ ") for t in texts
    }
