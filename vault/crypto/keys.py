"""A type for each kind of key, none of which shows itself when printed."""

import hmac
import json
import secrets
import unicodedata
from enum import Enum

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

KEY_BYTES = 32
_ID_BYTES = 10
_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False)
_BASE32 = "abcdefghijklmnopqrstuvwxyz234567"
_PAIRS = [first + second for first in _BASE32 for second in _BASE32]
_PAIR_SHIFTS = range(_ID_BYTES * 8 - 10, -1, -10)


class Purpose(Enum):
    """Every label that separates one use of a key from another. A released label never changes."""

    DATABASE = b"lockleaf/1/database"
    HEADER = b"lockleaf/1/header"
    INDEX_SNAPSHOT = b"lockleaf/1/index-snapshot"
    ARCHIVE = b"lockleaf/1/archive"
    BACKUP = b"lockleaf/1/backup"
    SYNC = b"lockleaf/1/sync"
    SYNC_KEYS = b"lockleaf/1/sync-keys"
    SYNC_NAMES = b"lockleaf/1/sync-names"
    INVITATION = b"lockleaf/1/invitation"
    PASSPHRASE_WRAP = b"lockleaf/1/passphrase-wrap"
    RECOVERY_WRAP = b"lockleaf/1/recovery-wrap"
    KEYCHAIN_NOTE = b"lockleaf/1/keychain-note"
    ENVELOPE = b"lockleaf/1/envelope"
    CHALLENGE = b"lockleaf/1/challenge"
    WARRANT = b"lockleaf/1/warrant"


def canonical(value: object) -> bytes:
    """The one spelling of a JSON value that is hashed, signed or authenticated."""
    return _CANONICAL.encode(value).encode()


class Hidden:
    def __init__(self, raw: bytes) -> None:
        self.raw = raw

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"


class Passphrase(Hidden):
    def __init__(self, typed: str) -> None:
        super().__init__(unicodedata.normalize("NFC", typed).encode(errors="surrogateescape"))


class Key(Hidden):
    """A key with one purpose."""


class EverydayKey(Hidden):
    def derive(self, purpose: Purpose) -> Key:
        return _derive(self.raw, purpose)


class ReviewerKeys(Hidden):
    """Never given to the keeper."""

    @property
    def signing(self) -> Ed25519PrivateKey:
        return Ed25519PrivateKey.from_private_bytes(self.raw[:KEY_BYTES])

    @property
    def opening(self) -> X25519PrivateKey:
        return X25519PrivateKey.from_private_bytes(self.raw[KEY_BYTES:])


class Keyring(Hidden):
    """All that the passphrase or the recovery key opens."""

    @classmethod
    def generate(cls) -> "Keyring":
        return cls(secrets.token_bytes(3 * KEY_BYTES))

    @property
    def everyday(self) -> EverydayKey:
        return EverydayKey(self.raw[:KEY_BYTES])

    @property
    def reviewer(self) -> ReviewerKeys:
        return ReviewerKeys(self.raw[KEY_BYTES:])

    def derive(self, purpose: Purpose) -> Key:
        """For what the everyday key alone must not open."""
        return _derive(self.raw, purpose)


class IdKey(Hidden):
    """Makes ids that replicas agree on, and from which nobody else can guess the content."""

    def id_for(self, *identity: object) -> str:
        return _spell(hmac.digest(self.raw, canonical(identity), "sha256"))


def random_id() -> str:
    return _spell(secrets.token_bytes(_ID_BYTES))


def _derive(raw: bytes, purpose: Purpose) -> Key:
    return Key(HKDF(SHA256(), KEY_BYTES, salt=None, info=purpose.value).derive(raw))


def _spell(digest: bytes) -> str:
    """Lower-case base32, ten bits at a time: `b32encode` takes longer than the hash."""
    number = int.from_bytes(digest[:_ID_BYTES])
    return "".join([_PAIRS[number >> shift & 1023] for shift in _PAIR_SHIFTS])
