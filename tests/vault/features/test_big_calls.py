"""What a batch saves on lookups and statements changes nothing that is stored."""

import pytest

from vault.errors import Invalid, NotFound


def _edge(source, target):
    return {"source": source, "target": target, "rel_type": "calls"}


def _observe(agent, name, *texts):
    reply = agent.do("entities.observe", observations=[{"entityName": name, "contents": list(texts)}])
    [result] = reply["results"]
    return result["addedObservations"]


def test_a_batch_logs_and_audits_each_edge_once_and_a_refused_one_nothing(vault):
    agent = vault.agent()
    edges = [_edge(f"f{n}", f"f{n + 1}") for n in range(130)]
    reply = agent.do("edges.bulk_link", edges=[*edges, edges[0], edges[-1]])
    assert (reply["created"], reply["existing"]) == (130, 2)

    memory = agent.remember("A memory whose id is no name.")
    twice = agent.do("edges.bulk_link", edges=[*edges, _edge(memory, "f0"), _edge("F0", "f1")])
    assert (twice["created"], twice["existing"]) == (2, 130)
    [(f0,)] = vault.sql("SELECT id FROM nodes WHERE body ->> '$.text' = 'f0'")
    with pytest.raises(Invalid):
        agent.do("edges.bulk_link", edges=[*(_edge(f"g{n}", "f0") for n in range(130)), _edge(f0, "f0")])
    agent.do("edges.bulk_link", edges=[_edge("g0", "f0")])

    assert vault.sql("SELECT count(*) FROM changes WHERE kind = 'edge'") == [(133,)]
    assert vault.sql("SELECT count(*) FROM audit WHERE event = 'linked'") == [(133,)]
    assert vault.reviewer().do("check")["problems"] == []


def test_a_large_entity_knows_its_observations_through_later_changes(vault):
    agent = vault.agent()
    texts = [f"Rule {number} holds." for number in range(30)]
    agent.do("entities.create", entities=[{"name": "shop", "entityType": "app", "observations": texts}])
    assert _observe(agent, "shop", texts[3], "Rule  4 holds.", "New.") == ["Rule  4 holds.", "New."]

    agent.remember("Told another way.", about=["shop", "till"])
    agent.do("entities.unobserve", deletions=[{"entityName": "shop", "observations": [texts[5]]}])
    with pytest.raises(NotFound):
        _observe(agent, "nobody", "Lost.")

    assert _observe(agent, "shop", "New.", "Told another way.", "Rule  4 holds.", texts[5]) == [texts[5]]
    assert _observe(agent, "till", "Told another way.", "It is untyped.") == ["It is untyped."]
