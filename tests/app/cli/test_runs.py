import json
from pathlib import Path

import pytest

from tests.vault.features.runs.support import add, start

REVIEW = """\
name: knowledge-aware-review
version: "1.0"
description: Three agents, one report
nodes:
  - id: knowledge
    type: KnowledgeCurator
    config:
      graph_id: review-session-1
      persist: true
      dedup_strategy: content-hash
      merge_interval_seconds: 5
      max_nodes: 10000
      max_edges: 50000

  - id: security_scan
    type: SecurityScanner
    depends_on: [knowledge]
    config: {scan_depth: deep, knowledge_graph: review-session-1, skip_known_findings: true}

  - id: code_review
    type: CodeReviewer
    depends_on: [knowledge]
    config: {review_scope: changed_files, knowledge_graph: review-session-1, skip_known_findings: true}

  - id: bug_hunt
    type: BugHunter
    depends_on: [knowledge]
    config: {hunt_scope: changed_files, knowledge_graph: review-session-1, skip_known_findings: true}

  - id: synthesize
    type: KnowledgeCurator
    depends_on: [security_scan, code_review, bug_hunt]
    config:
      graph_id: review-session-1
      action: synthesize
      output_format: structured
"""
EVERY_SETTING = """\
- id: knowledge
  type: KnowledgeCurator
  config:
    graph_id: my-graph
    persist: true
    storage_path: .cortivex/knowledge/
    dedup_strategy: content-hash
    merge_interval_seconds: 5
    max_nodes: 10000
    max_edges: 50000
    action: maintain
    output_format: structured
    skip_known_findings: true
"""


def saved(text):
    Path("review.yaml").write_bytes(text.encode())
    return "review.yaml"


def test_a_pipeline_is_applied_before_its_agents_and_again_after(vault, cli):
    before = cli.json("pipeline", "apply", saved(REVIEW), "--run-id", "pr")
    assert [step["action"] for step in before["applied"]] == ["maintain", "synthesize"]
    assert before["skipped"] == ["security_scan", "code_review", "bug_hunt"]
    add(vault.agent("scanner", run="pr"), "Open redirect", graph_id="review-session-1")
    after = cli.json("pipeline", "apply", "review.yaml", "--run-id", "pr")
    assert after["applied"][1]["result"]["graph_stats"]["findings"] == 1
    only = ("pipeline", "apply", "review.yaml", "--node", "synthesize")
    assert "low: Open redirect" in cli(*only, "--run-id", "pr").out
    assert cli.error(*only, "--run-id", "other")["code"] == "isolation"
    assert cli.json("runs", "end", "pr")["kept"][0]["graph_id"] == "review-session-1"


def test_a_bare_list_of_nodes_is_a_pipeline_and_writes_nothing_into_the_project(vault, cli):
    reply = cli.json("pipeline", "apply", saved("\ufeff" + EVERY_SETTING.replace("\n", "\r\n")))
    assert reply["applied"][0]["result"]["persist"]
    assert reply["notes"][0].startswith("review.yaml, line 6: storage_path only describes")
    assert not Path(".cortivex").exists()
    changed = cli.json("pipeline", "apply", saved(EVERY_SETTING.replace("10000", "20")))
    assert "keeps its own max_nodes" in changed["notes"][-1]


def test_nodes_run_in_the_order_of_their_dependencies(vault, cli, tmp_path):
    text = f"""
    - {{id: out, type: KnowledgeCurator, depends_on: [report],
       config: {{graph_id: g, action: export, output_format: graphml, output_path: {tmp_path}/g.xml}}}}
    - {{id: report, type: KnowledgeCurator, depends_on: [Make],
       config: {{graph_id: g, action: Synthesize, output_format: markdown}}}}
    - {{id: make, type: KnowledgeCurator, config: {{graph_id: g}}}}
    """
    done = cli("pipeline", "apply", saved(text))
    assert (done.status, done.out.splitlines()[0]) == (0, "make: created g in the run default.")
    assert "\n# " in done.out
    assert "<graphml" in (tmp_path / "g.xml").read_text()


@pytest.mark.parametrize(
    ("old", "new", "wording"),
    [
        ("max_nodes: 10000", "max_nodes: lots", "line 12: max_nodes: "),
        ("persist:", "presist:", "line 9: presist: is not a known name"),
        ("action: synthesize", "action: sum", "line 35: action: Input should be 'maintain', 'synthesize' or"),
        ("structured", "pdf", "line 36: output_format: "),
        ("code_review, bug", "code, bug", "line 32: depends_on: no node has that id"),
        ("id: bug_hunt", "id: code_review", "line 25: id: another node"),
        ("[knowledge]", "[synthesize]", "line 17: depends_on: leads back"),
        ("    type: BugHunter\n", "", "line 25: nodes[3].type: is required"),
        ("      persist", "\tpersist", "line 9: is not valid YAML"),
        (REVIEW, "# Soon", "is empty"),
        ("KnowledgeCurator", "Curator", "no node has the type KnowledgeCurator"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_nothing_is_applied(vault, cli, old, new, wording):
    assert wording in cli.error("pipeline", "apply", saved(REVIEW.replace(old, new)))["message"]
    assert cli.json("runs", "list") == []


def test_runs_are_listed_kept_and_ended(vault, cli):
    start(vault, "pr", "Open redirect")
    assert cli("runs", "list").out.splitlines()[1].split()[:5] == ["shop", "pr", "review", "-", "-"]
    assert cli.json("runs", "list", "--run-id", "pr")[0]["graphs"][0]["counts"]["findings"] == 1
    assert cli("runs", "keep", "review", *cli.as_reviewer).status == 0
    vault.clock.advance(days=200)
    too_old = cli("runs", "keep", "review", "--json", *cli.as_reviewer)
    assert (too_old.status, json.loads(too_old.out)["expiry_cause"]) == (1, "age")
    assert cli.error("runs", "end", "pr", "--run-id", "other")["code"] == "isolation"
    assert cli("runs", "end", "pr").out == "Ended the run pr.\nDeleted review.\n"
    assert cli.error("runs", "end", "pr")["code"] == "not_found"
