import json

import pytest

from tests.app.tui.driving import armed, fill, running, screen_text, see, settle, until
from tests.support import make_project

MARKED_UP = (
    "See [docs](https://example.org/a) **now** [red]or[/] <b>www.example.org</b> https://example.org/b"
)


def finding(label, severity, file, line=1):
    return {"type": "finding", "label": label, "severity": severity, "file": file, "line": line}


@pytest.fixture
def scanner(vault):
    scanner = vault.agent("scanner", run="pr-12")
    scanner.do("graph.create", graph_id="review", dedup_strategy="label-match")
    nodes = [
        finding("Slow loop", "low", "../notes.txt"),
        finding("SQL injection in login", "critical", "-c login.py", 47),
        finding("Cookie may be unsafe", "high", "web/session.py"),
        finding("Session lacks the Secure flag", "medium", "web/session.py"),
    ]
    edges = [{"type": "supersedes", "source": nodes[3]["label"], "target": nodes[2]["label"]}]
    scanner.do("graph.add", graph_id="review", nodes=nodes, edges=edges, reviewed=["web/logout.py"])
    repeat = finding("SQL Injection in login!", "high", "-c login.py", 48)
    scanner.do("graph.add", graph_id="review", nodes=[repeat], agent="auditor")
    return scanner


async def test_findings_coverage_and_synthesis_follow_the_agents(vault, scanner):
    async with running(vault, section="findings", size=(120, 40)) as pilot:
        text = screen_text(pilot.app)
        assert text.index("SQL injection") < text.index("Session lacks") < text.index("Slow loop")
        assert text.index("Slow loop") < text.index("superseded  Cookie may be unsafe")
        assert "Merged with SQL Injection in login! · auditor" in text
        await pilot.press("G")
        await see(pilot, "Superseded by Session lacks the Secure flag")

        await pilot.press("g", "m")
        await see(pilot, "Undo a merge")
        await pilot.click("#submit")
        await until(pilot, lambda: "+1 merged" not in screen_text(pilot.app))
        assert scanner.do("runs.list")["runs"][0]["graphs"][0]["counts"]["findings"] == 5

        await pilot.press("v")
        await see(pilot, "4 of 4 files covered")
        assert "✓ clean" in screen_text(pilot.app)
        await pilot.press("G", "enter")
        await see(pilot, "web/session.py · 2 findings of review")
        await settle(pilot)
        assert "SQL injection" not in screen_text(pilot.app)
        await pilot.press("escape")
        await see(pilot, "SQL injection")

        await pilot.press("v", "v")
        await see(pilot, "open findings")
        scanner.do("graph.add", graph_id="review", nodes=[finding(MARKED_UP, "critical", "a.py")])
        await see(pilot, MARKED_UP)
        await pilot.press("y")
        assert pilot.app.clipboard.startswith("# Findings of review")


async def test_editing_exporting_keeping_and_ending(vault, scanner, tmp_path, monkeypatch):
    project, heard = make_project(vault.folder, "shop"), tmp_path / "arguments"
    (project / "-c login.py").touch()
    (project.parent / "notes.txt").touch()
    editor = tmp_path / "vim"
    editor.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" >> "{heard}"\n')
    editor.chmod(0o700)
    monkeypatch.setenv("VISUAL", str(editor))
    vault.clock.advance(days=10)
    async with running(vault, "e", section="findings", size=(120, 40)) as pilot:
        await pilot.press("j", "j", "e")
        await see(pilot, "lies outside")
        assert heard.read_text().splitlines() == ["+47", str((project / "-c login.py").resolve())]

        await pilot.press("E")
        await see(pilot, "Export review")
        pilot.app.screen.query_one("#format").value = "json"
        pilot.app.screen.query_one("#min_severity").value = "critical"
        await fill(pilot, str(heard))
        await see(pilot, "exists")
        await fill(pilot, str(tmp_path / "review.json"))
        await see(pilot, "Wrote")
        labels = [node["label"] for node in json.loads((tmp_path / "review.json").read_text())["nodes"]]
        assert "SQL injection in login" in labels
        assert "Slow loop" not in labels

        await settle(pilot)
        await pilot.press("w")
        await see(pilot, "Wrote the synthesis")
        await pilot.press("W")
        await see(pilot, "Wrote 3 findings")
        written = {path.suffix: path.read_text() for path in vault.home.exports.rglob("review*")}
        assert "## Critical (1)" in written[".md"]
        assert json.loads(written[".sarif"])["version"] == "2.1.0"

        await pilot.press("[")
        await see(pilot, "in 20 days")
        await pilot.press("r")
        await see(pilot, "Kept review")
        assert scanner.do("runs.list")["runs"][0]["graphs"][0]["last_accessed_at"].startswith("2026-03-12")

        await pilot.press("x")
        await armed(pilot)
        await pilot.press("enter")
        await settle(pilot)
        assert scanner.do("runs.list")["runs"]
        await pilot.press("x")
        await armed(pilot)
        await pilot.press("right", "enter")
        await see(pilot, "No findings yet")
        await settle(pilot)
        assert "sql injection" not in vault.dump()
