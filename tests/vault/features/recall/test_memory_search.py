import pytest

from app.mcp.tools import find_tool
from tests.credentials import github_token
from vault.errors import ApprovalPending, Denied


def search(agent, query, **arguments):
    reply = agent.call_raw(
        find_tool("memory_search").operation, {"query": query, "wait_seconds": 0, **arguments}
    )
    return [result["text"] for result in reply["results"]]


def test_a_matching_secret_comes_back_whole_once_and_a_refusal_fails_the_call(vault):
    agent, reviewer, text = vault.agent(), vault.reviewer(), f"The release token is {github_token()}"
    agent.remember(text)
    agent.remember("A release goes out on Monday")
    with pytest.raises(ApprovalPending, match="Human approval required for SECRET memory access"):
        search(agent, "release token")
    assert reviewer.approve_next()["reason"] == "memory_search for: release token"
    assert search(agent, "release token") == [text, "A release goes out on Monday"]
    with pytest.raises(ApprovalPending):
        search(agent, "release token")
    reviewer.do("approvals.deny", id=reviewer.do("approvals.list")["approvals"][0]["id"])
    with pytest.raises(Denied, match="^denied: Access denied by human approval"):
        search(agent, "release token")


@pytest.mark.parametrize("query", ["staging port", "how do we deploy?", "lunch", "xylophone"])
def test_a_weak_neighbour_or_a_sealed_word_asks_nobody(vault, query):
    agent = vault.agent()
    agent.remember("xylophone", level="secret", title="Staging database password")
    agent.remember("Staging listens on port 8443")
    assert set(search(agent, query)) <= {"Staging listens on port 8443"}


def test_tiers_and_sessions_are_never_substituted(vault):
    agent = vault.agent()
    agent.remember("Deploys need a review", session="a")
    agent.remember("Deploys go better in daylight", tier="reflection", session="b")
    assert search(agent, "deploys", tier="reflection") == ["Deploys go better in daylight"]
    assert search(agent, "deploys", tier="graph") == []
    assert search(agent, "deploys", sessionId="a") == search(agent, "deploys", session_id="a")
    assert search(agent, "deploys", sessionId="a") == ["Deploys need a review"]


def test_the_supervisors_refusal_is_an_error_that_cannot_be_used_to_probe(vault):
    vault.agent().remember("The merger closes in June", tier="episodic")
    vault.set_policy("agents: {narrow: {allowed_tiers: [semantic]}}")
    refusals = set()
    for query in ("merger", "picnic"):
        with pytest.raises(Denied, match="Access denied: ") as refusal:
            search(vault.agent("narrow"), query)
        refusals.add(refusal.value.message)
    assert len(refusals) == 1
    with pytest.raises(Denied, match="episodic tier"):
        search(vault.agent("narrow"), "merger", tier="episodic")
