"""Where an agent's export may not go, and what it may not replace."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.vault.features.export.support import REVIEW, export
from tests.vault.features.runs.findings.support import make_graph
from vault.errors import Denied


def git(folder, *words):
    subprocess.run(["git", "-C", folder, *words], check=True, capture_output=True)


@pytest.fixture
def repository(vault):
    """A worktree as Claude Code places them."""
    (folder := vault.folder / ".claude/worktrees/shop").mkdir(parents=True)
    git(folder, "init")
    return folder


@pytest.fixture
def lead(vault, repository):
    return make_graph(vault.agent("lead", folder=str(repository)), *REVIEW)


def assert_refused(agent, *paths):
    for path in paths:
        with pytest.raises(Denied, match="run or obey"):
            export(agent, output_path=str(path), overwrite=True)


def test_what_tools_run_or_obey_is_refused_by_its_name(vault, lead, repository):
    before = set(repository.rglob("*"))
    assert_refused(
        lead,
        *(".git/index.lock", ".git/hooks/pre-commit", ".git/", ".GIT/a.json", "docs/../.git/a.json"),
        *(".claude/CLAUDE.md", ".github/workflows/a.json", "sub/.Cursor/rules/", ".next-years-tool/a.md"),
        *("AGENTS.md", "docs/claude.local.md", "opencode.json", "conftest.py", "Makefile", "ci.yml"),
        *("node_modules/a/b.json", ".cortivex/pipelines/a.json", ".cortivex/knowledge/exports/.git/a"),
        "../../commands/a.md",
    )
    with pytest.raises(Denied, match="run or obey"):
        lead.do("backup", output_path=".git/index.lock")
    assert set(repository.rglob("*")) == before
    assert export(vault.reviewer(), output_path=str(repository / ".claude/CLAUDE.md"))["node_count"]


def test_ordinary_places_take_an_export(lead, repository):
    for path in (
        ".cortivex/knowledge/exports/",
        "docs/review.md",
        "hooks/a.json",
        ".aim/memory.jsonl",
        "out",
    ):
        assert Path(export(lead, output_path=path)["output_path"]).is_relative_to(repository)


def test_links_hide_nothing_in_either_direction(lead, repository):
    for folder in ("shared/client", "scripts/on-commit", "docs"):
        (repository / folder).mkdir(parents=True)
    links = {"plain": ".git", ".claude": "shared/client", "CLAUDE.md": "docs/rules.md"}
    for link, target in (links | {".git/hooks/pre-push": "../../scripts/check"}).items():
        (repository / link).symlink_to(target)
    assert_refused(lead, "plain/a", ".claude/a.md", "shared/client/a.md", "docs/rules.md", "scripts/check")
    export(lead, output_path="docs/other.md")


def test_gits_folders_and_settings_are_found_under_any_name(vault, lead, repository, monkeypatch):
    git(vault.folder, "init", "--bare", "bare")
    git(vault.folder, "init", "--separate-git-dir", "apart", "other")
    git(repository, "config", "core.hooksPath", "tools/on-commit")
    git(repository, "config", "include.path", "../team-settings")
    (vault.folder / "global").write_text(f"[core]\nhooksPath = {vault.folder / 'everywhere'}\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(vault.folder / "global"))
    monkeypatch.setenv("CODEX_HOME", str(vault.folder / "codex"))
    outside = (vault.folder / name for name in ("bare/hooks/a", "apart/a", "everywhere/a", "codex/a.md"))
    assert_refused(lead, "Tools/On-Commit/a", "team-settings", *outside)
    export(lead, output_path="tools/a.json")


@pytest.mark.parametrize(
    ("name", "form", "text"),
    [
        ("a.json", "json", '{"graph_id": "review", "notes": "mine"}'),
        ("a.json", "json", '{"graph_id": "review", "nodes": [], "edges": []}\n'),
        ("a.json", "json", json.dumps({"graph_id": "a", "nodes": ["mine"], "edges": []}, indent=1) + "\n"),
        ("a.cyjs", "cytoscape", '{"elements": {"nodes": []}}'),
        ("a.dot", "dot", 'digraph "mine" {\n  "a" [label="b"];\n}\n'),
        ("a.graphml", "graphml", '<graphml><graph><node id="a"/></graph></graphml>'),
    ],
)
def test_a_hand_written_file_is_not_replaced(lead, repository, name, form, text):
    (repository / name).write_text(text)
    with pytest.raises(Denied, match="not an earlier export"):
        export(lead, output_path=name, format=form, overwrite=True)
    assert (repository / name).read_text() == text


def test_an_export_from_elsewhere_is_replaced(lead, repository):
    layouts = ({}, {"layout": {"algorithm": "radial", "cluster_by": "agent", "collapse_threshold": 2}})
    for form in ("json", "d3-force", "cytoscape", "graphml", "dot", "markdown"):
        for number, options in enumerate((*layouts, {"filters": {"node_types": ["process"]}})):
            made = Path(export(lead, format=form, **options)["output_path"])
            copy = repository / f"{form}-{number}{made.suffix}"
            copy.write_bytes(made.read_bytes().replace(b"\n", b"\r\n"))
            export(lead, format=form, output_path=str(copy), overwrite=True)
            assert b"\r" not in copy.read_bytes()


def test_a_backup_may_go_to_a_hidden_folder_but_not_into_gits(vault, tmp_path):
    agent = vault.agent()
    made = agent.do("backup", output_path=f"{tmp_path}/.local/share/copies/")
    assert made["path"].startswith(f"{tmp_path}/.local/share/copies/lockleaf-")
    for refused in (".git/refs/heads/x.backup", ".local/bin/ls"):
        with pytest.raises(Denied):
            agent.do("backup", output_path=str(tmp_path / refused))
