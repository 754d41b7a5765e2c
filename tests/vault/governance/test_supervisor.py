import json
from datetime import timedelta

import pytest

from tests.credentials import github_token
from tests.support import covers
from vault.access.call import Call
from vault.access.callers import caller_for
from vault.errors import ApprovalPending, Denied, NotFound
from vault.features.approvals import rate_limit as flood
from vault.features.approvals.reveal import disclose

HOUR = timedelta(hours=1)


def secret(vault, **fields):
    return vault.agent("writer").remember(f"The bot pushes with {github_token()}", **fields)


def reveal(agent, memory):
    return agent.do("reveal", id=memory, reason="to deploy", wait_seconds=0)


def ask(agent, memory):
    with pytest.raises(ApprovalPending):
        reveal(agent, memory)


def waiting(client):
    return client.do("approvals.list")["approvals"]


def for_command(vault, memory, *command):
    call = Call(vault.services, caller_for(vault.services, vault.identity("coder")))
    return disclose(call, memory, "to deploy", 0, command)


def set_rules(vault, *rules):
    vault.set_policy(json.dumps({"supervisor": {"rules": rules}}))


@covers(
    "supervisor.rules.agent", "supervisor.rules.level", "supervisor.rules.action", "supervisor.rules.reason"
)
def test_the_first_rule_that_matches_decides(vault):
    plain = vault.agent().remember("Salaries are paid monthly")
    private = vault.agent().remember("Salaries rose", level="sensitive")
    set_rules(
        vault,
        {"agent": "CI-main", "action": "allow"},
        {"agent": "ci-*", "level": "restricted", "action": "deny", "reason": "not for robots"},
    )
    assert reveal(vault.agent("ci-main"), private)["text"] == "Salaries rose"
    assert reveal(vault.agent("coder"), private)["text"] == "Salaries rose"
    assert reveal(vault.agent("CI-fork"), plain)["text"] == "Salaries are paid monthly"
    with pytest.raises(Denied, match="^denied: Access denied: not for robots$"):
        reveal(vault.agent("CI-fork"), private)


@covers("supervisor.rules.space")
def test_a_rule_names_a_space_in_several_ways(vault):
    for location, context in [("project", "hr"), ("project", "ops"), ("global", "hr")]:
        vault.agent().remember(f"Note {location} {context}", location=location, context=context)
    left = {
        "SHOP/hr": {"project ops", "global hr"},
        "project/hr": {"project ops", "global hr"},
        "global/h?": {"project hr", "project ops"},
        "hr": {"project ops"},
        "*/hr": {"project ops"},
        "Global": {"project hr", "project ops"},
        "project": {"global hr"},
        "pro*": {"project hr", "project ops", "global hr"},
    }
    set_rules(vault, *({"agent": f"a{n}", "space": space, "action": "deny"} for n, space in enumerate(left)))
    for n, expected in enumerate(left.values()):
        assert {text[5:] for text in vault.agent(f"a{n}").texts("Note", modes=["keyword"])} == expected


def test_no_rule_releases_a_secret(vault):
    memory = secret(vault)
    set_rules(vault, {"level": "secret", "action": "allow"})
    ask(vault.agent(), memory)


def test_ask_withholds_a_readable_memory_until_a_person_agrees(vault):
    memory = vault.agent().remember("Salaries rose", level="sensitive")
    set_rules(vault, {"level": "sensitive", "action": "ask"})
    agent = vault.agent()
    assert agent.texts("Salaries") == []
    ask(agent, memory)
    assert vault.reviewer().approve_next()["kind"] == "sensitive"
    assert reveal(agent, memory)["text"] == "Salaries rose"
    ask(agent, memory)


@covers("data_classification.levels.access")
def test_access_keeps_a_run_graphs_node_to_its_author_and_coordinator(vault):
    memory = vault.put_in_run("Weak login", level="sensitive").id
    assert [reveal(vault.agent(name), memory)["text"] for name in ("scanner", "lead")] == ["Weak login"] * 2
    with pytest.raises(Denied, match="only its author"):
        reveal(vault.agent(), memory)
    vault.set_policy("data_classification: {levels: [{name: sensitive, access: pipeline_agents_only}]}")
    assert reveal(vault.agent(), memory)["text"] == "Weak login"


@covers("supervisor.max_open_requests")
def test_open_requests_are_limited_by_name_and_in_all(vault, monkeypatch):
    first, second = secret(vault), secret(vault)
    vault.set_policy("supervisor: {max_open_requests: 1}")
    monkeypatch.setattr(flood, "MOST_OPEN_REQUESTS", 2)
    agent = vault.agent()
    ask(agent, first)
    ask(agent, first)
    with pytest.raises(Denied, match="this agent has too many open requests"):
        reveal(vault.agent("CODER"), second)
    ask(vault.agent("other"), second)
    with pytest.raises(Denied, match="the queue has too many"):
        reveal(vault.agent("third"), second)
    vault.reviewer().approve_next()
    ask(agent, second)


@covers("supervisor.denial_cooldown_seconds")
def test_a_denied_request_cannot_be_repeated_at_once(vault):
    memory = secret(vault)
    vault.set_policy("supervisor: {denial_cooldown_seconds: 600}")
    agent, reviewer = vault.agent(), vault.reviewer()
    ask(agent, memory)
    reviewer.do("approvals.deny", id=waiting(reviewer)[0]["id"])
    with pytest.raises(Denied, match="Access denied by human approval"):
        reveal(agent, memory)
    vault.clock.advance(seconds=599)
    with pytest.raises(Denied, match="again for 1 s"):
        reveal(vault.agent(), memory)
    with pytest.raises(Denied, match="again for 1 s"):
        for_command(vault, memory, "make")
    vault.clock.advance(seconds=1)
    ask(agent, memory)


@covers("supervisor.request_timeout_minutes")
def test_a_request_lapses_when_the_policy_says(vault):
    memory = secret(vault)
    vault.set_policy("supervisor: {request_timeout_minutes: 2}")
    ask(vault.agent(), memory)
    vault.clock.advance(seconds=119)
    assert len(waiting(vault.agent())) == 1
    vault.clock.advance(seconds=1)
    assert waiting(vault.agent()) == []


def test_a_policy_that_denies_ends_grants_and_requests_for_good(vault):
    granted, asked, reviewer = secret(vault), secret(vault), vault.reviewer()
    ask(vault.agent(), granted)
    reviewer.approve_next(HOUR)
    ask(vault.agent(), asked)
    ask(vault.agent("other"), asked)
    reviewer.do("policy.set", text="supervisor: {rules: [{agent: coder, level: secret, action: deny}]}")
    assert reviewer.do("approvals.grants")["grants"] == []
    (seen,) = waiting(vault.agent())
    assert (seen["agent"], seen["reason"]) == ("other", "(withheld)")
    reviewer.do("policy.set", text="supervisor: {rules: []}")
    ask(vault.agent(), granted)


def test_a_grant_is_listed_and_revoked(vault):
    memory, reviewer = secret(vault), vault.reviewer()
    ask(vault.agent(), memory)
    reviewer.approve_next(HOUR)
    (grant,) = reviewer.do("approvals.grants")["grants"]
    assert (grant["agent"], grant["memory"], grant["expires_at"]) == ("coder", memory, "2026-03-02T10:00:00Z")
    events = vault.reviewer().events()
    reviewer.do("approvals.revoke", id=grant["id"])
    assert next(events).type == "APPROVAL_REVOKED"
    assert reviewer.do("audit", limit=1)["entries"][0]["event"] == "revoked"
    ask(vault.agent(), memory)
    with pytest.raises(NotFound):
        reviewer.do("approvals.revoke", id=grant["id"])


def test_a_grant_for_a_command_covers_nothing_else(vault):
    memory, password = secret(vault), "Tulip-" + "8841-gate"
    command = ("deploy", "--password", password)
    with pytest.raises(ApprovalPending):
        for_command(vault, memory, *command)
    request = vault.reviewer().approve_next(HOUR)
    assert (request["kind"], request["command"][:2]) == ("run", ["deploy", "--password"])
    assert password not in json.dumps(request)
    assert for_command(vault, memory, *command).credentials
    ask(vault.agent(), memory)
    with pytest.raises(ApprovalPending):
        for_command(vault, memory, "env")


def test_an_approval_does_not_lift_pii_redaction(vault):
    token, writer = github_token(), vault.agent("writer")
    sealed = writer.remember(f"ann@acmeshop.io pushes with {token}", tags=["ann@acmeshop.io"])
    private = writer.remember("Write to ann@acmeshop.io")
    vault.set_policy("""
        agents: {coder: {pii_redaction: true}}
        supervisor: {rules: [{level: sensitive, action: ask}]}
    """)
    agent = vault.agent()
    for memory in (private, sealed):
        ask(agent, memory)
        vault.reviewer().approve_next()
        shown = json.dumps(reveal(agent, memory))
        assert "[REDACTED:" in shown
        assert "ann@" not in shown
    assert token in shown
