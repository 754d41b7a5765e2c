from datetime import timedelta

import pytest

from tests.credentials import github_token, private_key
from tests.support import START
from vault.errors import Conflict, Invalid, Limit, NotFound, Rejected
from vault.model.times import format_time


def test_a_memory_comes_back_with_all_its_fields(vault):
    agent = vault.agent()
    agent.do("recall", query="waits for the model")
    reply = agent.do(
        "remember",
        text="Deploys run on Tuesdays",
        about=["billing"],
        tags="ops,calendar",
        tier="Procedural",
        session="s1",
        at="2026-01-05 10:00",
        metadata='{"source": "standup"}',
    )
    assert reply == {
        "id": reply["id"],
        "level": "normal",
        "status": "stored",
        "expires_at": format_time(START + timedelta(days=90)),
        "warnings": [],
    }
    vault.restart()
    shown = vault.agent("other").do("show", id=reply["id"])
    assert shown["text"] == "Deploys run on Tuesdays"
    assert (shown["tier"], shown["session"], shown["at"]) == ("procedural", "s1", "2026-01-05T10:00:00Z")
    assert shown["tags"][:2] == ["ops", "calendar"]
    assert shown["metadata"] == {"source": "standup"}
    assert [(link["type"], link["text"]) for link in shown["links"]] == [("about", "billing")]


def test_a_repeat_adds_provenance_but_lowers_no_level_and_shortens_no_life(vault):
    first = vault.agent("one").do(
        "remember", text="The salary review is in May", level="restricted", tags=["a"]
    )
    again = vault.agent("two").do(
        "remember", text=" The salary  review is in May\n", level="public", ttl="1h", tags=["b"]
    )
    assert again | {"status": "stored"} == first
    assert again["status"] == "duplicate"
    shown = vault.agent().do("show", id=first["id"])
    assert (shown["agents"], shown["tags"]) == (["one", "two"], ["a", "b"])


def test_the_same_words_about_two_things_are_two_memories(vault):
    agent = vault.agent()
    assert agent.remember("Written in Go", about=["api"]) != agent.remember("Written in Go", about=["worker"])


def test_items_are_stored_in_order_all_or_none(vault):
    agent = vault.agent()
    with pytest.raises(Rejected, match=r"items\[1\].*private key"):
        agent.do("remember", items=[{"text": "kept?"}, {"text": private_key()}])
    with pytest.raises(NotFound):
        agent.do("remember", items=[{"text": "kept?"}, {"text": "b", "supersedes": "nothing"}], context="new")
    assert agent.texts() == []
    assert agent.do("spaces")["spaces"] == []
    reply = agent.do(
        "remember", items=[{"text": "a"}, {"text": "b", "tags": ["own"]}, {"text": "a"}], tags=["all"]
    )
    assert [item["status"] for item in reply["items"]] == ["stored", "stored", "duplicate"]
    assert agent.texts(tags=["all"]) == ["a"]


def test_a_correction_replaces_the_old_fact_and_history_keeps_it(vault):
    agent = vault.agent()
    old = agent.remember("Staging uses port 8080", context="ops")
    vault.clock.advance(days=1)
    new = agent.remember("Staging uses port 9090", supersedes=old)
    assert agent.texts("staging port") == ["Staging uses port 9090"]
    assert agent.do("show", id=new)["context"] == "ops"
    assert agent.texts("staging port", as_of=format_time(START)) == ["Staging uses port 8080"]
    assert [entry["change"] for entry in agent.do("show", id=old)["history"]] == ["stored", "superseded"]
    with pytest.raises(Conflict, match=new):
        agent.remember("Staging uses port 7070", supersedes=old)
    assert agent.remember("Staging uses port 8080", supersedes=new) not in (old, new)
    assert agent.texts("staging port") == ["Staging uses port 8080"]


def test_forget_hides_at_once_and_can_be_undone_for_seven_days(vault):
    agent = vault.agent()
    memory = agent.remember("Redis holds the sessions")
    assert agent.do("forget", id=memory)["undo_until"] == format_time(START + timedelta(days=7))
    assert agent.texts("redis") == []
    with pytest.raises(NotFound):
        agent.do("show", id=memory)
    agent.do("undo", id=memory)
    assert agent.texts("redis") == ["Redis holds the sessions"]
    agent.do("forget", id=memory)
    vault.clock.advance(days=7)
    with pytest.raises(NotFound):
        agent.do("undo", id=memory)
    again = agent.do("remember", text="Redis holds the sessions")
    assert again["status"] == "stored"
    assert again["id"] != memory


def test_a_memory_is_not_served_after_its_ttl(vault):
    agent = vault.agent()
    memory = agent.remember("The freeze is on", ttl="30s")
    vault.clock.advance(seconds=29)
    assert agent.texts("freeze") == ["The freeze is on"]
    vault.clock.advance(seconds=1)
    assert agent.texts("freeze") == []
    with pytest.raises(NotFound):
        agent.do("recall", id=memory)


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    ("arguments", "error", "wording"),
    [
        ({}, Invalid, "text"),
        ({"text": "  \n"}, Invalid, "text: must not be empty"),
        ({"text": "a", "tier": "short"}, Invalid, "tier: .*'episodic'"),
        ({"text": "a", "ttl": "soon"}, Invalid, "ttl: .*30s"),
        ({"text": "a", "at": "01/02/2026"}, Invalid, "at: is ambiguous"),
        ({"text": "a", "context": "../x"}, Invalid, "context: only letters"),
        ({"text": "a", "txet": "b"}, Invalid, "txet: is not a known name"),
        ({"text": "a", "level": "secret"}, Invalid, "title: is required"),
        ({"text": "é" * 40_000}, Limit, "text: .*64 KiB"),
        ({"text": "a", "metadata": {"a": "b" * 17_000}}, Limit, "metadata: .*16 KiB"),
        ({"text": "a", "metadata": nested(17)}, Limit, "metadata: .*16"),
        ({"items": [{"text": "a"}] * 10_001}, Limit, "items: .*10000"),
        ({"items": [{"text": "a" * 60_000}] * 300}, Limit, "16 MiB"),
    ],
)
def test_bad_input_names_the_field_and_stores_nothing(vault, arguments, error, wording):
    agent = vault.agent()
    with pytest.raises(error, match=wording):
        agent.do("remember", **arguments)
    assert agent.do("status")["nodes"] == 0


def test_a_context_cannot_smuggle_a_credential_into_the_clear(vault):
    with pytest.raises(Rejected, match="context"):
        vault.agent().remember("a", context=github_token())


def test_a_correction_may_keep_the_text_and_drop_a_tag(vault):
    agent, text = vault.agent(), "Staging uses port 8080"
    old = agent.remember(text, tags=["ops", "wrong"])
    assert agent.remember(text, tags=["ops", "wrong"], supersedes=old) == old
    new = agent.remember(text, tags=["ops"], supersedes=old)
    assert agent.remember(text, tags=["ops"], supersedes=old) == agent.remember(text) == new
    assert [(found["id"], found["tags"]) for found in agent.do("recall")["results"]] == [(new, ["ops"])]
