import json
import os
import socket
import subprocess

import pytest

from app.client import wire
from app.hook import events
from app.hook.dialects import DIALECTS
from tests.support import Machine, make_project
from vault.left_out import is_left_out

FACT = "Stripe webhooks in pay.py must be verified against the raw request body"
PROMPT = {"hook_event_name": "UserPromptSubmit", "prompt": "The Stripe webhook is failing \ud83d"}


def fire(home, event, client="claude-code", **variables):
    env = {**os.environ, "LOCKLEAF_HOME": str(home.root), **variables}
    stdin = json.dumps({"session_id": "s1"} | event)
    done = subprocess.run(
        [*Machine.command, "hook", client], input=stdin, env=env, text=True, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout or "{}")


@pytest.mark.parametrize(
    ("client", "event"),
    [
        ("claude-code", PROMPT),
        ("gemini-cli", PROMPT | {"hook_event_name": "BeforeAgent"}),
        ("codex", {"hook_event_name": "SessionStart", "source": "compact"}),
        (
            "claude-code",
            {"hook_event_name": "PreToolUse", "tool_input": {"file_path": "pay.py", "content": "}" * 2**21}},
        ),
    ],
    ids=["prompt", "gemini", "compacted", "file"],
)
def test_an_event_is_answered_in_its_own_name(vault, tmp_path, client, event):
    vault.agent().remember(FACT)
    reply = fire(vault.home, event | {"cwd": str(make_project(tmp_path, "shop"))}, client)
    assert reply["hookSpecificOutput"]["hookEventName"] == event["hook_event_name"]
    assert FACT in reply["hookSpecificOutput"]["additionalContext"]
    assert reply["systemMessage"].startswith("Lockleaf ") and "\n" not in reply["systemMessage"]


def test_every_installed_event_is_answered_and_no_other():
    fields = {"trigger": "manual", "tool_input": {"filePath": "/a"}}
    for trigger in {trigger for dialect in DIALECTS.values() for trigger in dialect.triggers}:
        assert events.request_for({"hook_event_name": trigger.event} | fields)
    for name in ("Stop", "PreCompress", "PreToolUse"):
        assert events.request_for({"hook_event_name": name, "trigger": "auto", "tool_input": 1}) is None


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("sed -n '1,20p' a.py | head; cat \"b c.py\" missing.py", ["a.py", "b c.py"]),
        (
            "*** Begin Patch\n*** Add File: new.py\n+a.py\n*** Update File: b c.py\n*** End Patch",
            ["new.py", "b c.py"],
        ),
    ],
)
def test_files_are_found_in_commands_and_patches(tmp_path, command, names):
    for name in ("a.py", "b c.py"):
        (tmp_path / name).touch()
    event = {"hook_event_name": "PreToolUse", "cwd": str(tmp_path), "tool_input": {"command": command}}
    assert events.request_for(event)["files"] == [str(tmp_path / name) for name in names]


def test_the_switch_stops_injection_and_capture(vault, tmp_path):
    vault.agent().remember(FACT)
    assert fire(vault.home, PROMPT | {"cwd": str(make_project(tmp_path, "shop"))}, LOCKLEAF_OFF="1") == {}
    assert is_left_out(vault.home, "s1")


def test_a_missing_locked_or_slow_vault_is_told_once_in_a_session(machine, tmp_path):
    home = machine.home

    def told(session):
        first, second = (fire(home, PROMPT | {"session_id": session}, TMPDIR=str(tmp_path)) for _ in range(2))
        assert list(first) == ["systemMessage"] and second == {}
        return first["systemMessage"]

    assert "lockleaf init" in told("s1") and not home.root.exists()
    home.run.mkdir(parents=True)
    home.header.touch()
    assert "lockleaf unlock" in told("s2")
    with socket.socket(socket.AF_UNIX) as deaf, wire.address_of(home.socket) as address:
        deaf.bind(address)
        deaf.listen()
        assert "did not answer within 1 s" in told("s3")


def test_explain_says_what_would_be_given_or_why_not(cli, vault, monkeypatch):
    monkeypatch.setenv("LOCKLEAF_HOME", str(vault.home.root))
    cli.json("remember", FACT)
    assert FACT in cli("hook", "--explain", "The Stripe webhook is failing").out
    assert "names no subject" in cli("hook", "codex", "--explain", "yes").out
    assert cli.json("hook", "--log") == []
