"""Each limit, against a keeper that has little memory to spare. Frames skip the client's checks."""

import json
import re
import resource
import struct
from pathlib import Path

import pytest

from app.client import wire
from app.client.channel import connect
from tests.faults.support import KeeperProcess, needs_prlimit
from vault import limits
from vault.errors import Limit

pytestmark = needs_prlimit

SPARE_BYTES = 256 * 2**20
PATIENCE_SECONDS = 20
NOTE = {"text": "A note that fits"}
NODE = {"type": "entity", "label": "fits"}
EDGE = {"type": "uses", "source": "a", "target": "b"}


@pytest.fixture(scope="module")
def capped(tmp_path_factory, model):
    keeper = KeeperProcess(tmp_path_factory.mktemp("limits"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOCKLEAF_NOTIFY", "off")
        keeper.start()
    try:
        keeper.coder.remember("Builds use ninja")
        keeper.coder.do("graph.create", graph_id="small", max_nodes=3, max_edges=1)
        keeper.wait_for_model()
        used = int(re.search(r"VmData:\s*(\d+)", Path(f"/proc/{keeper.pid}/status").read_text())[1]) * 1024
        keeper.limit(resource.RLIMIT_DATA, used + SPARE_BYTES)
        yield keeper
    finally:
        keeper.kill()  # One that ran out of memory would not answer a lock.


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


def after_a_good_note(**bad):
    return "remember", {"items": [NOTE, NOTE | bad]}


def adding(**parts):
    return "graph.add", {"graph_id": "small", **parts}


PAST_A_LIMIT = {
    "text": (lambda: after_a_good_note(text="x" * (limits.TEXT_BYTES + 1)), "64 KiB"),
    "huge text": (lambda: after_a_good_note(text="x" * 15 * 2**20), "64 KiB"),
    "metadata": (lambda: after_a_good_note(metadata={"a": "b" * limits.METADATA_BYTES}), "16 KiB"),
    "nesting": (lambda: after_a_good_note(metadata=nested(17)), "16"),
    "items": (lambda: ("remember", {"items": [NOTE] * 10_001}), "10000"),
    "nodes": (lambda: adding(nodes=[NODE] * 10_001), "10000"),
    "edges": (lambda: adding(edges=[EDGE] * 10_001), "10000"),
    "tiny items": (lambda: ("remember", {"items": [{}] * 5_000_000}), "values"),
    "tiny items as text": (lambda: ("remember", {"items": "[" + "{}," * 5_000_000 + "{}]"}), "values"),
    "tags as text": (lambda: after_a_good_note(tags="ab," * 5_000_000), "values"),
    "mistakes": (lambda: ("remember", {"items": [dict.fromkeys("abcdefghijkl", 1)] * 10_000}), "mistakes"),
    "depth": (lambda: ("edges.traverse", {"entry": "a", "depth": 11}), "10"),
    "pattern": (lambda: ("recall", {"pattern": "(a)-[*1..11]->(b)"}), "10"),
    "graph's nodes": (lambda: adding(nodes=[NODE | {"label": name} for name in "abcd"]), "max_nodes"),
    "graph's edges": (lambda: adding(edges=[EDGE, EDGE | {"target": "c"}]), "max_edges"),
    "max_nodes": (lambda: ("graph.create", {"graph_id": "large", "max_nodes": 50_001}), "50000"),
}


def send(keeper, operation, arguments):
    connection = keeper.agent()._socket
    connection.settimeout(PATIENCE_SECONDS)
    wire.send(connection, json.dumps({"op": operation, "args": arguments}, separators=(",", ":")).encode())
    return json.loads(wire.receive(connection, limits.REPLY_BYTES))


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_request_past_a_limit_is_refused_whole(capped, name):
    request, wording = PAST_A_LIMIT[name]
    before = capped.coder.do("spaces")
    error = send(capped, *request())["error"]
    assert error["code"] == "limit" and wording in error["message"], error
    assert capped.coder.do("spaces") == before


def test_a_frame_past_the_limit_takes_no_memory(capped):
    with connect(capped.home) as connection:
        connection.sendall(struct.pack(">I", limits.REQUEST_BYTES + 1))
        assert "16 MiB" in json.loads(wire.receive(connection, 2**20))["error"]["message"]


@pytest.mark.parametrize(
    "arguments",
    [
        lambda: dict.fromkeys(map(str, range(450_000)), 1),
        lambda: {"items": [NOTE | {"tags": [""] * 45}] * 10_000},
    ],
)
def test_a_request_of_nothing_but_mistakes_is_refused(capped, arguments):
    assert send(capped, "remember", arguments())["error"]["code"] == "invalid"


def test_commas_in_a_text_are_no_values(capped):
    reply = send(capped, "remember", {"items": [{"text": '\\",{[' * 10_000}] * 30 + [{"text": ""}]})
    assert reply["error"]["message"] == "items[30].text: must not be empty"


def test_a_regex_that_would_backtrack_for_ever_is_answered(capped):
    capped.coder.do("graph.create", graph_id="regex")
    capped.coder.do("graph.add", graph_id="regex", nodes=[NODE | {"label": "a" * 4000 + "!"}])
    query = {"where": {"label": {"$regex": "^(a+)+$"}}}
    reply = send(capped, "graph.select", {"graph_id": "regex", "query": query})
    assert "a" * 50 not in json.dumps(reply["ok"])


def test_a_full_vault_refuses_a_batch_whole(capped):
    before, reviewer = capped.texts(), capped.reviewer()
    reviewer.do("policy.set", text="gc: {max_size_mb: 1}")
    try:
        with pytest.raises(Limit, match="max_size_mb"):
            capped.coder.do("remember", items=[{"text": f"{n} " + "word " * 3000} for n in range(60)])
    finally:
        reviewer.do("policy.set", text="gc: {max_size_mb: 500}")
    assert capped.texts() == before
    capped.assert_sound()
