"""The answers given while the SDK loads, against the SDK's own."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

import lockleaf_launcher
from app.mcp import listing as listings
from app.mcp.handlers import Handlers
from app.mcp.listing import Selection, listing_of
from app.mcp.opening import REPLAYED_ID, Opening
from app.mcp.project import ProjectFinder
from app.mcp.tools import SET_NAMES, tools_of
from vault.home import Home

CLIENT = {"name": "Đà Nẵng", "title": "Editor", "version": "1"}
CAPABILITIES = {
    "roots": {"listChanged": True},
    "elicitation": {"form": {}},
    "tasks": {"list": {}, "requests": {"sampling": {"createMessage": {}}}},
    "extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html"]}},
}
NOWHERE = Home(Path("/nonexistent"))
MEMORY = Selection(("memory",))


def opening_lines(version, capabilities=CAPABILITIES, client=CLIENT):
    if version in MODERN_PROTOCOL_VERSIONS:
        meta = {"protocolVersion": version, "clientInfo": client, "clientCapabilities": capabilities}
        params = {"_meta": {f"io.modelcontextprotocol/{name}": value for name, value in meta.items()}}
        messages = [
            {"id": 0, "method": "server/discover", "params": params},
            {"id": "two", "method": "tools/list", "params": params},
        ]
    else:
        hello = {"protocolVersion": version, "capabilities": capabilities, "clientInfo": client}
        messages = [
            {"id": 0, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": "two", "method": "tools/list", "params": {"_meta": {"progressToken": 0}}},
        ]
    return [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]


class Script:
    """Pipes with no opening, so that the SDK answers everything."""

    output = 1

    def __init__(self, lines):
        self.lines, self.written = lines, b""

    def hand_over(self, receive):
        for line in [*self.lines, None]:
            receive(line)

    def write(self, part):
        self.written += part


def sdks_answers(selection, listing, lines):
    script = Script(lines)
    handlers = Handlers(NOWHERE, tools_of(selection.tool_sets), None, ProjectFinder(Path()), None)
    anyio.run(handlers.serve, listing, script)
    return sorted(map(json.loads, script.written.splitlines()), key=lambda answer: str(answer["id"]))


def early_answers(listing, lines):
    opening = Opening(listing)
    return [json.loads(answer) for answer, _ in map(opening.take, lines) if answer]


@pytest.mark.parametrize("sets", [*((name,) for name in SET_NAMES), SET_NAMES], ids=",".join)
def test_they_are_the_sdks_in_each_version(sets):
    listing = listing_of(NOWHERE, Selection(sets))
    for version in (*HANDSHAKE_PROTOCOL_VERSIONS, *MODERN_PROTOCOL_VERSIONS):
        lines = opening_lines(version)
        assert early_answers(listing, lines) == sdks_answers(Selection(sets), listing, lines)


@pytest.mark.parametrize("version", [HANDSHAKE_PROTOCOL_VERSIONS[-1], *MODERN_PROTOCOL_VERSIONS])
def test_only_gemini_cli_is_shown_a_value_of_any_type(version):
    listing = listing_of(NOWHERE, MEMORY)
    for name, kind in (("gemini-cli-mcp-client", None), ("codex-mcp-client", "string")):
        lines = opening_lines(version, client={"name": name, "version": "1"})
        answers = early_answers(listing, lines)
        assert answers == sdks_answers(MEMORY, listing, lines)
        (tool,) = (tool for tool in answers[-1]["result"]["tools"] if tool["name"] == "shared_context")
        assert tool["inputSchema"]["properties"]["value"].get("type") == kind


KEYS = st.sampled_from([*CAPABILITIES, "sampling", "experimental", "listChanged", "form", "requests", "name"])
ODD = st.recursive(
    st.sampled_from([{}, {}, None, True, 1.5, "x", []]),
    lambda inner: st.dictionaries(KEYS, inner, max_size=2),
)


@pytest.mark.slow
def test_no_client_is_welcomed_that_the_sdk_would_refuse():
    selection = Selection(("cortex",))
    listing = listing_of(NOWHERE, selection)

    @given(
        st.sampled_from(["2025-06-18", "2025-11-25", "2026-07-28"]), st.dictionaries(KEYS, ODD, max_size=2)
    )
    def check(version, capabilities):
        lines = opening_lines(version, capabilities)[:1]
        if early := early_answers(listing, lines):
            assert early == sdks_answers(selection, listing, lines)

    check()


@pytest.mark.parametrize(
    "line",
    [
        opening_lines("2031-01-01")[0],
        opening_lines("2025-06-18", client={"name": "no version"})[0],
        opening_lines("2025-06-18", client={"name": "\ud800", "version": "1"})[0],
        opening_lines("2025-06-18")[0].replace(b'"id": 0', b'"id": true'),
        b'{"jsonrpc":"2.0","id":1,"method":"tools/list"}',
        b"[]",
        b"\xff",
    ],
)
def test_anything_unusual_is_left_to_the_sdk_with_all_that_follows(line):
    opening = Opening(listing_of(NOWHERE, MEMORY))
    for each in (line, *opening_lines("2025-06-18")):
        assert opening.take(each) == (None, each)


def test_the_sdk_is_told_of_the_client_and_each_request_has_one_answer(raw_server):
    server = raw_server(capabilities={"roots": {}})
    server.send(id=1, method="tools/list")
    messages = [server.receive(), server.receive()]
    assert {message.get("method") or message["id"] for message in messages} == {1, "roots/list"}
    assert REPLAYED_ID not in json.dumps(messages)


@pytest.mark.parametrize("damage", [b"", b"[]", b"{}", b'{"key": 1}', b"\xff"])
def test_a_damaged_copy_is_replaced(tmp_path, monkeypatch, damage):
    monkeypatch.setattr(listings, "_SETTLED_NS", 0)
    home = Home(tmp_path)
    home.run.mkdir()
    built = listing_of(home, MEMORY)
    (file,) = home.run.iterdir()
    file.write_bytes(damage)
    assert listing_of(home, MEMORY) == built
    monkeypatch.delattr(listings, "_build")
    assert listing_of(home, MEMORY) == built


def test_a_kept_listing_needs_no_library_and_never_outlives_a_declaration(tmp_path):
    for package in ("app", "vault"):
        shutil.copytree(Path(lockleaf_launcher.__file__).with_name(package), tmp_path / package)
    (tmp_path / "home/run").mkdir(parents=True)
    script = (
        "import sys, app.cli.main, app.cli.commands.mcp, app.mcp.server as s; s.listing_of.__globals__"
        "['_SETTLED_NS'] = 0; print(s.listing_of(s.Home.from_environment(), s.Selection(('memory',))), "
        "'pydantic' in sys.modules)"
    )

    def listed():
        text = subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path, text=True)
        return text.rsplit(maxsplit=1)

    time.sleep(0.02)  # File times are coarser than the clock.
    (first, was_built), again = listed(), listed()
    assert was_built == "True" and again == [first, "False"]
    declaration = tmp_path / "vault/operations/briefing.py"
    declaration.write_text(declaration.read_text().replace("The most to return.", "The most to send back."))
    assert "The most to send back." in listed()[0]
