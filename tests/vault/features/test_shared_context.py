import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.credentials import github_token
from tests.mcp_client import mcp_agent
from tests.support import make_project
from vault.errors import ApprovalPending, Conflict, Denied, NotFound, VaultError


def put(agent, value, key="plan", **arguments):
    return agent.do("context.set", key=key, value=value, **arguments)


def got(agent, key="plan", **arguments):
    return agent.do("context.get", key=key, **arguments)


def listed(agent, **arguments):
    return [entry["value"] for entry in agent.do("context.list", **arguments)["entries"]]


def password():
    return github_token()[4:16] + "!7"


async def test_any_json_value_comes_back_through_a_real_client(vault):
    values = [None, False, 0, 1.5, "", "42", '{"a": 1}', [], {"steps": [1, None, {"é": True}]}, 0]
    name = {"namespace": "release", "key": "plan"}
    async with mcp_agent(vault.home, cwd=make_project(vault.folder, "shop")) as agent:
        for version, value in enumerate(values):
            await agent.do("shared_context", action="set", **name, value=value, expected_version=version)
            reply = await agent.do("shared_context", action="get", **name)
            assert (json.dumps(reply["value"]), reply["version"]) == (json.dumps(value), version + 1)
        stale = await agent.failure("shared_context", action="set", **name, value=1, expected_version=3)
        assert stale.startswith("conflict: expected_version: the key is at version 10")
        history = (await agent.do("shared_context", action="history", **name))["history"]
        assert [entry["value"] for entry in history] == values[::-1]
        assert (await agent.do("shared_context", action="list"))["entries"] == history[:1]
        assert (await agent.do("recall", query="release plan steps"))["results"] == []
        assert (await agent.do("recall"))["results"] == []


def test_of_two_writers_from_one_version_one_wins(vault):
    agents = [vault.agent("one"), vault.agent("two")]
    with ThreadPoolExecutor() as pool:
        tries = [pool.submit(put, agent, n, expected_version=0) for n, agent in enumerate(agents)]
    [won] = [attempt.result() for attempt in tries if not isinstance(attempt.exception(), Conflict)]
    vault.restart()
    assert got(vault.agent())["agent"] == ["one", "two"][won["value"]]


def test_namespaces_contexts_and_projects_stay_apart(vault):
    agent, other = vault.agent(), vault.agent(project="blog")
    put(agent, 1), put(agent, 2, namespace="ci"), put(agent, 3, "Plan"), put(agent, 4, context="ops")
    put(agent, 5, location="global")
    assert [got(agent)["value"], got(agent, context="ops")["value"], got(other)["value"]] == [1, 4, 5]
    assert (listed(agent, namespace="ci"), listed(other)) == ([2], [5])
    cursor = agent.do("context.list", limit=2)["next_cursor"]
    assert listed(agent, limit=2) + listed(agent, cursor=cursor) == listed(agent)
    with pytest.raises(NotFound):
        got(other, location="project")


@pytest.mark.parametrize("kind", ["token", "by its key", "declared"])
def test_a_secret_is_sealed_until_a_person_agrees(vault, kind):
    secret, key, level = {
        "token": (github_token(), "deploy", None),
        "by its key": (password(), "db_password", None),
        "declared": ("under the blue pot", "door", "secret"),
    }[kind]
    agent = vault.agent()
    replies = [put(agent, secret, key, level=level), got(agent, key), agent.do("context.history", key=key)]
    assert replies[1]["sealed"]
    assert secret.lower() not in repr(replies).lower() + vault.dump()
    asking = {"id": replies[1]["id"], "reason": "to deploy", "wait_seconds": 0}
    with pytest.raises(ApprovalPending):
        agent.do("reveal", **asking)
    vault.reviewer().approve_next()
    assert agent.do("reveal", **asking)["text"] == secret
    assert not put(agent, None, key, expected_version=1)["sealed"]


def test_what_may_not_be_read_is_not_shown_or_overwritten(vault):
    assert put(vault.agent(), {"owner": "dana@acmeshop.io"})["level"] == "sensitive"
    vault.set_policy("supervisor: {rules: [{agent: intern, level: sensitive, action: deny}]}")
    intern = vault.agent("intern")
    for operation, more in (("get", {}), ("history", {}), ("set", {"value": 1})):
        with pytest.raises(Denied):
            intern.do(f"context.{operation}", key="plan", **more)
    assert intern.do("context.list") == {"entries": [], "withheld": 1, "next_cursor": None}
    vault.clock.advance(days=31)
    with pytest.raises(Denied, match="archived"):
        got(vault.agent())
    assert put(vault.agent(), "anew")["version"] == 2


def test_an_expired_value_does_not_bring_back_an_earlier_one(vault):
    agent = vault.agent()
    put(agent, "old"), put(agent, "lock", ttl="30s")
    vault.clock.advance(minutes=1)
    agent.do("gc")
    with pytest.raises(NotFound):
        got(agent)
    assert put(agent, "new", expected_version=0)["version"] == 3


def test_a_global_write_is_held_with_its_password_masked(vault):
    vault.set_policy("global_writes: ask")
    agent, secret = vault.agent(), password()
    with pytest.raises(ApprovalPending):
        put(agent, secret, "db_password", location="global")
    assert secret.lower() not in repr(agent.do("approvals.list")).lower() + vault.dump()
    vault.reviewer().approve_next()
    assert got(agent, "db_password")["sealed"]


def test_bad_input_names_its_field_and_stores_nothing(vault):
    agent = vault.agent()
    for arguments, message in [
        ({"key": "plan"}, "invalid: value: is required"),
        ({"key": " ", "value": 1}, "invalid: key: "),
        ({"key": "plan", "value": 1, "expected_version": -1}, "invalid: expected_version: "),
        ({"key": "plan", "value": "x" * 20_000}, "limit: value: "),
        ({"key": github_token(), "value": 1}, "rejected: key: "),
    ]:
        with pytest.raises(VaultError, match=f"^{message}"):
            agent.do("context.set", **arguments)
    assert listed(agent) == []
