"""What must hold for every tool of every set. A new tool is walked as soon as it is declared."""

import json
import random
import re
from types import SimpleNamespace

import pytest

from app.mcp.actions import Actions
from app.mcp.tools import SET_NAMES, find_tool, tools_of
from tests.arguments import Arguments
from tests.vault.features.runs.findings.support import edge, finding, make_graph, node
from vault.errors import Invalid, Limit, VaultError
from vault.model.base import Request

TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::[\d.]+)?(Z|[+-]\d\d:\d\d| UTC)?")
WORDS = {
    "graph_id": ["review"],
    "rel_type": ["depends_on"],
    "context": ["default"],
    "at since until as_of valid_from valid_to": ["2026-03-02 08:30", "2026-03-02T19:00+09:00"],
    "ttl": ["1h"],
    "cursor": ["0"],
    "pattern label_pattern": ["."],
    "condition": ["a.label != b.label"],
    "order_by": ["label"],
    "select": ["node", "edges", "metadata"],
    "": ["payments", "ledger"],
}


def uses():
    for tool in tools_of(SET_NAMES):
        if isinstance(tool.operation, Actions):
            for action, operation in tool.operation.operations.items():
                yield pytest.param(tool, {"action": action}, operation, id=f"{tool.name}-{action}")
        else:
            yield pytest.param(tool, {}, tool.operation, id=tool.name)


USES = list(uses())


def understood(tool, arguments) -> Request:
    use = tool.use(arguments)
    return use.operation.request.parse(use.arguments)


def valid_calls(tool, action, operation, words=WORDS, count=25):
    schema = operation.request.model_json_schema()
    declared = tool.input_schema()
    make = Arguments(operation.request, words, random.Random(tool.name))
    # The tool may demand more than its operation does.
    strict = Arguments(SimpleNamespace(model_json_schema=lambda: declared), words, random.Random(1))
    calls = []
    for _ in range(40 * count):
        arguments = {name: value for name, value in make().items() if name in declared["properties"]}
        arguments = (arguments if action or "required" not in schema else strict() | arguments) | action
        try:
            understood(tool, arguments)
        except (Invalid, Limit):
            continue
        calls.append(arguments)
        if len(calls) == count:
            break
    assert calls, "teach WORDS this tool's arguments"
    return calls


def lists_as_text(value):
    """The outermost ones, as a client that flattens arguments sends them."""
    if isinstance(value, dict):
        return {name: lists_as_text(inner) for name, inner in value.items()}
    return json.dumps(value) if isinstance(value, list) else value


def answer(agent, tool, arguments):
    use = tool.use(arguments)
    return tool.render(agent.call_raw(use.operation, use.arguments))


@pytest.mark.parametrize(("tool", "action", "operation"), USES)
def test_a_list_may_come_as_json_text_and_an_unused_argument_as_null(tool, action, operation):
    words = WORDS | {"": ["payments, refunds", "ledger"]}
    nulls = dict.fromkeys(tool.input_schema()["properties"])
    for arguments in valid_calls(tool, action, operation, words):
        meant = understood(tool, arguments)
        assert understood(tool, lists_as_text(arguments)) == meant
        assert understood(tool, nulls | arguments) == meant


def test_every_time_in_a_reply_has_its_zone_and_replies_fit_their_schemas(vault):
    from jsonschema import Draft202012Validator as Validator

    agent = make_graph(
        vault.agent(), node("payments"), finding("ledger"), edge("ledger", "found_in", "payments")
    )
    memory = agent.remember("payments go through the ledger", about=["payments"], ttl="1d")
    words, with_times = WORDS | {"id": [memory]}, set()
    # Forgetting comes last, so that the others have something to tell of.
    for tool, action, operation in sorted((use.values for use in USES), key=lambda use: use[0].destructive):
        for arguments in valid_calls(tool, action, operation, words, count=8):
            try:
                reply = answer(agent, tool, arguments)
            except VaultError:
                continue
            zones = TIME.findall(reply.text)
            assert all(zones), (tool.name, reply.text)
            with_times |= {tool.name} if zones else set()
            if tool.output_schema:
                Validator(tool.output_schema, format_checker=Validator.FORMAT_CHECKER).validate(
                    reply.structured
                )
    assert with_times >= {"remember", "recall", "knowledge_graph", "shared_context", "cortivex_knowledge"}


def test_a_large_graph_comes_in_bounded_pages_that_cover_it_once(vault):
    def load_no_model(_):
        raise VaultError("no model is needed")

    def pages(name, key, **arguments):
        cursor, found = None, []
        while True:
            text = answer(agent, find_tool(name), {**arguments, "cursor": cursor}).text
            assert len(text) < 60_000
            page = json.loads(text)
            found += page[key]
            if not (cursor := page.get("next_cursor")):
                return found

    vault.load_embedder = load_no_model
    vault.restart()
    names = [f"part-{number:04}" for number in range(2000)]
    some = names[:300]
    agent = make_graph(vault.agent(), *map(node, some))
    agent.do("remember", items=[{"text": f"{name} is stocked"} for name in some])
    links = [{"source": "hub", "target": name, "rel_type": "calls"} for name in names]
    answer(agent, find_tool("knowledge_graph"), {"action": "bulk_link", "edges": links})

    for arguments in (
        {"action": "list", "rel_type": "calls"},
        {"action": "traverse", "entry": "hub", "depth": 1},
    ):
        assert sorted(link["target"] for link in pages("knowledge_graph", "edges", **arguments)) == names
    for arguments in ({"action": "query"}, {"action": "search", "pattern": "part"}):
        found = pages("cortivex_knowledge", "nodes", graph_id="review", **arguments)
        assert sorted(each["label"] for each in found) == some
    texts = [each["text"] for each in pages("recall", "results", limit=1000, budget_tokens=10_000)]
    assert sorted(text.split()[0] for text in texts if text.endswith("stocked")) == some

    # The two left out follow their originals, which give the whole graph in one reply.
    for tool in tools_of(set(SET_NAMES) - {"aim", "server-memory"}):
        required = set(tool.input_schema().get("required", []))
        if not tool.destructive and tool.name != "remember" and required <= {"query", "graph_id"}:
            given = {"query": "part", "graph_id": "review"}
            arguments = {name: given[name] for name in required}
            if tool.name == "cortivex_knowledge_query":
                arguments["query"] = {"select": ["node"]}
            assert len(answer(agent, tool, arguments).text) < 60_000, tool.name
