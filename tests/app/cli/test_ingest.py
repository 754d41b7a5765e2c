import json
from pathlib import Path

import pytest

from tests.credentials import github_token

SHOP = {
    "src/a.py": "def charge(): ...\ndef refund(): ...",
    "src/b.py": "from a import *\ndef buy(): charge()",
    "main.py": "from b import buy\ndef main(): buy()",
}


def write(files, folder=Path()):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


@pytest.fixture
def graph(vault, cli):
    return lambda action, **rest: cli.json("call", "knowledge_graph", json.dumps({"action": action, **rest}))


def pairs(reply):
    return {(edge["source"], edge["target"]) for edge in reply["edges"]}


def test_the_tool_traverses_the_graph_and_recall_is_not_flooded(vault, cli, graph):
    write(SHOP)
    assert cli.json("ingest", ".")["edges"] == {"calls": 2, "imports": 2, "inherits": 0}
    callers = graph("traverse", entry="code:src/a.py::charge", direction="inbound")
    assert pairs(callers) == {
        ("code:src/b.py::buy", "code:src/a.py::charge"),
        ("code:main.py::main", "code:src/b.py::buy"),
    }
    assert {edge["origin"] for edge in callers["edges"]} == {"tree-sitter"}
    assert vault.agent().texts("charge") == []
    assert cli.json("status")["unindexed"] == 0
    assert graph("unlink_by_origin", origin="tree-sitter")["removed"] == 4
    assert cli.json("ingest", ".")["edges_added"] == 4


def test_a_second_run_writes_only_what_changed(vault, cli, graph):
    write(SHOP)
    assert cli.json("ingest", ".")["changed"] == 3
    graph("link", source="code:main.py::main", target="plan.md", rel_type="related_to")
    before = vault.sql("SELECT count(*) FROM changes")
    assert cli.json("ingest", ".")["unchanged"] == 3
    assert cli.json("ingest", "src")["unchanged"] == 2
    assert vault.sql("SELECT count(*) FROM changes") == before

    write({"src/b.py": "from a import *\ndef buy(): refund()"})
    Path("main.py").unlink()
    report = cli.json("ingest", ".")
    assert [report[key] for key in ("changed", "deleted", "edges_added", "edges_removed")] == [1, 1, 1, 3]
    assert pairs(graph("list")) == {
        ("code:src/b.py", "code:src/a.py"),
        ("code:src/b.py::buy", "code:src/a.py::refund"),
        ("code:main.py::main", "plan.md"),
    }
    assert cli.json("ingest", ".")["deleted"] == 0
    write(SHOP)
    cli.json("ingest", ".")
    assert len(graph("list", rel_type="calls")["edges"]) == 2


def test_a_file_that_does_not_parse_is_reported_and_keeps_its_edges(cli, graph):
    write(SHOP)
    cli.json("ingest", ".")
    before = pairs(graph("list"))
    write({"src/b.py": "import a\ndef buy(): charge([refund(), refund(),"})
    done = cli("ingest", ".")
    assert (done.status, done.err) == (0, "skipped src/b.py:2: does not parse; check the syntax here\n")
    assert pairs(graph("list")) == before


def test_a_local_syntax_error_is_reported_and_the_rest_is_read(cli, graph):
    write(SHOP | {"src/b.py": "from a import *\nx = = 1\ndef buy(): charge()"})
    assert cli("ingest", ".").err == "src/b.py:2: does not parse here; the rest was read\n"
    assert ("code:src/b.py::buy", "code:src/a.py::charge") in pairs(graph("list"))


def test_an_entry_may_be_the_end_of_a_name(vault, cli, graph):
    card = "class Card:\n  def charge(self): ...\ndef recharge(card: Card): card.charge()"
    write(SHOP | {"src/card.py": card, "old/src/a.py": ""})
    cli.json("ingest", ".")
    vault.agent().do("remember", text="Refunds in src/a.py are slow.", about=["src/a.py"])

    method = graph("traverse", entry="Card.charge", direction="inbound")
    assert pairs(method) == {("code:src/card.py::recharge", "code:src/card.py::Card.charge")}
    assert "may be missing" in method["notes"][0]
    assert "notes" not in graph("traverse", entry="recharge")
    for entry in ("src/a.py", "./src/a.py"):
        assert ("code:src/b.py", "code:src/a.py") in pairs(graph("list", entry=entry))

    several = graph("traverse", entry="charge")
    assert several["edges"] == []
    assert several["notes"][0].endswith(": code:src/a.py::charge, code:src/card.py::Card.charge")
    for entry in ("harge", "py", "%"):
        assert graph("list", entry=entry)["notes"][0].startswith("No id")


def test_ignored_files_are_left_out(vault, cli):
    names = [
        "a.py",
        "build/b.py",
        "src/x.gen.py",
        "src/keep.gen.py",
        "src/own.py",
        "own.py",
        "node_modules/m.js",
    ]
    write(dict.fromkeys(names, "") | {".gitignore": "\ufeffbuild/\r\n*.gen.py\r\n!\r\n"})
    write({"src/.gitignore": "!keep.gen.py\n/own.py"})
    Path("loop").symlink_to(".")
    assert cli.json("ingest", "src")["files"] == 1
    cli.json("ingest", ".")
    assert sorted(vault.sql("SELECT name FROM nodes")) == [
        ("code:a.py",),
        ("code:own.py",),
        ("code:src/keep.gen.py",),
    ]
    assert cli.json("ingest", "build")["files"] == 1


def test_a_folder_outside_the_project_leaves_the_project_alone(cli, graph, tmp_path):
    write(SHOP)
    write({"x.py": "import y", "y.py": ""}, tmp_path / "library")
    cli.json("ingest", ".")
    assert cli.json("ingest", tmp_path / "library")["deleted"] == 0
    assert cli.json("ingest", ".")["deleted"] == 0
    assert ("code:x.py", "code:y.py") in pairs(graph("list"))


def test_a_worktree_gives_the_same_names(vault, cli, tmp_path):
    write({".git/HEAD": "x", ".git/worktrees/w/HEAD": "x", ".git/worktrees/w/commondir": "../..", **SHOP})
    write({".git": f"gitdir: {Path.cwd()}/.git/worktrees/w", **SHOP}, tmp_path / "w")
    cli.json("ingest", ".")
    assert cli.json("ingest", tmp_path / "w" / "src")["unchanged"] == 2


def test_a_credential_in_a_name_is_not_stored(vault, cli):
    token = github_token()
    write({f"{token}.py": "", "a.py": f"import {token}\ndef {token}(): ..."})
    assert len(cli.json("ingest", ".")["skipped"]) == 1
    assert cli.json("ingest", ".")["changed"] == 0
    assert token[4:].lower() not in vault.dump()


def test_bad_folders(vault, cli):
    write(SHOP)
    assert cli.error("ingest", "nowhere")["code"] == "not_found"
    assert "not a folder" in cli.error("ingest", "main.py")["message"]
