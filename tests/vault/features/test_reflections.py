import pytest

from tests.support import covers

EPISODES = [
    "The checkout deploy failed because the zebra database migration timed out",
    "Deploy of checkout failed again: the migration locked the orders table",
    "Split the database migration into batches and the checkout deploy succeeded",
    "Rolled back the checkout deploy after a slow migration",
]


def store(agent, texts=EPISODES, **fields):
    return [agent.remember(text, tier="episodic", at="2026-01-05", **fields) for text in texts]


def reflections(agent):
    return agent.do("recall", tier="reflection")["results"]


def test_related_old_episodes_become_one_linked_reflection(vault):
    agent = vault.agent()
    ids = store(agent)
    store(agent, ["Had noodles for lunch"])
    agent.remember("The checkout deploy's migration failed today", tier="episodic")
    assert agent.do("gc", dry_run=True)["reflections"] == 1
    assert not reflections(agent)
    assert agent.do("gc")["consolidated"] == 4
    vault.restart()
    agent = vault.agent()
    assert agent.do("gc")["reflections"] == 0
    [made] = reflections(agent)
    assert all(text in made["text"] for text in EPISODES)
    assert (
        {link["id"] for link in agent.do("show", id=made["id"])["links"]} == {*ids} == {*made["derived_from"]}
    )
    assert len(agent.texts(tier="episodic")) == 6


def test_spaces_are_never_mixed(vault):
    agent = vault.agent()
    store(agent, EPISODES[:2])
    store(agent, EPISODES[2:], context="other")
    assert agent.do("gc")["reflections"] == 0


def test_a_reflection_is_as_restricted_as_its_sources(vault):
    agent = vault.agent()
    store(agent, EPISODES[:1], level="sensitive")
    store(agent, EPISODES[1:])
    agent.do("gc")
    assert reflections(agent)[0]["level"] == "sensitive"
    vault.set_policy("agents: {narrow: {allowed_tiers: [reflection]}}")
    assert not reflections(vault.agent("narrow"))


@pytest.mark.parametrize("end", ["forget", "purge", "seal", "supersede", "ttl", "archive"])
def test_the_words_of_a_source_go_with_it(vault, end):
    agent = vault.agent()
    fields = {"ttl": {"ttl": "1d"}, "archive": {"level": "sensitive"}}.get(end, {})
    [first] = store(agent, EPISODES[:1], **fields)
    store(agent, EPISODES[1:])
    agent.do("gc")
    vault.clock.advance(hours=20)
    assert "zebra" in reflections(agent)[0]["text"]
    {
        "forget": lambda: agent.do("forget", id=first),
        "purge": lambda: vault.reviewer().do("purge", ids=[first]),
        "seal": lambda: vault.reviewer().do("reclassify", id=first, level="secret", title="An outage"),
        "supersede": lambda: agent.remember("It was DNS", supersedes=first),
        "ttl": lambda: vault.clock.advance(hours=5),
        "archive": lambda: vault.clock.advance(days=29, hours=5),
    }[end]()
    assert not reflections(agent)
    agent.do("gc")
    assert "zebra" not in reflections(agent)[0]["text"]
    if end in ("purge", "seal", "ttl"):
        assert "zebra" not in vault.dump()


def test_a_forgotten_reflection_is_not_made_again(vault):
    agent = vault.agent()
    store(agent)
    agent.do("gc")
    agent.do("forget", id=reflections(agent)[0]["id"])
    assert agent.do("gc")["reflections"] == 0
    vault.clock.advance(days=8)
    assert agent.do("gc")["reflections"] == 0


@covers(
    "gc.consolidate", "gc.consolidate_after_days", "gc.consolidate_min_episodes", "gc.consolidate_similarity"
)
@pytest.mark.parametrize(
    "rule",
    [
        "consolidate: false",
        "consolidate_after_days: 90",
        "consolidate_min_episodes: 5",
        "consolidate_similarity: 0.99",
    ],
)
def test_the_policy_decides_what_is_consolidated(vault, rule):
    store(vault.agent())
    assert vault.agent().do("gc", dry_run=True)["reflections"] == 1
    vault.set_policy(f"gc: {{{rule}}}")
    assert vault.agent().do("gc")["reflections"] == 0
