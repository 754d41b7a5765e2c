import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
import zstandard

from tests.transcripts import WRITERS, ClaudeCode, Codex, GeminiCli, OpenCode
from tests.vault.formats.transcripts.reading import MEMORY, record_of, said
from vault.errors import Unavailable
from vault.formats.transcripts import Follower, client_of, find, folders, lines
from vault.text.detection import Detector

in_lines = pytest.mark.parametrize("writer", [ClaudeCode, Codex, GeminiCli])


def test_words_files_and_outcomes_are_kept_and_the_rest_is_dropped(session):
    session.injected(f"<lockleaf-record>{MEMORY} Staging is on 8443</lockleaf-record>")
    session.person("Why is checkout slow?").shell("make test", "walrus", 2).edit("/home/dev/shop/cart.py")
    session.subagent().person("Find the index").agent("It is missing.")
    session.at = session.at.replace(year=session.at.year + 1)
    session.shell("make", "walrus").agent("Added an index.").read("/etc/hosts", "walrus")
    record = record_of(session.home)
    assert [(passage.speaker, passage.text) for passage in record.passages][:6] == [
        ("person", "Why is checkout slow?"),
        ("command", "make test\n→ failed (exit 2)"),
        ("agent", "Find the index"),
        ("agent", "It is missing."),
        ("command", "make\n→ ok"),
        ("agent", "Added an index."),
    ]
    assert (record.source_id, record.folder, record.title) == (session.id, session.folder, said(record)[0])
    assert (record.files_read, record.files_changed, record.given) == (["/etc/hosts"], ["cart.py"], [MEMORY])
    assert (record.outside, record.skipped_lines) == (False, 0)
    assert not any(word in record.model_dump_json() for word in ("walrus", "ponder", "Staging"))


@pytest.mark.parametrize("client", WRITERS)
@pytest.mark.parametrize("way_in", ["shop/src", "link"])
def test_files_are_named_from_the_top_of_the_project(client, way_in, tmp_path):
    shop = tmp_path / "shop"
    for folder in (shop / "src", shop / ".lockleaf"):
        folder.mkdir(parents=True)
    (tmp_path / "link").symlink_to(shop / "src")
    session = WRITERS[client](tmp_path / "home", tmp_path / way_in).person("Fix the total")
    for path in (f"{session.folder}/cart.py", "tax.py", "../Makefile", f"{shop}/README.md", "/etc/hosts"):
        session.edit(path)
    changed = record_of(session.home).files_changed
    assert changed == ["src/cart.py", "src/tax.py", "Makefile", "README.md", "/etc/hosts"]


@pytest.mark.parametrize("client", WRITERS)
def test_each_client_is_found_where_it_writes(client, tmp_path):
    session = WRITERS[client](tmp_path).person("Hello")
    assert [found.client for found in find(*folders({"HOME": str(tmp_path)})[client])] == [client]
    assert client_of(session.file) == client


def test_the_environment_moves_the_folders():
    names = {"CLAUDE_CONFIG_DIR": "/a", "CODEX_HOME": "/b", "GEMINI_CLI_HOME": "/c", "XDG_DATA_HOME": "/d"}
    found = [str(paths[0]) for paths in folders({"HOME": "/h", **names}).values()]
    assert found == ["/a/projects", "/b/sessions", "/c/.gemini/tmp", "/d/opencode"]


def test_other_files_are_no_transcripts(tmp_path):
    (tmp_path / "memory.jsonl").write_text('{"type":"entity","name":"sessionId","observations":[]}\n')
    (tmp_path / "settings.json").write_text('{"info": 1, "messages": []}')
    (tmp_path / "other.db").write_text("words")
    assert find(tmp_path, tmp_path / "missing") == []


def test_a_damaged_file_is_named_and_hides_no_other(tmp_path):
    session, broken, told = Codex(tmp_path).person("Hello"), tmp_path / "rollout.jsonl.zst", []
    broken.write_text("not compressed")
    with pytest.raises(Unavailable, match="cannot unpack"):
        find(tmp_path)
    (found,) = find(tmp_path, unreadable=lambda file, why: told.append(file))
    assert (found.source_id, told) == (session.id, [broken])


@pytest.mark.parametrize(
    ("step", "is_outside"),
    [
        (lambda session: session.web("news"), True),
        (lambda session: session.subagent().web("news"), True),
        (lambda session: session.mcp("get_issue", {}, "news", server="github"), True),
        (lambda session: session.mcp("recall", {}, "news", server="other"), True),
        (lambda session: session.mcp("use_secret", {}, "news"), True),
        (lambda session: session.shell("lockleaf --json secret use KEY https://example.com | jq ."), True),
        (lambda session: session.shell("lockleaf call use_secret '{}'"), True),
        (lambda session: session.shell("lockleaf secret list"), False),
        (lambda session: session.shell("cd docs && A=1 /usr/bin/curl -s example.com | head"), True),
        (lambda session: session.mcp("recall", {}, {"results": [{"id": MEMORY}]}, server="notes"), False),
        (lambda session: session.shell("grep curl README.md"), False),
    ],
)
def test_outside(session, step, is_outside):
    step(session.person("Look it up"))
    assert record_of(session.home).outside is is_outside


def test_a_command_of_many_flags_is_read(tmp_path):
    record = record_of(ClaudeCode(tmp_path).shell("; -a" * 30_000 + "; curl example.com").home)
    assert record.outside
    assert said(record)[0].endswith("…\n→ ok")


def test_a_rewound_turn_is_gone_with_its_subagent(session):
    follower = Follower(Detector())
    session.person("Add a cache").agent("Which?").person("use Redis").edit("redis.conf")
    session.at = session.subagent().person("Set Redis up").at
    assert "use Redis" in said(record_of(session.home, follower))
    session.rewind().person("use SQLite")
    for record in (record_of(session.home, follower), record_of(session.home)):
        assert said(record) == ["Add a cache", "Which?", "use SQLite"]
        assert record.files_changed == []


def test_the_first_turn_can_be_rewound(session):
    session.person("use Redis").agent("Redis it is.").rewind().person("use SQLite")
    assert said(record_of(session.home)) == ["use SQLite"]


def test_each_passage_keeps_its_own_time(session):
    session.at = datetime(2026, 3, 1, tzinfo=UTC)
    session.person("In March").at = datetime(2026, 12, 1, tzinfo=UTC)
    assert [passage.at.month for passage in record_of(session.person("Today").home).passages] == [3, 12]


def test_long_turns_are_split_and_no_emoji_is_halved(session):
    family = "👩\u200d👩\u200d👧"
    text = "The cart is slow. " * 150 + family * 500
    record = record_of(session.person("cut \ud83d here").agent(text).home)
    first, *rest = said(record)
    assert first == "cut \ufffd here"
    assert "".join(rest).replace(" ", "") == text.replace(" ", "")
    assert sum(part.count(family) for part in rest) == 500
    assert all(400 < len(part) <= 1000 for part in rest[:-1])
    assert len({passage.key for passage in record.passages}) == len(record.passages)


@in_lines
def test_unknown_lines_are_counted_and_half_a_line_waits(writer, tmp_path):
    session, follower = writer(tmp_path).person("One"), Follower(Detector())
    with session.file.open("a") as stream:
        stream.write('not JSON\n[1]\n\n{"type": "novelty", "payload": {}}\n{"type": "user", "message": 1}\n')
    whole = session.agent("Two").file.read_bytes()
    session.file.write_bytes(whole[:-9])
    record = record_of(tmp_path, follower)
    assert (said(record), record.skipped_lines) == (["One"], 4)
    with session.file.open("ab") as stream:
        stream.write(whole[-9:])
    record = record_of(tmp_path, follower)
    assert (said(record), record.skipped_lines) == (["One", "Two"], 4)


@in_lines
def test_only_new_lines_are_read(writer, tmp_path, monkeypatch):
    session, follower, read = writer(tmp_path).person("One").agent("Two"), Follower(Detector()), []
    record_of(tmp_path, follower)
    monkeypatch.setattr(lines, "parsed", lambda data: read.append(data) or json.loads(data))
    assert said(record_of(session.agent("Three").home, follower)) == ["One", "Two", "Three"]
    assert len(read) == 1


def test_a_reading_that_was_stopped_loses_nothing(session):
    follower, (transcript,) = Follower(Detector()), find(session.person("One").agent("Two").home)

    def stop():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        follower.read(transcript, stop)
    assert said(follower.read(transcript)) == ["One", "Two"]


@in_lines
def test_a_rewritten_copied_or_compressed_file_has_the_same_passages(writer, tmp_path):
    session, follower = writer(tmp_path).person("One").shell("ls").agent("Two"), Follower(Detector())
    before, data = record_of(tmp_path, follower).passages, session.file.read_bytes()
    session.file.write_bytes(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n").rstrip())
    assert record_of(tmp_path, follower).passages == before
    Path(f"{session.file}.zst").write_bytes(zstandard.compress(data))
    assert record_of(tmp_path, follower).passages == before
    session.file.unlink()
    assert record_of(tmp_path, follower).passages == before


def test_a_session_that_enters_a_worktree_keeps_its_folder(tmp_path):
    session = ClaudeCode(tmp_path).person("One")
    session.folder = "/home/dev/shop-fix"
    session.place().parent.mkdir()
    session.file = shutil.move(session.file, session.place())
    record = record_of(session.agent("Two").home)
    assert (record.folder, said(record)) == ("/home/dev/shop", ["One", "Two"])


def test_queued_words_and_slash_commands_are_the_persons(tmp_path):
    session = ClaudeCode(tmp_path)
    session.person(
        "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n"
        "<command-args>login timeout</command-args>"
    )
    session.line("user", isMeta=True, message={"content": "The command's own instructions"})
    session.line("attachment", attachment={"type": "queued_command", "prompt": "and the logout"})
    session.person("<command-name>/compact</command-name><command-args></command-args>")
    session.line("user", isCompactSummary=True, message={"content": "A summary"})
    session.person("<local-command-stdout>Compacted</local-command-stdout>")
    session.person("<task-notification>done</task-notification>")
    session.person("<bash-input>ls</bash-input>").person("<bash-stdout>cart.py</bash-stdout>")
    session.person("<system-reminder>Be brief</system-reminder>Thanks")
    assert said(record_of(tmp_path)) == ["/fix login timeout", "and the logout", "ls\n→ ok", "Thanks"]


def test_a_fork_holds_only_its_own_turns(tmp_path):
    parent = Codex(tmp_path).person("Why is it slow?").shell("make").agent("The index.")
    fork = parent.fork().person("Add it")
    record = record_of(fork.file)
    assert (record.source_id, record.forked_from, said(record)) == (fork.id, parent.id, ["Add it"])


def test_an_older_rollout_is_read_from_its_events_and_calls(tmp_path):
    session = Codex(tmp_path).line("event_msg", type="user_message", message="Build it")
    arguments = json.dumps({"command": ["bash", "-lc", "make"]})
    session.line("response_item", type="function_call", name="shell", arguments=arguments, call_id="a")
    output = "Exit code: 2\nWall time: 1 seconds\nOutput:\nno rule"
    session.line("response_item", type="function_call_output", call_id="a", output=output)
    patch = "*** Begin Patch\n*** Update File: Makefile\n"
    session.line("response_item", type="custom_tool_call", name="apply_patch", input=patch, call_id="b")
    record = record_of(session.line("event_msg", type="agent_message", message="Fixed.").home)
    assert said(record) == ["Build it", "make\n→ failed (exit 2)", "Fixed."]
    assert record.files_changed == ["Makefile"]


def test_whole_documents_are_read(tmp_path):
    message = {"id": "a", "timestamp": "2026-03-01T10:00:00Z", "type": "user", "content": "Hello"}
    chat = {"sessionId": "one", "startTime": message["timestamp"], "messages": [message]}
    info = {"id": "two", "directory": "/shop", "title": "New", "time": {"created": 1}}
    parts = [{"id": "p", "type": "text", "text": '"Hello"'}]
    export = {"info": info, "messages": [{"info": info | {"role": "user"}, "parts": parts}]}
    for document in (chat, export):
        (tmp_path / "session.json").write_text(json.dumps(document, indent=2))
        assert said(record_of(tmp_path)) == ["Hello"]


def test_the_database_is_read_with_and_without_its_log_and_never_changed(tmp_path):
    session, follower = OpenCode(tmp_path).person("One"), Follower(Detector())

    def files():
        return {
            file.name: file.read_bytes() for file in session.file.parent.iterdir() if "shm" not in file.name
        }

    before = files()
    assert said(record_of(tmp_path, follower)) == ["One"]
    assert files() == before
    assert list(session.file.parent.iterdir()) == [session.file]
    with closing(sqlite3.connect(session.file)) as running:
        running.execute("SELECT * FROM part").fetchall()
        session.agent("Two")
        session.run("UPDATE part SET data = replace(data, 'One', 'First'), time_updated = time_updated + 1")
        assert said(record_of(tmp_path, follower)) == ["First", "Two"]
        assert files()["opencode.db"] == before["opencode.db"]


def test_a_revert_withdraws_turns_until_it_is_undone(tmp_path):
    session, follower = OpenCode(tmp_path).person("One").person("Two"), Follower(Detector())
    session.run("UPDATE session SET revert = ?", json.dumps({"messageID": session.last}))
    assert said(record_of(tmp_path, follower)) == ["One"]
    assert said(record_of(session.run("UPDATE session SET revert = NULL").home, follower)) == ["One", "Two"]
