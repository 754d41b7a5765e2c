from dataclasses import replace

import pytest

from tests.credentials import github_token
from vault.errors import Invalid, NotFound
from vault.graph.merge import fold


def test_a_skill_keeps_its_steps_and_counts_outcomes_by_text_or_id(vault):
    agent = vault.agent()
    skill = agent.remember("Cut a release", steps="1. Tag it, signed\n2. Run twine", about=["shop"], ttl="9d")
    assert agent.remember("cut a release.", outcome="success") == skill
    vault.agent("other").do("remember", id=skill, outcome="Failed")
    vault.restart()
    agent = vault.agent()
    assert agent.do("remember", id=skill, outcome="success")["record"] == {"successes": 2, "failures": 1}
    [found] = agent.do("recall", query="twine", modes=["keyword"])["results"]
    assert (found["tier"], found["steps"]) == ("procedural", ["Tag it, signed", "Run twine"])
    assert found["record"] == {"successes": 2, "failures": 1}
    assert agent.do("show", id=skill)["ttl_at"]


def test_tries_on_two_replicas_add_up(vault):
    agent = vault.agent()
    skill = agent.remember("Cut a release", tier="procedural", metadata={"steps": ["Tag"]})
    for _ in range(2):
        agent.do("remember", id=skill, outcome="success")
    with vault.services.db.transaction():
        added, ours, theirs = vault.services.graph.log.of([skill])
    assert len(theirs.body["successes"]) == 1
    concurrent = replace(theirs, stamp=ours.stamp, replica="other")
    assert len(fold([concurrent, ours, added, concurrent])["successes"]) == 2
    assert agent.do("show", id=skill)["steps"] == ["Tag"]


@pytest.mark.parametrize("winner", [0, 1])
def test_a_skill_that_works_outranks_one_that_fails(vault, winner):
    agent = vault.agent()
    skills = [agent.remember(f"Deploy the shop with {tool}", tier="procedural") for tool in ("helm", "rsync")]
    agent.do("remember", id=skills[winner], outcome="success")
    agent.do("remember", id=skills[1 - winner], outcome="failure")
    assert agent.do("recall", query="deploy the shop")["results"][0]["id"] == skills[winner]


def test_a_credential_in_a_step_is_sealed_and_the_skill_still_counts(vault):
    agent, token = vault.agent(), github_token()
    stored = agent.do("remember", text="Publish", steps=[f"Log in with {token}", "Push"])
    assert stored["level"] == "secret"
    assert agent.remember("Publish", outcome="success") == stored["id"]
    assert agent.do("show", id=stored["id"])["steps"][1] == "Push"
    assert token.lower() not in vault.dump()


def test_outcomes_that_make_no_sense_are_refused(vault):
    agent = vault.agent()
    fact, skill = agent.remember("A fact"), agent.remember("A skill", steps=["One"])
    for arguments in (
        {"id": fact, "outcome": "success"},
        {"id": skill},
        {"id": skill, "outcome": "maybe"},
        {"id": skill, "outcome": "success", "text": "Another"},
        {"text": "A", "tier": "episodic", "steps": ["One"]},
    ):
        with pytest.raises(Invalid):
            agent.do("remember", **arguments)
    with pytest.raises(NotFound):
        vault.agent("coder", "blog").do("remember", id=skill, outcome="success")


def test_tier_session_and_time_apply_before_the_cut_and_no_tier_stands_in(vault):
    agent, query = vault.agent(), "the deploy failed"
    agent.do("remember", items=[{"text": f"The deploy failed {n}"} for n in range(130)])
    wanted = {
        "The deploy failed over full disks": ({"tier": "episodic"}, {"tier": "episodic"}),
        "The deploy failed over full queues": ({"session": "s1"}, {"session": "s1"}),
        "The deploy failed over full ports": ({"at": "2020-01-01"}, {"until": "2021-01-01"}),
        "The deploy failed over full caches": ({"at": "2027-01-01"}, {"since": "2026-12-01"}),
    }
    for text, (fields, _) in wanted.items():
        agent.remember(text, **fields)
    vault.services.indexes.semantic.catch_up()
    for text, (_, only) in wanted.items():
        assert agent.texts(query, limit=1, **only) == agent.texts(limit=1, **only) == [text]
    for tier in ("reflection", "graph", "procedural"):
        assert agent.texts(query, tier=tier) == agent.texts(tier=tier) == []
