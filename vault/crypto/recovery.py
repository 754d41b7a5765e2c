"""The printed recovery key. It is the private half of a pair, so new keys can be wrapped to it unseen."""

import binascii
import re
import secrets
from base64 import b32decode, b32encode
from hashlib import sha256

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from vault.crypto.keys import KEY_BYTES, Hidden
from vault.errors import Invalid

_CHECK_BYTES = 3
_LOOK_ALIKES = str.maketrans("018", "OIB")


class RecoveryKey(Hidden):
    @classmethod
    def generate(cls) -> "RecoveryKey":
        return cls(secrets.token_bytes(KEY_BYTES))

    @classmethod
    def parse(cls, typed: str) -> "RecoveryKey":
        try:
            data = b32decode(re.sub(r"[\s-]", "", typed).upper().translate(_LOOK_ALIKES))
        except (binascii.Error, ValueError):
            data = b""
        key = cls(data[:KEY_BYTES])
        if data[KEY_BYTES:] != key._check():
            raise Invalid("that recovery key has a typing mistake; it is 8 groups of 7 letters and digits")
        return key

    def printed(self) -> str:
        letters = b32encode(self.raw + self._check()).decode()
        return "-".join(letters[start : start + 7] for start in range(0, len(letters), 7))

    @property
    def private(self) -> X25519PrivateKey:
        return X25519PrivateKey.from_private_bytes(self.raw)

    @property
    def public(self) -> bytes:
        return self.private.public_key().public_bytes_raw()

    def _check(self) -> bytes:
        return sha256(self.raw).digest()[:_CHECK_BYTES]
