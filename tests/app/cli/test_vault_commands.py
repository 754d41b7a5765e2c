"""Creating, locking and recovering a vault with the real command, and the faults on the way."""

import json
import os
import re
import signal
import socket

import pytest

from app.admin import control
from tests.support import PASSPHRASE, RunningVault, wait_for

FACT = "Staging listens on port 8443"


def refusal(done):
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.count("\n") == 1
    return done.stderr


def texts(machine, query):
    return [result["text"] for result in machine.json("recall", query)["results"]]


@pytest.fixture
def locked(tmp_path):
    return RunningVault(tmp_path).home


def test_a_memory_outlasts_a_lock_a_killed_keeper_and_a_lost_passphrase(machine):
    created = machine.init()
    assert (created["unlocked"], created["warnings"]) == (True, [])
    machine.json("remember", FACT)

    assert machine.json("lock") == {"unlocked": False}
    assert refusal(machine.run("recall", "port")).startswith("locked: ")
    os.kill(machine.json("unlock", *machine.as_reviewer)["pid"], signal.SIGKILL)
    wait_for(lambda: not control.is_unlocked(machine.home))
    assert "lockleaf unlock" in refusal(machine.run("recall", "port"))

    key, new = machine.folder / "key", machine.folder / "new"
    key.write_text(created["recovery_key"].lower() + "\r\n")
    new.write_text("another long passphrase")
    machine.json("recover", "--recovery-key-file", key, "--new-passphrase-file", new)
    assert texts(machine, "port") == [FACT]
    assert "wrong passphrase" in refusal(machine.run("unlock", *machine.as_reviewer))
    assert machine.json("unlock", "--passphrase-file", new)["unlocked"]


def test_with_no_network_the_vault_works_by_keyword(machine):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        machine.env = {
            name: value
            for name, value in machine.env.items()
            if not re.match(r"HF_|HUGGINGFACE_|LOCKLEAF_MODEL|.*_PROXY$", name, re.IGNORECASE)
        }
        machine.env["HF_ENDPOINT"] = f"http://127.0.0.1:{closed.getsockname()[1]}"
        machine.env["HF_HOME"] = str(machine.folder / "no-models")
        done = machine.run("init", *machine.as_reviewer)
        assert "could not be downloaded" in refusal(machine.run("model", "fetch"))
    assert done.returncode == 0
    assert len(re.findall(r"(?:\w{7}-){7}\w{7}", done.stdout + done.stderr)) == 1
    assert "keyword-only" in done.stderr
    assert "lockleaf model fetch" in done.stderr
    machine.json("remember", FACT)
    found = machine.json("recall", "which port does staging use?")
    assert (found["results"][0]["text"], found["degraded"]) == (FACT, True)


def test_a_person_types_the_passphrase_unseen(machine, terminal):
    screen = terminal("init")
    screen.answer("New passphrase: ", PASSPHRASE + "\n")
    screen.answer("again: ", PASSPHRASE + "\n")
    assert screen.finish() == 0
    assert "Recovery key: " in screen.screen
    assert PASSPHRASE not in screen.screen
    assert machine.json("unlock", *machine.as_reviewer)["unlocked"]


@pytest.mark.parametrize(("answer", "is_kept"), [("y\n", True), ("\n", False)])
def test_the_first_run_offers_the_keychain(keychain, machine, terminal, answer, is_kept):
    screen = terminal("init")
    screen.answer("New passphrase: ", PASSPHRASE + "\n")
    screen.answer("again: ", PASSPHRASE + "\n")
    screen.answer("keychain? [y/N] ", answer)
    assert screen.finish() == 0
    assert machine.home.keychain_note.exists() == bool(json.loads(keychain.read_text())) == is_kept


@pytest.mark.parametrize(("keys", "message"), [("something else\n", "differ"), ("\x03", "interrupted")])
def test_a_slip_or_ctrl_c_at_the_prompt_creates_nothing(machine, terminal, keys, message):
    screen = terminal("init")
    screen.answer("New passphrase: ", PASSPHRASE + "\n")
    screen.answer("again: ", keys)
    assert screen.finish() == 1
    assert message in screen.screen
    assert "Traceback" not in screen.screen
    assert not machine.home.has_vault()


def test_the_recovery_key_is_printed_even_if_the_keeper_cannot_start(cli, tmp_path, model):
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "run").write_text("a file where the keeper's folder belongs")
    done = cli("init", "--json", *cli.as_reviewer)
    result = json.loads(done.out)
    assert (done.status, result["unlocked"], len(result["recovery_key"])) == (1, False, 63)
    assert done.err.startswith("unavailable: ")


@pytest.mark.parametrize("command", ["recall", "unlock", "lock", "recover", "audit", "approvals list"])
def test_a_missing_vault_points_to_init(cli, command):
    error = cli.error(*command.split())
    assert error["code"] == "no_vault"
    assert "lockleaf init" in error["message"]


def test_status_succeeds_with_no_vault_and_with_a_locked_one(cli, tmp_path):
    assert "lockleaf init" in cli("status").out
    RunningVault(tmp_path)
    assert "is locked" in cli("status").out
    assert cli.json("status").items() >= {"unlocked": False, "exists": True, "pid": None}.items()
    assert cli.json("lock") == {"unlocked": False}


def test_a_locked_vault_is_reported_before_any_prompt(cli, locked):
    assert cli.error("audit")["code"] == "locked"


def test_with_no_terminal_it_names_the_option(cli, locked):
    assert "--passphrase-file" in cli.error("unlock")["message"]


def test_a_wrong_passphrase_unlocks_nothing(cli, locked, tmp_path):
    (tmp_path / "wrong").write_text("not the passphrase")
    assert cli.error("unlock", "--passphrase-file", tmp_path / "wrong")["code"] == "denied"
    assert not control.is_unlocked(locked)


def test_init_refuses_a_short_passphrase(cli, tmp_path):
    (tmp_path / "short").write_text("abc")
    assert "8 characters" in cli.error("init", "--passphrase-file", tmp_path / "short")["message"]
    assert not cli.json("status")["exists"]


def test_init_and_a_mistyped_recovery_key_leave_the_header_alone(cli, locked, tmp_path):
    header = locked.header.read_bytes()
    (tmp_path / "key").write_text("AAAAAAA-BBBBBBB")
    assert cli.error("init", *cli.as_reviewer)["code"] == "conflict"
    assert "typing mistake" in cli.error("recover", "--recovery-key-file", tmp_path / "key")["message"]
    assert locked.header.read_bytes() == header


def test_a_damaged_header_is_mended_from_its_spare(cli, vault):
    intact = vault.home.header.read_bytes()
    vault.home.header.write_bytes(intact[:100])
    done = cli("unlock", *cli.as_reviewer)
    assert (done.status, done.out) == (0, "The vault is unlocked.\n")
    assert "mended" in done.err
    assert vault.home.header.read_bytes() == intact


def test_two_damaged_headers_are_not_taken_for_a_wrong_passphrase(cli, locked):
    for path in (locked.header, locked.spare_header):
        path.write_text("{")
    assert "damaged" in cli.error("unlock", *cli.as_reviewer)["message"]
    assert cli.error("init", *cli.as_reviewer)["code"] == "conflict"
