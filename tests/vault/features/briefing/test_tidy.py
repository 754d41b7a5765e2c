from tests.credentials import github_token
from tests.vault.features.briefing.test_briefing import GIT, texts


def settle(agent, command):
    for part in command.split(" && "):
        assert part.startswith("lockleaf forget ")
        agent.do("forget", id=part.split()[-1])


def test_it_changes_nothing_and_its_commands_leave_nothing_to_tidy(vault):
    agent = vault.agent()
    for text in ("main is at c3c3c3c", "PR #7 is green", "The repo uses uv", "the repository uses uv."):
        agent.remember(text)
    disputes = [
        ("Staging listens on port 8443", "Staging listens on port 9443"),
        ("The API uses Redis", "The API does not use Redis"),
        ("Prefer pnpm over npm", "Prefer npm over pnpm"),
        ("DLQ stands for dead letter queue", "DLQ stands for delayed lookup queue"),
        ("Cats sleep indoors", "Pets stay outside"),
    ]
    for pair in disputes:
        first, second = map(agent.remember, pair)
    agent.do("edges.link", source=first, target=second, rel_type="contradicts")
    agent.do(
        "remember", items=[{"text": f"Team {n} has a lead", "about": ["Shop_Current"]} for n in range(23)]
    )
    before = vault.sql("SELECT body, used_at FROM nodes")
    found = agent.do("tidy", git=GIT)
    assert vault.sql("SELECT body, used_at FROM nodes") == before
    assert texts(found["stale"]) == ["main is at c3c3c3c"]
    assert texts(found["transient"]) == ["PR #7 is green"]
    assert texts(found["duplicates"]) == ["the repository uses uv."]
    assert {(pair["older"]["text"], pair["newer"]["text"]) for pair in found["contradictions"]} == set(
        disputes
    )
    assert [(entity["name"], entity["facts"]) for entity in found["overgrown"]] == [("Shop_Current", 23)]
    assert agent.do("tidy", limit=2)["left_out"] == {"contradictions": 3}
    for entries in found.values():
        for entry in entries:
            settle(agent, entry["command"])
    assert not any(agent.do("tidy", git=GIT).values())


def test_lookalikes_are_left_alone(vault):
    agent = vault.agent()
    for name, port in (("api", 80), ("web", 81)):
        agent.remember(f"It listens on port {port}", about=[name])
        agent.remember("It is written in Go", about=[name])
        agent.remember(f"Pushes use {github_token()}")
    agent.remember("CI is red, which blocks the release")
    agent.remember("CI failed again", tier="episodic")
    assert not any(agent.do("tidy").values())


def test_a_dormant_fact_is_stale(vault):
    agent = vault.agent()
    agent.remember("The old office has a fax")
    vault.clock.advance(days=400)
    assert "nobody has used it" in agent.do("tidy")["stale"][0]["why"]
