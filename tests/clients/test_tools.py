"""Each real client has Lockleaf's tools, and calls them."""

import pytest

from app.mcp.tools import tools_of
from tests.clients.desk import COMMANDS
from tests.clients.model import call, say

# What each puts in a call besides the tool's own arguments.
EXTRAS = {"gemini-cli": {"wait_for_previous": True}}


@pytest.mark.parametrize("client", COMMANDS)
def test_a_connected_client_is_briefed_and_calls_the_tools(desk, client):
    desk.json("remember", "Staging listens on port 8443")
    desk.json(
        "call", "knowledge_graph", '{"action":"link","source":"api","target":"redis","rel_type":"calls"}'
    )
    assert bool(desk.json("connect", client, "--hook")["untrusted"]) == (client in ("codex", "gemini-cli"))
    desk.trust(client)
    assert desk.json("connect", client)["untrusted"] is None

    extra = EXTRAS.get(client, {})
    exchange = desk.talk(
        client,
        "hello",
        call("recall", query="staging port", **extra),
        call("knowledge_graph", action="traverse", entry="api", **extra),
        call("shared_context", action="set", key="plan", value={"step": 2}, **extra),
        say("That is all."),
    )

    for tool in tools_of(["memory"]):
        assert any(name.endswith(tool.name) and "lockleaf" in name for name in exchange.tools)
    assert "port 8443" in exchange.sent(0)
    recalled, traversed, _ = exchange.results
    assert "port 8443" in recalled and "redis" in traversed
    assert desk.json("call", "shared_context", '{"action":"get","key":"plan"}')["value"] == {"step": 2}
    if client == "opencode":
        systems = [[each for each in turn["messages"] if each["role"] == "system"] for turn in exchange.turns]
        assert len(systems[0]) == 1 and all(system == systems[0] for system in systems)


def test_opencode_goes_on_when_the_hook_is_gone(desk):
    desk.json("connect", "opencode", "--hook")
    plugin = desk.user / ".config/opencode/plugins/lockleaf.js"
    plugin.write_text(plugin.read_text().replace("const COMMAND = [", 'const COMMAND = ["/gone", '))
    assert "Still here." in desk.talk("opencode", "hello", say("Still here.")).output


def test_codex_s_sandbox_is_named_when_it_denies_the_socket(desk):
    shell = call("exec_command", cmd="lockleaf recall staging", login=False, yield_time_ms=30_000)
    exchange = desk.talk("codex", "hello", shell, say("I see."), options=["--sandbox", "workspace-write"])
    assert "Codex's sandbox" in exchange.results[0] and "MCP tools" in exchange.results[0]
