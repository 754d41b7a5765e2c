import asyncio
import json

import pytest

from tests.credentials import github_token
from tests.mcp_client import mcp_agent
from tests.support import wait_for


@pytest.fixture
def secret(vault):
    text = f"The deploy token is {github_token()}"
    return {"id": vault.agent().remember(text), "text": text}


def next_request(reviewer):
    return wait_for(lambda: reviewer.do("approvals.list")["approvals"])[0]


async def test_a_reveal_waits_beside_other_calls_and_belongs_to_its_server(vault, shop, secret):
    reviewer = vault.reviewer()
    ask = {"id": secret["id"], "reason": "to deploy"}
    async with mcp_agent(vault.home, cwd=shop) as agent:
        waiting = asyncio.create_task(agent.do("reveal", **ask))
        request = await asyncio.to_thread(next_request, reviewer)
        assert (request["agent"], request["reason"]) == ("coder", "to deploy")
        [stub] = await agent.texts("deploy token")
        assert secret["text"].split()[-1] not in stub
        assert not waiting.done()
        reviewer.approve_next()
        assert await waiting == secret

        assert (await agent.failure("reveal", **ask, wait_seconds=0)).startswith("approval_pending: ")
        reviewer.approve_next()
        assert await agent.do("reveal", **ask, wait_seconds=0) == secret

        refused = asyncio.create_task(agent.failure("reveal", **ask))
        reviewer.do("approvals.deny", id=(await asyncio.to_thread(next_request, reviewer))["id"])
        assert (await refused).startswith("denied: Access denied by human approval")


def test_a_cancelled_reveal_leaves_the_approval_for_the_next_call(vault, raw_server, secret):
    server, reviewer = raw_server(), vault.reviewer()
    server.call(1, "reveal", id=secret["id"], reason="to deploy", wait_seconds=3600)
    next_request(reviewer)
    server.send(method="notifications/cancelled", params={"requestId": 1})
    server.call(2, "recall")
    assert server.receive()["id"] == 2
    reviewer.approve_next()
    server.call(3, "reveal", id=secret["id"], reason="to deploy", wait_seconds=0)
    assert json.loads(server.text()) == secret
    assert server.finish() == []


def test_closing_stdin_ends_a_waiting_reveal_and_the_server(vault, raw_server, secret):
    server = raw_server()
    server.call(1, "reveal", id=secret["id"], reason="to deploy", wait_seconds=3600)
    next_request(vault.reviewer())
    [reply] = server.finish()
    assert reply["result"]["content"][0]["text"].startswith("unavailable: the client closed")


def test_a_request_is_marked_as_gone_when_the_server_ends_and_not_between_two_calls(
    vault, raw_server, secret
):
    server, reviewer = raw_server(), vault.reviewer()
    server.call(1, "reveal", id=secret["id"], reason="to deploy", wait_seconds=0)
    assert server.text().startswith("approval_pending")
    [entry] = vault.services.governance.approvals.pending()
    wait_for(lambda: not entry.asker.is_connected())
    assert "gone" not in next_request(reviewer)
    server.finish()
    wait_for(lambda: next_request(reviewer).get("gone"))
