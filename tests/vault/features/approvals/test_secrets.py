import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.credentials import github_token, private_key
from tests.support import wait_for
from vault.crypto.envelope import open_envelope
from vault.crypto.keys import Purpose, ReviewerKeys
from vault.errors import ApprovalPending, Denied, Locked, NotFound, Rejected
from vault.model.approvals import SealedSecret


@pytest.fixture
def token():
    return github_token()


@pytest.fixture
def secret(vault, token):
    return vault.agent("writer").remember(f"The release bot pushes with {token}.")


def reveal(agent, memory, wait=0):
    return agent.do("reveal", id=memory, reason="to cut the release", wait_seconds=wait)["text"]


def ask(agent, memory):
    with pytest.raises(
        ApprovalPending, match="^approval_pending: Human approval required for SECRET memory access"
    ):
        reveal(agent, memory)


def test_recall_shows_a_stub_and_counts_it(vault, secret, token):
    reply = vault.agent().do("recall", query="how does the release bot push?")
    (stub,) = reply["results"]
    assert (stub["text"], stub["level"], stub["sealed"]) == (
        "The release bot pushes with [SEALED:github_token].",
        "secret",
        True,
    )
    assert reply["withheld"] == 1
    assert vault.agent().texts(token[4:], modes=["keyword"]) == []


def test_every_field_is_sealed_and_given_back_whole(vault, token):
    agent = vault.agent()
    fields = {"title": f"t {token}", "about": [token], "tags": [token], "metadata": {"a": [{token: token}]}}
    memory = agent.remember("An ordinary sentence", session=token, **fields)
    assert token[4:].lower() not in vault.dump()
    ask(agent, memory)
    vault.reviewer().approve_next()
    revealed = agent.do("reveal", id=memory, reason="r")
    assert revealed == {"id": memory, "text": "An ordinary sentence", **fields}


def test_a_credential_is_masked_where_it_is_repeated_without_its_cue(vault):
    password = "Tulip-" + "8841-gate"
    memory = vault.agent().remember(
        f"password: {password}", tags=[password], metadata={"note": f"try {password}"}
    )
    assert password not in json.dumps(vault.agent().do("show", id=memory))


def test_a_declared_secret_shows_its_title_alone(vault):
    key = private_key()
    memory = vault.agent().remember(
        key, level="secret", title="Deploy key", tags=["zebra"], metadata={"a": "yak"}
    )
    assert vault.agent().texts("deploy key") == ["Deploy key"]
    assert not [word for word in ("zebra", "yak", "private key") if word in vault.dump()]
    assert vault.reviewer().read_secret(memory).text == key


def test_secrets_are_never_compared_by_value(vault, secret, token):
    again = vault.agent().do("remember", text=f"The release bot pushes with {token}.")
    assert (again["status"], again["id"] == secret) == ("stored", False)


def test_a_waiting_reveal_holds_up_nobody_and_ends_with_the_approval(vault, secret, token):
    agent, reviewer = vault.agent(), vault.reviewer()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(reveal, agent, secret, 60)
        (request,) = wait_for(lambda: reviewer.do("approvals.list")["approvals"])
        assert vault.agent("other").remember("Others go on working")
        assert (request["agent"], request["project"], request["reason"]) == (
            "coder",
            "shop",
            "to cut the release",
        )
        assert reviewer.examine(request["id"])[1].store == "shop/default"
        reviewer.approve_next()
        assert token in waiting.result()
    trail = [
        (entry["event"], entry["agent"])
        for entry in reviewer.do("audit")["entries"]
        if entry["memory"] == secret
    ]
    assert trail == [
        ("stored", "writer"),
        ("sealed", "writer"),
        ("requested", "coder"),
        ("approved", "reviewer"),
        ("disclosed", "coder"),
    ]
    assert token[4:].lower() not in vault.dump()


def test_an_approval_is_for_one_read_of_one_secret_by_the_connection_that_asked(vault, secret, token):
    agent = vault.agent()
    other_secret = agent.remember(f"The docs bot uses {github_token()}")
    ask(agent, secret)
    ask(agent, secret)
    assert agent.do("status")["pending"] == 1
    vault.reviewer().approve_next()
    ask(vault.agent("coder"), secret)
    ask(vault.agent("thief", ticket=agent.identity.ticket), secret)
    ask(agent, other_secret)
    assert token in reveal(agent, secret)
    ask(agent, secret)


def test_an_approval_lapses_if_not_collected(vault, secret):
    agent = vault.agent()
    ask(agent, secret)
    vault.reviewer().approve_next()
    vault.clock.advance(minutes=5)
    ask(agent, secret)


def test_a_timed_approval_covers_that_name_in_that_project_until_it_ends_or_the_vault_locks(vault, token):
    memory = vault.agent().remember(f"Everywhere, push with {token}", location="global")
    ask(vault.agent(), memory)
    vault.reviewer().approve_next(timedelta(minutes=15))
    vault.clock.advance(minutes=14)
    assert token in reveal(vault.agent(), memory)
    assert token in reveal(vault.agent(), memory)
    vault.clock.advance(minutes=1)
    ask(vault.agent(), memory)
    vault.reviewer().approve_next(timedelta(minutes=15))
    ask(vault.agent("other"), memory)
    ask(vault.agent(project="blog"), memory)
    vault.restart()
    ask(vault.agent(), memory)


def test_a_denial_is_an_error_with_the_reviewers_note(vault, secret):
    agent, reviewer = vault.agent(), vault.reviewer()
    ask(agent, secret)
    reviewer.do(
        "approvals.deny", id=reviewer.do("approvals.list")["approvals"][0]["id"], note="not on Fridays"
    )
    with pytest.raises(Denied, match="^denied: Access denied by human approval: not on Fridays$"):
        reveal(agent, secret)


def test_an_unanswered_request_expires(vault, secret):
    ask(vault.agent(), secret)
    reviewer = vault.reviewer()
    (request,) = reviewer.do("approvals.list")["approvals"]
    vault.clock.advance(minutes=30)
    with pytest.raises(NotFound):
        reviewer.examine(request["id"])
    wait_for(lambda: reviewer.do("audit", limit=1)["entries"][0]["event"] == "request_expired")


def test_locking_during_a_wait_is_not_a_yes(vault, secret):
    agent, reviewer = vault.agent(), vault.reviewer()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(reveal, agent, secret, 60)
        wait_for(lambda: reviewer.do("approvals.list")["approvals"])
        vault.keeper.stop()
        with pytest.raises(Locked):
            waiting.result()


def test_a_secret_forgotten_after_its_approval_is_not_handed_over(vault, secret):
    agent = vault.agent()
    ask(agent, secret)
    vault.reviewer().approve_next(timedelta(hours=1))
    agent.do("forget", id=secret)
    with pytest.raises(NotFound):
        reveal(agent, secret)
    agent.do("undo", id=secret)
    ask(agent, secret)


def test_an_agent_cannot_decide(vault, secret):
    agent = vault.agent("reviewer")
    ask(agent, secret)
    (request,) = agent.do("approvals.list")["approvals"]
    for operation, target in [("approvals.approve", request["id"]), ("envelope", secret)]:
        with pytest.raises(Denied, match="only the reviewer"):
            agent.do(operation, id=target)


def test_a_reason_is_masked_and_stays_in_its_project(vault, token):
    memory = vault.agent().remember(f"Everywhere, push with {token}", location="global")
    with pytest.raises(ApprovalPending):
        vault.agent().do("reveal", id=memory, reason=f"is it still {token}?", wait_seconds=0)
    assert (
        vault.agent().do("approvals.list")["approvals"][0]["reason"] == "is it still [SEALED:github_token]?"
    )
    assert vault.agent(project="blog").do("approvals.list")["approvals"][0]["reason"] == "(withheld)"


def test_the_everyday_key_alone_opens_no_secret(vault, secret, token):
    assert token[4:].lower() not in vault.dump()
    sealed = SealedSecret.model_validate(vault.reviewer().do("envelope", id=secret))
    everyday = vault.keyring.everyday
    for raw in [everyday.raw, *(everyday.derive(purpose).raw for purpose in Purpose)]:
        with pytest.raises(Rejected):
            open_envelope(ReviewerKeys(raw * 2), sealed)
    assert token in open_envelope(vault.keyring.reviewer, sealed).text


@pytest.mark.parametrize("swapped", [["envelope"], ["text"], ["envelope", "text"]])
def test_the_reviewer_refuses_a_swapped_envelope_or_stub(vault, secret, swapped):
    agent, reviewer = vault.agent(), vault.reviewer()
    harmless = agent.remember(f"A throw-away test token is {github_token()}")
    ask(agent, harmless)
    (request,) = reviewer.do("approvals.list")["approvals"]
    shown = reviewer.examine(request["id"])[1]
    for field in swapped:
        vault.sql(
            "UPDATE nodes SET body = json_set(body, ?1, (SELECT body ->> ?1 FROM nodes WHERE id = ?2))"
            " WHERE id = ?3",
            f"$.{field}",
            secret,
            harmless,
        )
    with pytest.raises(Rejected, match="not sealed for that memory"):
        reviewer.examine(request["id"])
    with pytest.raises(Rejected):
        reviewer.approve(request["id"], shown, None)
    ask(agent, harmless)


def test_personal_data_makes_a_memory_sensitive_and_each_read_is_audited(vault):
    reply = vault.agent().do("remember", text="Escalate outages to oncall.billing@acmeshop.io")
    assert reply["level"] == "sensitive"
    assert vault.agent("reader").texts("outages") == ["Escalate outages to oncall.billing@acmeshop.io"]
    last = vault.reviewer().do("audit", limit=1)["entries"][0]
    assert (last["event"], last["agent"], last["memory"]) == ("read", "reader", reply["id"])


def test_revealing_what_is_not_secret_needs_nobody(vault):
    agent = vault.agent()
    assert reveal(agent, agent.remember("Nothing to hide")) == "Nothing to hide"
