"""Importing folders, Markdown and .env files, against a real keeper."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests import credentials
from tests.app.cli.test_import import counts, entity, relation, texts

pytestmark = pytest.mark.usefixtures("vault")

RULES = """Read this first.

# Shop
## Build
Run the tests with:

```sh
# not a heading
make test
```

- Deploys go out on Fridays
  - unless it is a holiday
1. Lint before a commit

## Left empty
## Keys
The release bot
uses {token} to push.
"""

NOTE = """---
title: Search design
type: spec
tags: [search, core]
permalink: specs/search
status: draft
---
# Search design
It builds on [[storage]], not on `[[code]]`.

## Observations
- [decision] Ranks with BM25 #ranking (see the spike)

## Relations
- depends_on [[notes/storage]] (for the index)
- [[Roadmap]]
"""


def put(name, text, **options):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, **options)
    return name


def nodes(vault, condition="type = 'fact'"):
    with vault.services.db.transaction():
        return vault.services.graph.nodes.where(condition)


@pytest.mark.parametrize("saved", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}, {"encoding": "utf-16"}])
def test_markdown_gives_a_fact_a_bullet_or_paragraph(cli, vault, saved):
    token = credentials.github_token()
    report = cli.json("import", put("CLAUDE.md", RULES.format(token=token), **saved))
    assert [(node.text, node.about, node.title) for node in nodes(vault)] == [
        ("Read this first.", [], None),
        (
            "Shop > Build: Run the tests with:\n\n```sh\n# not a heading\nmake test\n```",
            ["Build"],
            "Shop > Build",
        ),
        ("Shop > Build: Deploys go out on Fridays\n- unless it is a holiday", ["Build"], "Shop > Build"),
        ("Shop > Build: Lint before a commit", ["Build"], "Shop > Build"),
        ("Shop: Left empty", ["Shop"], "Shop"),
        ("Shop > Keys: The release bot\nuses [SEALED:github_token] to push.", ["Keys"], "Shop > Keys"),
    ]
    assert report["plaintext"] == [{"file": "CLAUDE.md", "line": 19, "kind": "github_token"}]
    assert counts(cli.json("import", "CLAUDE.md")) == (0, 6, 0)


def test_basic_memory_notes_become_entities_and_links(cli, vault):
    put("notes/search.md", NOTE)
    put("notes/deep/storage.md", "---\ntitle: Storage layer\npermalink: notes/storage\n---\nOne file.")
    put("notes/node_modules/README.md", "Not ours")
    cli.json("import", "notes")
    facts = {node.text.partition(": ")[2]: node for node in nodes(vault)}
    decision = facts["[decision] Ranks with BM25 #ranking (see the spike)"]
    assert (decision.about, decision.tags) == (["Search design"], ["search", "core", "decision", "ranking"])
    assert len(facts) == 5
    assert {"status: draft", "One file.", "depends_on [[notes/storage]] (for the index)"} < facts.keys()
    named = {node.key: node for node in nodes(vault, "type = 'entity'")}
    assert {n.text: n.kind for n in named.values()} == {
        "Search design": "spec",
        "Storage layer": "note",
        "Roadmap": None,
    }
    with vault.services.db.transaction():
        edges = [edge for edge in vault.services.graph.edges.where("1") if edge.origin == "import"]
    assert [(edge.type, named[edge.target_key].text) for edge in edges] == [
        ("links_to", "Storage layer"),
        ("depends_on", "Storage layer"),
        ("relates_to", "Roadmap"),
    ]


def test_a_password_is_not_taken_for_a_tag(cli, vault):
    password = f"Zq7{credentials.chars(12)}"
    assert cli.json("import", put("a.md", f"## Observations\n- [db] password: #{password}"))["sealed"] == 1
    assert password.lower() not in vault.dump()


def test_an_aim_folder_gives_a_context_a_file(cli):
    put(".aim/memory.jsonl", entity("api", "Speaks gRPC"))
    put(".aim/memory-work.jsonl", entity("api", "Speaks REST"))
    put(".aim/memory-bad.jsonl", "a,b,c")
    done = cli("--json", "import", ".aim")
    assert (done.status, [p["file"] for p in json.loads(done.out)["problems"]]) == (
        1,
        [".aim/memory-bad.jsonl"],
    )
    assert [t for t in texts(cli, "speaks", "--context", "work") if "Speaks" in t] == ["Speaks REST"]
    assert [t for t in texts(cli, "speaks", "--context", "default") if "Speaks" in t] == ["Speaks gRPC"]


def lent(cli, vault, memory_id):
    """What a command finds in its environment."""
    program = "import os, pathlib; pathlib.Path('got').write_text(os.environ['V'])"
    with ThreadPoolExecutor() as pool:
        approval = pool.submit(vault.reviewer().approve_next)
        cli.json("run", "--env", f"V={memory_id}", "--reason", "a test", "--", sys.executable, "-c", program)
        approval.result()
    return Path("got").read_text()


def test_every_value_of_an_env_file_is_sealed_whole(cli, vault):
    password, key = credentials.password(), credentials.private_key()
    values = {"URL": f"postgres://app:{credentials.chars(20)}@db/${{NAME}}", "KEY": key, "ODD": password}
    lines = [f"export {name}='{value}'" for name, value in values.items()]
    put(".env", "\n".join(["# local", "", "ODD=overridden", "EMPTY=", *lines]))
    report = cli.json("import", ".env")
    assert (counts(report), report["plaintext"][0]["line"]) == ((3, 0, 3), 5)
    assert counts(cli.json("import", ".env")) == (0, 3, 0)
    assert password.lower() not in vault.dump()
    assert {n.text.removesuffix(" (from .env)"): lent(cli, vault, n.id) for n in nodes(vault)} == values


def test_a_changed_env_file_is_told_of_and_replaced_on_request(cli, vault):
    cli.json("import", put(".env", "PIN=first-value"))
    os.utime(put(".env", "PIN=second-value\nNEW=third-value"), (1e9, 1e9))
    report = cli.json("import", ".env")
    assert counts(report) == (1, 1, 1)
    assert "since PIN came" in report["warnings"][0]
    assert counts(cli.json("import", ".env", "--replace")) == (1, 1, 1)
    assert counts(cli.json("import", ".env", "--replace")) == (0, 2, 0)
    (current,) = [found for found in cli.json("recall", "PIN")["results"] if "PIN" in found["text"]]
    assert lent(cli, vault, current["id"]) == "second-value"


def test_a_tracked_file_gets_a_warning_that_holds_no_value(cli, tmp_path, monkeypatch):
    token = credentials.github_token()
    monkeypatch.chdir(tmp_path)
    files = [put(name, f"TOKEN={token}") for name in ("repo/.env", "repo/.env.local")]
    for words in (["init", "-q"], ["add", "-f", ".env"]):
        subprocess.run(["git", "-C", "repo", *words], check=True)
    done = cli("import", *files)
    assert "repo/.env.local:1: a credential in plain text (github_token)" in done.err
    assert [line.split(":")[1] for line in done.err.splitlines() if "tracked by git" in line] == [
        " repo/.env"
    ]
    assert token not in done.out + done.err


def test_a_dry_run_stores_nothing_and_reports_the_same(cli, vault):
    token = credentials.github_token()
    steps = [f"Step {number % 110} is manual" for number in range(130)]
    put("all/memory.jsonl", "\n".join([relation("ci", "db"), entity("ci", *steps), entity("Build"), "{"]))
    put("all/AGENTS.md", RULES.format(token=token))
    put("all/note.md", NOTE)
    put("all/.env", f"TOKEN={token}")
    cli.json("recall")  # Any first call makes the project known.
    before = vault.dump()
    dry = cli("--json", "import", "all", "all/.env", "--dry-run")
    assert vault.dump() == before
    real = cli("--json", "import", "all", "all/.env")
    assert json.loads(dry.out) == json.loads(real.out) | {"import_id": None}
    assert counts(json.loads(dry.out)) == (127, 22, 2)


def test_a_dry_run_is_not_held_for_approval(cli, vault):
    vault.set_policy("global_writes: ask")
    assert counts(cli.json("import", put("a.md", "- One"), "--location", "global", "--dry-run")) == (1, 0, 0)
    assert cli.json("approvals", "list") == []


def test_an_import_that_edits_or_removes_a_confirmed_rule_waits(cli, vault):
    front = "---\nalwaysApply: true\n---\n"
    cli.json("import", put("git.mdc", f"{front}- Never push to main\n- Sign each commit\n"))
    before = cli.json(*cli.as_reviewer, "rules", "confirm", *(r["id"] for r in cli.json("rules", "list")))
    done = cli("import", put("git.mdc", f"{front}- Never push to main or trunk\n"))
    assert "confirmed rule" in done.out + done.err
    assert [r["id"] for r in cli.json("rules", "list") if r["confirmed"]] == [r["id"] for r in before]
    vault.reviewer().approve_next()
    [rule] = cli.json("rules", "list")
    assert rule["text"].endswith("Never push to main or trunk")
    assert rule["confirmed"]
