import json
import unicodedata

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from app.admin import control
from vault.crypto import header_file
from vault.crypto.ciphers import _encrypt_with_nonce
from vault.crypto.header_file import open_keyring, read_header, write_header
from vault.crypto.keys import EverydayKey, Keyring, Passphrase, Purpose
from vault.crypto.recovery import RecoveryKey
from vault.errors import Conflict, Damaged, Denied, Invalid, Unavailable, WrongPassphrase
from vault.home import Home

PHRASE = "café au lait, s'il vous plaît"


@pytest.fixture
def made(tmp_path):
    home = Home(tmp_path / "home")
    return home, *control.create_vault(home, Passphrase(PHRASE))


def test_the_passphrase_opens_it_however_its_accents_are_composed(made):
    home, keyring, _ = made
    assert read_header(home).open(Passphrase(unicodedata.normalize("NFD", PHRASE))).raw == keyring.raw
    with pytest.raises(WrongPassphrase):
        read_header(home).open(Passphrase(PHRASE + " "))
    with pytest.raises(Conflict):
        control.create_vault(home, Passphrase("another passphrase"))


def test_the_recovery_key_sets_a_new_passphrase(made):
    home, keyring, recovery = made
    typed = recovery.printed().lower().replace("-", " ").replace("o", "0")
    control.recover(home, RecoveryKey.parse(typed), Passphrase("a new passphrase"))
    assert read_header(home).open(Passphrase("a new passphrase")).raw == keyring.raw
    with pytest.raises(Invalid, match="typing mistake"):
        RecoveryKey.parse(("A" if typed[0] != "a" else "B") + typed[1:])
    with pytest.raises(Denied, match="another vault"):
        read_header(home).recover(RecoveryKey.generate())


def test_one_damaged_copy_is_mended_and_two_are_reported(made):
    home, keyring, _ = made
    good, notices = home.header.read_bytes(), []
    home.header.write_bytes(good.replace(b'"passes": 3', b'"passes": 4'))
    assert open_keyring(home, Passphrase(PHRASE), notices.append).raw == keyring.raw
    assert home.header.read_bytes() == good
    assert "mended" in notices[0]
    home.header.write_bytes(good[:100])
    home.spare_header.write_bytes(b"\xff\0")
    with pytest.raises(Damaged, match="backup"):
        read_header(home)


def test_a_swapped_public_key_is_noticed_by_reviewer_and_keeper(made):
    home, keyring, _ = made
    header = read_header(home)
    header.public.sealing = RecoveryKey.generate().public
    write_header(home, header)
    with pytest.raises(Denied):
        read_header(home).open(Passphrase(PHRASE))
    with pytest.raises(Damaged):
        read_header(home).verified_public_keys(keyring.everyday)


@pytest.mark.parametrize(
    ("change", "error", "wording"),
    [
        (lambda fields: fields["argon2id"].update(memory_kib=2**40), Damaged, "damaged"),
        (lambda fields: fields["argon2id"].update(passes=1), Damaged, "damaged"),
        (lambda fields: fields.update(format=2), Unavailable, "newer Lockleaf"),
    ],
)
def test_numbers_in_the_header_are_bounded_before_use(made, change, error, wording):
    home, *_ = made
    fields = read_header(home).model_dump(mode="json")
    change(fields)
    for path in (home.header, home.spare_header):
        path.write_text(json.dumps({**fields, "checksum": header_file._checksum(fields)}))
    with pytest.raises(error, match=wording):
        read_header(home)


def test_derivation_and_layout_match_their_vectors():
    key = EverydayKey(bytes(range(32))).derive(Purpose.INDEX_SNAPSHOT)
    assert key.raw.hex().startswith("1d90dad9ec3cd7dc")
    sealed = _encrypt_with_nonce(key, Purpose.INDEX_SNAPSHOT, b"text", b"bound", bytes(12))
    assert AESGCM(key.raw).decrypt(sealed[:12], sealed[12:], b"lockleaf/1/index-snapshot\0bound") == b"text"


def test_keys_show_nothing_when_printed():
    keyring = Keyring.generate()
    shown = repr([keyring, keyring.everyday, keyring.reviewer, Passphrase(PHRASE)])
    assert shown == "[<Keyring>, <EverydayKey>, <ReviewerKeys>, <Passphrase>]"
