"""What becomes of a request while it waits."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.credentials import github_token
from tests.support import wait_for
from tests.vault.features.runs.findings.support import GRAPH, finding, make_graph
from vault.errors import ApprovalPending


def waiting(reviewer):
    return reviewer.do("approvals.list")["approvals"]


def test_a_policy_edit_ends_a_named_runs_request_only_if_it_denies_it(vault):
    rule = "supervisor: {rules: [{level: sensitive, action: %s}]}"
    reviewer, lead = vault.reviewer(), vault.agent("lead", run="nightly")
    make_graph(lead, finding("Leak", classification="restricted"))
    [node] = lead.do("graph.select", graph_id=GRAPH, query={"where": {"type": "finding"}})["results"]
    reviewer.do("policy.set", text=rule % "ask")
    with pytest.raises(ApprovalPending):
        lead.do("reveal", id=node["node"]["id"], reason="to triage", wait_seconds=0)

    reviewer.do("policy.set", text="gc: {interval_minutes: 7}")
    assert len(waiting(reviewer)) == 1
    reviewer.do("policy.set", text=rule % "deny")
    assert waiting(reviewer) == []


def test_a_client_that_dies_is_marked_until_its_ticket_comes_back(vault):
    reviewer, agent = vault.reviewer(), vault.agent()
    secret = agent.remember(f"Push with {github_token()}")
    events = vault.reviewer().events()
    with ThreadPoolExecutor() as pool:
        pool.submit(agent.do, "reveal", id=secret, reason="to deploy", wait_seconds=60)
        assert "gone" not in wait_for(lambda: waiting(reviewer))[0]
        agent.close()
    wait_for(lambda: waiting(reviewer)[0].get("gone"))
    assert next(event for event in events if event.type == "APPROVAL_CHANGED").details["gone"]

    again = vault.agent(ticket=agent.identity.ticket)
    with pytest.raises(ApprovalPending):
        again.do("reveal", id=secret, reason="to deploy", wait_seconds=0)
    again.close()
    wait_for(lambda: not any(sessions for _, sessions, _ in vault.services.presence.seen()))
    assert "gone" not in waiting(reviewer)[0]
