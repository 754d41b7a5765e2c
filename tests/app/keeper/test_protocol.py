import json
import stat
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.client import wire
from app.client.channel import connect
from app.client.reviewer import Reviewer
from vault.crypto.keys import Keyring
from vault.errors import Denied, Unavailable
from vault.operations.registry import all_operations

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=8), inner, max_size=3),
    max_leaves=6,
)


def exchange(connection, payload):
    wire.send(connection, payload)
    return json.loads(wire.receive(connection, 2**20))


def test_the_socket_is_in_a_private_folder(vault):
    assert stat.S_IMODE(vault.home.socket.parent.stat().st_mode) == 0o700
    assert stat.S_IMODE(vault.home.database.stat().st_mode) == 0o600


def test_a_malformed_request_is_refused_unquoted_and_the_connection_lives(vault):
    agent = vault.agent()

    @given(st.binary(max_size=40) | JSON.map(lambda value: json.dumps(value).encode()))
    def check(payload):
        assert exchange(agent._socket, payload)["error"]["code"] == "invalid"

    check()
    for payload in (
        b'{"op": "remember", "args": "quokka',
        b"[" * 100_000,
        b'{"op":"recall","args":{"query":"\\ud800"}}',
    ):
        reply = exchange(agent._socket, payload)
        assert reply["error"]["code"] == "invalid"
        assert "quokka" not in reply["error"]["message"]
    assert agent.remember("still here")


def test_an_oversize_frame_is_refused_before_it_is_read(vault):
    with connect(vault.home) as connection:
        connection.sendall(struct.pack(">I", 2**31))
        assert json.loads(wire.receive(connection, 2**20))["error"]["code"] == "limit"
    assert vault.agent().do("status")["unlocked"]


def test_only_the_reviewers_key_answers_the_challenge(vault):
    with pytest.raises(Denied, match="not the reviewer's signature"):
        Reviewer(vault.home, vault.identity("reviewer"), Keyring.generate().reviewer)
    reviewer = vault.reviewer()
    with pytest.raises(Denied):
        reviewer.exchange({"op": "audit", "args": {}})
    reviewer._challenge = "another connection's"
    with pytest.raises(Denied):
        reviewer.do("audit")


def test_a_fault_is_reported_without_its_message(vault, monkeypatch, caplog):
    def fail(*_, **__):
        raise ValueError("quok" + "ka")

    monkeypatch.setattr(vault.services.indexes.keywords, "search", fail)
    with pytest.raises(Unavailable, match=r"fault in Lockleaf \(ValueError\)") as raised:
        vault.agent().texts("anything")
    assert "ValueError" in caplog.text
    assert "quokka" not in caplog.text + str(raised.value)


def test_events_stay_within_the_subscribers_spaces(vault):
    events = vault.agent("watcher").events()
    vault.agent(project="blog").remember("elsewhere")
    memory = vault.agent().remember("here")
    vault.agent("reader").texts("here")
    seen = [(event.type, event.agent, event.memory) for event in (next(events), next(events))]
    assert seen == [("FACT_STORED", "coder", memory), ("FACT_RETRIEVED", "reader", memory)]


def test_each_operation_has_a_handler(vault):
    """mypy holds each handler to its request and reply."""
    assert vault.engine.handlers.keys() == all_operations().keys()
