"""Two replicas change a level or the policy before either has heard of the other."""

import pytest

from tests.vault.maintenance.support import problems_in
from vault.errors import Conflict
from vault.operations.policy import SET_POLICY

DENY = "supervisor: {rules: [{agent: guest, action: deny}]}"
RULE = "data_classification: {classification_rules: [{match: {type: fact}, auto_classify: normal}]}"


def give(level):
    return lambda replica, memory: replica.reviewer().do("reclassify", id=memory, level=level)


def by_rule(replica, memory):
    replica.reviewer().do("policy.set", text=RULE)


def by_repeat(replica, memory):
    replica.coder.remember("Salaries rose", level="sensitive")


def down_and_up(replica, memory):
    give("normal")(replica, memory)
    give("sensitive")(replica, memory)


@pytest.mark.parametrize("later", [0, 1])
@pytest.mark.parametrize(
    ("start", "first", "second", "end"),
    [
        ("public", give("sensitive"), give("normal"), "sensitive"),
        ("public", give("sensitive"), by_rule, "sensitive"),
        ("normal", give("sensitive"), give("public"), "sensitive"),
        ("normal", by_repeat, give("public"), "sensitive"),
        ("sensitive", give("normal"), give("public"), "normal"),
        ("sensitive", down_and_up, give("public"), "sensitive"),
    ],
)
def test_the_stricter_level_wins_until_the_reviewer_has_seen_it(
    replicas, pair, start, first, second, end, later
):
    memory = pair[0].coder.remember("Salaries rose", level=start)
    replicas.settle(1)
    pair[later].clock.advance(minutes=1)
    first(pair[0], memory)
    second(pair[1], memory)
    assert [state["problems"] for state in replicas.settle()] == [[], []]
    assert [replica.coder.do("show", id=memory)["level"] for replica in pair] == [end, end]
    give("public")(pair[0], memory)
    replicas.settle(1)
    assert [replica.coder.do("show", id=memory)["level"] for replica in pair] == ["public", "public"]
    assert [problems_in(replica.services) for replica in pair] == [[], []]


def test_edits_of_different_keys_all_hold(replicas, pair):
    laptop, desktop = pair
    laptop.reviewer().do("policy.set", text="agents: {a.b: {}, old: {}}")
    replicas.settle(1)
    laptop.reviewer().do(
        "policy.set",
        text=f"{DENY}\nagents: {{a.b: {{pii_redaction: true}}, old: null}}\n"
        "data_classification: {levels: [{name: normal, retention_days: 10}]}",
    )
    desktop.clock.advance(minutes=1)
    desktop.reviewer().do(
        "policy.set",
        text="gc: {interval_minutes: 5}\nagents: {a.b: {max_retention_days: 3}}\n"
        "data_classification: {levels: [{name: public, retention_days: 20}]}",
    )
    assert [(state["problems"], state["conflicts"]) for state in replicas.settle()] == [([], [])] * 2
    policy = laptop.services.policy
    assert policy == desktop.services.policy == replicas.add().services.policy
    assert ([rule.agent for rule in policy.supervisor.rules], policy.gc.interval_minutes) == (["guest"], 5)
    assert {name: (r.pii_redaction, r.max_retention_days) for name, r in policy.agents.items()} == {
        "a.b": (True, 3)
    }
    assert [row.max_retention_days for row in policy.temporal_retention.policies] == [20, 10, 30, 30]


def test_edits_of_one_key_are_reported_on_both_until_the_reviewer_sets_the_policy(replicas, pair):
    laptop, desktop = pair
    laptop.reviewer().do("policy.set", text=DENY)
    desktop.clock.advance(minutes=1)
    for name in ("visitor", "stranger"):
        desktop.reviewer().do("policy.set", text=DENY.replace("guest", name))
    assert [state["conflicts"] for state in replicas.settle()] == [["supervisor.rules"]] * 2
    for replica in pair:
        assert [rule.agent for rule in replica.services.policy.supervisor.rules] == ["stranger"]
        assert "two machines changed supervisor.rules" in replica.coder.do("status")["problems"][0]
    assert laptop.reviewer().do("policy.set", text=DENY.replace("guest", "stranger"))["changed"] == []
    replicas.settle(1)
    assert [replica.coder.do("status")["problems"] for replica in pair] == [[], []]


def test_a_policy_that_changes_while_an_edit_is_signed_is_not_overwritten(vault, monkeypatch):
    reviewer, other = vault.reviewer(), vault.reviewer()
    exchange = reviewer.exchange

    def overtaken(message):
        if message["op"] == SET_POLICY.name:
            other.do("policy.set", text="global_writes: deny")
        return exchange(message)

    monkeypatch.setattr(reviewer, "exchange", overtaken)
    with pytest.raises(Conflict, match="Try again"):
        reviewer.do("policy.set", text="global_writes: ask")
    assert vault.services.policy.global_writes == "deny"
