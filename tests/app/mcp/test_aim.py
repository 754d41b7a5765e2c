import json

from tests.mcp_client import mcp_agent
from tests.repositories import git

TEAM = {"location": "project", "context": "team"}
RULE, STALE = "Tester owns the smoke test", "mergeable=CLEAN"


async def blocks(agent, tool, **arguments):
    result = await agent.client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert result.structured_content is None
    return [block.text for block in result.content]


async def test_a_session_starts_and_cleans_up_from_a_linked_worktree(vault, tmp_path):
    main, linked = tmp_path / "main", tmp_path / "linked"
    main.mkdir()
    git(main, "init")
    git(main, "commit", "--allow-empty", "-m", "First")
    git(main, "worktree", "add", linked)
    entities = [
        {"name": "Roles_Current", "entityType": "state", "observations": [RULE, STALE]},
        {"name": "Task_12", "entityType": "task", "observations": []},
    ]
    links = [{"from": "Task_12", "to": "Roles_Current", "relationType": "changed"}]
    async with mcp_agent(vault.home, "--tools", "aim", cwd=main) as agent:
        stored, warning = await blocks(agent, "aim_memory_store", entities=entities, **TEAM)
        assert stored == json.dumps(entities, indent=2)
        assert "transient" in warning
        assert STALE in warning
        assert await agent.do("aim_memory_link", relations=links, **TEAM) == links

    async with mcp_agent(vault.home, "--tools", "aim", cwd=linked) as agent:
        assert await agent.do("aim_memory_list_stores") == {
            "project_databases": ["team"],
            "global_databases": [],
            "current_location": "project (.aim directory detected)",
        }
        assert await agent.do("aim_memory_get", names=["Roles_Current"], **TEAM) == {
            "entities": [{"type": "entity", **entities[0]}],
            "relations": [],
        }
        assert (await agent.do("aim_memory_search", query="roles"))["entities"] == []
        deletions = [{"entityName": "Roles_Current", "observations": [STALE]}]
        assert await blocks(agent, "aim_memory_remove_facts", deletions=deletions, **TEAM) == [
            "Observations deleted successfully"
        ]
        assert await blocks(agent, "aim_memory_search", query="TA", format="pretty", **TEAM) == [
            f"=== team database ===\n\nENTITIES (2):\n  Roles_Current [state]\n    - {RULE}\n"
            "  Task_12 [task]\n\nRELATIONS (1):\n  Task_12 --changed--> Roles_Current"
        ]
        await blocks(agent, "aim_memory_forget", entityNames=["Task_12", "Roles_Current"], **TEAM)
        assert await blocks(agent, "aim_memory_read_all", format="pretty", **TEAM) == [
            "=== team database ===\n\nENTITIES: (none)\n\nRELATIONS: (none)"
        ]


async def test_outside_a_project_and_with_wrong_arguments(vault, tmp_path):
    async with mcp_agent(vault.home, "--tools", "aim", cwd=tmp_path) as agent:
        loose = {"name": "editor", "observations": "Tabs, never spaces", "note": "unknown"}
        [stored] = await agent.do("aim_memory_store", entities=[loose], unknown=1)
        assert stored["observations"] == ["Tabs, never spaces"]
        stores = await agent.do("aim_memory_list_stores")
        assert list(stores.values()) == [[], ["default"], "global (no project detected)"]

        async def refusal(**arguments):
            return await agent.failure("aim_memory_read_all", **arguments)

        assert await refusal(location="project") == "No project detected - cannot use project location"
        assert (await refusal(context="../x")).startswith("Invalid context: must not contain path")
        assert (await refusal(context="a b")).startswith("Invalid context: only letters")
        missing = [{"entityName": "ghost", "contents": ["Never stored"]}]
        assert (
            await agent.failure("aim_memory_add_facts", observations=missing)
            == "Entity with name ghost not found"
        )
        assert await agent.failure("aim_memory_search") == "invalid: query: is required"
