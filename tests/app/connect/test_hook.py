import json
import os
import subprocess
import threading

from app.cli.commands import hook
from tests.support import make_project


def start_session(command, event, folder):
    """As a client does: through a shell, with little of the person's environment."""
    environment = {"PATH": os.defpath, "HOME": str(folder)}
    return subprocess.run(
        command,
        shell=True,
        input=json.dumps(event),
        text=True,
        capture_output=True,
        cwd=folder,
        env=environment,
    )


def test_the_installed_hook_briefs_the_project_that_the_client_names(cli, vault, user, tmp_path, monkeypatch):
    monkeypatch.setenv("LOCKLEAF_HOME", str(vault.home.root))
    cli.json("remember", "Staging listens on port 8443")
    shop = str(make_project(tmp_path, "shop"))
    for client in ("claude", "cursor"):
        cli.json("connect", client, "--hook")
    claude = json.loads((user / ".claude/settings.json").read_text())["hooks"]["SessionStart"][0]["hooks"][0]
    reply = json.loads(start_session(claude["command"], {"cwd": shop}, user).stdout)["hookSpecificOutput"]
    assert reply["hookEventName"] == "SessionStart" and "port 8443" in reply["additionalContext"]
    cursor = json.loads((user / ".cursor/hooks.json").read_text())["hooks"]["sessionStart"][0]
    done = start_session(cursor["command"], {"workspace_roots": [shop]}, user)
    assert "port 8443" in json.loads(done.stdout)["additional_context"]


def test_it_is_silent_with_no_vault_and_with_a_locked_one(cli, machine, monkeypatch):
    monkeypatch.setenv("LOCKLEAF_HOME", str(machine.home.root))
    assert vars(cli("hook", "codex")) == {"status": 0, "out": "", "err": ""}
    # What a killed keeper leaves behind.
    machine.home.run.mkdir(parents=True)
    machine.home.header.touch()
    machine.home.socket.touch()
    assert vars(cli("hook", "codex", "--project", ".")) == {"status": 0, "out": "", "err": ""}


def test_it_gives_up_on_a_vault_that_does_not_answer(cli, machine, monkeypatch):
    monkeypatch.setenv("LOCKLEAF_HOME", str(machine.home.root))
    machine.home.run.mkdir(parents=True)
    machine.home.socket.touch()
    answer = threading.Event()
    monkeypatch.setattr(hook, "_briefing", lambda _: answer.wait())
    monkeypatch.setattr(hook, "_PATIENCE_SECONDS", 0.01)
    done = cli("hook", "gemini")
    answer.set()
    assert (done.status, done.out) == (0, "") and "did not answer" in done.err
