"""Changes of keys for vaults whose keeper is a thread of the test."""

from unittest.mock import patch

import pytest

from app.admin import control, joining, rekeying
from vault.crypto.header import Header
from vault.crypto.header_file import read_header
from vault.crypto.keys import Keyring, Passphrase
from vault.maintenance.rekey.copying import write_copy
from vault.maintenance.sync.key_files import open_newest
from vault.maintenance.sync.remote import Remote

NEW = Passphrase("an entirely new phrase")


def _moved(vault, keyring, move):
    vault.stop()
    with (
        patch.object(control, "start_keeper"),
        patch.object(rekeying, "_copy", lambda home, order, lock: write_copy(home, order, vault.clock())),
    ):
        outcome = move()
    vault.keyring = keyring
    return outcome


def rekey_stopped(vault):
    new = Keyring.generate()
    header = Header.wrapping(new, NEW, read_header(vault.home).public.recovery)
    return _moved(
        vault, new, lambda: rekeying.move_to_keys(vault.home, vault.keyring, new, header, pytest.fail)
    )


def rekey(vault):
    outcome = rekey_stopped(vault)
    vault.start()
    return outcome


def rejoin(vault, destination, passphrase=NEW):
    opened = open_newest(Remote(destination), "", passphrase)
    try:
        _moved(
            vault,
            opened.keyring,
            lambda: joining.rejoin(vault.home, destination, opened, vault.keyring, pytest.fail),
        )
    finally:
        vault.start()


def revealed(vault, secret):
    return vault.reviewer().read_secret(secret).text
