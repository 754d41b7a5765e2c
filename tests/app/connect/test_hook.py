import json
import os
import signal
import socket
import subprocess
import sys

import pytest

from app.client import wire
from app.connect.clients import CLIENTS
from app.hook import answer
from app.hook.dialects import DIALECTS
from tests.support import Machine, make_project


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
    monkeypatch.setattr(answer, "_PATIENCE_SECONDS", 0.05)
    with socket.socket(socket.AF_UNIX) as deaf, wire.address_of(machine.home.socket) as address:
        deaf.bind(address)
        deaf.listen()
        done = cli("hook", "gemini", "--project", ".")
    assert (done.status, done.out) == (0, "") and "did not answer" in done.err


def test_each_client_with_a_hook_has_a_dialect():
    assert DIALECTS.keys() >= {client.name for client in CLIENTS if client.hook}


def test_it_loads_the_standard_library_alone(cli, vault, tmp_path):
    cli.json("remember", "Staging in Đà Nẵng listens on port 8443")
    script = (
        "import os, sys; known = set(sys.modules); import lockleaf_launcher; "
        "os._exit = lambda _: sys.exit(' '.join(set(sys.modules) - known)); lockleaf_launcher.main()"
    )
    command = [sys.executable, "-c", script, "hook", "cursor", "--agent", "editor"]
    env = {**os.environ, "LOCKLEAF_HOME": str(vault.home.root), "LC_ALL": "C", "PYTHONUTF8": "0"}
    event = json.dumps({"cwd": str(make_project(tmp_path, "shop"))})
    done = subprocess.run(command, input=event, env=env, text=True, capture_output=True)
    assert "Đà Nẵng" in json.loads(done.stdout)["additional_context"]
    loaded = {name.partition(".")[0] for name in done.stderr.split()}
    assert loaded - sys.stdlib_module_names == {"app", "vault", "lockleaf_launcher"}
    assert not loaded & {"dataclasses", "inspect", "logging", "subprocess"}


@pytest.mark.parametrize(
    "words", [["nobody"], ["codex", "--agent"], ["codex", "--agent", " "], ["codex", "-x", "1"]]
)
def test_wrong_usage_is_still_refused(machine, words):
    done = machine.run("hook", *words)
    assert (done.returncode, done.stdout) == (2, "") and done.stderr.startswith("invalid: ")


def test_it_starts_a_keeper_whose_key_is_remembered(keychain, machine):
    machine.init()
    machine.json("unlock", "--remember", *machine.as_reviewer)
    machine.json("remember", "Staging listens on port 8443")
    os.kill(machine.json("status")["pid"], signal.SIGKILL)
    # On a busy machine the keeper's start can outlast one hook's patience.
    assert any("port 8443" in machine.run("hook", "codex").stdout for _ in range(5))


def test_a_keeper_from_before_the_upgrade_still_briefs(old_machine):
    old_machine.init()
    old_machine.json("remember", "Staging listens on port 8443")
    old_machine.command = Machine.command
    assert "port 8443" in old_machine.run("hook", "codex").stdout
