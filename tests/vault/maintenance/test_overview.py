import pytest

from vault.errors import Denied
from vault.model.events import EventType


def test_only_a_reviewer_who_asks_hears_agents_come_and_go(vault):
    reviewer = vault.reviewer()
    asked, unasked = vault.reviewer().events(presence=True), vault.reviewer().events()
    nosy = vault.agent("nosy", None).events(presence=True)
    assert next(asked).agent == "nosy"
    first, second = vault.agent("coder"), vault.agent("coder")
    first.do("status")
    second.do("status")
    seen = [(each["name"], each["project"], each["sessions"]) for each in reviewer.do("agents")["agents"]]
    assert seen == [("coder", "shop", 2), ("nosy", None, 1)]
    first.close()
    second.close()
    assert [next(asked).type for _ in range(2)] == [EventType.AGENT_CONNECTED, EventType.AGENT_DISCONNECTED]
    assert [each["sessions"] for each in reviewer.do("agents")["agents"]] == [1, 0]
    reviewer.do("policy.set", text="global_writes: deny")
    assert next(unasked).type == next(nosy).type == EventType.POLICY_CHANGED
    with pytest.raises(Denied):
        vault.agent().do("agents")


def test_an_edit_to_one_of_a_periods_two_keys_wins_and_a_removed_key_returns_to_its_default(vault):
    reviewer = vault.reviewer()
    longer = "{global_writes: ask, data_classification: {levels: [{name: normal, retention_days: 61}]}}"
    reviewer.do("policy.set", text=longer)
    text = reviewer.do("policy.show")["yaml"]
    assert reviewer.do("policy.preview", text=text, edited=True)["changes"] == []
    text = text.replace("max_retention_days: 61", "max_retention_days: 90").replace("global_writes: ask", "")
    changes = reviewer.do("policy.preview", text=text, edited=True)["changes"]
    assert sorted((str(each["old"]), str(each["new"])) for each in changes) == [
        ("61", "90"),
        ("61", "90"),
        ("ask", "allow"),
    ]
    assert reviewer.do("policy.show")["policy"]["global_writes"] == "ask"
