"""The everyday key in the keychain, and the note in the vault's folder that says where.

A lock pauses the note and takes the key out, so nothing is left for an agent to reopen the vault with. The
passphrase puts it back. The key authenticates the note, so nobody else can opt the person in.
"""

import hmac
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from app.admin import keychain
from app.admin.keychain import KeychainItem
from app.admin.surroundings import surroundings_in
from vault.crypto.header_file import read_header
from vault.crypto.keys import EverydayKey, Purpose, canonical, random_id
from vault.errors import Damaged, Unavailable
from vault.files import make_private_folder, sync_folder, write_atomically
from vault.home import Home
from vault.swapping import locked_folder

Warn = Callable[[str], None]

OFFER = (
    "The system's keychain can hold the key that agents use, so that the vault opens by itself after a "
    "restart. Secrets still need your passphrase, and so does a vault that you locked."
)
_STALE = "the remembered key no longer fits this vault, whose keys have changed"


@contextmanager
def exclusive(home: Home) -> Iterator[None]:
    """A lock between processes, so that a start on demand cannot overtake `lockleaf lock`."""
    make_private_folder(home.run)
    with locked_folder(home.run):
        yield


def is_chosen(home: Home) -> bool:
    return home.keychain_note.exists() or home.paused_keychain_note.exists()


def remember(home: Home, key: EverydayKey, warn: Warn) -> None:
    with exclusive(home):
        try:
            entry = KeychainItem(
                keychain.find_backend(), random_id(), os.environ.get(keychain.BUS_VARIABLE, "")
            )
            entry.store(key.raw.hex())
        except Unavailable as error:
            raise Unavailable(
                f"the vault is unlocked, but its key is not remembered: {error.message}. Set up or unlock "
                "the macOS Keychain, GNOME Keyring or KWallet, then run `lockleaf unlock --remember`"
            ) from None
        for note in _notes(home):
            _erase(note, warn)
        _write_note(home, entry, key)


def renew(home: Home, old: EverydayKey, new: EverydayKey, warn: Warn) -> None:
    """Puts the new key in the place of a remembered one. The caller holds `exclusive`."""
    for note in _notes(home)[:1]:
        try:
            entry, tag = _read(note)
            if tag != _tag(entry, old):
                raise Unavailable(_STALE)
            entry.store(new.raw.hex())
        except Unavailable as error:
            warn(f"The new key is not remembered: {error.message}. Run `lockleaf unlock --remember`.")
        else:
            _write_note(home, entry, new)


def forget(home: Home) -> bool:
    """Erases the saved key; False if there was none. After a failure the note stays, paused."""
    if not is_chosen(home):
        return False
    with exclusive(home):
        pause(home)
        try:
            _read(home.paused_keychain_note)[0].erase()
        except Damaged:
            home.paused_keychain_note.unlink(missing_ok=True)
            raise Unavailable(
                "the key is no longer used, but the note of its place was damaged; delete the "
                "`lockleaf` item in your keychain's own app"
            ) from None
        except Unavailable as error:
            raise Unavailable(
                f"the key may still be in the keychain: {error.message}. Try again, or delete the `lockleaf` "
                f"item in your keychain's own app, and {home.paused_keychain_note}"
            ) from None
        home.paused_keychain_note.unlink()
    return True


def pause(home: Home) -> None:
    """Stops the saved key being used. It is a rename, so that it works on a full disk too."""
    with suppress(FileNotFoundError):
        home.keychain_note.replace(home.paused_keychain_note)
        sync_folder(home.root)


def withdraw(home: Home, warn: Warn) -> None:
    """Takes a paused key out of the keychain. The caller holds `exclusive`."""
    if home.paused_keychain_note.exists():
        _erase(home.paused_keychain_note, warn)


def resume(home: Home, key: EverydayKey, warn: Warn) -> None:
    if not home.paused_keychain_note.exists():
        return
    with exclusive(home), suppress(FileNotFoundError):
        try:
            entry, tag = _read(home.paused_keychain_note)
            if tag != _tag(entry, key):
                raise Unavailable(_STALE)
            entry.store(key.raw.hex())
        except Unavailable as error:
            warn(f"The key is not remembered: {error.message}. Run `lockleaf unlock --remember`.")
        else:
            home.paused_keychain_note.replace(home.keychain_note)
            # On a full disk the old surroundings serve.
            with suppress(OSError):
                _write_note(home, entry, key)


def fetch(home: Home) -> EverydayKey:
    """The saved key. Raises `Unavailable` with the reason if it can't be used."""
    spelled = _read(home.keychain_note)[0].read()
    if spelled is None:
        raise Unavailable("the remembered key is no longer in the keychain")
    header = read_header(home)
    try:
        key = EverydayKey(bytes.fromhex(spelled))
        header.verified_public_keys(key)
    except (ValueError, Damaged):
        raise Unavailable(_STALE) from None
    return key


def surroundings(home: Home) -> dict[str, str]:
    """Those in which the person last unlocked. Call it once `fetch` has found the note sound."""
    noted = json.loads(home.keychain_note.read_bytes()).get("surroundings")
    return surroundings_in(noted) if isinstance(noted, dict) else {}


def _notes(home: Home) -> list[Path]:
    return [note for note in (home.keychain_note, home.paused_keychain_note) if note.exists()]


def _write_note(home: Home, entry: KeychainItem, key: EverydayKey) -> None:
    note = {"entry": asdict(entry), "tag": _tag(entry, key), "surroundings": surroundings_in()}
    write_atomically(home.keychain_note, json.dumps(note).encode())
    home.paused_keychain_note.unlink(missing_ok=True)


def _erase(note: Path, warn: Warn) -> None:
    try:
        _read(note)[0].erase()
    except Unavailable as error:
        warn(
            f"An unused key may still be in the keychain: {error.message}. Lockleaf won't open the vault "
            "with it; you can delete the `lockleaf` item in your keychain's own app."
        )


def _read(note: Path) -> tuple[KeychainItem, str]:
    try:
        fields = json.loads(note.read_bytes())
        return KeychainItem(**{name: str(value) for name, value in fields["entry"].items()}), fields["tag"]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise Damaged(f"{note} is damaged") from None


def _tag(entry: KeychainItem, key: EverydayKey) -> str:
    return hmac.digest(key.derive(Purpose.KEYCHAIN_NOTE).raw, canonical(asdict(entry)), "sha256").hex()
