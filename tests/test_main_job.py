"""The installed command, a real MCP client and the app, together."""

import asyncio

from app.tui.application import LockleafApp
from tests.app.tui.driving import armed, fill, opened, screen_text, see
from tests.credentials import github_token
from tests.mcp_client import mcp_agent
from tests.support import PASSPHRASE
from vault.clock import system_clock
from vault.model.caller import Identity

FACT = "The customer database is backed up every night to cold storage"


async def test_one_agent_remembers_and_another_gets_the_secret_only_after_approval_in_the_app(machine):
    token = github_token()
    machine.init()
    async with mcp_agent(machine.home, cwd=machine.project, name="first") as first:
        await first.remember(FACT)
        secret = await first.remember(f"The release bot pushes with {token}")
        other_secret = await first.remember(f"The docs bot pushes with {github_token()}")
        machine.json("lock")
        assert (await first.failure("recall", query="anything")).startswith("locked: ")
        machine.json("unlock", *machine.as_reviewer)

        async with mcp_agent(machine.home, cwd=machine.project, name="second") as second:
            assert (await second.texts("how do we protect client records from loss?"))[0] == FACT
            assert (await second.texts("release"))[0] == "The release bot pushes with [SEALED:github_token]"

            async def is_kept_waiting(agent, memory):
                failure = await agent.failure("reveal", id=memory, reason="to tag", wait_seconds=0)
                return failure.startswith("approval_pending: Human approval required for SECRET")

            assert await is_kept_waiting(second, secret)
            app = LockleafApp(machine.home, Identity(agent="reviewer"), system_clock)
            async with app.run_test(size=(100, 30)) as pilot:
                await see(pilot, "assphrase")
                await fill(pilot, PASSPHRASE)
                await opened(pilot)
                await pilot.click("#tab-approvals")
                await see(pilot, "verified")
                assert all(part in screen_text(app) for part in ("second", "shop", "to tag"))
                waiting = asyncio.create_task(second.do("reveal", id=secret, reason="to tag"))
                await pilot.press("a")
                await armed(pilot)
                await pilot.press("right", "enter")
                assert await waiting == {"id": secret, "text": f"The release bot pushes with {token}"}

            assert await is_kept_waiting(first, secret)
            assert await is_kept_waiting(second, other_secret)
            for request in machine.json("approvals", "list"):
                machine.json("approvals", "deny", request["id"], *machine.as_reviewer)
            denial = await first.failure("reveal", id=secret, reason="to tag")
            assert denial == "denied: Access denied by human approval"

    files = [path for path in machine.folder.rglob("*") if path.is_file()]
    assert not [
        path for path in files for text in (token, "cold storage") if text.encode() in path.read_bytes()
    ]
