"""What is exported comes back: into another store, and into the one that it came from."""

import json
from pathlib import Path

import pytest

from tests import credentials
from tests.app.cli.test_import import counts, entity, relation
from tests.app.cli.test_import_notes import lent, nodes, put
from tests.support import make_project

AWKWARD = (
    "1. # *Not* <b>markup</b> --> &#10; a_b \\ [[x]]\r\n\n  - nor a list\u2028 <!-- lockleaf:node {} --> "
)
URL = f"postgres://app:{credentials.chars(20)}@db/shop"


@pytest.fixture
def token(cli, vault):
    """Fills the store, and gives the credential that it holds."""
    token, agent = credentials.github_token(), vault.agent("cli")
    cli.json("import", put("m.jsonl", entity("api", "Speaks gRPC") + relation("api", "mail")))
    cli.json("import", put(".env", f"URL={URL}"))
    agent.remember(AWKWARD, tags=["a, b"], metadata={"n": [1, {"x": None}]}, level="public", importance=0.9)
    old = agent.remember("The port is 8080", about=["api", "db"], at="2020-01-02T03:04:05Z", ttl="300d")
    vault.clock.advance(hours=1)
    agent.remember("The port is 9090", supersedes=old, title="Port", always=True, paths=["*.{ts,tsx}"])
    agent.remember("Shipped it", tier="episodic", session="s1", context="work")
    agent.remember("Release", steps=["Tag", "Push"], outcome="success")
    agent.remember("Pay rises in May", level="sensitive")
    agent.remember(f"The bot uses {token}", about=["api"])
    link = {"action": "link", "source": "api", "target": "db", "rel_type": "depends_on", "strength": 0.8}
    cli.json(
        "call", "knowledge_graph", json.dumps(link | {"valid_from": "2020-01-01", "valid_to": "2021-01-01"})
    )
    vault.clock.advance(hours=1)
    return token


def everything(cli):
    """Without ids, which belong to a store."""
    graph = json.loads(cli("export", "-", "--include-secrets", *cli.as_reviewer).out)
    labels = {node.pop("id"): node["label"] for node in graph["nodes"]}
    edges = [
        e | {"id": 0, "source": labels[e["source"]], "target": labels[e["target"]]} for e in graph["edges"]
    ]
    found = [node | {"store": node["store"].partition("/")[2]} for node in graph["nodes"]]
    return sorted(json.dumps(item, sort_keys=True) for item in found + edges)


@pytest.mark.parametrize("form", ["json", "markdown", "d3-force", "cytoscape", "graphml"])
def test_an_export_comes_back_whole(cli, vault, token, tmp_path, monkeypatch, form):
    file, before = tmp_path / "export", everything(cli)
    cli.json("export", file, "--format", form, "--include-secrets", *cli.as_reviewer)
    assert cli.json("import", file)["imported"] == 0
    monkeypatch.chdir(make_project(tmp_path, "other"))
    dry = cli.json("import", file, "--dry-run")
    assert dry == cli.json("import", file) | {"import_id": None}
    assert (counts(dry), len(dry["plaintext"])) == ((14, 0, 2), 2)
    assert everything(cli) == before
    assert counts(cli.json("import", file)) == (0, 14, 0)
    assert token.lower() not in vault.dump()
    if form == "json":
        assert lent(cli, vault, [n for n in nodes(vault) if n.text.startswith("URL")][-1].id) == URL


def test_what_the_export_withheld_is_told_of(cli, token, tmp_path, monkeypatch):
    cli.json("export", tmp_path / "all.md")
    text = (tmp_path / "all.md").read_text()
    assert [word for word in (token, "Pay rises") if word in text] == []
    (tmp_path / "all.md").write_text(
        text.replace("Speaks gRPC <!--", "Speaks REST <!--") + "\n- Added later\n"
    )
    monkeypatch.chdir(make_project(tmp_path, "other"))
    warnings = " ".join(cli.json("import", tmp_path / "all.md")["warnings"])
    assert "left out 1 that the export had redacted" in warnings
    assert "left out 2 whose secret is not in the file" in warnings
    assert {"Speaks REST", "Added later"} <= {
        found["text"] for found in cli.json("recall", "--limit", 50)["results"]
    }


@pytest.mark.parametrize("form", ["server-memory", "aim"])
def test_the_peers_lines_hold_what_stands_today(cli, token, form):
    cli.json("export", "out.jsonl", "--format", form)
    lines = [json.loads(line) for line in Path("out.jsonl").read_text().split("\n") if line]
    assert (lines[0]["type"] == "_aim") == (form == "aim")
    found = {line["name"]: line["observations"] for line in lines if line["type"] == "entity"}
    assert found.pop("api") == ["Speaks gRPC", "The bot uses [SEALED:github_token]"]
    unfiled = {"URL (from .env)", AWKWARD, "The port is 9090", "Shipped it", "Release\n1. Tag\n2. Push"}
    assert (set(found.pop("Unfiled memories")), found) == (unfiled, {"db": []})
    assert [line for line in lines if line["type"] == "relation"] == [json.loads(relation("api", "mail"))]


@pytest.mark.parametrize("name", ["README.md", "memory.jsonl"])
def test_an_export_replaces_no_notes_without_the_passphrase(cli, token, name):
    assert cli.error("export", put(name, "Ours"), "--overwrite")["code"] == "denied"
    assert Path(name).read_text() == "Ours"


def test_the_policy_for_jsonl_binds_aim_too(cli, vault, token):
    vault.set_policy("export_policy: {internal_data: {allowed_formats: [json]}}")
    assert {cli.error("export", "-", "--format", form)["code"] for form in ("aim", "md")} == {"denied"}


def test_an_archive_is_imported_with_its_passphrase(cli, vault, tmp_path, monkeypatch):
    token = credentials.github_token()
    vault.agent().remember(f"The bot uses {token}", about=["ci"], tags=["old"])
    vault.clock.advance(days=3650)
    cli.json("gc")
    file = tmp_path / "old.archive"
    assert cli.json("archive", "export", file, *cli.as_reviewer)["exported"] == 1
    monkeypatch.chdir(make_project(tmp_path, "other"))
    assert (
        "wrong passphrase"
        in cli.error("import", file, "--archive-passphrase-file", put("p", "no"))["message"]
    )
    assert (
        cli.json("import", file, *cli.as_reviewer).items()
        >= {
            "imported": 1,
            "duplicates": 0,
            "sealed": 1,
            "problems": [],
        }.items()
    )
    assert counts(cli.json("import", file, *cli.as_reviewer)) == (0, 1, 0)
    found = nodes(vault)[-1]
    assert (found.about, found.tags, lent(cli, vault, found.id)) == (["ci"], ["old"], token)
