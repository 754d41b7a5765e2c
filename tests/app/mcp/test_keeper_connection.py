import pytest

from app.client.channel import KeeperGone
from app.client.connection import Client
from app.mcp.keeper_connection import KeeperConnection
from app.mcp.tools import find_tool


@pytest.fixture
def call(vault):
    line, identity = KeeperConnection(vault.home), vault.identity("coder")
    yield lambda tool, **arguments: line.submit(identity, find_tool(tool).use(arguments))
    line.close()


def lose_next_reply(monkeypatch):
    def exchange_and_break(client, operation, arguments):
        monkeypatch.undo()
        client.call_raw(operation, arguments)
        raise KeeperGone(sent=True)

    monkeypatch.setattr(Client, "call_raw", exchange_and_break)


async def test_a_stale_connection_costs_no_call(vault, call):
    await call("remember", text="The shop sells tea")
    vault.restart()
    assert (await call("remember", text="The blog is static"))["status"] == "stored"


async def test_after_a_lost_reply_a_read_is_repeated_and_a_write_is_not(call):
    await call("recall")
    patches = pytest.MonkeyPatch()
    lose_next_reply(patches)
    with pytest.raises(KeeperGone):
        await call("remember", text="The safe is behind the clock", title="Safe", level="secret")
    await call("recall")
    lose_next_reply(patches)
    assert len((await call("recall"))["results"]) == 1
