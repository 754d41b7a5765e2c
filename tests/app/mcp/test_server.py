import asyncio
import json
import os
import signal
from contextlib import AsyncExitStack
from datetime import datetime
from pathlib import Path

import pytest

from app.admin import control
from tests.app.mcp.test_tools import assert_flat
from tests.mcp_client import mcp_agent
from tests.support import wait_for
from vault.home import Home


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_an_agent_remembers_recalls_and_forgets(vault, shop, mode):
    async with mcp_agent(vault.home, cwd=shop, name="claude-code", mode=mode) as agent:
        assert (agent.client.protocol_version >= "2026") == (mode == "auto")
        assert "recall" in agent.client.instructions
        tools = {tool.name: tool for tool in (await agent.client.list_tools()).tools}
        assert tools.keys() >= {"remember", "recall", "reveal", "forget"}
        for tool in tools.values():
            assert_flat(tool.input_schema)
        assert tools["recall"].annotations.read_only_hint
        assert tools["forget"].annotations.destructive_hint

        stored = await agent.do("remember", text="Staging uses port 8443", tags=None, at="2026-03-01 09:30")
        [found] = (await agent.do("recall", query="which port does staging use?", limit="5"))["results"]
        assert (found["id"], found["location"]) == (stored["id"], "project")
        assert vault.agent().do("show", id=stored["id"])["author"] == "claude-code"

        forgotten = await agent.do("forget", id=stored["id"])
        assert await agent.texts("staging") == []
        for time in (stored["expires_at"], found["at"], forgotten["undo_until"]):
            assert datetime.fromisoformat(time).tzinfo


async def test_loose_arguments_are_understood_and_bad_ones_named(vault, shop):
    async with mcp_agent(vault.home, "--agent", "linter", cwd=shop) as agent:
        for arguments in ({}, {"text": ""}, {"text": "  "}):
            assert (await agent.failure("remember", **arguments)).startswith("invalid: text")
        assert (await agent.failure("remember", text="x", context="../x")).startswith("invalid: context")
        assert (await agent.failure("remember", text="x" * 70_000)).startswith("limit: text")
        assert (await agent.failure("forget", id="nothing")).startswith("not_found: ")
        assert (await agent.failure("remind")).startswith("invalid: there is no such tool; use one of")
        assert await agent.texts() == []
        assert not (vault.folder / "x").exists()

        for number, tags in enumerate(['["db","ci"]', "db,ci", ["db", "ci"]]):
            shown = vault.agent().do(
                "show", id=await agent.remember(f"Job {number} needs a database", tags=tags)
            )
            assert (sorted(shown["tags"]), shown["author"]) == (["ci", "db"], "linter")


async def test_one_server_lasts_through_init_lock_unlock_and_a_killed_keeper(machine):
    def unlock():
        machine.json("unlock", *machine.as_reviewer)

    # A JSON configuration has no shell to expand the tilde.
    async with mcp_agent(
        Home(Path("~/home")), cwd=machine.project, env={"HOME": str(machine.folder)}
    ) as agent:
        assert (await agent.client.list_tools()).tools
        assert (await agent.failure("recall")).startswith(
            f"no_vault: there is no vault in {machine.home.root}"
        )
        machine.init()
        await agent.remember("one")

        control.lock(machine.home)
        failure = await agent.failure("remember", text="never stored")
        assert failure.startswith("locked: ") and "lockleaf unlock" in failure
        unlock()
        await agent.remember("two")

        os.kill(machine.json("status")["pid"], signal.SIGKILL)
        wait_for(lambda: not control.is_unlocked(machine.home))
        unlock()
        await agent.remember("three")
        assert sorted(await agent.texts()) == ["one", "three", "two"]
    assert not (machine.project / "~").exists()


async def test_eight_servers_writing_at_once_keep_everything(vault, shop):
    facts = [[f"Server {server} saw build {n}" for n in range(100)] for server in range(8)]
    async with AsyncExitStack() as stack:
        # With the version pinned there is no handshake to wait for, so all eight start together.
        starts = [mcp_agent(vault.home, cwd=shop, name=f"agent-{n}", mode="2026-07-28") for n in range(8)]
        agents = [await stack.enter_async_context(start) for start in starts]
        writes = [agent.remember(fact) for agent, own in zip(agents, facts, strict=True) for fact in own]
        assert len(set(await asyncio.gather(*writes))) == 800
        kept = await agents[0].texts(limit=1000, budget_tokens=1_000_000)
    assert sorted(kept) == sorted(fact for own in facts for fact in own)
    assert vault.agent().do("check")["problems"] == []


def test_calls_sent_without_waiting_run_in_order_even_after_stdin_closes(vault, raw_server):
    server = raw_server()
    for n in range(50):
        server.call(2 * n, "remember", text=f"Step {n} is done")
        server.call(2 * n + 1, "recall", limit=100, budget_tokens=100_000)
    replies = {reply["id"]: json.loads(reply["result"]["content"][0]["text"]) for reply in server.finish()}
    assert [len(replies[2 * n + 1]["results"]) for n in range(50)] == list(range(1, 51))
