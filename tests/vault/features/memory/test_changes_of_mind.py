import pytest

from tests.credentials import github_token
from vault.errors import Conflict, Denied, Invalid

PORTS = ("Staging API listens on port 8080", "Staging API now listens on port 9090")
CHANGES = [
    (*PORTS, "which port does staging use?"),
    ("We use npm for installs", "Switched from npm to pnpm for installs", "how do I install deps?"),
    ("Use xdist for the test suite", "Don't use xdist; the tests share a port", "how do I run the tests?"),
    (
        "Keep colorama as a Windows dependency, since old consoles lack ANSI",
        "We dropped colorama; Windows 10 handles ANSI",
        "do we depend on colorama?",
    ),
]


@pytest.fixture
def agent(vault):
    agent = vault.agent()
    agent.do("recall", query="waits for the model")
    return agent


def ids(entries):
    return [entry["id"] for entry in entries]


@pytest.mark.parametrize(("before", "after", "question"), CHANGES)
def test_the_writer_the_reader_and_tidy_are_all_told(agent, before, after, question):
    old = agent.remember(before)
    reply = agent.do("remember", text=after)
    assert [(one["id"], one["text"]) for one in reply["similar"]] == [(old, before)]
    assert reply["id"] in reply["settle"]
    results = agent.do("recall", query=question)["results"]
    assert [(one["id"], one.get("newer")) for one in results] == [(reply["id"], None), (old, reply["id"])]
    [pair] = agent.do("tidy")["contradictions"]
    assert (pair["older"]["id"], pair["newer"]["id"]) == (old, reply["id"])


def test_facts_that_hold_together_keep_their_order_and_get_no_mark(agent):
    first = agent.remember("The billing service listens on port 7001")
    agent.remember("The search service listens on port 7002")
    results = agent.do("recall", query="which port does the billing service listen on?")["results"]
    assert results[0]["id"] == first
    assert [one.get("newer") for one in results] == [None, None]
    assert "similar" not in agent.do("remember", text="Our mascot is an otter")


def test_a_number_that_recurs_does_not_make_two_subjects_one(agent):
    agent.remember("Build agent 1 runs with 2 cores")
    agent.remember("Build agent 2 runs with 4 cores")
    assert not agent.do("tidy").get("contradictions")


def test_one_call_settles_it_and_revert_keeps_both(vault, agent):
    old, new = map(agent.remember, PORTS)
    vault.clock.advance(seconds=5)
    assert agent.do("remember", id=new, supersedes=old)["id"] == new
    assert ids(agent.do("recall")["results"]) == [new]
    with pytest.raises(Conflict):
        agent.do("remember", id=old, supersedes=new)
    with pytest.raises(Invalid):
        agent.do("remember", id=new, supersedes=new)
    agent.do("revert", id=old)
    assert ids(agent.do("recall")["results"]) == [new, old]


def test_pages_follow_the_new_order(agent):
    old, new = map(agent.remember, PORTS)
    first = agent.do("recall", query=PORTS[0], limit=1)
    second = agent.do("recall", query=PORTS[0], limit=1, cursor=first["next_cursor"])
    assert ids(first["results"] + second["results"]) == [new, old]


def test_a_rule_is_never_demoted(agent):
    rule, new = agent.remember(PORTS[0], always=True), agent.remember(PORTS[1])
    results = agent.do("recall", query=PORTS[0])["results"]
    assert [(one["id"], one.get("newer")) for one in results] == [(rule, new), (new, None)]
    [pair] = agent.do("tidy")["contradictions"]
    assert pair["command"] == f"lockleaf remember --id {new} --supersedes {rule}"


def test_similar_names_no_secret_episode_or_other_store(agent):
    agent.remember(f"{PORTS[0]} with {github_token()}")
    agent.remember(PORTS[0], context="other")
    agent.remember("Staging API listened on port 7070", tier="episodic")
    assert "similar" not in agent.do("remember", text=PORTS[1])


def test_only_a_small_call_is_compared(agent):
    old = agent.remember(PORTS[0])
    few = agent.do("remember", items=[{"text": PORTS[1]}, {"text": "Our mascot is an otter"}])["items"]
    assert [ids(item.get("similar", [])) for item in few] == [[old], []]
    many = agent.do("remember", items=[{"text": f"Staging API listens on port {n}"} for n in range(11)])
    assert not any("similar" in item for item in many["items"])


def test_a_text_that_waits_for_its_vector_is_compared_by_keyword(agent):
    old = agent.remember(PORTS[0])
    reply = agent.do("remember", text=f"{PORTS[1]}. " * 80)
    assert ids(reply["similar"]) == [old]


@pytest.mark.parametrize(
    ("news", "ends_it"),
    [
        ("The docs build is fixed", True),
        ("The docs build passes again", True),
        ("The release is no longer blocked", True),
        ("The docs build is not fixed yet", False),
        ("The docs build now runs on Python 3.12", False),
        ("The iOS build is fixed", False),
    ],
)
def test_a_resolved_blocker_stops_heading_the_briefing(agent, news, ends_it):
    blocker = agent.remember("The release is blocked by the docs build")
    later = agent.remember(news)
    briefing = agent.do("briefing")
    assert ids(briefing["blockers"]) == ([] if ends_it else [blocker])
    marked = [(fact["id"], fact["newer"]) for fact in briefing.get("stale", []) if "newer" in fact]
    assert marked == ([(blocker, later)] if ends_it else [])


def test_nothing_that_the_caller_may_not_read_is_named(vault, agent):
    old = agent.remember(PORTS[0])
    hidden = agent.remember(PORTS[1], level="sensitive")
    vault.set_policy("supervisor: {rules: [{agent: intern, level: sensitive, action: deny}]}")
    intern = vault.agent("intern")
    assert [(one["id"], one.get("newer")) for one in intern.do("recall", query=PORTS[0])["results"]] == [
        (old, None)
    ]
    reply = intern.do("remember", text="Staging API listens on port 7070")
    assert ids(reply["similar"]) == [old]
    with pytest.raises(Denied):
        intern.do("remember", id=hidden, supersedes=old)
