"""The rules change between an operation's scan and its write."""

import pytest

from tests.credentials import github_token
from vault.access.call import Call
from vault.errors import Conflict, Rejected
from vault.features import ingest as code_graph
from vault.operations.policy import ReclassifyRequest

TICKET = "quokka-" + "731942"
TEXT = f"The door opens for {TICKET}"
SEAL_TICKETS = "pii_secret_filter: {secret_patterns: [{name: ticket, pattern: 'quokka-[0-9]{6}'}]}"
WRITES = {
    "remember": {"items": [{"text": TEXT, "about": [TICKET]}, {"text": f"{TEXT} too"}]},
    "entities.create": {"entities": [{"name": TICKET, "entityType": "door", "observations": [TEXT]}]},
    "entities.observe": {"observations": [{"entityName": "office", "contents": [TEXT]}]},
    "entities.relate": {"relations": [{"from": "office", "to": TICKET, "relationType": "opens_for"}]},
    "context.set": {"namespace": "office", "key": "door", "value": TICKET},
    "graph.add": {"graph_id": "review", "nodes": [{"type": "finding", "label": TEXT}]},
    "import": {
        "source": "notes.md",
        "entries": [{"line": 1, "heading_line": 1, "text": TEXT}],
    },
}


@pytest.fixture
def after_scan(vault, monkeypatch):
    """Has something done as soon as the next scan has ended, with no sweep to make up for it."""
    monkeypatch.setattr("vault.engine.sweep_step", lambda _: False)
    screen, waiting = Call.screen, []

    def screen_then_act(*arguments):
        screened = screen(*arguments)
        if waiting:
            waiting.pop()()
        return screened

    monkeypatch.setattr(Call, "screen", screen_then_act)
    return waiting.append


def setting(vault, policy):
    return lambda: vault.reviewer().do("policy.set", text=policy)


@pytest.mark.parametrize("operation", WRITES)
def test_a_write_obeys_a_policy_that_came_while_it_was_scanned(vault, after_scan, operation):
    agent = vault.agent()
    agent.do("entities.create", entities=[{"name": "office", "entityType": "place", "observations": []}])
    agent.do("graph.create", graph_id="review")
    after_scan(setting(vault, SEAL_TICKETS))
    reply = agent.do(operation, **WRITES[operation])
    assert "731942" not in vault.dump() + repr(reply)
    assert ("[redacted" if operation == "graph.add" else "[sealed:ticket]") in vault.dump()


def test_the_reply_and_the_names_come_from_the_new_scan_alone(vault, after_scan):
    after_scan(setting(vault, SEAL_TICKETS))
    reply = vault.agent().do("remember", text=TEXT, about=[TICKET])
    assert (reply["level"], reply["status"]) == ("secret", "stored")
    assert "was sealed" in reply["warnings"][0]
    assert vault.sql("SELECT count(*) FROM nodes") == [(2,)]
    assert vault.agent().do("show", id=reply["id"])["about"] == ["[SEALED:ticket]"]


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("edges.link", {"source": TICKET, "target": "office", "rel_type": "depends_on"}),
        ("edges.bulk_link", {"edges": [{"source": TICKET, "target": "office", "rel_type": "depends_on"}]}),
        ("context.set", {"namespace": "office", "key": TICKET, "value": 1}),
    ],
)
def test_what_the_new_rules_refuse_is_refused(vault, after_scan, operation, arguments):
    after_scan(setting(vault, SEAL_TICKETS))
    with pytest.raises(Rejected, match="credential"):
        vault.agent().do(operation, **arguments)
    assert "731942" not in vault.dump()


def test_a_clearance_that_was_withdrawn_meanwhile_does_not_count(vault, after_scan):
    agent, reviewer, token = vault.agent(), vault.reviewer(), github_token()
    cleared = reviewer.reclassify(
        ReclassifyRequest(id=agent.remember(f"The sample is {token}"), level="normal")
    ).id
    after_scan(lambda: reviewer.do("reclassify", id=cleared, level="secret"))
    assert agent.do("remember", text=f"Push with {token}")["level"] == "secret"


def test_an_operation_of_several_commits_goes_on_under_the_new_rules(vault, monkeypatch):
    monkeypatch.setattr("vault.engine.sweep_step", lambda _: False)
    monkeypatch.setattr(code_graph, "_STEPS_AT_ONCE", 1)
    step, before = Call.step, [setting(vault, SEAL_TICKETS), lambda: None]

    def act_then_step(call):
        if before:
            before.pop()()
        return step(call)

    monkeypatch.setattr(Call, "step", act_then_step)
    reply = vault.agent().do("code.store", files=[{"path": "a.py"}, {"path": f"{TICKET}.py"}])
    assert (reply["changed"], len(reply["refused"])) == (["a.py"], 1)
    assert "731942" not in vault.dump()


def test_rules_that_never_stand_still_end_in_a_conflict(vault, after_scan):
    for size in range(100, 110):
        after_scan(setting(vault, f"gc: {{max_size_mb: {size}}}"))
    with pytest.raises(Conflict, match="try again"):
        vault.agent().remember(TEXT)
    assert vault.sql("SELECT count(*) FROM nodes") == [(0,)]
