"""The system's clock is wrong by years for a while, and is then put right."""

import pytest

from tests.credentials import github_token
from vault.errors import ApprovalPending, Denied

YEARS = 5 * 365
each_way = pytest.mark.parametrize("days", [YEARS, -YEARS], ids=["forward", "back"])


@each_way
def test_a_jump_destroys_no_memory_and_no_finding(vault, days):
    agent, reviewer = vault.agent(), vault.reviewer()
    plain = agent.remember("Builds use ninja")
    private = agent.remember("Salaries are reviewed in May", level="sensitive")
    finding = vault.put_in_run("The parser leaks a handle").id
    vault.clock.advance(days=days)
    agent.texts("ninja salaries")
    meanwhile = agent.remember("Staging uses port 8443")
    for _ in range(2):
        reviewer.do("gc")
    vault.clock.advance(days=-days)
    vault.restart()
    agent, reviewer = vault.agent(), vault.reviewer()
    reviewer.do("gc")
    archived = [memory["id"] for memory in reviewer.do("archive.list")["memories"]]
    assert archived == ([private] if days > 0 else [])
    if archived:
        reviewer.do("archive.restore", ids=archived)
    for memory in (plain, private, finding, meanwhile):
        assert reviewer.do("show", id=memory)
    assert agent.texts("ninja")[0] == "Builds use ninja"
    assert agent.texts("staging port")[0] == "Staging uses port 8443"
    assert agent.do("status")["problems"] == []
    for _ in range(2):
        vault.clock.advance(days=20)
        assert agent.texts("salaries")[0] == "Salaries are reviewed in May"


@each_way
def test_a_correction_holds_whichever_of_the_two_had_the_wrong_time(vault, days):
    agent = vault.agent()
    first = agent.remember("Staging uses port 1111")
    vault.clock.advance(days=days)
    second = agent.remember("Staging uses port 2222", supersedes=first)
    assert agent.texts("staging port") == ["Staging uses port 2222"]
    vault.clock.advance(days=-days)
    assert agent.texts("staging port") == ["Staging uses port 2222"]
    agent.remember("Staging uses port 3333", supersedes=second)
    assert agent.texts("staging port") == ["Staging uses port 3333"]


@each_way
def test_a_jump_does_not_lengthen_a_grant(vault, days):
    agent, token = vault.agent(), github_token()
    secret = agent.remember(f"The bot uses {token}")

    def reveal():
        return agent.do("reveal", id=secret, reason="to push", wait_seconds=0)

    with pytest.raises(ApprovalPending):
        reveal()
    vault.reviewer().approve_next("1h")
    assert token in str(reveal()) and token in str(reveal())
    vault.clock.advance(days=days)
    with pytest.raises((ApprovalPending, Denied)):
        reveal()


def test_a_clock_set_back_does_not_open_the_archive(vault):
    agent = vault.agent()
    private = agent.remember("Salaries are reviewed in May", level="sensitive")
    vault.clock.advance(days=40)
    vault.reviewer().do("gc")
    vault.clock.advance(days=-YEARS)
    vault.reviewer().do("gc")
    assert agent.texts("salaries") == []
    with pytest.raises(Denied, match="archived"):
        agent.do("show", id=private)
