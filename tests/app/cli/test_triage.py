import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.app.cli.test_sarif import report, result

pytestmark = pytest.mark.usefixtures("vault")

SOURCE = """import os
import subprocess


def first(text):
    subprocess.call(text, shell=True)
    print(text)


def second(word):
    subprocess.call(word + "!", shell=True)
    print(word)
"""
TOOLS = (
    "ruff check --isolated --no-cache --exit-zero --select F,T,S602 --output-format sarif -o ruff.sarif a.py",
    "bandit -q a.py --exit-zero -f sarif -o bandit.sarif",
)


def scan(cli, source, *options, graph="g"):
    Path("a.py").write_text(source)
    for arguments in TOOLS:
        subprocess.run([sys.executable, "-m", *arguments.split()], check=True, capture_output=True)
    return cli.json("import", "ruff.sarif", "bandit.sarif", "--graph", graph, *options)


def listed(cli, *options, graph="g"):
    found = cli.json("findings", graph, *options)
    return {(node["metadata"].get("rule"), node["metadata"]["line"]): node for node in found}


def statuses(cli, *options, graph="g"):
    return {place: node["status"] for place, node in listed(cli, *options, graph=graph).items()}


def at(line, text="Weak hash", **fields):
    found = result(text, **{"ruleId": "R1"} | fields)
    found["locations"][0]["physicalLocation"]["region"]["startLine"] = line
    return found


@pytest.mark.parametrize("graph", ["g", "next"])
def test_a_status_follows_its_code_past_a_new_result_of_the_same_rule(cli, graph):
    scan(cli, SOURCE)
    before = listed(cli)
    ids = [before[place]["id"] for place in (("B602", 6), ("T201", 7))]
    assert cli.json("triage", "g", "false_positive", *ids, "--note", "A constant")["updated"] == 2
    # The new calls land on the very lines that the triaged ones have left.
    zeroth = "def zeroth(name):\n    subprocess.call(name, shell=True)\n    print(name)\n\n\ndef first"
    reply = scan(cli, SOURCE.replace("def first", zeroth), graph=graph)
    assert (reply["statuses_kept"], reply["imported"]) == (2, 3 if graph == "g" else len(before) + 3)
    after = listed(cli, graph=graph)
    assert len(after) == len(before) + 3
    triaged = {
        place: node["metadata"]["triage_note"] for place, node in after.items() if node["status"] != "open"
    }
    assert triaged == {("B602", 11): "A constant", ("T201", 12): "A constant"}
    assert scan(cli, Path("a.py").read_text(), graph=graph)["imported"] == 0


def test_a_false_positive_does_not_cover_other_code_that_replaces_it(cli):
    scan(cli, "import os\nprint(1)\n")
    cli.json("triage", "g", "false_positive", "--rule", "T201")
    scan(cli, "import os\n\n\nprint(os.environ)\n")
    assert statuses(cli, "--rule", "T201") == {("T201", 2): "false_positive", ("T201", 4): "open"}


def test_a_file_that_changed_after_its_report_is_not_taken_for_what_was_scanned(cli):
    scan(cli, SOURCE)
    Path("a.py").write_text("\n" + SOURCE)
    os.utime("ruff.sarif", (0, 0))
    before = listed(cli)
    assert cli.json("import", "ruff.sarif", "--graph", "g")["imported"] == 0
    assert listed(cli) == before


def test_a_fixed_finding_that_is_reported_again_is_pointed_out(vault, cli):
    cli.json("import", report(at(3)), "--graph", "g")
    cli.json("triage", "g", "fixed", "--rule", "R1")
    done = cli("import", report(at(9)), "--graph", "g")
    assert "still has 1 finding marked fixed" in done.err
    assert "fixed, still reported" in cli("findings", "g").out
    synthesis = vault.agent().do("graph.synthesize", graph_id="g")
    assert (synthesis["findings_summary"], synthesis["still_reported"]) == (
        [],
        ["R1: Weak hash in src/a.py:9"],
    )
    assert cli.json("triage", "g", "fixed", "--rule", "R1")["updated"] == 1
    assert "still_reported" not in vault.agent().do("graph.synthesize", graph_id="g")


def test_a_tools_fingerprints_outweigh_order_and_wording(cli):
    def printed(line, name, text="Too complex (11)"):
        return at(line, text, partialFingerprints={"hash/v1": name})

    cli.json("import", report(printed(3, "a"), printed(9, "b")), "--graph", "g")
    cli.json("triage", "g", "accepted", listed(cli)["R1", 3]["id"])
    for line, text in ((20, "Too complex (11)"), (21, "Too complex (12)"), (3, "Too complex (11)")):
        cli.json("import", report(printed(1, "b"), printed(line, "a", text)), "--graph", "g")
        assert statuses(cli) == {("R1", 1): "open", ("R1", line): "accepted"}
        assert listed(cli)["R1", line]["label"] == f"R1: {text}"


def test_with_nothing_but_messages_the_results_that_moved_alike_anchor_the_rest(cli):
    cli.json("import", report(*map(at, (10, 20, 30))), "--graph", "g")
    cli.json("triage", "g", "accepted", listed(cli)["R1", 20]["id"])
    assert cli.json("import", report(*map(at, (11, 16, 27, 37))), "--graph", "g")["imported"] == 1
    assert list(statuses(cli, "--status", "accepted")) == [("R1", 27)]


def test_statuses_cross_runs_only_as_far_as_isolation_allows(vault, cli):
    cli.json("import", report(at(3)), "--graph", "g", "--run-id", "one")
    cli.json("triage", "g", "accepted", "--rule", "R1", "--run-id", "one")
    cli.json("import", report(at(5)), "--graph", "g", "--run-id", "two")
    assert statuses(cli, "--run-id", "two") == {("R1", 5): "open"}
    vault.set_policy("graph_isolation: {strict_mode: {cross_run_read: allow}}")
    cli.json("import", report(at(5)), "--graph", "g", "--run-id", "two")
    assert statuses(cli, "--run-id", "two") == {("R1", 5): "accepted"}


def test_a_linters_errors_come_after_a_scanners_notes(vault, cli):
    scan(cli, SOURCE)
    summary = vault.agent().do("graph.synthesize", graph_id="g")["findings_summary"]
    rules = [(group["severity"], item.partition(":")[0]) for group in summary for item in group["items"]]
    assert rules[:3] == [("high", "B602"), ("high", "B602"), ("low", "B404")]
    assert {severity for severity, _ in rules[3:]} == {"low"}
    assert (
        list(listed(cli))[:3]
        == list(listed(cli, "--tool", "bandit"))
        == [("B602", 6), ("B602", 11), ("B404", 2)]
    )


@pytest.mark.parametrize(
    ("rule", "severity"),
    [
        ({"shortDescription": {"text": "Disallow unused variables"}}, "low"),
        ({"shortDescription": {"text": "Detected a generic API key"}}, "high"),
        ({"properties": {"tags": ["OWASP-A03"]}}, "high"),
        ({"relationships": [{"target": {"id": "120", "toolComponent": {"name": "CWE"}}}]}, "high"),
        ({"properties": {"security-severity": "5.0"}}, "medium"),
    ],
)
def test_an_error_is_high_only_if_it_is_about_security(cli, rule, severity):
    cli.json("import", report(at(3, level="error"), rules=[{"id": "R1", **rule}]), "--graph", "g")
    assert listed(cli)["R1", 3]["metadata"]["severity"] == severity


def test_sarif_goes_out_and_comes_back_the_same(vault, cli):
    scan(cli, SOURCE)
    own = {"type": "finding", "label": "Race", "file": "b c.py", "line": "7-9", "severity": "critical"}
    vault.agent("reader").do("graph.add", graph_id="g", nodes=[own | {"metadata": {"fix": "Lock it"}}])
    cli.json("triage", "g", "false_positive", "--rule", "B404", "--note", "Needed")
    cli.json("triage", "g", "fixed", "--rule", "F401")
    assert cli.json("export", "out.sarif", "--graph", "g")["format"] == "sarif"
    runs = {run["tool"]["driver"]["name"]: run for run in json.loads(Path("out.sarif").read_text())["runs"]}
    first = runs["Bandit"]["results"][0]
    rule = runs["Bandit"]["tool"]["driver"]["rules"][first["ruleIndex"]]
    assert (rule["id"], rule["properties"]["tags"]) == ("B404", ["security", "external/cwe/cwe-78"])
    assert (first["level"], first["suppressions"][0]["justification"]) == ("note", "False positive: Needed")
    [race] = runs["reader"]["results"]
    place = race["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]) == ("b%20c.py", {"startLine": 7})
    assert (race["level"], race["message"]["text"]) == ("error", "Race\n\nFix: Lock it")
    prints = [each["partialFingerprints"]["lockleaf/v1"] for run in runs.values() for each in run["results"]]
    assert len(set(prints)) == len(listed(cli))

    def contents(*options):
        return {place: (n["label"], n["metadata"], n["status"]) for place, n in listed(cli, *options).items()}

    assert cli.json("import", "out.sarif", "--graph", "g")["imported"] == 0
    assert "still_reported" not in cli.json("import", "out.sarif", "--graph", "g", "--run-id", "elsewhere")
    assert contents("--run-id", "elsewhere") == contents()


def test_exported_fingerprints_hold_when_lines_move(cli):
    def fingerprints(source):
        scan(cli, source)
        runs = json.loads(cli("export", "-", "--graph", "g", "--format", "sarif").out)["runs"]
        return [each["partialFingerprints"] for run in runs for each in run["results"]]

    assert fingerprints(SOURCE) == fingerprints("\n\n" + SOURCE)


def test_mistakes_are_named(cli):
    cli.json("import", report(at(3)), "--graph", "g")
    assert "false_positive" in cli.error("triage", "g", "wontfix", "--rule", "R1")["message"]
    assert "no finding matches" in cli.error("triage", "g", "fixed", "--rule", "R2")["message"]
    assert cli("triage", "g", "fixed").status == 2
    assert "--graph ID" in cli.error("export", "all.sarif")["message"]
