"""Each real client calls an API with a key that reaches the API and nothing else."""

import base64
import json
import sys
from pathlib import Path

import pytest

from tests.clients.api import URL, digest
from tests.clients.desk import COMMANDS
from tests.clients.model import call, say
from tests.credentials import github_token
from tests.support import LOCKLEAF, TestAgent
from vault.model.caller import Identity

# Codex asks before a tool that reaches the network, and `codex exec` has nobody to ask.
OPTIONS = {"codex": ["-c", 'mcp_servers.lockleaf.tools.use_secret.approval_mode="approve"']}


def tap_the_server(desk):
    """Has the clients start the MCP server through `tee`, and returns the file of its traffic."""
    tap, traffic = desk.folder / "tap", desk.folder / "traffic"
    tap.write_text(f'#!/bin/sh\ntee -a "{traffic}" | "{LOCKLEAF}" "$@" | tee -a "{traffic}"\n')
    tap.chmod(0o700)
    for file in desk.folder.rglob("*"):
        if file.suffix in (".json", ".toml") and f'"{LOCKLEAF}"' in (text := file.read_text()):
            file.write_text(text.replace(f'"{LOCKLEAF}"', f'"{tap}"'))
    return traffic


@pytest.mark.parametrize("client", COMMANDS)
def test_the_api_gets_the_key_and_nothing_else_does(desk, client):
    token = github_token()
    with TestAgent(desk.home, Identity(agent="setup")) as setup:
        setup.do("secret.set", name="API_KEY", value=token, host="localhost")
    desk.json("connect", client)
    # On a busy machine Claude Code would take its first turn without the tools.
    desk.env |= {"MCP_CONNECTION_NONBLOCKING": "0", "MCP_CONNECT_TIMEOUT_MS": "60000"}
    desk.trust(client)
    traffic = tap_the_server(desk)
    # The keeper makes the request, so it must start again where the API is.
    desk.json("lock")
    root = Path(__file__).parents[2]
    start = f"import sys; sys.path[0] = {str(root)!r}; from tests.clients.api import main; "
    around = [sys.executable, "-c", start + "sys.exit(main(*sys.argv[1:]))", desk.folder]

    request = {"url": f"{URL}/items", "method": "POST", "headers": {"X-Team": "yak"}, "body": '{"n": 1}'}
    use = call("use_secret", id="API_KEY", reason="to add an item", **request)
    exchange = desk.talk(client, "hello", use, say("Added."), options=OPTIONS.get(client, ()), around=around)

    (result,) = exchange.results
    assert "Bearer [MASKED:API_KEY]" in result and "yak" in result
    assert json.loads((desk.folder / "received.json").read_text()) == [digest(f"Bearer {token}")]
    assert "[MASKED:API_KEY]" in traffic.read_text()
    files = {path: path.read_bytes() for path in desk.folder.rglob("*") if path.is_file()}
    assert any(b"[MASKED:API_KEY]" in data for path, data in files.items() if desk.user in path.parents)
    files |= {"model": exchange.everything.encode(), "output": exchange.output.encode()}
    forms = [token[4:].encode(), base64.b64encode(token.encode())[:40]]
    assert not [place for place, data in files.items() if any(form in data for form in forms)]
