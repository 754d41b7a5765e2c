"""Sessions are evidence, and no way round the gate."""

from pathlib import Path

import pytest

from tests.support import wait_for
from tests.vault.features.sessions.records import ASKED, FOUND, capture, found
from vault.errors import Denied, NotFound

NO_SENSITIVE_FOR_INTERNS = "supervisor: {rules: [{agent: intern, level: sensitive, action: deny}]}"


def test_a_session_is_no_memory(vault):
    agent, reviewer = vault.agent(), vault.reviewer()
    liking = "I always prefer pgbouncer over pgpool. SLA means service level agreement."
    ids = [capture(vault, liking, FOUND, source_id=name).id for name in ("s1", "s2")]
    stored = agent.do("remember", text=FOUND)
    assert not stored.get("similar")
    assert not stored.get("duplicate")
    agent.do("forget", id=stored["id"])
    before = vault.sql("SELECT id, body FROM nodes")
    ((counted,),) = vault.sql("SELECT count(*) FROM nodes WHERE NOT hidden AND tier != 'episodic'")
    reviewer.do("gc")
    assert vault.sql("SELECT id, body FROM nodes") == before
    for caller in (agent, reviewer):
        replies = [
            caller.do(name) for name in ("tidy", "rules.list", "preferences", "glossary", "communities")
        ]
        replies += [caller.do("recall"), caller.do("memory_search", query="pgbouncer")]
        replies += [caller.do("briefing") | {"last_session": None}]
        assert "pgbouncer" not in str(replies)
        assert caller.do("status")["nodes"] == counted
        assert [space["kind"] for space in caller.do("spaces")["spaces"]] == ["store"]
        with pytest.raises(NotFound):
            caller.do("remember", text="It is 50", supersedes=ids[0])


def test_nothing_of_a_session_is_offered_to_other_replicas(vault):
    vault.agent().do("status")
    log = vault.services.graph.log

    def for_others():
        with vault.services.db.transaction():
            return log.rows_between(0, log.last_seq(), None, 1000), log.count_own(0)

    before = for_others()
    stored = capture(vault)
    capture(vault, ASKED)
    vault.agent().do("forget", id=stored.id)
    vault.reviewer().do("purge", ids=[stored.id])
    assert for_others() == before


def test_the_keeper_masks_in_place_and_throughout(vault):
    value = "Zq8" + "vT4kLm29xWp"
    capture(
        vault, f"I tried {value} on staging", "Mail anna.berg@posteo.de about staging", f"DB_PASSWORD={value}"
    )
    assert value.lower() not in vault.dump()
    assert "posteo" not in vault.dump()
    text = vault.agent().do("recall", id=found(vault.agent(), "staging")[0]["id"])["sessions"][0]["passage"]
    assert "I tried [REDACTED:" in text
    assert "Mail [REDACTED:email_address] about staging" in text
    assert vault.sql("SELECT DISTINCT sealed, read_level FROM nodes") == [(0, "normal")]


def test_a_new_rule_masks_what_is_stored(vault):
    stored = capture(vault, "Deploy with ACME-774411-KEY today", "Deployed")
    vault.set_policy(r"pii_secret_filter: {secret_patterns: [{name: acme, pattern: 'ACME-\d+-KEY'}]}")
    wait_for(lambda: "774411" not in vault.dump())
    assert [each["id"] for each in found(vault.agent(), "deploy")] == [stored.id]
    assert capture(vault, "Deploy with ACME-774411-KEY today", "Deployed").outcome == "known"
    assert vault.reviewer().do("check")["problems"] == []


@pytest.mark.parametrize("then", ["kept", "purged", "raised"])
def test_a_session_that_was_given_a_sensitive_memory_is_guarded_like_it(vault, then):
    vault.set_policy(NO_SENSITIVE_FOR_INTERNS)
    memory = vault.agent().remember(
        "The layoffs are in May", level="normal" if then == "raised" else "sensitive"
    )
    stored = capture(vault, given=[memory])
    if then == "purged":
        vault.reviewer().do("purge", ids=[memory])
    if then == "raised":
        vault.reviewer().do("reclassify", id=memory, level="sensitive")
    intern = vault.agent("intern")
    assert found(intern) == intern.do("sessions.list")["sessions"] == []
    assert "last_session" not in intern.do("briefing")
    for operation in ("recall", "forget"):
        with pytest.raises(Denied):
            intern.do(operation, id=stored.id)
    assert found(vault.agent())[0]["id"] == stored.id


def test_a_purge_names_the_sessions_that_quote_the_memory(vault):
    memory = vault.agent().remember("The merger with Northwind closes in June.")
    given = capture(vault, given=[memory]).id
    said = capture(vault, "Note that the merger with Northwind closes in June, ok?", source_id="s2").id
    capture(vault, "In June Northwind closes, with no merger", source_id="s3")
    assert vault.reviewer().do("purge", ids=[memory])["sessions"] == sorted([given, said])


def test_a_session_goes_dormant_180_days_after_its_last_use(vault):
    capture(vault)
    vault.clock.advance(days=179)
    assert "last_session" in vault.agent().do("briefing")
    vault.clock.advance(days=2)
    assert "last_session" not in vault.agent().do("briefing")
    assert found(vault.agent())[0]["dormant"]
    wait_for(lambda: "last_session" in vault.agent().do("briefing"))


def test_exports_and_the_compatible_tools_leave_sessions_out(vault, tmp_path):
    stored, reviewer = capture(vault), vault.reviewer()
    vault.agent().remember("Staging listens on port 8443")
    exported = reviewer.do("store.export", all_projects=True, output_path=str(tmp_path / "all.json"))
    text = Path(exported["output_path"]).read_text()
    assert "8443" in text
    replies = [vault.agent().do("entities.read"), vault.agent().do("entities.search", query="pgbouncer")]
    assert "pgbouncer" not in str([text, replies])
    assert reviewer.do("explore.find", text=stored.id)["nodes"] == []


@pytest.mark.slow
def test_a_sessions_whole_life_leaves_the_sync_folder_as_it_was(vault, tmp_path):
    (folder := tmp_path / "sync").mkdir()
    vault.agent().remember("Staging listens on port 8443")
    vault.reviewer().do("sync.set", destination={"url": str(folder)})

    def synced():
        vault.reviewer().do("sync")
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    before, stored = synced(), capture(vault)
    vault.clock.advance(hours=2)
    assert found(vault.agent())
    capture(vault, ASKED)
    vault.reviewer().do("purge", ids=[stored.id])
    assert synced() == before
