import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.mcp.framing import Refusal, decode
from app.mcp.pipes import read_lines
from vault import limits

PING = b'{"jsonrpc":"2.0","id":99,"method":"ping"}'
ID_FIRST = b'{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"remember","arguments":%s}}'
ID_LAST = b'{"method":"tools/call","params":{"name":"remember","arguments":%s},"jsonrpc":"2.0","id":7}'


def read(data):
    return [decode(line) for line in read_lines(io.BytesIO(data))]


@pytest.mark.parametrize("call", [ID_FIRST, ID_LAST], ids=["id first", "id last"])
@pytest.mark.parametrize(
    ("value", "code"),
    [
        (lambda: b'"%s"' % (b"x" * limits.REQUEST_BYTES), "limit"),
        (lambda: b'"caf\xe9"', "invalid"),
        (lambda: b'"\\ud800"', "invalid"),
        (lambda: b"[" * 5000 + b"]" * 5000, "invalid"),
    ],
    ids=["oversize", "latin-1", "half a character", "deep"],
)
def test_an_unreadable_call_is_answered_by_its_own_id(call, value, code):
    refusal, ping = read(call % (b'{"id":"private","text":%s}' % value()) + b"\n" + PING)
    assert (refusal.answer.id, refusal.answer.result["isError"], ping.id) == (7, True, 99)
    assert refusal.answer.result["content"][0]["text"].startswith(f"{code}: ")
    assert "private" not in refusal.answer.model_dump_json()


def test_a_bom_crlf_and_blank_lines_are_harmless():
    assert read(b"\xef\xbb\xbf" + PING + b"\r\n\r\n \n" + PING) == read(PING) * 2


@given(st.integers(0, len(PING) - 1), st.binary(min_size=1, max_size=4))
def test_no_damage_to_one_line_reaches_the_next(place, noise):
    *damaged, last = read(PING[:place] + noise + PING[place + 1 :] + b"\n" + PING)
    assert damaged and last.id == 99
    assert all(json.loads(one.answer.model_dump_json()) for one in damaged if isinstance(one, Refusal))


def test_the_server_outlives_bad_requests(vault, raw_server):
    server = raw_server()
    assert server.welcome["protocolVersion"] == "2024-11-05"
    for line, expected in [
        (b"not json", (None, -32700)),
        (b"[]", (None, -32600)),
        (b'{"jsonrpc":"2.0","id":1.5,"method":"ping"}', (None, -32600)),
        (b'{"id":1,"method":"ping"}', (1, -32600)),
        (b'{"jsonrpc":"2.0","id":2,"method":"dance"}', (2, -32601)),
        (ID_FIRST % b"[1]", (7, -32602)),
    ]:
        server.write(line)
        reply = server.receive()
        assert (reply["id"], reply["error"]["code"]) == expected
    server.call(3, "remember", text="x" * limits.REQUEST_BYTES)
    assert server.text().startswith("limit: ")
    server.call(4, "remember", text="x", importance=float("nan"))
    assert server.text().startswith("invalid: ")
    server.call(5, "recall")
    assert json.loads(server.text())["results"] == []
    assert server.finish() == []


def test_text_survives_a_legacy_locale_and_stdout_holds_only_protocol(vault, raw_server):
    hostile = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "cp1252", "OTEL_PROPAGATORS": "xray"}
    server = raw_server(hostile)
    server.call(1, "remember", text="Đà Nẵng ★\u2028数据库")
    assert json.loads(server.text())["status"] == "stored"
    server.call(2, "recall", query="Đà Nẵng")
    assert json.loads(server.text())["results"][0]["text"] == "Đà Nẵng ★\u2028数据库"
    assert server.finish() == []


def test_a_first_run_puts_only_protocol_on_stdout(machine, raw_server):
    server = raw_server()
    server.call(1, "recall")
    assert server.text().startswith("no_vault: ")
    machine.init()
    server.call(2, "remember", text="Staging uses port 8443")
    assert "stored" in server.text()
    server.call(3, "recall", query="port")
    assert "8443" in server.text()
    assert server.finish() == []


def test_the_server_loads_nothing_heavy(vault, raw_server, tmp_path):
    listing = tmp_path / "modules"
    (tmp_path / "sitecustomize.py").write_text(
        f"import atexit, sys\natexit.register(lambda: print(*sys.modules, file=open({str(listing)!r}, 'w')))"
    )
    server = raw_server({"PYTHONPATH": str(tmp_path)})
    server.call(1, "recall")
    assert not server.finish()[0]["result"]["isError"]
    loaded = set(listing.read_text().split())
    assert "app.mcp.handlers" in loaded
    assert not loaded & {"numpy", "textual", "vault.engine", "sqlcipher3", "onnxruntime", "hnswlib"}
