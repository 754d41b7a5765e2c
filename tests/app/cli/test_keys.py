import pytest

from tests.credentials import github_token
from tests.support import PASSPHRASE, Machine
from vault.crypto.header_file import read_header
from vault.crypto.keys import Passphrase


@pytest.fixture
def new(tmp_path):
    (tmp_path / "new").write_text("an entirely new phrase\n")
    return tmp_path / "new"


def revealed(machine, secret, file):
    return machine.json("reveal", secret, "--reason", "check", "--passphrase-file", file)["text"]


def test_passwd_rekey_and_recover_keep_the_secrets(machine, new, tmp_path):
    token, old, key_file = github_token(), machine.passphrase_file, tmp_path / "key"
    key_file.write_text(machine.init()["recovery_key"])
    recover = ("recover", "--recovery-key-file", key_file, "--new-passphrase-file")
    secret = machine.json("remember", f"The deploy token is {token}")["id"]
    machine.json("passwd", *machine.as_reviewer, "--new-passphrase-file", new)
    assert "wrong passphrase" in machine.run("rekey", *machine.as_reviewer).stderr
    assert machine.json("rekey", "--passphrase-file", new)["secrets"] == 1
    machine.json(*recover, old)
    done = machine.json("rekey", *machine.as_reviewer, "--new-passphrase-file", new, "--new-recovery-key")
    assert (done["generation"], done["unopened"], done["unverified"]) == (2, [], 0)
    assert token in revealed(machine, secret, new)
    assert machine.run(*recover, old).returncode == 1
    key_file.write_text(done["recovery_key"])
    machine.json(*recover, old)


def test_a_person_is_asked_for_the_old_passphrase_and_twice_for_the_new(vault, terminal):
    person = terminal("passwd")
    person.answer("Passphrase: ", PASSPHRASE + "\n")
    person.answer("New passphrase: ", "an entirely new phrase\n")
    person.answer("again: ", "an entirely new phrase\n")
    assert person.finish() == 0
    assert read_header(vault.home).open(Passphrase("an entirely new phrase")).raw == vault.keyring.raw


@pytest.mark.parametrize("command", ["passwd", "rekey"])
def test_a_short_passphrase_changes_nothing(vault, cli, new, command):
    new.write_text("short")
    header = read_header(vault.home)
    assert "at least 8" in cli.error(command, *cli.as_reviewer, "--new-passphrase-file", new)["message"]
    assert read_header(vault.home) == header


def test_another_machine_follows_a_rekey_with_join(machine, new, tmp_path, request):
    (tmp_path / "desktop").mkdir()
    desktop, shared, token = Machine(tmp_path / "desktop"), tmp_path / "shared", github_token()
    desktop.project = machine.project
    request.addfinalizer(desktop.clean_up)
    machine.init()
    machine.json("sync", shared, *machine.as_reviewer)
    desktop.json("join", shared, *desktop.as_reviewer)
    assert "lockleaf join" in machine.run("rekey", *machine.as_reviewer, "--new-passphrase-file", new).stdout
    secret = desktop.json("remember", f"The deploy token is {token}")["id"]
    assert "lockleaf join" in desktop.run("sync").stderr
    assert "lockleaf join" in desktop.run("rekey", *desktop.as_reviewer).stderr
    join = ("join", shared, "--passphrase-file", new)
    assert "--old-passphrase-file" in desktop.run(*join).stderr
    desktop.json(*join, "--old-passphrase-file", desktop.passphrase_file)
    machine.json("sync")
    assert token in revealed(machine, secret, new)
