from datetime import timedelta

import pytest

from tests.support import START, wait_for
from tests.vault.features.sessions.records import ASKED, FOUND, capture, found, record
from vault.errors import Limit, NotFound


def test_a_session_is_found_apart_from_memories(vault):
    stored = capture(vault, branch="main", files_changed=["db/pool.ini"])
    reply = vault.agent().do("recall", query="pgbouncer pool")
    assert reply["results"] == []
    assert reply["sessions"] == [
        {
            "id": stored.id,
            "source_id": "s1",
            "client": "claude-code",
            "title": ASKED,
            "at": reply["sessions"][0]["at"],
            "branch": "main",
            "files": ["db/pool.ini"],
            "outside": False,
            "passage": FOUND,
        }
    ]
    assert found(vault.agent(), sessions=0) == []
    assert found(vault.agent(project="blog")) == []
    vault.restart()
    assert [each["id"] for each in found(vault.agent())] == [stored.id]


def test_storing_again_changes_only_what_is_new(vault):
    assert capture(vault).outcome == "new"
    changes = vault.sql("SELECT * FROM changes")
    assert capture(vault).outcome == "known"
    assert vault.sql("SELECT * FROM changes") == changes
    before = vault.sql("SELECT key, body FROM nodes WHERE body -> 'turns' NOTNULL")
    assert capture(vault, ASKED, FOUND, "Now add a gauge for it").outcome == "changed"
    assert vault.sql("SELECT key, body FROM nodes WHERE body -> 'turns' NOTNULL")[:-1] == before


def test_rewound_and_newly_masked_words_are_erased_everywhere(vault):
    capture(
        vault, "The queue is called zanzibar, pick a store for it please", "ok", "use Redis", "Redis it is"
    )
    wait_for(lambda: vault.sql("SELECT 1 FROM vectors"))
    capture(vault, "The queue is called [SEALED:secret], pick a store for it please", "ok", "use SQLite")
    assert "zanzibar" not in str(vault.dump()).lower()
    assert "redis" not in str(vault.dump()).lower()
    assert [each["passage"] for each in found(vault.agent(), "SQLite", modes=["keyword"])] == ["use SQLite"]
    assert vault.reviewer().do("check")["problems"] == []


def test_a_moved_transcript_stays_one_session_in_its_project(vault):
    first = capture(vault)
    assert capture(vault, ASKED, FOUND, "go on", project="blog").id == first.id
    assert [each["id"] for each in found(vault.agent())] == [first.id]
    assert found(vault.agent(project="blog")) == []


@pytest.mark.parametrize("order", [1, -1])
def test_a_fork_gives_one_hit(vault, order):
    fork = {"source_id": "s2", "forked_from": "s1"}
    for turns, fields in [((ASKED, FOUND), {}), ((ASKED, FOUND, "Rename the metrics"), fork)][::order]:
        capture(vault, *turns, **fields)
    for query, source_id in (("pgbouncer checkout", "s1"), ("metrics", "s2")):
        assert [each["source_id"] for each in found(vault.agent(), query, modes=["keyword"])] == [source_id]


@pytest.mark.parametrize("erased", [False, True])
def test_a_forgotten_session_stays_forgotten_in_its_fork_too(vault, erased):
    parent = capture(vault)
    vault.agent().do("forget", id=parent.id)
    if erased:
        vault.reviewer().do("purge", ids=[parent.id])
        assert "pgbouncer" not in str(vault.dump())
    assert capture(vault, ASKED, FOUND, "more").outcome == "forgotten"
    capture(vault, ASKED, FOUND, "Rename the metrics", source_id="s2", forked_from="s1")
    assert found(vault.agent(), "pgbouncer checkout", modes=["keyword"]) == []
    if erased:
        vault.reviewer().do("sessions.readmit", id=parent.id)
        assert capture(vault).outcome == "new"
    else:
        vault.agent().do("undo", id=parent.id)
    assert found(vault.agent())[0]["id"] == parent.id
    assert vault.reviewer().do("check")["problems"] == []


def test_each_passage_keeps_its_own_time(vault):
    session = record(ASKED, FOUND, "Rename the metrics")
    session.passages[1].at = session.passages[0].at = START - timedelta(days=90)
    vault.agent().do("sessions.import", record=session.model_dump(mode="json"))
    days = [found(vault.agent(), query)[0]["at"][:10] for query in ("pgbouncer", "metrics")]
    assert days == [f"{START - timedelta(days=ago):%Y-%m-%d}" for ago in (90, 1)]


def test_an_import_changes_no_captured_session(vault):
    stored = capture(vault, outside=True)
    other = record(ASKED, "Nothing was wrong with pgbouncer").model_dump(mode="json")
    assert vault.agent().do("sessions.import", record=other) == {"id": stored.id, "outcome": "known"}
    assert vault.agent(project="blog").do("sessions.import", record=other)["id"] != stored.id
    assert [(each["passage"], each["outside"]) for each in found(vault.agent())] == [(FOUND, True)]


def test_capture_takes_over_what_was_imported(vault):
    other = record(ASKED, "Nothing was wrong with pgbouncer").model_dump(mode="json")
    vault.agent(project="blog").do("sessions.import", record=other)
    capture(vault)
    assert [each["passage"] for each in found(vault.agent())] == [FOUND]
    assert found(vault.agent(project="blog")) == []
    assert vault.reviewer().do("check")["problems"] == []


@pytest.mark.parametrize("exists", [True, False])
def test_a_session_of_no_project_is_kept_under_its_folder(vault, tmp_path, exists):
    folder = tmp_path / "scratch"
    if exists:
        folder.mkdir()
    stored = capture(vault, folder=folder)
    for stranger in (vault.agent(), vault.agent(project=None)):
        assert found(stranger) == []
        with pytest.raises(NotFound):
            stranger.do("recall", id=stored.id)
    assert found(vault.agent(project=None, folder=str(folder)))[0]["id"] == stored.id
    assert vault.reviewer().do("sessions.list")["sessions"][0]["place"] == str(folder)


@pytest.mark.slow
def test_sessions_have_their_own_quota(vault):
    vault.set_policy("gc: {max_size_mb: 1}")
    with pytest.raises(Limit, match="sessions have filled"):
        for number in range(100):
            words = " ".join(f"w{number}x{n}" for n in range(3000))
            capture(vault, "Go", words, source_id=f"s{number}")
    assert number > 2
    assert vault.services.quota.limit / 2 > _used(vault)
    vault.agent().remember("Staging listens on port 8443")


def _used(vault):
    return vault.agent().do("status")["size_bytes"]
