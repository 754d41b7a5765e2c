import json
from datetime import timedelta

import pytest

from tests.credentials import github_token
from tests.vault.features.sessions.records import ASKED, capture
from tests.vault.features.test_injection import FACT, at
from vault.crypto.keys import Key
from vault.errors import Invalid, NotFound
from vault.graph.feed import Feed
from vault.model.event_bus import EventBus
from vault.storage.database import Database
from vault.storage.migrations import STEPS, migrate


def feed(vault, **filters):
    return vault.reviewer().do("feed", **filters)["entries"]


def told(vault, **filters):
    return [
        (e["agent"], e["kind"], e["project"], *(i["text"] for i in e["items"]))
        for e in feed(vault, **filters)
    ]


def test_it_tells_what_was_learned_and_told_the_newest_first(vault):
    agent = vault.agent()
    old = agent.remember("Deploys go out on Monday")
    new = agent.remember("Deploys go out on Tuesday", supersedes=old)
    vault.agent("reader").do("recall", query="deploys")
    vault.agent("reader").do("briefing")
    vault.reviewer().do("forget", id=new)
    assert told(vault) == [
        (None, "forgotten", "shop", "Deploys go out on Tuesday"),
        ("reader", "briefed", "shop", "Deploys go out on Tuesday"),
        ("reader", "recalled", "shop", "Deploys go out on Tuesday"),
        ("coder", "corrected", "shop", "Deploys go out on Tuesday"),
        ("coder", "learned", "shop", "Deploys go out on Monday"),
    ]
    [correction] = feed(vault, kinds=["corrected"])[0]["items"]
    assert (correction["state"], correction["replaced"]["id"]) == ("forgotten", old)


def test_the_persons_browsing_a_repeat_and_an_empty_recall_are_no_activity(vault):
    agent = vault.agent()
    agent.do("recall", query="webhooks")
    agent.remember(FACT)
    agent.remember(FACT)
    vault.put_in_run("A finding")
    vault.reviewer().do("recall", query="webhooks")
    vault.reviewer().do("briefing")
    assert told(vault) == [("coder", "learned", "shop", FACT)]


def test_a_batch_is_one_entry_whose_items_can_be_paged_and_searched(vault):
    vault.agent().do("remember", items=[{"text": f"Shelf {n} holds crate c{n}x"} for n in range(12)])
    [entry] = feed(vault)
    assert (entry["count"], len(entry["items"])) == (12, 5)
    assert told(vault, query="c9x") == [("coder", "learned", "shop", "Shelf 9 holds crate c9x")]
    first = vault.reviewer().do("feed", entry=entry["key"], limit=10)
    rest = vault.reviewer().do("feed", entry=entry["key"], limit=10, cursor=first["next_cursor"])
    assert [each["place"] for each in first["entries"] + rest["entries"]] == list(range(12))
    assert rest["next_cursor"] is None


def test_the_calls_of_an_import_share_an_entry_until_it_pauses(vault):
    agent = vault.agent()
    for number, seconds in enumerate((0, 40, 40, 600)):
        vault.clock.advance(seconds=seconds)
        agent.do(
            "import",
            source="notes.md",
            entries=[{"line": 1, "heading_line": 1, "text": f"Shelf {number} is full"}],
        )
    assert [entry["count"] for entry in feed(vault)] == [1, 3]


def test_a_write_that_fails_leaves_no_entry(vault):
    agent = vault.agent()
    with pytest.raises(NotFound, match="no memory has that id"):
        agent.do("remember", items=[{"text": FACT}, {"text": "Other", "supersedes": "0" * 24}])
    assert feed(vault) == []


def test_filters_and_pages(vault):
    vault.agent("a").remember("Carts expire after a week")
    yesterday = vault.clock().date()
    vault.clock.advance(days=1)
    vault.agent("b", project="blog").remember("Posts are in Markdown")
    vault.reviewer().remember("Carts hold fifty items")

    def agents(**filters):
        return [entry["agent"] for entry in feed(vault, **filters)]

    assert agents(until=str(yesterday)) == agents(agent="a") == agents(query="carts week") == ["a"]
    assert agents(since=str(yesterday + timedelta(days=1))) == [None, "b"]
    assert agents(project="blog") == ["b"] and agents(by_person=True) == [None]
    assert agents(project="none such") == agents(kinds=["recalled"]) == agents(query='"* OR') == []
    blog = next(s["id"] for s in vault.reviewer().do("spaces")["spaces"] if s["project"] == "blog")
    assert agents(space=blog) == ["b"]
    assert vault.reviewer().do("feed.names") == {"agents": ["a", "b"], "projects": ["blog", "shop"]}
    page = vault.reviewer().do("feed", limit=1)
    assert agents(cursor=page["next_cursor"]) == ["b", "a"]
    with pytest.raises(Invalid, match="cursor"):
        feed(vault, cursor="nonsense")


def test_an_injection_names_its_session_once_that_is_captured(vault):
    agent = vault.agent()
    agent.remember(FACT)
    at(agent, session="one")
    [entry] = feed(vault, kinds=["injected"])
    assert entry["session"] == {"client": "codex", "moment": "prompt", "id": None, "title": ""}
    session = capture(vault, source_id="one")
    captured, injected, _ = feed(vault)
    assert (captured["kind"], captured["items"][0]["id"]) == ("captured", session.id)
    assert (injected["session"]["id"], injected["session"]["title"]) == (
        session.id,
        captured["items"][0]["text"],
    )


def test_it_shows_no_secret_or_audited_text_and_adds_nothing_to_the_audit_log(vault):
    agent, reviewer, token = vault.agent(), vault.reviewer(), github_token()
    agent.remember(f"The bot's token is {token}", title="Bot token")
    agent.remember("Dana's salary is under review", level="sensitive")
    reviewer.do("purge", ids=[agent.remember(FACT)])
    audited = vault.sql("SELECT count(*) FROM audit")
    items = [entry["items"][0] for entry in feed(vault)]
    assert [(item["state"], item["text"]) for item in items] == [
        ("gone", ""),
        ("current", ""),
        ("current", "Bot token"),
    ]
    assert token not in json.dumps(items) and vault.sql("SELECT count(*) FROM audit") == audited


def test_a_memory_that_is_sealed_later_keeps_its_entry(vault):
    memory = vault.agent().remember("The door code is the founding year", title="Door code")
    vault.reviewer().do("reclassify", id=memory, level="secret")
    [entry] = feed(vault)
    assert (entry["agent"], entry["items"][0]["level"]) == ("coder", "secret")


def test_old_entries_go_but_what_is_muted_stays_in_sight(vault):
    agent = vault.agent()
    vault.reviewer().do("injections.mute", ids=[agent.remember(FACT)])
    vault.clock.advance(days=31)
    assert told(vault) == [(None, "muted", "shop", FACT)]
    vault.reviewer().do("gc")
    assert (
        vault.sql("SELECT kind FROM feed") == [("muted",)] and len(vault.sql("SELECT * FROM feed_items")) == 1
    )


def test_the_hook_offers_nothing_muted_though_recall_finds_it(vault):
    agent, reviewer = vault.agent(), vault.reviewer()
    fact = agent.remember(FACT)
    rules = [agent.remember("Use tabs", always=True), agent.remember("No floats here", paths=["src/*.py"])]
    file = str(vault.identity("coder").checkout.path) + "/src/pay.py"

    def offered(session):
        hooks = [("prompt", {}), ("file", {"files": [file]}), ("subagent", {}), ("start", {})]
        return [at(agent, moment, f"{session}{moment}", **fields)["ids"] for moment, fields in hooks]

    reviewer.do("injections.mute", ids=[fact, *rules])
    assert offered("a") == [[], [], [], []] and FACT not in agent.do("hook")["text"]
    assert FACT in agent.texts("Stripe webhooks") and agent.do("show", id=fact)["muted"]
    reviewer.do("injections.unmute", ids=[fact, *rules])
    assert all(offered("b")) and feed(vault, kinds=["muted"]) == []


def test_a_muted_session_is_not_offered_even_after_it_grows(vault):
    agent, session = vault.agent(), capture(vault)
    assert at(agent, prompt=ASKED, session="a")["ids"] == [session.id]
    vault.reviewer().do("injections.mute", ids=[session.id])
    capture(vault, title="Another title")
    vault.clock.advance(hours=1)
    assert at(agent, prompt=ASKED, session="b")["ids"] == at(agent, "start", session="c")["ids"] == []
    assert agent.do("recall", query=ASKED)["sessions"][0]["id"] == session.id


def test_what_format_3_noted_of_injections_moves_into_the_feed(tmp_path):
    db = Database(tmp_path / "vault.db", Key(bytes(32)))
    migrate(db, STEPS[:3])
    given = {"at": "2026-03-01T09:30:00Z", "client": "codex", "session": "s1", "moment": "prompt"}
    with db.transaction():
        db.execute(
            """INSERT INTO nodes (key, id, space, type, read_level, sealed, tier, author, at, importance,
               size, hidden, recallable, used_at, fate, relevance, recorded, body)
               VALUES (7, 'kept', '', '', '', 0, '', '', 0, 0, 0, 0, 1, 0, '', 1, '', '{}')"""
        )
        db.execute(
            "INSERT INTO local VALUES ('injected:a:0', ?)", (json.dumps(given | {"ids": ["purged", "kept"]}),)
        )
    migrate(db)
    with db.transaction():
        moved = Feed(db, EventBus())
        [entry] = moved.of_session("s1", "")
        assert (entry.kind, entry.size, f"{entry.at:%F %R}") == ("injected", 1, "2026-03-01 09:30")
        assert moved.ids_in(entry.key) == ["kept"] and db.local("injected:a:0") is None
    db.close()
