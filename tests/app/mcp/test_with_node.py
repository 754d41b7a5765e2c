"""Lockleaf beside the real `server-memory`, and every tool set under the TypeScript SDK's client."""

import json
import os
import random
import subprocess
from pathlib import Path

import pytest

from app.mcp.tools import SET_NAMES, tools_of
from tests.app.mcp.node import FOLDER, SERVER, needs_node
from tests.support import LOCKLEAF

pytestmark = needs_node

NAMES = ["api", "API", " api", "db", "café-検索", "İzmir", "src/pay.ts", "code:a.ts", "100%_x", 'a "b"', ""]
KINDS = ["service", "Person", "ÉQUIPE", ""]
VERBS = ["calls", "about", "follows", "mentions", "supersedes", "Calls", "works at"]
FACTS = [
    "Written in Go",
    "written in go",
    "Written  in Go ",
    "The api reads src/pay.ts, then lib/tax.py",
    "Größe ist 50 🚀",
    "Two\nlines\tand a \\ and a \x01",
    "ΟΔΟΣ at 300 \N{KELVIN SIGN}",
    "db",
    "",
]
QUERIES = [
    "",
    "API",
    "go",
    "CAFÉ",
    "検",
    "i",
    "%",
    "_",
    '"b',
    "\\",
    "s\tAND",
    "οδος",
    "0 k",
    "text",
    "tax.py",
]
WRONG = [None, 7, 1.5, True, "text", {}, [], [None], [[]], [{}]]


def run_client(server, calls):
    done = subprocess.run(
        ["node", Path(__file__).with_name("typescript_client.cjs")],
        input=json.dumps({"server": server, "calls": calls}),
        env=os.environ | {"NODE_PATH": str(FOLDER / "node_modules")},
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def lockleaf(vault, folder, *sets):
    arguments = ["mcp", "--tools", ",".join(sets), "--project", str(folder)]
    return {"command": LOCKLEAF, "args": arguments, "env": {"LOCKLEAF_HOME": str(vault.home.root)}}


def made_up_call(rng):
    """Nothing is repeated within one call, since only Lockleaf folds that."""

    def some(words, most=3):
        return rng.sample(words, rng.randint(0, most))

    def relations(most):
        triples = [(a, b, verb) for a in NAMES[::2] + NAMES[:2:-3] for b in NAMES[:4] for verb in VERBS]
        triples = some(list(dict.fromkeys(triples)), most)
        return [dict(zip(("from", "to", "relationType"), triple, strict=True)) for triple in triples]

    entities = [
        {"name": n, "entityType": rng.choice(KINDS), "observations": some(FACTS)} for n in some(NAMES)
    ]
    additions = [{"entityName": name, "contents": some(FACTS)} for name in some(NAMES, 2)]
    deletions = [{"entityName": name, "observations": some(FACTS, 5)} for name in some(NAMES)]
    tool, arguments = rng.choice(
        [
            *[("create_entities", {"entities": entities})] * 2,
            *[("add_observations", {"observations": additions})] * 2,
            *[("search_nodes", {"query": rng.choice(QUERIES)})] * 2,
            ("create_relations", {"relations": relations(8)}),
            ("delete_entities", {"entityNames": some(NAMES)}),
            ("delete_observations", {"deletions": deletions}),
            ("delete_relations", {"relations": relations(30)}),
            ("open_nodes", {"names": some(NAMES)}),
            ("read_graph", {}),
        ]
    )
    if rng.random() < 0.1:
        value = next(iter(arguments.values()), None)
        is_nested = value and isinstance(value[0], dict) and rng.random() < 0.7
        spoilt = value[0] if is_nested else arguments
        spoilt[rng.choice([*spoilt, "context"])] = rng.choice(WRONG)
    return tool, arguments


@pytest.mark.parametrize("seed", range(2))
def test_generated_calls_get_the_real_servers_answers(vault, shop, tmp_path, seed):
    rng = random.Random(seed)
    calls = [*(made_up_call(rng) for _ in range(300)), ("read_graph", {})]
    file = {"MEMORY_FILE_PATH": str(tmp_path / "memory.jsonl")}
    real = run_client({"command": "node", "args": [str(SERVER)], "env": file}, calls)
    ours = run_client(lockleaf(vault, shop, "server-memory"), calls)

    assert ours["tools"] == real["tools"]
    for call, got, expected in zip(calls, ours["results"], real["results"], strict=True):
        assert {"isError": False} | got == {"isError": False} | expected, call
    assert all(real["results"][-1]["structuredContent"].values())


def test_the_typescript_client_lists_and_calls_every_set(vault, shop):
    entity = {"name": "ledger", "entityType": "service", "observations": ["The ledger closes at noon"]}
    finding = {"type": "finding", "label": "Unchecked input"}
    calls = [
        ("aim_memory_store", {"entities": [entity]}, "closes at noon"),
        ("open_nodes", {"names": ["ledger"]}, "closes at noon"),
        ("recall", {"query": "when does the ledger close"}, "closes at noon"),
        ("memory_search", {"query": "ledger"}, "closes at noon"),
        ("cortivex_knowledge", {"action": "create", "graph_id": "g"}, '"created":true'),
        ("cortivex_knowledge", {"action": "add", "graph_id": "g", "nodes": [finding]}, '"nodes_added":1'),
    ]
    for name in SET_NAMES:
        assert {tool.name for tool in tools_of([name])} & {call[0] for call in calls}, name

    answers = run_client(lockleaf(vault, shop, *SET_NAMES), [call[:2] for call in calls])

    assert answers["tools"] == [tool.name for tool in tools_of(SET_NAMES)]
    for (_, _, expected), result in zip(calls, answers["results"], strict=True):
        assert not result.get("isError")
        assert expected in result["content"][0]["text"]
