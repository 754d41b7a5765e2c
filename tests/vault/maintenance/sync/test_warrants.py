import pytest

from tests.support import wait_for
from vault.access.call import Call
from vault.errors import ApprovalPending
from vault.model.caller import KEEPER, Caller
from vault.model.policy_change import PolicyEdit
from vault.model.vocabulary import Level
from vault.storage.changes import Warrant

PATTERN = "pii_secret_filter: {secret_patterns: [{name: ticket, pattern: 'quokka-[0-9]{6}'}]}"


def test_what_the_reviewer_signed_holds_everywhere(replicas, pair):
    laptop, desktop = pair
    memory = laptop.coder.remember("Write to ops@acmeshop.io for access")
    laptop.set_policy("global_writes: deny")
    laptop.set_policy("gc: {interval_minutes: 5}")
    reviewer = laptop.reviewer()
    reviewer.do("reclassify", id=memory, level="normal")
    reviewer.do("retention.extend", ids=[memory], by="30d")
    reviewer.do("retention.pin", ids=[memory])
    assert [state["problems"] for state in replicas.settle()] == [[], []]
    for replica in (desktop, replicas.add()):
        wait_for(
            lambda services=replica.services: services.governance.sweep.is_done(
                services.classifier.fingerprint
            )
        )
        shown = replica.coder.do("show", id=memory)
        assert (shown["level"], shown["pinned"]) == ("normal", True)
        assert replica.services.policy == laptop.services.policy


def test_muting_holds_everywhere_and_can_be_taken_back_anywhere(replicas, pair):
    laptop, desktop = pair
    memory = laptop.coder.remember("Deploys go out on Tuesday")
    laptop.reviewer().do("injections.mute", ids=[memory])
    assert [state["problems"] for state in replicas.settle()] == [[], []]
    [entry] = desktop.reviewer().do("feed")["entries"]
    assert (entry["kind"], entry["items"][0]["muted"]) == ("muted", True)
    desktop.reviewer().do("injections.unmute", ids=[memory])
    assert [state["problems"] for state in replicas.settle()] == [[], []]
    assert "muted" not in laptop.coder.do("show", id=memory)
    assert laptop.reviewer().do("feed", kinds=["muted"])["entries"] == []


def test_a_confirmed_rule_and_its_approved_correction_hold_everywhere(replicas, pair):
    laptop, desktop = pair
    rule = laptop.coder.remember("Never push to main", always=True, location="global")
    laptop.reviewer().do("rules.confirm", ids=[rule])
    replicas.settle()
    with pytest.raises(ApprovalPending):
        desktop.coder.remember("Never push to trunk", always=True, supersedes=rule)
    desktop.reviewer().approve_next()
    assert [state["problems"] for state in replicas.settle()] == [[], []]
    assert [rule["text"] for rule in laptop.coder.do("briefing")["rules"]] == ["Never push to trunk"]


def test_a_verdict_of_the_inbox_holds_everywhere(replicas, pair):
    laptop, desktop = pair
    old = laptop.coder.remember("The API listens on port 8080")
    new = laptop.coder.remember("The API now listens on port 9090")
    laptop.reviewer().do("inbox.uphold", ids=[old], evidence=[[new]])
    assert [state["problems"] for state in replicas.settle()] == [[], []]
    assert desktop.reviewer().do("inbox.doubts")["disputes"] == []


def test_what_was_written_under_an_older_policy_is_not_served_under_the_new(pair):
    laptop, desktop = pair
    laptop.set_policy(PATTERN)
    desktop.coder.remember("The ticket is quokka-123456")
    desktop.engine.sync.exchange()
    laptop.sync()
    assert "123456" not in str(laptop.texts())
    assert "123456" not in wait_for(laptop.texts)[0]


ASK = PolicyEdit(path=("global_writes",), was="deny", value="ask")
FORGERIES = {
    "pin": lambda call, node: call.write.override(node, "pinned", pinned=True),
    "confirm": lambda call, node: call.write.override(node, "confirmed", confirmed=True),
    "uphold": lambda call, node: call.write.override(node, "upheld", upheld=[node.id]),
    "lower": lambda call, node: call.write.set_level(node, Level.PUBLIC),
    "lower as format 1 did": lambda call, node: call.write.update(node, "reclassified", level="public"),
    "policy": lambda call, node: call.governance.policies.save(call.author, [ASK]),
    "policy as format 1 set it": lambda call, node: call.graph.log.append(
        call.author, "policy", "policy", "add", {"settings": {"global_writes": "ask"}}
    ),
}


@pytest.mark.parametrize("borrowed", [False, True], ids=["unsigned", "under another order"])
@pytest.mark.parametrize("forgery", FORGERIES)
def test_the_everyday_key_alone_can_order_none_of_it(replicas, pair, forgery, borrowed):
    forger, honest = pair
    memory = forger.coder.remember("Salaries rose", level="sensitive")
    forger.set_policy("global_writes: deny")
    replicas.settle()
    warrant = Warrant(*forger.sql("SELECT statement, signature FROM warrants")[0]) if borrowed else None
    with forger.services.db.transaction():
        FORGERIES[forgery](
            Call(forger.services, Caller("reviewer", is_reviewer=True), warrant),
            forger.services.graph.nodes.get(memory),
        )
    forger.sync()
    assert "lack the reviewer's signature" in honest.sync()["problems"][0]
    shown = honest.coder.do("show", id=memory)
    assert (shown["level"], shown["pinned"], honest.services.policy.global_writes) == (
        "sensitive",
        False,
        "deny",
    )


def test_an_unsigned_purge_only_forgets(replicas, pair):
    forger, honest = pair
    memory = forger.coder.remember("Salaries rose")
    replicas.settle()
    with forger.services.db.transaction():
        Call(forger.services, KEEPER).write.purge(forger.services.graph.nodes.get(memory), "reviewer")
    replicas.settle()
    honest.coder.do("undo", id=memory)
    assert honest.texts() == ["Salaries rose"]
