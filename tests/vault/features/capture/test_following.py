"""Capture through the real keeper, over a client's folder of the test's own."""

import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.credentials import github_token
from tests.support import make_project, wait_for
from tests.transcripts import WRITERS
from tests.vault.features.capture.writing import say, transcript
from vault.errors import Denied
from vault.formats.transcripts import folders
from vault.left_out import leave_out
from vault.model.events import EventType

pytestmark = pytest.mark.slow

_opened = []
sys.addaudithook(lambda event, args: _opened and event == "open" and _opened[-1].append(str(args[0])))


@pytest.fixture
def opened():
    """The paths that this process opens, in order."""
    _opened.append(paths := [])
    yield paths
    _opened.clear()


@pytest.fixture
def claude(tmp_path):
    return tmp_path / "user" / ".claude"


@pytest.fixture
def shop(tmp_path):
    return make_project(tmp_path, "shop")


def turn_on(vault, claude, **more):
    vault.reviewer().do("capture.on", folders={"claude-code": [str(claude / "projects")]}, **more)
    return settled(vault)


def settled(vault):
    agent = vault.agent()
    return wait_for(lambda: not (state := agent.do("capture.status"))["pending"] and state)


def captured(vault, project="shop"):
    return {each["source_id"] for each in vault.agent(project=project).do("sessions.list")["sessions"]}


def test_nothing_is_read_until_the_reviewer_says_so(vault, claude, shop):
    say(claude, "one", shop, "Fix the login timeout")
    with pytest.raises(Denied):
        vault.agent().do("capture.on", folders={"claude-code": [str(claude / "projects")]})
    assert vault.agent().do("capture.status") == {"clients": [], "sessions": 0, "pending": 0}
    assert turn_on(vault, claude) == {"clients": ["claude-code"], "sessions": 1, "pending": 0}
    assert captured(vault) == {"one"}
    assert captured(vault, "other") == set()
    assert str(claude) not in repr(vault.sql("SELECT * FROM changes"))


def test_the_backlog_is_read_newest_first_and_left_as_it_was(vault, claude, shop):
    files = [say(claude, f"s{age}", shop, f"Task {age}", modified=2e9 - age) for age in (2, 0, 1)]
    before = [(file.read_bytes(), file.stat().st_mtime_ns) for file in files]
    turn_on(vault, claude)
    names = {each["id"]: each["source_id"] for each in vault.agent().do("sessions.list")["sessions"]}
    stored = vault.sql("SELECT id FROM nodes ORDER BY key")
    assert [names[node] for (node,) in stored if node in names] == ["s0", "s1", "s2"]
    assert [(file.read_bytes(), file.stat().st_mtime_ns) for file in files] == before
    assert sorted(path for path in claude.rglob("*") if path.is_file()) == sorted(files)


def test_a_folder_may_come_and_go_and_sessions_outlive_it(vault, claude, shop):
    turn_on(vault, claude)
    say(claude, "one", shop, "Fix the login timeout")
    wait_for(lambda: captured(vault) == {"one"})
    say(claude, "one", shop, "Now the zebra crossing")
    wait_for(lambda: "zebra" in vault.dump())
    shutil.rmtree(claude)
    say(claude, "two", shop, "Rename the basket")
    wait_for(lambda: captured(vault) == {"one", "two"})
    say(claude, "two", shop, "And the giraffe")
    wait_for(lambda: "giraffe" in vault.dump())
    assert "problems" not in settled(vault)


def test_after_a_lock_only_changed_transcripts_are_read(vault, claude, shop, opened):
    say(claude, "same", shop, "Fix the login timeout")
    say(claude, "grown", shop, "Rename the basket")
    turn_on(vault, claude)
    vault.stop()
    say(claude, "grown", shop, "And the giraffe")
    opened.clear()
    vault.start()
    assert settled(vault)["sessions"] == 2
    assert {Path(path).name for path in opened if path.endswith(".jsonl")} == {"grown.jsonl"}
    assert "giraffe" in vault.dump()


def test_an_agent_may_stop_it_and_the_person_is_told(vault, claude, shop):
    turn_on(vault, claude)
    with vault.services.events.subscribe(lambda event: event.type is EventType.CAPTURE_STOPPED) as heard:
        assert vault.agent("sly").do("capture.off")["clients"] == []
        assert heard.take(5)
    say(claude, "one", shop, "Fix the login timeout")
    vault.restart()
    assert settled(vault)["sessions"] == 0
    assert "sly" in vault.reviewer().do("status")["capture"]["notes"][0]
    assert vault.sql("SELECT agent FROM audit WHERE event = 'capture_stopped'") == [("sly",)]
    assert turn_on(vault, claude) == {"clients": ["claude-code"], "sessions": 1, "pending": 0}
    vault.reviewer().do("capture.off")
    assert "capture" not in vault.reviewer().do("status")


def test_a_restored_vault_does_not_capture(vault, claude):
    turn_on(vault, claude)
    vault.stop()
    vault.home.restored_mark.touch()
    vault.start()
    state = settled(vault)
    assert state["clients"] == []
    assert "restored" in state["notes"][0]


def test_an_exclusion_covers_subfolders_worktrees_and_clones(vault, claude, shop, tmp_path):
    secret, tree, clone = tmp_path / "secret", tmp_path / "tree", tmp_path / "clone"
    for repository in (secret, clone):
        (repository / ".git/worktrees/tree").mkdir(parents=True)
        (repository / ".git/HEAD").write_text("ref: refs/heads/main")
        (repository / ".git/config").write_text('[remote "origin"]\nurl = https://example.com/secret')
    (secret / ".git/worktrees/tree/HEAD").write_text("ref: refs/heads/tree")
    (secret / ".git/worktrees/tree/commondir").write_text("../..")
    (secret / "src").mkdir()
    tree.mkdir()
    (tree / ".git").write_text(f"gitdir: {secret}/.git/worktrees/tree")
    for number, folder in enumerate([secret, secret / "src", secret / "gone", tree, clone]):
        say(claude, f"hidden{number}", folder, "The merger is in May")
    say(claude, "open", shop, "Fix the login timeout")
    say(claude, "beside", tmp_path / "secret-santa", "Draw the names")
    state = turn_on(vault, claude, exclude=[str(secret / "src")])
    assert state["sessions"] == 2
    assert "merger" not in vault.dump()
    assert "excluded" not in state
    assert vault.reviewer().do("capture.status")["excluded"] == [str(secret)]
    vault.agent().do("capture.off")
    assert turn_on(vault, claude)["sessions"] == 2
    assert turn_on(vault, claude, include=[str(secret)])["sessions"] == 7


def test_a_session_can_be_left_out_while_the_vault_is_locked(vault, claude, shop):
    turn_on(vault, claude)
    vault.stop()
    leave_out(vault.home, "scripted")
    say(claude, "scripted", shop, "Run number 17")
    say(claude, "mine", shop, "Fix the login timeout")
    vault.start()
    settled(vault)
    assert captured(vault) == {"mine"}


def test_no_link_leads_out_of_the_folder(vault, claude, shop, tmp_path):
    elsewhere = say(tmp_path / "elsewhere", "foreign", shop, "Not for the vault")
    say(claude, "mine", shop, "Fix the login timeout")
    transcript(claude, "foreign").symlink_to(elsewhere)
    (claude / "projects/-linked").symlink_to(elsewhere.parent)
    (claude / "projects/-shop/mine").mkdir()
    (claude / "projects/-shop/mine/subagents").symlink_to(elsewhere.parent)
    shutil.copy(elsewhere, elsewhere.with_name("agent-a1.jsonl"))
    turn_on(vault, claude)
    assert captured(vault) == {"mine"}
    assert "not for the vault" not in vault.dump()


def test_one_bad_file_is_named_and_the_rest_go_on(vault, claude, shop):
    say(claude, "good", shop, "Fix the login timeout", modified=1e9)
    transcript(claude, "noise").write_bytes(bytes(range(256)) * 2)
    transcript(claude, "folder").mkdir()
    codex = claude.with_name(".codex")
    bad = codex / "sessions/2026/03/01/rollout-2026-03-01T09-00-00-bad.jsonl.zst"
    bad.parent.mkdir(parents=True)
    bad.write_bytes(b"not compressed at all")
    vault.reviewer().do("capture.on", folders={"codex": [str(codex / "sessions")]})
    turn_on(vault, claude)
    assert captured(vault) == {"good"}
    assert [bad.name in problem for problem in vault.reviewer().do("status")["problems"]] == [True]
    bad.unlink()
    wait_for(lambda: not vault.reviewer().do("status")["problems"])


def test_a_format_that_stopped_yielding_is_a_problem_until_it_yields(vault, claude, shop):
    say(claude, "old", shop, "Fix the login timeout", modified=1e9)
    lines = [json.dumps({"kind": "utterance", "words": f"Line {number}"}) + "\n" for number in range(12)]
    transcript(claude, "new").write_text("".join(lines))
    assert "format" in turn_on(vault, claude)["problems"][0]
    vault.restart()
    settled(vault)
    assert "claude-code" in vault.agent().do("status")["problems"][0]
    say(claude, "newer", shop, "Rename the basket")
    wait_for(lambda: not vault.agent().do("status")["problems"])


def test_a_full_quota_holds_capture_up_and_loses_nothing(vault, claude, shop):
    vault.set_policy("gc: {max_size_mb: 1}")
    with vault.services.db.transaction():
        vault.services.db.set_local("session_bytes", 2**21)
    say(claude, "one", shop, "Fix the login timeout")
    with vault.services.events.subscribe(lambda event: event.type is EventType.CAPTURE_STOPPED) as heard:
        vault.reviewer().do("capture.on", folders={"claude-code": [str(claude / "projects")]})
        assert heard.take(10)
    state = vault.agent().do("capture.status")
    assert (state["is_held_up"], state["pending"], state["sessions"]) == (True, 1, 0)
    assert "filled" in state["problems"][0]
    vault.set_policy("gc: {max_size_mb: 100}")
    assert settled(vault) == {"clients": ["claude-code"], "sessions": 1, "pending": 0}


def test_capture_does_not_keep_an_idle_vault_open(vault, claude, shop):
    vault.set_policy("keeper: {lock_after_idle_minutes: 10}")
    turn_on(vault, claude)
    vault.clock.advance(minutes=9)
    say(claude, "one", shop, "Fix the login timeout")
    agent = vault.agent()
    wait_for(lambda: agent.do("capture.status")["sessions"])
    vault.clock.advance(minutes=2)
    wait_for(lambda: not vault.home.socket.exists())


def test_leaks_are_listed_with_capture_off_and_told_of_after_a_backlog(vault, claude, shop):
    token = github_token()
    say(claude, "one", shop, "Deploy it")
    file = say(claude, "one", shop, f"Use {token} for that")
    before = file.read_bytes()
    with pytest.raises(Denied):
        vault.agent().do("leaks")
    (leak,) = vault.reviewer().do("leaks", folders={"claude-code": [str(claude / "projects")]})["leaks"]
    assert "github" in leak.pop("kind")
    assert leak == {"file": str(file), "line": 2, "session": "one", "at": "2026-03-01T09:01:00Z"}
    assert settled(vault)["sessions"] == 0
    with vault.services.events.subscribe(lambda event: event.type is EventType.LEAKS_FOUND) as heard:
        assert "lockleaf leaks" in turn_on(vault, claude)["notes"][0]
        assert heard.take(5)
    assert len(vault.reviewer().do("leaks")["leaks"]) == 1
    assert "notes" not in settled(vault)
    assert token.lower() not in vault.dump()
    assert file.read_bytes() == before


def test_a_forgotten_session_stays_out_until_it_is_brought_back(vault, claude, shop):
    say(claude, "one", shop, "Fix the login timeout")
    turn_on(vault, claude)
    (session,) = vault.agent().do("sessions.list")["sessions"]
    vault.agent().do("forget", id=session["id"])
    say(claude, "one", shop, "And the giraffe")
    vault.restart()
    assert settled(vault)["sessions"] == 0
    assert "giraffe" not in vault.dump()
    vault.reviewer().do("undo", id=session["id"])
    wait_for(lambda: "giraffe" in vault.dump())


def test_a_subagent_joins_its_session_and_never_replaces_it(vault, claude, shop):
    file = say(claude, "one", shop, "Fix the login timeout")
    turn_on(vault, claude)
    vault.stop()
    line = json.loads(file.read_text()) | {"isSidechain": True, "agentId": "a1", "uuid": "u1"}
    helper = file.with_suffix("") / "subagents/agent-a1.jsonl"
    helper.parent.mkdir(parents=True)
    helper.write_text(json.dumps(line | {"message": {"role": "user", "content": "Find the giraffe"}}) + "\n")
    vault.start()
    assert settled(vault)["sessions"] == 1
    assert "giraffe" in vault.dump()
    vault.stop()
    file.unlink()
    helper.touch()
    vault.start()
    settled(vault)
    assert "login timeout" in repr(vault.sql("SELECT * FROM nodes")).lower()


def test_each_client_is_followed_as_it_writes(vault, shop, tmp_path):
    user = tmp_path / "user"
    named = {client: list(map(str, some)) for client, some in folders({"HOME": str(user)}).items()}
    sessions = [writer(user, str(shop)).person("Fix the login timeout") for writer in WRITERS.values()]
    # While OpenCode runs, its new rows are only in the log.
    with closing(sqlite3.connect(sessions[-1].file)) as running:
        running.execute("SELECT * FROM session").fetchall()
        vault.reviewer().do("capture.on", folders=named)
        assert settled(vault) == {"clients": sorted(WRITERS), "sessions": 4, "pending": 0}
        for turn in range(2):
            for number, session in enumerate(sessions):
                session.agent(f"It was giraffe{turn}{number}")
            wait_for(lambda turn=turn: all(f"giraffe{turn}{number}" in vault.dump() for number in range(4)))
    assert settled(vault) == {"clients": sorted(WRITERS), "sessions": 4, "pending": 0}


def test_capture_goes_on_where_folders_cannot_be_watched(vault, claude, shop, monkeypatch):
    def refuse(*_):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr("watchfiles.main.RustNotify", refuse)
    say(claude, "one", shop, "Fix the login timeout")
    turn_on(vault, claude)
    assert "max_user_watches" in wait_for(lambda: settled(vault).get("problems"))[0]
    say(claude, "two", shop, "Rename the basket")
    wait_for(lambda: captured(vault) == {"one", "two"})


def test_a_subfolder_that_cannot_be_listed_is_a_problem_until_it_can(vault, claude, shop, monkeypatch):
    folder, access = say(claude, "one", shop, "Fix the login timeout").parent, os.access
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda path, mode: path != folder and access(path, mode))
        turn_on(vault, claude)
        assert str(folder) in str(vault.reviewer().do("status")["problems"])
    wait_for(lambda: folder.chmod(0o700) or captured(vault) == {"one"})
    assert not vault.reviewer().do("status")["problems"]
