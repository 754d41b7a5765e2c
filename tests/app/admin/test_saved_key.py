import json
import os
import signal

import pytest

from app.admin import control, on_demand, saved_key
from tests.mcp_client import mcp_agent
from tests.support import covers, wait_for
from vault.crypto.keys import Keyring
from vault.errors import Locked, Unavailable


def kept(keychain):
    return list(json.loads(keychain.read_text()).values())


def remember(vault):
    saved_key.remember(vault.home, vault.keyring.everyday, pytest.fail)


async def test_it_opens_after_a_crash_but_not_after_a_lock(keychain, machine):
    def crash():
        os.kill(machine.json("status")["pid"], signal.SIGKILL)
        wait_for(lambda: not control.is_unlocked(machine.home))

    machine.init()
    assert machine.json("unlock", "--remember", *machine.as_reviewer)["remembered"]
    env = {name: os.environ[name] for name in ("TEST_KEYCHAIN_FILE", "PYTHONPATH")}
    async with mcp_agent(machine.home, cwd=machine.project, env=env) as agent:
        crash()
        await agent.remember("Staging uses port 8443")

        machine.json("lock")
        assert kept(keychain) == []
        assert (await agent.failure("recall")).startswith("locked: ")
        assert machine.run("unlock").returncode == 1

    assert machine.json("unlock", *machine.as_reviewer)["remembered"]
    crash()
    assert len(machine.json("recall", "port")["results"]) == 1
    assert machine.json("unlock", "--forget") == {"unlocked": True, "remembered": False}
    assert kept(keychain) == []
    crash()
    assert machine.run("recall").stderr.startswith("locked: ")


def test_only_the_everyday_key_is_kept_once_and_in_a_chains_safe_member(keychain, vault, monkeypatch):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "tests.keychains.MixedChain")
    remember(vault)
    remember(vault)
    assert kept(keychain) == [vault.keyring.everyday.raw.hex()]
    note = vault.home.keychain_note.read_text()
    assert "tests.keychains.Safe" in note and kept(keychain)[0] not in note


@pytest.mark.parametrize(
    ("backend", "cause"),
    [
        ("tests.keychains.PlaintextKeyring", "plaintext"),
        ("tests.keychains.UnsafeChain", "plaintext"),
        ("keyring.backends.null.Keyring", "no safe keychain"),
        ("keyring.backends.fail.Keyring", "no safe keychain"),
        ("tests.keychains.Forgetful", "did not keep"),
        ("tests.keychains.Failing", "failing"),
    ],
)
def test_an_unfit_backend_is_refused(keychain, vault, monkeypatch, backend, cause):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", backend)
    with pytest.raises(Unavailable, match=cause) as refusal:
        remember(vault)
    assert vault.keyring.everyday.raw.hex() not in str(refusal.value)
    assert (kept(keychain), saved_key.is_chosen(vault.home)) == ([], False)


def test_a_key_that_is_stale_or_gone_is_explained(keychain, vault):
    saved_key.remember(vault.home, Keyring.generate().everyday, pytest.fail)
    vault.stop()
    with pytest.raises(Locked, match="keys have changed.*unlock --remember"):
        on_demand.wake(vault.home)
    keychain.write_text("{}")
    with pytest.raises(Locked, match="no longer in the keychain"):
        on_demand.wake(vault.home)


def test_a_note_that_this_key_did_not_write_puts_nothing_in_the_keychain(keychain, vault):
    saved_key.remember(vault.home, Keyring.generate().everyday, pytest.fail)
    control.lock(vault.home)
    warnings = []
    saved_key.resume(vault.home, vault.keyring.everyday, warnings.append)
    assert kept(keychain) == [] and "unlock --remember" in warnings[0]


def test_a_lock_holds_while_the_keychain_fails(keychain, vault):
    remember(vault)
    items, warnings = keychain.read_text(), []
    keychain.unlink()
    assert control.lock(vault.home, warnings.append)
    assert "may still be in the keychain" in warnings[0]
    keychain.write_text(items)
    assert not on_demand.wake(vault.home)


@covers("keeper.lock_after_idle_minutes")
def test_an_idle_vault_locks_only_if_the_policy_says_so(keychain, vault):
    def is_open_after(**span):
        vault.clock.advance(**span)
        # The keeper looks at the time between one connection and the next.
        return control.is_unlocked(vault.home) and control.is_unlocked(vault.home)

    remember(vault)
    assert is_open_after(days=30)
    vault.set_policy("keeper: {lock_after_idle_minutes: 10}")
    agent = vault.agent()
    assert is_open_after(minutes=9)
    agent.texts()
    assert is_open_after(minutes=9)
    agent.do("status")
    assert not is_open_after(minutes=2)
    assert not on_demand.wake(vault.home)
    vault.stop()
    assert kept(keychain) == []


def test_a_keeper_started_with_a_bare_environment_gets_the_persons(keychain, machine, model, tmp_path):
    persons = {"LOCKLEAF_MODEL_DIR": str(model), "DISPLAY": ":7", "DBUS_SESSION_BUS_ADDRESS": "disabled:"}
    machine.init()
    machine.json("unlock", "--remember", *machine.as_reviewer, env=persons | {"EDITOR": "not-noted"})
    assert saved_key.surroundings(machine.home).items() >= persons.items()
    assert "not-noted" not in machine.home.keychain_note.read_text()
    machine.json("remember", "The car needs new tyres")
    os.kill(machine.json("status")["pid"], signal.SIGKILL)
    wait_for(lambda: not control.is_unlocked(machine.home))
    kept = ("LOCKLEAF_HOME", "PATH", "PYTHONPATH", "TEST_KEYCHAIN_FILE")
    machine.env = {name: machine.env[name] for name in kept} | {"HOME": str(tmp_path)}
    wait_for(lambda: "tyres" in machine.run("recall", "automobile wheels").stdout)
