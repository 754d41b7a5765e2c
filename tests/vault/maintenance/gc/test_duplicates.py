import pytest

from tests.credentials import github_token
from tests.support import covers, wait_for
from tests.vault.maintenance.gc.pairs import DIFFERENT, SAME
from vault.access.call import Call
from vault.access.callers import caller_for
from vault.access.merging import find_merged, unmerge
from vault.errors import NotFound
from vault.text.same_statement import gist, says_the_same

FIRST, SECOND = SAME[0]


def neighbours(vault, memory):
    with vault.services.db.transaction():
        graph = vault.services.graph
        edges = graph.edges.touching([graph.nodes.get(memory).key])
    return {end for edge in edges for end in (edge.source, edge.target)} - {memory}


def undo(vault, memory):
    call = Call(vault.services, caller_for(vault.services, vault.identity("coder")))
    with call.db.transaction():
        unmerge(call, find_merged(call, memory))


def test_wording():
    assert [pair for pair in DIFFERENT if says_the_same(*pair)] == []
    assert [(a, b) for a, b in SAME if not says_the_same(a, b) or gist(a) != gist(b)] == []


def test_with_the_model_only_true_pairs_merge(vault):
    vault.set_policy("gc: {duplicate_similarity: 0.8}")
    agent = vault.agent()
    ids = {
        pair: [agent.remember(text, context=f"pair{number}") for text in pair]
        for number, pair in enumerate(SAME + DIFFERENT)
    }
    merges = {merge["id"]: merge["into"] for merge in agent.do("gc")["merges"]}
    assert merges == {ids[pair][1]: ids[pair][0] for pair in SAME}


def test_collected_twice_one_of_a_pair_survives_with_its_edges(vault):
    agent = vault.agent()
    first = agent.remember(FIRST, tags=["db"])
    earlier = agent.remember("The lunch order goes out at noon", session="s2")
    second = vault.agent("other").remember(SECOND, tags=["infra"], session="s2", importance=0.9)
    wait_for(lambda: agent.do("status")["unindexed"] == 0)
    before = vault.dump()
    assert agent.do("gc", dry_run=True)["merges"] == [{"id": second, "into": first}]
    assert vault.dump() == before
    assert [agent.do("gc")["merged"] for _ in range(2)] == [1, 0]
    assert agent.texts(tags=["infra"]) == agent.texts(tags=["db"]) == [FIRST]
    assert neighbours(vault, first) == {earlier}
    assert vault.sql("SELECT importance, body ->> 'agents' FROM nodes WHERE id = ?", first) == [
        (0.9, '["other"]')
    ]

    undo(vault, second)
    vault.restart()
    agent = vault.agent()
    assert agent.do("gc")["merged"] == 0
    assert (agent.texts(tags=["db"]), agent.texts(tags=["infra"])) == ([FIRST], [SECOND])
    assert (neighbours(vault, first), neighbours(vault, second)) == (set(), {earlier})


def test_the_survivor_lives_as_long_as_the_younger_fact_and_no_longer(vault):
    agent = vault.agent()
    first = agent.remember(FIRST)
    vault.clock.advance(days=10)
    second = agent.remember(SECOND)
    end = vault.sql("SELECT expires_at FROM nodes WHERE id = ?", second)
    vault.clock.advance(days=10)
    assert agent.do("gc")["merged"] == 1
    assert vault.sql("SELECT expires_at FROM nodes WHERE id = ?", first) == end


def test_the_same_words_in_other_circumstances_stay_apart(vault):
    agent = vault.agent()
    circumstances = [
        ({}, {"level": "sensitive"}),
        ({}, {"tier": "procedural"}),
        ({}, {"ttl": "3d"}),
        ({"about": ["shop"]}, {"about": ["blog"]}),
        ({"at": "2026-01-01"}, {"at": "2026-01-02"}),
        ({"metadata": {"region": "eu"}}, {"metadata": {"region": "us"}}),
        ({"tier": "episodic", "session": "a"}, {"tier": "episodic", "session": "b"}),
    ]
    for number, (ours, theirs) in enumerate(circumstances):
        agent.remember(FIRST, context=f"c{number}", **ours)
        agent.remember(SECOND, context=f"c{number}", **theirs)
    agent.remember(SECOND, supersedes=agent.remember(FIRST))
    agent.remember(FIRST, location="global")
    for _ in range(2):
        agent.remember(f"Push with {github_token()}")
    assert vault.reviewer().do("gc")["merged"] == 0


def test_deleting_the_survivor_erases_the_other_wording(vault):
    agent = vault.agent()
    first, second = agent.remember(FIRST), agent.remember(SECOND)
    agent.do("gc")
    agent.do("forget", id=first)
    vault.clock.advance(days=8)
    agent.do("gc")
    assert "payments" not in vault.dump()
    with pytest.raises(NotFound):
        agent.do("undo", id=second)


@covers("gc.deduplicate", "gc.duplicate_similarity")
@pytest.mark.parametrize("setting", ["deduplicate: false", "duplicate_similarity: 1"])
def test_the_policy_can_keep_a_pair_apart(vault, setting):
    for text in (FIRST, SECOND):
        vault.agent().remember(text)
    assert vault.agent().do("gc", dry_run=True)["merged"] == 1
    vault.set_policy(f"gc: {{{setting}}}")
    assert vault.agent().do("gc")["merged"] == 0
