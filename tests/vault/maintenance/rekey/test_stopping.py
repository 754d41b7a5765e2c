"""A kill leaves the folder as it is at that moment, so a copy is taken at every step, and each is opened."""

import errno
import os
import shutil
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import pytest

from app.admin import control
from tests.credentials import github_token
from tests.support import PASSPHRASE
from tests.vault.maintenance.rekey.support import NEW, rekey_stopped, revealed
from vault.crypto.header_file import damaged_copies, open_keyring, read_header
from vault.crypto.keys import Passphrase
from vault.errors import Unavailable
from vault.home import Home
from vault.storage.database import Database

STEPS = [(os, name) for name in ("fsync", "replace", "unlink", "rmdir")]
STEPS += [(Database, name) for name in ("__init__", "copy_into", "set_local", "close")]


@contextmanager
def copies_at_each_step(home):
    copies = {}

    def take():
        state = frozenset((path, path.read_bytes()) for path in home.root.rglob("*") if path.is_file())
        if state not in copies:
            copies[state] = Home(shutil.copytree(home.root, home.root.with_name(f"stopped{len(copies)}")))

    def preceded(step):
        return lambda *arguments, **options: (take(), step(*arguments, **options))[1]

    with ExitStack() as patches:
        for owner, name in STEPS:
            patches.enter_context(patch.object(owner, name, preceded(getattr(owner, name))))
        yield copies.values()
    take()


def test_a_rekey_stopped_at_any_step_leaves_the_old_vault_or_the_new(vault):
    token = github_token()
    secret = vault.agent().remember(f"The token is {token}")
    vault.stop()
    old, old_header = vault.keyring, read_header(vault.home)
    with copies_at_each_step(vault.home) as copies:
        rekey_stopped(vault)
    new, outcomes = vault.keyring, []
    for vault.home in copies:
        is_new = read_header(vault.home) != old_header
        outcomes.append((is_new, any(vault.home.root.glob("rekey-*"))))
        vault.keyring = new if is_new else old
        vault.start()
        assert token in revealed(vault, secret)
        assert vault.sql("SELECT count(*) FROM audit WHERE event = 'rekeyed'") == [(is_new,)]
        assert not damaged_copies(vault.home) and not any(vault.home.root.glob("rekey-*"))
        vault.stop()
    assert list(dict.fromkeys(outcomes)) == [(False, False), (False, True), (True, True), (True, False)]


def test_a_change_of_passphrase_stopped_at_any_step_leaves_one_that_opens(vault):
    vault.stop()
    old_header = read_header(vault.home)
    with copies_at_each_step(vault.home) as copies:
        control.set_passphrase(vault.home, vault.keyring, NEW)
    assert {read_header(home) == old_header for home in copies} == {True, False}
    for home in copies:
        passphrase = Passphrase(PASSPHRASE) if read_header(home) == old_header else NEW
        assert open_keyring(home, passphrase, print).raw == vault.keyring.raw
        assert not damaged_copies(home)


def test_a_full_disk_says_that_the_old_keys_hold(vault):
    vault.agent().remember("Staging uses port 8443")
    vault.stop()
    full = OSError(errno.ENOSPC, "No space left on device")
    with patch("tempfile.mkstemp", side_effect=full), pytest.raises(Unavailable, match=r"No space.*no keys"):
        rekey_stopped(vault)
    assert not any(vault.home.root.glob("rekey-*"))
    vault.start()
    assert vault.agent().texts() == ["Staging uses port 8443"]
