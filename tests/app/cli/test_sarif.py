import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.credentials import github_token

SOURCE = """import os, subprocess
password = "%s"
def run(text):
    subprocess.call(text, shell=True)
"""


def result(text="Weak hash", uri="src/a.py", **fields):
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": 3}}
    return {"message": {"text": text}, "locations": [{"physicalLocation": place}], **fields}


def report(*results, rules=(), encoding="utf-8", **run):
    tool = {"driver": {"name": "lint", "rules": list(rules)}}
    log = {"version": "2.1.0", "runs": [{"tool": tool, "results": list(results), **run}]}
    Path("report.txt").write_text(json.dumps(log, indent=1), encoding=encoding)
    return "report.txt"


def findings(vault):
    nodes = vault.agent("cli").do("graph.find", graph_id="g", query={"type": "finding"})["nodes"]
    return {node["label"]: node["metadata"] for node in nodes}


def test_ruff_and_bandit_agree_on_the_file_and_leave_no_credential(vault, cli, monkeypatch):
    password = "Quokka" + "9x7Lm2"
    Path("src").mkdir()
    monkeypatch.chdir("src")
    Path("a b.py").write_text(SOURCE % password)
    for arguments in (
        "ruff check --isolated --no-cache --exit-zero --select F --output-format sarif -o ruff.out",
        "bandit -q -r . --exit-zero -f sarif -o bandit.out",
    ):
        subprocess.run([sys.executable, "-m", *arguments.split()], check=True, capture_output=True)
    first = cli.json("import", "ruff.out", "bandit.out", "--graph", "g")
    assert first.items() >= {"imported": 4, "duplicates": 0, "sealed": 0, "problems": []}.items()
    by_rule = {metadata["rule"]: metadata for metadata in findings(vault).values()}
    assert {metadata["file"] for metadata in by_rule.values()} == {"src/a b.py"}
    assert [by_rule["B602"][name] for name in ("line", "severity", "cwe")] == [4, "high", "CWE-78"]
    assert (by_rule["B404"]["severity"], by_rule["F401"]["agent"]) == ("low", "ruff")
    assert password.lower() not in vault.dump()
    assert vault.sql("SELECT count(*) FROM edges WHERE type = 'found_in'") == [(4,)]
    assert cli.json("import", "ruff.out", "bandit.out", "--graph", "g")["duplicates"] == 4


def test_it_says_where_to_triage_what_is_new(vault, cli):
    arguments = "import", report(result()), "--graph", "g"
    assert cli(*arguments).out.endswith("lockleaf findings g\n")
    assert "triage" not in cli(*arguments).out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_what_a_result_takes_from_its_rule_and_its_run(vault, cli, encoding):
    rule = {
        "id": "R1",
        "messageStrings": {"m": {"text": "Tainted {0} in {{braces}}"}},
        "properties": {"security-severity": "9.8", "tags": ["external/cwe/cwe-089"]},
    }
    indirect = {
        "ruleIndex": 0,
        "message": {"id": "m", "arguments": ["query"]},
        "locations": [{"physicalLocation": {"artifactLocation": {"index": 0}}}],
    }
    file = report(
        indirect,
        {"message": {"text": "Nowhere"}, "level": "Note", "locations": None},
        result("Silenced", suppressions=[{"kind": "inSource"}]),
        result("Passed", kind="pass"),
        {"ruleId": "quiet", "kind": "pass"},
        result("Fixed", baselineState="absent"),
        rules=[rule],
        artifacts=[{"location": {"uri": "db.py", "uriBaseId": "SRC"}}],
        originalUriBaseIds={
            "SRC": {"uri": "src/", "uriBaseId": "TOP"},
            "TOP": {"uri": f"{Path.cwd().as_uri()}/"},
        },
        encoding=encoding,
    )
    assert "--graph ID" in cli.error("import", file)["message"]
    assert cli.json("import", file, "--graph", "g")["imported"] == 2
    found = findings(vault)
    tainted = found["R1: Tainted query in {braces}"]
    assert (tainted["file"], tainted["severity"], tainted["cwe"]) == ("src/db.py", "critical", "CWE-89")
    assert found["Nowhere"]["severity"] == "low"


def test_a_bad_result_is_reported_by_its_line_and_costs_no_other(vault, cli):
    token, ssn = github_token(), "-".join(["219", "45", "6789"])
    file = report(result(), result(level="loud"), result(f"SSN {ssn} in a log"), result(f"Found {token}"))
    done = cli("import", file, "--graph", "g", "--json")
    reply = json.loads(done.out)
    assert (done.status, reply["imported"]) == (1, 2)
    starts = [n for n, line in enumerate(Path(file).read_text().splitlines(), 1) if line == "    {"]
    assert [problem["line"] for problem in reply["problems"]] == starts[1:3]
    assert "results[1]: level" in reply["problems"][0]["message"]
    assert not [text for text in (token.lower(), ssn) if text in vault.dump() + done.out.lower()]


def test_a_full_graph_stops_the_import_and_says_what_is_left(vault, cli):
    vault.agent().do("graph.create", graph_id="g", max_nodes=2)
    done = cli("import", report(result("One"), result("Two"), result("Three")), "--graph", "g")
    assert (done.status, findings(vault)) == (1, {})
    assert "3 results from here on were not imported" in done.err
    assert "max_nodes" in done.err


@pytest.mark.parametrize(
    ("text", "wording"),
    [
        ('{"version": "2.1.0",\n"runs": [', "line 2: is not valid JSON"),
        ('{"version": "1.0.0", "runs": []}', "version: must be 2.1.0"),
        ('{"version": "2.1.0", "runs": [{}]}', "runs[0].tool: is required"),
        ('{"type": "entity", "name": "a"}', "is not SARIF 2.1"),
        ("", "is not valid JSON"),
    ],
)
def test_a_file_that_is_no_report_is_refused_before_any_is_imported(vault, cli, text, wording):
    Path("bad.sarif").write_text(text)
    assert wording in cli.error("import", report(result()), "bad.sarif", "--graph", "g")["message"]
    assert cli.json("runs", "list") == []
