from datetime import timedelta

import pytest

from tests.support import START, covers
from tests.vault.features.recall.test_recall import NOTES
from vault.errors import Invalid

SYMPTOM = "The checkout page times out under load"
CAUSE = "A nightly vacuum holds a lock on one table"
ROOT = "Autumn's import doubled the row count"
FURTHER = "Marketing bought a list of leads"


def link(agent, source, rel_type, target, **terms):
    agent.do("edges.link", source=source, target=target, rel_type=rel_type, **terms)


def modes_by_text(agent, query, **arguments):
    return {hit["text"]: hit["modes"] for hit in agent.do("recall", query=query, **arguments)["results"]}


@pytest.fixture
def agent(vault):
    agent = vault.agent()
    agent.do("remember", items=[{"text": text} for text in NOTES])
    return agent


@pytest.fixture
def chain(agent):
    ids = [agent.remember(text) for text in (SYMPTOM, CAUSE, ROOT, FURTHER)]
    for cause, effect in zip(ids[1:], ids, strict=False):
        link(agent, cause, "cause_effect", effect)
    return ids


@covers("retrieval.graph_hops")
def test_the_walk_goes_two_hops_and_ranks_by_distance(vault, agent, chain):
    found = modes_by_text(agent, "checkout page times out")
    assert [text for text in found if text not in NOTES] == [SYMPTOM, CAUSE, ROOT]
    assert found[ROOT] == ["graph"]
    assert agent.texts("checkout page times out", modes=["graph"]) == [SYMPTOM, CAUSE, ROOT]
    vault.set_policy("retrieval: {graph_hops: 1}")
    assert vault.agent().texts("checkout page times out", modes=["graph"]) == [SYMPTOM, CAUSE]


def test_an_ended_edge_is_followed_only_as_of_when_it_held(agent):
    symptom, cause = (agent.remember(text, at="2025-01-01") for text in (SYMPTOM, CAUSE))
    link(agent, cause, "cause_effect", symptom, valid_from="2025-01-01", valid_to="2025-06-01")
    assert CAUSE not in agent.texts("checkout page times out")
    assert CAUSE in agent.texts("checkout page times out", as_of="2025-03-01")


def test_the_walk_does_not_pass_through_what_is_forgotten(agent, chain):
    agent.do("forget", id=chain[1])
    assert agent.texts("checkout page times out", modes=["graph"]) == [SYMPTOM]


def test_a_shared_name_or_path_links_memories_but_a_hub_does_not_flood(agent):
    agent.remember("Refunds are rounded down in src/billing/money.py:40", about=["shop"])
    agent.remember("Never edit ./src/billing/money.py without the ledger team")
    agent.do("remember", about=["shop"], items=[{"text": f"Aisle {n} is restocked daily"} for n in range(60)])
    assert agent.texts("how are refunds rounded?", modes=["graph"])[1:] == [
        "Never edit ./src/billing/money.py without the ledger team"
    ]


def test_an_answer_is_found_by_the_question_before_it(vault, agent):
    lines = ["Why did the deploy of the mailer fail?", "It ran out of disk space while it was unpacking."]
    agent.do("remember", session="mailer", items=[{"text": line} for line in lines])
    vault.restart()
    assert "graph" in modes_by_text(vault.agent(), "why did the mailer deploy fail")[lines[1]]


def test_a_pattern_gives_what_fills_its_open_places(agent, chain):
    link(agent, "cold cache", "cause_effect", chain[0])
    for label in (chain[0], SYMPTOM.upper()):
        assert set(agent.texts(pattern=f'(x)-[:cause_effect]->("{label}")')) == {CAUSE, "cold cache"}
    assert agent.texts(pattern=f'(:fact)-[*2..3]->("{chain[0]}")') == [FURTHER, ROOT]
    assert agent.texts(pattern='("cold cache")-[?]->(?)') == [SYMPTOM]
    assert agent.texts(pattern='("cold cache")-[?]->(?)', tier="episodic") == []
    with pytest.raises(Invalid, match="pattern: column 4"):
        agent.texts(pattern="(x)=>(y)")


@covers(
    "retrieval.weights.keyword",
    "retrieval.weights.semantic",
    "retrieval.weights.graph",
    "retrieval.weights.pattern",
)
@pytest.mark.parametrize("mode", ["keyword", "semantic", "graph", "pattern"])
def test_a_modes_weight_scales_what_it_finds(vault, chain, mode):
    def best():
        pattern = "(x)-[:cause_effect]->(y)" if mode == "pattern" else None
        return vault.agent().do("recall", query="checkout", modes=[mode], pattern=pattern)["results"][0][
            "score"
        ]

    before = best()
    vault.set_policy(f"retrieval: {{weights: {{{mode}: 3}}}}")
    assert best() == pytest.approx(3 * before, abs=0.001)


@covers("retrieval.agreement_boost")
def test_agreement_between_modes_raises_a_score(vault, agent):
    before = agent.do("recall", query="staging port")["results"][0]["score"]
    vault.set_policy("retrieval: {agreement_boost: 0}")
    assert vault.agent().do("recall", query="staging port")["results"][0]["score"] < before


@covers("retrieval.min_relevance")
def test_when_nothing_is_relevant_the_reply_says_so(vault, agent):
    reply = agent.do("recall", query="a good recipe for banana bread")
    assert reply["results"] == []
    assert reply["notes"][0].startswith("Nothing relevant")
    vault.set_policy("retrieval: {min_relevance: 0}")
    assert vault.agent().texts("a good recipe for banana bread")


def test_importance_counts(vault):
    agent = vault.agent()
    agent.remember("The cache is warmed by job A", importance=0.9)
    agent.remember("The cache is warmed by job B", importance=0.2)
    assert agent.texts("what warms the cache?")[0].endswith("A")


@pytest.mark.parametrize(
    ("phrase", "days_ago"), [("yesterday", 1), ("last week", 5), ("in January", 45), ("on 2025-11-02", 120)]
)
def test_a_time_in_the_query_counts(vault, phrase, days_ago):
    agent = vault.agent()
    ages = (0, 1, 5, 45, 120) if days_ago != 5 else (0, 5, 20, 45)
    items = [{"text": f"Rolled back build {n}", "at": (START - timedelta(days=n)).isoformat()} for n in ages]
    agent.do("remember", items=items)
    assert agent.texts(f"which build was rolled back {phrase}?")[0] == f"Rolled back build {days_ago}"
    assert agent.texts(f"what happened {phrase}?")[0] == f"Rolled back build {days_ago}"


def test_a_known_entity_in_the_query_counts(vault):
    agent = vault.agent()
    agent.remember("Listens on 7001", about=["Ledger API"])
    agent.remember("The API gateway listens on port 7002, in front of the ledger", about=["gateway"])
    assert agent.texts("which port does the ledger api listen on?")[0] == "Listens on 7001"


def test_what_contradicts_a_result_is_pointed_out_if_it_may_be_read(vault, agent):
    old, new = agent.remember("Releases go out on Fridays"), agent.remember("Never ship before a weekend")
    link(agent, new, "contradicts", old)
    first = agent.do("recall", query="releases on Fridays")["results"][0]
    assert first["contradicted_by"] == [{"id": new, "text": "Never ship before a weekend"}]
    agent.do("forget", id=new)
    assert "contradicted_by" not in agent.do("recall", query="releases on Fridays")["results"][0]


def test_a_contradiction_shown_without_its_personal_data_is_audited_as_redacted(vault, agent):
    old, new = agent.remember("Releases go out on Fridays"), agent.remember("Ask ops@acmeshop.io first")
    link(agent, new, "contradicts", old)
    vault.set_policy("agents: {'*': {pii_redaction: true}}")
    (result,) = vault.agent().do("recall", query="releases on Fridays", limit=1, modes=["keyword"])["results"]
    assert result["contradicted_by"] == [{"id": new, "text": "Ask [REDACTED:email_address] first"}]
    assert ("redacted", new) in {(e["event"], e["memory"]) for e in vault.reviewer().do("audit")["entries"]}


def test_a_common_term_follows_writes_and_purges(vault):
    agent = vault.agent()
    agent.do("remember", items=[{"text": f"widget {n}"} for n in range(210)])
    assert len(agent.texts("widget", modes=["keyword"], limit=500, budget_tokens=10**6)) == 210
    added = agent.remember("one more widget")
    assert "one more widget" in agent.texts("widget", modes=["keyword"], limit=500, budget_tokens=10**6)
    vault.reviewer().do("purge", ids=[added])
    assert len(agent.texts("widget", modes=["keyword"], limit=500, budget_tokens=10**6)) == 210


def test_a_name_on_most_memories_only_says_which_are_meant(vault):
    agent = vault.agent()
    agent.do("remember", about=["Orchard"], items=[{"text": f"Orchard aisle {n} is full"} for n in range(40)])
    agent.remember("Deliveries come by lorry", about=["Orchard"])
    first, again = (agent.do("recall", query="Orchard's trucks")["results"] for _ in range(2))
    assert first[0]["text"] == "Deliveries come by lorry"
    assert (first[0]["score"], first[0]["modes"]) == (again[0]["score"], ["semantic"])


def test_a_small_store_is_not_padded_and_each_result_names_a_mode(vault):
    agent = vault.agent()
    for text in ("The user prefers tabs over spaces", "PR #12 is green on head 3f2a9c1d"):
        agent.remember(text)
    assert modes_by_text(agent, "indentation style") == {"The user prefers tabs over spaces": ["semantic"]}
    assert [bool(modes) for modes in modes_by_text(agent, "what did we do today?").values()] == [True, True]
