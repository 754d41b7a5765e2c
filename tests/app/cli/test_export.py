import json
from pathlib import Path

import networkx as nx

from tests.credentials import github_token
from tests.vault.features.export.support import HIDDEN, RESTRICTED, REVIEW
from tests.vault.features.runs.findings.support import make_graph


def text_of(reply):
    return Path(reply["output_path"]).read_text(encoding="utf-8")


def test_a_run_graph_goes_where_the_caller_means(vault, cli, monkeypatch):
    make_graph(vault.agent(), *REVIEW)
    Path("docs").mkdir()
    monkeypatch.chdir("docs")
    flags = ("--node-type", "finding,entity", "--min-severity", "medium", "--layout", "radial")
    assert "Nodes:  4" in cli("export", "out.graphml", "--graph", "review", *flags).out
    assert len(nx.read_graphml("out.graphml")) == 4
    assert cli.error("export", "-o", "out.graphml", "--graph", "review")["code"] == "conflict"
    assert cli.json("export", "out.graphml", "--graph", "review", "--overwrite")["node_count"] == 6
    assert "--graph" in cli.error("export", "--graph", "review", "--context", "x", status=2)["message"]


def test_a_store_needs_the_passphrase_for_what_is_sensitive_or_secret(vault, cli):
    assert cli.error("export")["code"] == "not_found"
    coder, token = vault.agent(), github_token()
    coder.remember("Payments retry three times", about=["payments"])
    coder.remember("The audit is overdue", level="sensitive")
    coder.remember(f"Push with {token}")
    coder.remember("Tabs everywhere", location="global")
    coder.do("forget", id=coder.remember("A wrong guess", about=["payments"]))
    vault.agent(project="blog").remember("Posts are in Markdown")
    parts = ("retry", "Tabs", "overdue", token, "Posts", "wrong guess")

    def held(*flags):
        text = text_of(cli.json("export", *flags))
        return [part for part in parts if part in text]

    assert held() == held(*cli.as_reviewer) == ["retry", "Tabs"]
    assert held("--location", "global") == ["Tabs"]
    for flag in ("--include-sensitive", "--include-secrets", "--all-projects"):
        assert "passphrase" in cli("export", flag).err
    assert held("--include-sensitive", *cli.as_reviewer) == ["retry", "Tabs", "overdue"]
    assert held("--include-secrets", "--all-projects", *cli.as_reviewer) == list(parts[:5])
    assert token.lower() not in vault.dump()
    assert "opened" in [entry["event"] for entry in cli.json("audit", *cli.as_reviewer)]


def test_a_person_sees_what_an_export_holds_and_where_it_goes(vault, cli):
    make_graph(vault.agent("cli"), *RESTRICTED)
    asked = {"action": "export", "graph_id": "review", "include_restricted": True, "output_path": "all.json"}
    assert cli.error("call", "cortivex_knowledge", json.dumps(asked))["code"] == "approval_pending"
    (request,) = cli.json("approvals", "list")
    assert request["destination"] == str(Path.cwd() / "all.json")
    assert cli.json("approvals", "list", "--agent", "other")[0]["destination"] == "(withheld)"
    listed = cli("approvals", "list").out
    assert all(part in listed for part in ("1 restricted node", "all.json"))
    token = cli.json("approvals", "approve", request["id"], *cli.as_reviewer)["approval_token"]
    reply = cli.json("call", "cortivex_knowledge", json.dumps(asked | {"approval_token": token}))
    assert HIDDEN in text_of(reply)


def test_a_store_goes_to_standard_output_without_shared_values_or_leftover_names(vault, cli):
    coder = vault.agent()
    coder.remember("Payments retry three times")
    for action in ("link", "unlink"):
        edge = {"action": action, "source": "old", "target": "older", "rel_type": "calls"}
        cli("call", "knowledge_graph", json.dumps(edge))
    value = coder.do("context.set", namespace="build", key="port", value=8080)
    assert [node["label"] for node in json.loads(cli("export", "-").out)["nodes"]] == [
        "Payments retry three times"
    ]
    assert cli.json("export", "-", "--format", "dot")["content"].startswith("digraph")
    assert not Path("-").exists()
    link = {"action": "link", "source": value["id"], "target": "api", "rel_type": "related_to"}
    assert "shared_context" in cli.error("call", "knowledge_graph", json.dumps(link))["message"]
