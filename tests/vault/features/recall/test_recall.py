import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import wait_for
from vault.errors import Invalid, Unavailable

NOTES = [
    "Deploy: staging uses port 8443",
    "The customer database is backed up every night to cold storage",
    "validateJWT rejects tokens without an audience",
    "max_retries is 5 for the webhook sender",
    "The parser is written in c++",
    "The crash is at src/a.ts:47",
    "The foo-bar flag is NOT supported",
    "Das Café in Đà Nẵng hat Größe",
    "数据库连接池已改为pgbouncer模式",
    "日本語の検索に対応",
    r"The Windows build lives in C:\repo",
]


@pytest.fixture
def agent(vault):
    agent = vault.agent()
    agent.do("remember", items=[{"text": text} for text in NOTES])
    return agent


def test_a_question_in_other_words_finds_the_fact_by_meaning(agent):
    first = agent.do("recall", query="how do we protect client records from loss?")["results"][0]
    assert first["text"] == NOTES[1]
    assert "semantic" in first["modes"]
    assert "keyword" not in first["modes"]


def test_literals_are_found_by_keyword_alone(agent):
    expected = {
        "which port does staging use?": 0,
        "validateJWT": 2,
        "validate jwt": 2,
        "max_retries": 3,
        "retries": 3,
        "webho": 3,
        "c++": 4,
        "src/a.ts:47": 5,
        "foo-bar": 6,
        "NOT": 6,
        "cafe da nang": 7,
        "连接池": 8,
        "模式": 8,
        "pgbouncer": 8,
        "検索": 9,
        r"C:\repo": 10,
    }
    found = {query: agent.texts(query, modes=["keyword"])[:1] for query in expected}
    assert found == {query: [NOTES[number]] for query, number in expected.items()}


def test_punctuation_in_a_query_is_never_syntax(vault):
    agent = vault.agent()
    notes = {
        "src/app.py": "Start at src/app.py",
        "don't": "We don't squash",
        "a-b": "Run the a-b trial",
        '"open': 'It logs "open',
    }
    agent.do("remember", items=[{"text": text} for text in notes.values()])
    assert {query: agent.texts(query, modes=["keyword"])[0] for query in notes} == notes
    assert agent.texts("*", modes=["keyword"]) in ([], list(reversed(notes.values())))


def test_a_slow_model_holds_up_no_write_and_the_reply_says_so(vault):
    real, may_load = vault.load_embedder, threading.Event()
    vault.load_embedder = lambda model: may_load.wait(60) and real(model)
    vault.restart()
    agent = vault.agent()
    try:
        assert agent.do("remember", text=NOTES[0])["vectors_pending"]
        assert agent.do("status")["unindexed"] == 1
    finally:
        may_load.set()
    wait_for(lambda: agent.do("status")["unindexed"] == 0)
    assert "vectors_pending" not in agent.do("remember", text=NOTES[1])


def test_any_query_is_safe_text(agent):
    @given(st.text() | st.text(alphabet="\"'*()^:-+{} NOTAND\\%_\0"))
    def check(query):
        assert set(agent.texts(query)) <= set(NOTES)

    check()


def test_filters_apply_before_the_cut(vault):
    agent = vault.agent()
    agent.do("remember", items=[{"text": f"cache cache cache note {n}"} for n in range(150)])
    wanted = "On Friday something long and rambling was said in passing regarding the cache"
    agent.remember(wanted, tier="episodic", tags=["x", "y"], session="s", about=["Ops"], at="2020-01-01")
    for only in (
        {"tier": "episodic"},
        {"tags": ["X", "y"]},
        {"session": "s"},
        {"about": ["ops"]},
        {"until": "2021-01-01"},
    ):
        assert agent.texts("cache", limit=1, **only) == [wanted]
    assert agent.texts("cache", tier="reflection") == []
    assert agent.texts("cache", tags=["x", "z"]) == []
    assert wanted not in agent.texts("Friday", since="2021-01-01")


def test_pages_cover_each_memory_once_while_others_write(vault):
    agent = vault.agent()
    agent.do("remember", items=[{"text": f"note {n}"} for n in range(25)])
    seen, cursor = [], None
    while True:
        page = agent.do("recall", cursor=cursor, budget_tokens=400)
        seen += [result["text"] for result in page["results"]]
        agent.remember(f"written after {len(seen)}")
        if (cursor := page["next_cursor"]) is None:
            break
    assert seen == [f"note {n}" for n in reversed(range(25))]
    with pytest.raises(Invalid, match="cursor"):
        agent.do("recall", cursor="nonsense")


def test_a_long_memory_is_cut_to_the_budget_and_whole_by_id(vault):
    agent = vault.agent()
    text = "The runbook covers failover. " * 400
    memory = agent.remember(text)
    reply = agent.do("recall", query="failover", budget_tokens=200)
    assert reply["truncated"]
    assert 100 < len(reply["results"][0]["text"]) < 800
    assert agent.texts(id=memory) == [text]


def test_without_a_model_recall_says_that_it_is_degraded_and_recovers(vault):
    real, is_there = vault.load_embedder, threading.Event()

    def load(model):
        if not is_there.is_set():
            raise Unavailable("the model is missing; run `lockleaf model fetch`")
        return real(model)

    vault.load_embedder = load
    vault.restart()
    agent = vault.agent()
    agent.remember(NOTES[0])
    wait_for(lambda: agent.do("status")["problems"])
    reply = agent.do("recall", query="which port does staging use?")
    assert [result["text"] for result in reply["results"]] == [NOTES[0]]
    assert reply["degraded"]
    assert "lockleaf model fetch" in reply["notes"][0]
    assert (agent.do("status")["model"], agent.do("status")["unindexed"]) == (None, 1)
    is_there.set()
    wait_for(lambda: agent.do("status")["unindexed"] == 0)
    assert not agent.do("recall", query="port")["degraded"]


@pytest.mark.parametrize("damage", [lambda data: data, lambda data: data[:-9], lambda data: b""])
def test_unlocking_embeds_nothing_again_whatever_became_of_the_snapshot(vault, agent, damage):
    agent.texts("port")
    wait_for(lambda: vault.services.indexes.semantic.vectors.unlinked == 0)
    vault.stop()
    snapshot = vault.home.vector_snapshot
    snapshot.write_bytes(damage(snapshot.read_bytes()))
    vault.start()
    assert vault.agent().do("status")["unindexed"] == 0
    assert vault.agent().texts("nightly copies of client records", modes=["semantic"])[0] == NOTES[1]


def test_an_upgrade_that_changes_the_terms_indexes_them_again(vault, agent):
    agent.remember("Quokka alerts go to ops@acmeshop.io", about=["alerts"], tier="procedural")
    vault.sql("UPDATE local SET value = 'older' WHERE name = 'terms_version'")
    vault.sql("DELETE FROM node_terms")
    vault.restart()
    assert vault.agent().texts("quokka", modes=["keyword"]) == ["Quokka alerts go to ops@acmeshop.io"]


def test_what_is_committed_while_the_model_runs_is_seen_and_does_not_wait_for_it(vault, agent, monkeypatch):
    old = agent.do("recall", query="staging port")["results"][0]
    services = vault.engine.services
    keywords, semantic = services.indexes.keywords, services.indexes.semantic
    search, embed, looked_up = keywords.search, semantic.embed, threading.Event()

    def search_and_tell(*arguments, **options):
        looked_up.set()
        return search(*arguments, **options)

    def embed_slowly(text):
        monkeypatch.setattr(semantic, "embed", embed)
        assert looked_up.wait(10)
        other = vault.agent()
        other.do("forget", id=old["id"])
        other.do("remember", text="Staging moved to port 9443")
        return embed(text)

    monkeypatch.setattr(keywords, "search", search_and_tell)
    monkeypatch.setattr(semantic, "embed", embed_slowly)
    texts = agent.texts("staging port")
    assert texts[0] == "Staging moved to port 9443"
    assert old["text"] not in texts
