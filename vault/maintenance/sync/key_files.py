"""Each replica's header in the remote, from which another machine can join with the passphrase.

Its name is `keys/VAULT-GENERATION-KEY-REPLICA.json`. VAULT and KEY are tags derived from the id key and the
everyday key, and GENERATION counts rekeys.
"""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from vault.crypto.ciphers import NotAuthentic, decrypt, encrypt
from vault.crypto.header import Header
from vault.crypto.keys import EverydayKey, IdKey, Keyring, Passphrase, Purpose, canonical
from vault.errors import Conflict, Damaged, NotFound, Unavailable, WrongPassphrase
from vault.maintenance.sync.remote import Remote
from vault.model.base import Model

FORMAT = 2
_NAME = re.compile(r"keys/([a-z2-7]{16})-([0-9]{1,9})-([a-z2-7]{16})-([a-z2-7]{16})\.json")
_MOST_TRIED = 8


class KeyName(NamedTuple):
    vault: str
    generation: int
    key: str
    replica: str

    def __str__(self) -> str:
        return f"keys/{self.vault}-{self.generation}-{self.key}-{self.replica}.json"

    @property
    def age(self) -> tuple[int, str]:
        """Orders keys by recency. Every replica breaks a tie between two rekeys the same way."""
        return self.generation, self.key


class _Versioned(Model):
    format: int


class KeyFile(_Versioned):
    kind: Literal["lockleaf-sync-keys"] = "lockleaf-sync-keys"
    header: Header
    id_key: bytes
    """Encrypted."""

    @classmethod
    def holding(cls, name: KeyName, header: Header, key: EverydayKey, ids: IdKey) -> "KeyFile":
        sealed = encrypt(key.derive(Purpose.SYNC), Purpose.SYNC_KEYS, ids.raw, canonical(name[:3]))
        return cls(format=FORMAT, header=header, id_key=sealed)

    @classmethod
    def parse(cls, data: bytes | None) -> "KeyFile | None":
        try:
            if _Versioned.model_validate_json(data or b"").format > FORMAT:
                raise Unavailable("a newer Lockleaf writes to that place, so it was left untouched; upgrade")
            return cls.model_validate_json(data or b"")
        except ValueError:
            return None

    def encoded(self) -> bytes:
        return self.model_dump_json(indent=2).encode()

    def ids(self, name: KeyName, key: EverydayKey) -> IdKey | None:
        try:
            return IdKey(
                decrypt(key.derive(Purpose.SYNC), Purpose.SYNC_KEYS, self.id_key, canonical(name[:3]))
            )
        except NotAuthentic:
            return None


class OpenedKeyFile(NamedTuple):
    name: KeyName
    header: Header
    keyring: Keyring
    ids: IdKey


def vault_tag(ids: IdKey) -> str:
    return ids.id_for("vault")


def key_tag(key: EverydayKey) -> str:
    return IdKey(key.derive(Purpose.SYNC_NAMES).raw).id_for("key")


def key_names(names: Iterable[str]) -> list[KeyName]:
    found = filter(None, map(_NAME.fullmatch, names))
    return [KeyName(name[1], int(name[2]), name[3], name[4]) for name in found]


def open_newest(remote: Remote, url: str, passphrase: Passphrase) -> OpenedKeyFile:
    """Opens a key file of the newest keys. Any replica's passphrase will do."""
    names = key_names(remote.versions())
    if not names:
        raise NotFound(
            f"no vault syncs to {url}. Run `lockleaf sync URL` on the first machine, and let it arrive"
        )
    if len({name.vault for name in names}) > 1:
        raise Conflict(f"more than one vault syncs to {url}; give each a folder of its own")
    newest = max(name.age for name in names)
    files = [(name, KeyFile.parse(remote.read(str(name)))) for name in names if name.age == newest]
    distinct = {file.header.passphrase_wrap: (name, file) for name, file in files if file}
    refusal: Exception = Damaged(f"the keys in {url} are damaged; run `lockleaf sync` on another machine")
    for name, file in list(distinct.values())[:_MOST_TRIED]:
        try:
            keyring = file.header.open(passphrase)
        except WrongPassphrase:
            refusal = WrongPassphrase(
                "wrong passphrase. Give the one that the vault has on another machine. If you did, the keys "
                "in the store are damaged: run `lockleaf sync` on that machine"
            )
            continue
        if ids := file.ids(name, keyring.everyday):
            file.header.verified_public_keys(keyring.everyday)
            return OpenedKeyFile(name, file.header, keyring, ids)
    raise refusal
