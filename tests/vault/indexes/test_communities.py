import json
import threading
from array import array
from itertools import combinations

import pytest

from tests.credentials import github_token
from tests.support import covers, wait_for
from vault.features.recall.paging import tokens_for
from vault.indexes.communities import leiden
from vault.model.events import EventType

DATABASE = [
    "The Postgres database is backed up every night",
    "Postgres replicas lag when the database vacuums",
    "Database migrations run against Postgres before a release",
    "The Postgres connection pool holds twenty connections",
]
STYLES = [
    "Buttons take their colour from the CSS theme",
    "The dark CSS theme uses a grey background colour",
    "CSS fonts and colours are set in the theme file",
]


@pytest.fixture
def agent(vault):
    agent = vault.agent()
    agent.ids = {text: agent.remember(text) for text in DATABASE + STYLES}
    return agent


def groups(agent, **arguments):
    listed = agent.do("communities", members=50, **arguments)["communities"]
    return [{member["text"] for member in community["members"]} for community in listed]


def test_topics_are_found_named_and_summarised_alike_after_a_restart(vault, agent):
    assert groups(agent) == [set(DATABASE), set(STYLES)]
    database, styles = listed = agent.do("communities")["communities"]
    assert "Postgres" in database["name"] and "CSS" in styles["name"]
    assert set(database["summary"].split(" | ")) < set(DATABASE)
    vault.restart()
    assert vault.agent().do("communities")["communities"] == listed
    assert groups(vault.agent(project="blog")) == []


def test_they_are_found_unasked_once_writes_pause_and_nothing_is_stored(vault, agent):
    assert agent.do("recall", query="postgres backups")["communities"] == []
    before = vault.dump()
    with vault.services.events.subscribe(lambda event: event.type is EventType.COMMUNITY_UPDATED) as events:
        wait_for(lambda: vault.clock.advance(seconds=3) or events.take(0.2))
    assert vault.dump().count("postgres") == before.count("postgres")
    assert agent.do("recall", query="postgres backups")["communities"][0]["size"] == len(DATABASE)


def test_edges_join_unlike_memories_until_they_end(agent):
    pair = ["Marketing bought a list of leads", "A penguin waddles on ice"]
    source, target = map(agent.remember, pair)
    agent.do("edges.link", source=source, target=target, rel_type="elaborates", valid_to="2020-01-01")
    assert set(pair) not in groups(agent)
    agent.do("edges.link", source=source, target=target, rel_type="depends_on")
    assert groups(agent, of=[source]) == [set(pair)]


def test_pages_links_and_lookup(agent):
    agent.do("edges.link", source=agent.ids[DATABASE[0]], target=agent.ids[STYLES[0]], rel_type="depends_on")
    first = agent.do("communities", limit=1)
    second = agent.do("communities", limit=1, cursor=first["next_cursor"])
    assert (first["total"], second["next_cursor"]) == (2, None)
    (database,), (styles,) = first["communities"], second["communities"]
    assert database["links"] == [{"to": styles["id"], "weight": styles["links"][0]["weight"]}]
    asked = agent.ids[STYLES[1]]
    assert agent.do("communities", of=[asked, "unknown"])["community_of"] == {asked: styles["id"]}


def test_the_mode_alone_gives_the_best_hits_community(agent):
    found = agent.texts("nightly backups", modes=["community"])
    assert found[0] == DATABASE[0] and set(found) == set(DATABASE)
    assert agent.texts("a good recipe for banana bread", modes=["community"]) == []


@covers("retrieval.weights.community")
def test_the_weight_scales_the_communitys_part(vault, agent):
    def best(weight):
        vault.set_policy(f"retrieval: {{weights: {{community: {weight}}}}}")
        groups(vault.agent())
        return vault.agent().do("recall", query="postgres backups")["results"][0]

    off, strong = best(0), best(10)
    assert "community" in strong["modes"] and "community" not in off["modes"]
    assert strong["score"] > off["score"]


def test_they_take_only_the_budget_that_results_leave(agent):
    groups(agent)
    full = agent.do("recall", query="postgres")
    cost = sum(
        tokens_for(len(json.dumps(hit, separators=(",", ":"), ensure_ascii=False).encode()))
        for hit in full["results"]
    )
    tight = agent.do("recall", query="postgres", budget_tokens=cost + 10)
    assert full["communities"] and tight["communities"] == []
    assert len(tight["results"]) == len(full["results"])


def test_only_what_the_caller_may_read_now_is_shown(vault, agent):
    token = github_token()
    agent.remember("The Postgres database zzdenied is restored weekly", tier="episodic")
    agent.remember("The Postgres database is owned by zzperson@acmeshop.io")
    agent.remember(f"The Postgres database backup job uses {token}")
    forgotten = agent.remember("The Postgres database zzforgotten is backed up and vacuumed")
    vault.set_policy("agents: {narrow: {allowed_tiers: [semantic], pii_redaction: true}}")
    assert "zzdenied" in repr(groups(vault.agent()))
    vault.agent().do("forget", id=forgotten)
    narrow = vault.agent("narrow")
    replies = [narrow.do("recall", query="postgres database"), narrow.do("communities", members=50)]
    assert replies[0]["communities"]
    assert sum(community["size"] for community in replies[1]["communities"]) == len(DATABASE + STYLES) + 2
    assert "zz" not in repr([(c["name"], c["summary"]) for reply in replies for c in reply["communities"]])
    assert not [mark for mark in ("zzdenied", "zzperson", "zzforgotten", token) if mark in repr(replies)]


def test_a_large_graph_goes_to_a_child_that_ignores_the_users_modules(tmp_path, monkeypatch):
    (tmp_path / "igraph.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    pairs = [pair for start in (0, 60) for pair in combinations(range(start, start + 60), 2)]
    links = array("i", [number for pair in pairs for number in (*pair, 1)]).tobytes()
    stopping = threading.Event()
    membership = array("i", leiden.partition(links, stopping))
    assert len(set(membership[:60])) == len(set(membership[60:])) == 1 < len(set(membership))
    stopping.set()
    assert leiden.partition(links * 50, stopping) is None
