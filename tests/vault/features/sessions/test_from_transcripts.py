"""The gate's rules, from a client's own file to what an agent is served."""

import json
import os
from pathlib import Path

import pytest

from app.mcp.brief.replies import recall_text, reply_text
from tests.support import make_project
from tests.transcripts import WRITERS, ClaudeCode, OpenCode
from tests.vault.features.sessions.records import ASKED, FOUND, found
from tests.vault.features.sessions.test_rules import NO_SENSITIVE_FOR_INTERNS
from tests.vault.formats.transcripts.reading import MEMORY, record_of, said
from vault.features.sessions.storing import capture_session
from vault.formats.transcripts import find

LAYOFFS = "The layoffs in Zürich are in May.\nTell nobody before the board has met."
VALUE = "Zq8" + "vT4kLm29xWp"


@pytest.fixture
def start(tmp_path):
    return lambda writer=ClaudeCode: writer(tmp_path / "user", make_project(tmp_path, "shop"))


def take(vault, session):
    return capture_session(vault.services, record_of(session.home))


def drop_lines(session, holding):
    lines = session.file.read_text().splitlines(keepends=True)
    session.file.write_text("".join(line for line in lines if holding not in line))


def spill(session, text):
    file = (session.parent or session).file.with_suffix("") / "tool-results" / "b1x.txt"
    file.parent.mkdir(parents=True)
    file.write_text(text)
    return file, f"<persisted-output>\nOutput too large. Full output saved to: {file}\n</persisted-output>"


@pytest.mark.parametrize("client", WRITERS)
@pytest.mark.parametrize("way", ["read_graph", "memory_search", "shell", "forgotten"])
def test_a_sensitive_memory_guards_a_session_that_saw_no_id(vault, start, client, way):
    vault.set_policy(NO_SENSITIVE_FOR_INTERNS)
    memory = vault.agent().remember(LAYOFFS, level="sensitive")
    vault.agent(project="blog").remember(LAYOFFS, level="sensitive")
    session = start(WRITERS[client]).person(ASKED)
    if way == "shell":
        session.shell("lockleaf recall layoffs | cut -c 19-", LAYOFFS.replace(" are", "\n   are"))
    elif way == "memory_search":
        session.mcp(way, {"query": "layoffs"}, {"results": [{"content": LAYOFFS}]}, server="memory")
    else:
        session.mcp("read_graph", {}, {"entities": [{"name": "Plans", "observations": [LAYOFFS]}]})
    if way == "forgotten":
        vault.agent().do("forget", id=memory)
    stored = take(vault, session.agent(FOUND))
    assert found(vault.agent("intern")) == []
    assert [each["id"] for each in found(vault.agent())] == [stored.id]


def test_a_sensitive_memory_that_was_not_served_guards_nothing(vault, start):
    vault.set_policy(NO_SENSITIVE_FOR_INTERNS)
    vault.agent().remember(LAYOFFS, level="sensitive")
    take(
        vault, start().person(ASKED).mcp("search_nodes", {}, "The board meets in Zürich in May").agent(FOUND)
    )
    assert found(vault.agent("intern"))


def test_an_import_cannot_test_a_guess_at_a_memory(vault, start):
    vault.set_policy(NO_SENSITIVE_FOR_INTERNS)
    vault.agent().remember(LAYOFFS, level="sensitive")
    record = record_of(start().person(ASKED).mcp("read_graph", {}, LAYOFFS).agent(FOUND).home)
    vault.agent("intern").do("sessions.import", record=record.model_dump(mode="json"))
    assert found(vault.agent("intern"))


@pytest.mark.parametrize(
    "words",
    [
        f"I tried {VALUE} on staging",
        f"({VALUE}),{VALUE} and then x={VALUE}.",
        "Look at this. " * 6 + f"Then try {VALUE}",
        "".join(f"Step {number} used {VALUE} again. " for number in range(150)),
    ],
    ids=["plain", "among marks", "where the title ends", "over many passages"],
)
def test_a_value_stays_masked_when_the_line_that_gave_it_away_is_gone(vault, start, words):
    session = start().person(words).shell("cat .env", f"DB_PASSWORD={VALUE}").edit(f"dumps/{VALUE}.sql")
    stored = take(vault, session.shell(f"login {VALUE}").agent(FOUND))
    drop_lines(session, "DB_PASSWORD")
    take(vault, session.person(f"And is {VALUE} right for production?"))
    assert VALUE[:5].lower() not in vault.dump()
    assert take(vault, session).outcome == "known"
    shown = vault.agent().do("recall", id=stored.id, budget_tokens=100_000)["sessions"][0]["passage"]
    assert "] right for production?" in shown
    assert shown.count("again") == words.count("again")


@pytest.mark.parametrize("in_subagent", [False, True])
def test_a_credential_in_spilled_output_is_masked_and_listed(start, in_subagent):
    session = start().person(f"I tried {VALUE} on staging")
    runner = session.subagent() if in_subagent else session
    file, preview = spill(runner, "fine\n" * 40 + f"DB_PASSWORD={VALUE}\n")
    record = record_of(runner.shell("env", preview).home)
    assert said(record)[0].startswith("I tried [REDACTED:")
    assert [(leak.file, leak.line) for leak in record.leaks] == [(str(file), 41)]


def test_spilled_output_is_read_through_no_link(start, tmp_path):
    file, preview = spill(session := start(), f"DB_PASSWORD={VALUE}\n")
    file.symlink_to(file.rename(tmp_path / "elsewhere"))
    assert record_of(session.shell("env", preview).home).leaks == []


def test_a_folder_that_cannot_be_listed_is_named(start, monkeypatch):
    session, told = start().person(ASKED), []
    # Permissions don't bind root, which CI may be.
    monkeypatch.setattr(os, "access", lambda path, _mode: Path(path) != session.file.parent)
    assert find(session.home, unreadable=lambda _path, why: told.append(why)) == []
    assert told == [f"cannot list {session.file.parent}; check its permissions"]


def test_a_fork_in_claude_code_holds_only_its_own_turns(start):
    parent, fork = start().person(ASKED).shell("make").agent(FOUND), start()
    for line in map(json.loads, parent.file.read_text().splitlines()):
        origin = {"sessionId": parent.id, "messageUuid": line["uuid"]}
        fork.write(line | {"sessionId": fork.id, "forkedFrom": origin})
    fork.last = parent.last
    record = record_of(fork.person("Try 80").file)
    assert (record.forked_from, said(record)) == (parent.id, ["Try 80"])


def test_a_fork_in_opencode_holds_only_its_own_turns(start):
    fork = start(OpenCode).person(ASKED).shell("make").agent(FOUND)
    fork.run("UPDATE session SET title = 'Timeouts (fork #1)', time_created = ?", fork.now())
    assert said(record_of(fork.person("Try 80").home)) == ["Try 80"]


def test_brief_replies_are_known_for_lockleafs_under_any_name(start):
    stored = reply_text({"id": MEMORY, "level": "secret", "status": "stored"})
    session = start().person("Keep marmalade sky").mcp("remember", {"text": "marmalade sky"}, stored, "notes")
    for results in ([], [{"id": MEMORY, "text": "Deploys are on Tuesdays", "modes": ["keyword"]}]):
        session.mcp("recall", {}, recall_text({"results": results}), "notes")
    record = record_of(session.home)
    assert (said(record), record.outside) == (["Keep [REDACTED:secret]"], False)
