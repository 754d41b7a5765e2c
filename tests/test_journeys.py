"""Cases that cross the MCP server, the command line and the keeper's own process."""

import json
from base64 import b64encode

import pytest

from tests.credentials import HEX, api_key, chars, github_token, password
from tests.mcp_client import mcp_agent
from tests.support import make_project


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "UTC"])
def test_an_edges_dates_do_not_shift_with_the_hosts_zone(machine, zone):
    def edges(**arguments):
        return machine.json("call", "knowledge_graph", json.dumps(arguments)).get("edges")

    machine.env["TZ"] = zone
    machine.init()
    period = {"valid_from": "2026-01-01", "valid_to": "2026-03-01T00:00:00Z"}
    edges(action="link", source="api", target="db", rel_type="calls", **period)
    assert len(edges(action="list", as_of="2026-03-01T08:30:00+09:00")) == 1
    assert edges(action="list", as_of="2026-03-01T00:30:00") == []


async def test_what_the_command_line_forgets_is_gone_from_an_open_connection(vault):
    from app.cli.main import run

    project, exported = make_project(vault.folder, "shop"), vault.folder / "export.json"
    async with mcp_agent(vault.home, "--tools", "memory,server-memory", cwd=project) as agent:

        async def sightings():
            assert run(["export", str(exported), "--overwrite", "--project", str(project)]) == 0
            replies = [
                await agent.do("recall", query="zebra crossing"),
                await agent.do("knowledge_graph", action="traverse", entry=kept, direction="both"),
                await agent.do("knowledge_graph", action="list"),
                await agent.do("read_graph"),
                exported.read_text(),
            ]
            return [doomed in str(reply) or "zebra" in str(reply) for reply in replies]

        doomed = await agent.remember("The zebra job runs at noon", about=["jobs"])
        kept = await agent.remember("The crossing is closed")
        await agent.do("knowledge_graph", action="link", source=doomed, target=kept, rel_type="depends_on")
        assert await sightings() == [True] * 5
        assert run(["forget", doomed, "--project", str(project)]) == 0
        assert await sightings() == [False] * 5


def test_a_key_is_sealed_to_its_end_however_it_is_written_and_a_commit_is_not(vault):
    agent = vault.agent()
    long_token = "ghs" + "_" + ".".join(chars(165) for _ in range(3))
    basic = b64encode(f"app:{password()}".encode()).decode()
    written = {
        "Authorization: Bearer {}": api_key(),
        "Authorization: Token {}": chars(40, HEX),
        "Authorization: Basic {}": basic,
        "postgres://app:{}@db.internal/shop": chars(20),
        "Use {}.": github_token(),
        "Use {}, then push": github_token(),
        "(use {})": long_token,
    }
    for sentence, key in written.items():
        shown = agent.do("show", id=agent.remember(sentence.format(key)))
        assert shown["sealed"] and key[-10:].lower() not in vault.dump(), sentence
    assert agent.do("remember", text=f"Fixed in {chars(40, HEX)}")["level"] == "normal"
