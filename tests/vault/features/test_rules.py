import json
from datetime import timedelta

import pytest

from tests.credentials import github_token
from vault.access.call import Call
from vault.access.callers import caller_for
from vault.errors import ApprovalPending, Conflict, Denied, Invalid
from vault.features.rules.rulebook import Rulebook

RULE, OTHER = "Never push to main", "Never push to main or to a release branch"


def briefed(agent, **arguments):
    return [rule["text"] for rule in agent.do("briefing", **arguments)["rules"]]


def confirmed(vault, text=RULE, **arguments):
    rule = vault.agent().remember(text, always=True, **arguments)
    vault.reviewer().do("rules.confirm", ids=[rule])
    return rule


def test_a_projects_rule_heads_every_briefing_and_is_in_no_other_section(vault):
    agent = vault.agent()
    assert agent.do("briefing")["rules"] == []
    agent.remember("Blocker: the certificate")
    agent.remember(RULE, always=True, context="git")
    for reply in (agent.do("briefing"), agent.do("briefing"), agent.do("briefing", context="default")):
        assert next(iter(reply)) == "rules"
        assert json.dumps(reply).count(RULE) == 1
    text = agent.do("hook")["text"]
    assert text.index(f"Rules:\n- {RULE}") < text.index("Blockers:")
    assert briefed(vault.agent(project="blog")) == []
    assert agent.do("status")["rules"] == {"in_force": 1, "unconfirmed": 1, "waiting": 0, "left_out": 0}


def test_a_later_briefing_has_all_that_the_first_had(vault):
    agent = vault.agent()
    important = [f"Ask before any git push --force to remote {n}" for n in range(5)]
    agent.do("remember", items=[{"text": text} for text in important], location="global", importance=1)
    kinds = ("Blocker: part {} is broken", "Prefer tool{} over make", "Service {} has an owner")
    agent.do("remember", items=[{"text": kind.format(n)} for kind in kinds for n in range(60)])
    first, second = agent.do("briefing"), agent.do("briefing")
    assert {fact["text"] for fact in second["recent"]} >= {*important}
    assert len(second["recent"]) == len(first["recent"])


@pytest.mark.parametrize("was_a_memory", [False, True])
def test_an_agents_global_rule_is_in_no_briefing_until_confirmed(vault, was_a_memory):
    agent = vault.agent()
    agent.do("briefing")
    if was_a_memory:
        agent.remember(RULE, location="global")
    rule = agent.remember(RULE, location="global", always=True, importance=1)
    assert RULE not in json.dumps(agent.do("briefing")) + agent.do("hook")["text"]
    [listed] = agent.do("rules.list")["rules"]
    assert listed == {"id": rule, "text": RULE, "location": "global", "paths": [], "by": "coder"} | {
        "confirmed": False,
        "in_force": False,
    }
    with pytest.raises(Denied):
        agent.do("rules.confirm", ids=[rule])
    vault.reviewer().do("rules.confirm", ids=[rule])
    assert briefed(vault.agent(project="blog")) == [RULE]


def test_only_a_standing_rule_can_be_confirmed(vault):
    agent = vault.agent()
    old = agent.remember(RULE, always=True)
    agent.remember(OTHER, supersedes=old)
    for memory in (old, agent.remember("Staging is in Dublin")):
        with pytest.raises(Conflict):
            vault.reviewer().do("rules.confirm", ids=[memory])


@pytest.mark.parametrize("location", ["project", "global"])
@pytest.mark.parametrize("kind", ["supersedes", "ttl", "forget", "paths", "level", "revert", "unobserve"])
def test_an_agents_change_to_a_confirmed_rule_waits(vault, kind, location):
    same = {"location": location, "about": ["git"]}
    earlier = vault.agent().remember("Push anywhere", **same)
    rule = confirmed(vault, supersedes=earlier, **same)
    deletions = [{"entityName": "git", "observations": [RULE]}]
    operation, arguments, after = {
        "supersedes": ("remember", {"text": OTHER, "supersedes": rule, "always": True}, [OTHER]),
        "ttl": ("remember", {"text": OTHER, "supersedes": rule, "always": True, "ttl": "1h"}, [OTHER]),
        "forget": ("forget", {"id": rule}, []),
        "paths": ("remember", {"text": RULE, "paths": ["docs/**"], **same}, [RULE]),
        "level": ("remember", {"text": RULE, "level": "sensitive", **same}, [RULE]),
        "revert": ("revert", {"id": rule}, []),
        "unobserve": ("entities.unobserve", {"deletions": deletions, "location": location}, []),
    }[kind]
    before = vault.agent().do("rules.list")
    with pytest.raises(ApprovalPending, match="a change to a confirmed rule"):
        vault.agent().do(operation, **arguments)
    assert vault.agent().do("rules.list") == before
    vault.reviewer().approve_next()
    assert briefed(vault.agent()) == after
    assert all(rule["confirmed"] for rule in vault.agent().do("rules.list")["rules"])


def test_a_plain_repeat_needs_nobody_and_a_grant_covers_no_change(vault):
    rule = confirmed(vault, location="global")
    assert vault.agent("other").remember(RULE, location="global", ttl="1s") == rule
    vault.clock.advance(minutes=1)
    assert briefed(vault.agent()) == [RULE]
    vault.set_policy("global_writes: ask")
    with pytest.raises(ApprovalPending):
        vault.agent().remember("Editors use tabs", location="global")
    vault.reviewer().approve_next(timedelta(hours=1))
    with pytest.raises(ApprovalPending, match="confirmed rule"):
        vault.agent().do("forget", id=rule)


def test_a_rule_does_not_go_dormant_but_only_a_person_stops_its_archiving(vault):
    agent = vault.agent()
    rule = agent.remember(RULE, always=True)
    agent.remember("Salaries stay out of the logs", always=True, level="sensitive")
    confirmed(vault, "Layoffs stay out of the logs", level="sensitive")
    vault.clock.advance(days=3000)
    assert briefed(vault.agent()) == ["Layoffs stay out of the logs", RULE]
    assert "dormant" not in vault.agent().do("show", id=rule)


def test_both_are_told_of_rules_that_do_not_fit(vault):
    agent = vault.agent()
    agent.do("remember", items=[{"text": f"Rule {n}: " + "word " * 60} for n in range(40)], always=True)
    confirmed(vault)
    reply = agent.do("briefing")
    assert reply["rules"][0]["text"] == RULE
    assert len(json.dumps(reply, separators=(",", ":"))) <= 8000
    missing = 41 - len(reply["rules"])
    assert reply["left_out"]["rules"] == agent.do("status")["rules"]["left_out"] == missing > 0
    assert sum("left_out" in rule for rule in agent.do("rules.list")["rules"]) == missing
    assert agent.do("hook")["text"].startswith("SOME RULES DID NOT FIT")
    enough = int(reply["warnings"][0].rstrip(".").split()[-1])
    assert len(briefed(agent, budget_tokens=enough)) == 41


@pytest.mark.parametrize(
    ("paths", "path", "applies"),
    [
        ("*.sql", "db/001.sql", True),
        ("src/**/*.{ts,tsx}, docs/", "src/ui/cart.tsx", True),
        ("src/**/*.{ts,tsx}, docs/", "docs/a/b.md", True),
        ("src/**/*.{ts,tsx}", "lib/cart.ts", False),
        (["./api/*.py", "!api/test_*.py"], "api/pay.py", True),
        (["./api/*.py", "!api/test_*.py"], "api/test_pay.py", False),
    ],
)
def test_the_rules_for_a_file(vault, paths, path, applies):
    vault.agent().remember("Keep it short", paths=paths)
    vault.agent().remember("Waits", paths=paths, location="global")
    vault.agent().remember(RULE, always=True)
    call = Call(vault.services, caller_for(vault.services, vault.identity("coder")))
    with call.db.reading():
        assert [rule.text for rule in Rulebook(call).for_file(path)] == ["Keep it short"] * applies
    assert briefed(vault.agent()) == [RULE, "Keep it short"]


def test_globs_are_screened(vault):
    token = github_token()
    assert vault.agent().do("remember", text=RULE, paths=[f"keys/{token}"])["level"] == "secret"
    assert token.lower() not in vault.dump()


@pytest.mark.parametrize(
    ("title", "text", "is_preference"),
    [
        ("Changelog > 8.1.0", "Do not set options twice", False),
        ("Version 2.0 (2024-01-02)", "Never close the socket twice", False),
        ("[1.4.2] - 2023-05-01 > Fixed", "Avoid a crash on empty input", False),
        (None, "Don't strip trailing commas (#4164)", False),
        (None, "## v3.1\n### Parser\n- Always use the new parser", False),
        (None, "## v3.1\n- Faster\n## Style\n- Always use tabs", True),
        ("1.2 Style", "Do not set options twice", True),
        ("Python 3.12", "Prefer tomllib over tomli", True),
        ("Contributing > Changelog", "Never edit it by hand", True),
        ("Making changes", "Never edit the changelog", True),
    ],
)
def test_changelog_lines_are_not_preferences(vault, title, text, is_preference):
    vault.agent().remember(text, title=title)
    assert bool(vault.agent().do("preferences")["preferences"]) == is_preference


def test_a_correction_stays_a_rule_unless_it_says_otherwise(vault):
    agent = vault.agent()
    new = agent.remember(OTHER, supersedes=agent.remember(RULE, paths=["*.sh"]))
    assert [(rule["text"], rule["paths"]) for rule in agent.do("briefing")["rules"]] == [(OTHER, ["*.sh"])]
    plain = agent.remember(RULE, supersedes=agent.remember(RULE, always=True), always=False)
    assert [rule["id"] for rule in agent.do("briefing")["rules"]] == [new] != [plain]


def test_the_writer_is_told_what_is_amiss_and_the_reviewers_own_rule_is_confirmed(vault):
    with pytest.raises(Invalid, match="paths: holds a glob"):
        vault.agent().remember(RULE, paths=["src\\"])
    assert (
        "rules confirm"
        in vault.agent().do("remember", text=RULE, always=True, location="global")["warnings"][0]
    )
    vault.reviewer().remember(OTHER, always=True, location="global")
    assert briefed(vault.agent()) == [OTHER]


def test_a_stored_memory_that_replaces_a_rule_becomes_one(vault):
    rule, new = confirmed(vault, paths=["*.sh"]), vault.agent().remember(OTHER)
    with pytest.raises(ApprovalPending):
        vault.agent().do("remember", id=new, supersedes=rule)
    [request] = vault.reviewer().do("approvals.list")["approvals"]
    assert f"text: {OTHER}" in vault.reviewer().examine(request["id"])[1].stub
    vault.reviewer().approve_next()
    [listed] = vault.agent().do("rules.list")["rules"]
    assert (listed["id"], listed["paths"], listed["confirmed"]) == (new, ["*.sh"], True)
