"""A team's start and end of a session, from a linked worktree."""

import json

import pytest
from mcp import MCPError

from tests.mcp_client import mcp_agent
from tests.vault.formats.test_live_git import commit, git, repository_with_worktree

pytestmark = pytest.mark.anyio

STORE = {"location": "project", "context": "shop"}
NAME = "Shop_Project_Current"
LASTING = ["Prod parity is blocked by the deploy script's idempotency bug.", "Tester owns the smoke tests."]


async def test_bootstrap_and_clean_up_from_a_linked_worktree(vault, machine, tmp_path):
    main, linked = repository_with_worktree(tmp_path)
    passing = [f"origin/main is exact SHA {git(main, 'rev-parse', 'HEAD')}", "mergeable=CLEAN"]
    async with mcp_agent(vault.home, "--tools", "aim", cwd=main, name="lead") as lead:
        entities = [
            {"name": NAME, "entityType": "state", "observations": LASTING + passing},
            {"name": "Cart_Task", "entityType": "task", "observations": ["Split the cart module"]},
        ]
        stored = await lead.client.call_tool("aim_memory_store", {"entities": entities, **STORE})
        assert "will go stale" in repr(stored.content)
    head = commit(linked)

    def run(*arguments):
        done = machine.run(*arguments, cwd=linked, env={"LOCKLEAF_HOME": str(vault.home.root)})
        assert done.returncode == 0, done.stderr
        return done.stdout

    async with mcp_agent(vault.home, "--tools", "aim,memory", cwd=linked) as agent:
        stores = await agent.do("aim_memory_list_stores")
        assert stores["current_location"].startswith("project")
        assert "shop" in stores["project_databases"]
        read = await agent.do("aim_memory_get", names=[NAME], **STORE)
        assert read["entities"][0]["observations"] == LASTING + passing

        briefing = await agent.do("briefing")
        assert briefing["git"] == {"branch": "feature/cart", "head": head}
        assert [fact["text"] for fact in briefing["blockers"]] == LASTING[:1]
        facts = briefing["current"][0]["facts"]
        assert {fact["text"] for fact in facts if fact.get("transient")} == set(passing)
        assert not any("contradicted" in fact for fact in facts)

        git(main, "update-ref", "refs/remotes/origin/main", head)
        mark = f"CONTRADICTED by git: origin/main is at {head[:12]}"
        resource = (await agent.client.list_resources()).resources[0]
        assert mark in (await agent.client.read_resource(resource.uri)).contents[0].text
        prompt = await agent.client.get_prompt("briefing", {"budget_tokens": "900", "context": ""})
        assert mark in prompt.messages[0].content.text
        assert mark in run("briefing")
        assert json.loads(run("call", "briefing"))["git"]["head"] == head

        untidy = json.loads(run("tidy", "--json"))
        listed = [fact["text"] for fact in untidy["stale"] + untidy["transient"]]
        assert listed == passing
        deletions = [{"entityName": NAME, "observations": listed}]
        await agent.client.call_tool("aim_memory_remove_facts", {"deletions": deletions, **STORE})
        await agent.client.call_tool("aim_memory_forget", {"entityNames": ["Cart_Task"], **STORE})
        left = (await agent.do("aim_memory_read_all", **STORE))["entities"]
        assert [(entity["name"], entity["observations"]) for entity in left] == [(NAME, LASTING)]
        assert run("tidy").strip() == "Nothing to tidy."
    assert not git(main, "status", "--porcelain") + git(linked, "status", "--porcelain")


async def test_the_resource_and_prompt_follow_roots_and_explain_failures(vault, tmp_path):
    _, linked = repository_with_worktree(tmp_path)
    async with mcp_agent(vault.home, cwd=tmp_path, mode="auto", roots=[linked]) as agent:
        read = await agent.client.read_resource("lockleaf://briefing")
        assert "branch feature/cart" in read.contents[0].text
        with pytest.raises(MCPError, match="invalid: budget_tokens"):
            await agent.client.get_prompt("briefing", {"budget_tokens": "lots"})
        with pytest.raises(MCPError, match="not_found"):
            await agent.client.read_resource("lockleaf://other")
        vault.stop()
        with pytest.raises(MCPError, match="locked"):
            await agent.client.get_prompt("briefing")
