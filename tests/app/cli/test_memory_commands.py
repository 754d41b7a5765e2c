"""The tools as commands, against a real keeper."""

import json

import pytest

from tests.support import make_project

pytestmark = pytest.mark.usefixtures("vault")

FACT = "Staging listens on port 8443"


def texts(cli, *arguments):
    return [result["text"] for result in cli.json("recall", *arguments)["results"]]


def test_remember_recall_show_forget_and_undo_read_well(cli):
    stored = cli("--agent", "ada", "remember", FACT, "--about", "staging", "--metadata", '{"ticket": 7}')
    id = stored.out.split()[1]
    assert stored.out == f"Stored {id} (normal)\n"
    assert cli("remember", FACT, "--about", "staging").out.startswith(f"Already known as {id}")

    found = cli("recall", "which", "port?").out.splitlines()
    assert (found[0].split()[0], found[1]) == (id, f"  {FACT}")
    shown = cli("show", id).out
    assert all(part in shown for part in (FACT, "ada", '{"ticket": 7}', "staging"))
    assert "unlocked" in cli("status").out

    assert f"lockleaf undo {id}" in cli("forget", id).out
    assert FACT not in texts(cli, "port")
    assert cli.json("undo", id) == {"id": id}
    assert FACT in texts(cli, "port")


def test_finding_nothing_prints_no_data(cli):
    done = cli("recall", "anything")
    assert (done.status, done.out) == (0, "")
    assert "Nothing relevant" in done.err
    assert "Nothing found" in cli("recall").err


@pytest.mark.parametrize(
    "flags", [["--tags", "db, ci"], ["--tags", "db", "--tag", "ci"], ["--tags", '["db", "ci"]']]
)
def test_a_list_has_three_spellings(cli, flags):
    assert sorted(cli.json("show", cli.json("remember", FACT, *flags)["id"])["tags"]) == ["ci", "db"]


def test_items_come_from_stdin_and_pages_follow_a_cursor(cli):
    items = json.dumps([{"text": "first note"}, {"text": "second note"}]).encode()
    assert len(cli.json("remember", "--items", "-", input=items)["items"]) == 2
    cursor = cli("recall", "--limit", 1).err.split()[-1]
    assert {*texts(cli, "--limit", 1), *texts(cli, "--cursor", cursor)} == {"first note", "second note"}


def test_stdin_loses_its_mark_and_last_line_ending(cli):
    id = cli.json("remember", "-", input="\ufeffone\r\n  two\r\n".encode())["id"]
    assert cli.json("show", id)["text"] == "one\n  two"


@pytest.mark.parametrize(
    "locale", [{"PYTHONIOENCODING": "cp1252"}, {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}]
)
def test_text_is_utf8_in_any_locale(machine, locale):
    machine.json("remember", "-", "--tags", "phở", input="Đà Nẵng ★", env=locale)
    assert "#phở\n  Đà Nẵng ★\n" in machine.run("recall", "Nẵng", env=locale).stdout


def test_stored_text_cannot_drive_the_terminal(cli):
    text = "clear \x1b[2J and turn \u202e"
    id = cli.json("remember", text, "--title", "a\x07b", "--tags", "x\x1by")["id"]
    for out in (cli("recall").out, cli("show", id).out):
        assert r"clear \x1b[2J and turn \u202e" in out
        assert not {"\x1b", "\x07", "\u202e"} & set(out)
    assert texts(cli) == [text]


def test_a_project_sees_only_its_own_and_the_global_store(cli, tmp_path):
    cli.json("remember", FACT)
    cli.json("remember", "Tabs are four spaces wide", "--location", "global")
    assert texts(cli, "--project", make_project(tmp_path, "blog")) == ["Tabs are four spaces wide"]


@pytest.mark.parametrize(
    ("arguments", "input", "code", "cause"),
    [
        (["remember", " "], b"", "invalid", "text"),
        (["remember", ""], b"", "invalid", "text"),
        (["remember", "-"], b"cr\xe8me", "invalid", "UTF-8"),
        (["remember", "cr\udce8me"], b"", "invalid", "text"),
        (["remember", "-"], b"x" * 70_000, "limit", "64 KiB"),
        (["remember", FACT, "--ttl", "soon"], b"", "invalid", "ttl"),
        (["remember", FACT, "--tags", '["db"'], b"", "invalid", "tags"),
        (["remember", FACT, "--context", "../x"], b"", "invalid", "context"),
        (["recall", "--limit", "many"], b"", "invalid", "limit"),
        (["show", "nothing"], b"", "not_found", ""),
        (["call", "remembr", "{}"], b"", "invalid", "remember"),
        (["call", "remember", "{text: 1}"], b"", "invalid", "column 2"),
        (["call", "remember", "[]"], b"", "invalid", "object"),
        (["call", "remember", "-"], b"[" * 100_000, "invalid", "nested"),
        (["call", "remember", "-"], b" " * (16 * 2**20 + 1), "limit", "16 MiB"),
    ],
    ids=lambda value: str(value)[:20] if len(value) < 100 else "long",
)
def test_bad_input_is_explained_and_stores_nothing(cli, arguments, input, code, cause):
    error = cli.error(*arguments, input=input)
    assert error["code"] == code
    assert cause in error["message"]
    assert texts(cli) == []


def test_call_prints_a_tools_json(cli):
    id = json.loads(cli("call", "remember", json.dumps({"text": FACT})).out)["id"]
    assert cli.json("call", "recall", "-", input=b'{"query": "port"}')["results"][0]["id"] == id


def test_the_reply_to_items_leaves_warnings_and_expiry_to_each_item(cli):
    reply = cli.json("call", "remember", '{"items": [{"text": "PR #507 is green"}]}')
    assert set(reply) - {"vectors_pending"} == {"items"}
    assert reply["items"][0]["warnings"]
    assert reply["items"][0]["expires_at"]


def test_revert_and_several_ids_at_once(vault, cli):
    agent = vault.agent()
    old, other = agent.remember("Port 8000"), agent.remember("Use tabs")
    new = agent.remember("Port 9000", supersedes=old)
    assert f"lockleaf undo {new}" in cli("revert", old).out
    assert cli.json("forget", old, other)["ids"] == [old, other]
    assert agent.texts() == []
    assert cli("undo", old, other).out == f"Restored {old}\nRestored {other}\n"
    assert sorted(agent.texts()) == ["Port 8000", "Use tabs"]


def test_a_bare_date_is_in_the_commands_own_zone(vault, cli, monkeypatch):
    vault.agent().remember("Shipped", at="2026-04-01T01:00:00Z")
    for zone, count in (("America/Los_Angeles", 1), ("Asia/Tokyo", 0)):
        monkeypatch.setenv("TZ", zone)
        assert len(cli.json("recall", "--until", "2026-03-31")["results"]) == count


def test_rules_are_stored_listed_and_confirmed(cli):
    flags = ("--always", "--path", "*.{ts,tsx}", "--path", "docs/", "--location", "global")
    id = cli.json("remember", "No default exports", *flags)["id"]
    assert [(rule["id"], rule["paths"], rule["confirmed"]) for rule in cli.json("rules", "list")] == [
        (id, ["*.{ts,tsx}", "docs/"], False)
    ]
    assert "WAITS" in cli("rules", "list").out
    assert "until you confirm them: 1" in cli("status").out
    assert "No default exports" not in cli("briefing").out
    assert cli.json(*cli.as_reviewer, "rules", "confirm", id)[0]["confirmed"]
    assert "- In *.{ts,tsx}, docs/: No default exports" in cli("briefing").out
    assert cli.error("forget", id)["code"] == "approval_pending"
