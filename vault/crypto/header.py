"""The vault's header: its keys, wrapped by the passphrase and by the recovery key.

Both wraps and the everyday key authenticate the public keys, so none can be swapped unnoticed.
"""

import secrets
from typing import Annotated

from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from pydantic import Field

from vault.crypto.ciphers import NotAuthentic, decrypt, decrypt_with, encrypt, encrypt_to
from vault.crypto.keys import KEY_BYTES, EverydayKey, Key, Keyring, Passphrase, Purpose, canonical
from vault.crypto.recovery import RecoveryKey
from vault.errors import Damaged, Denied, WrongPassphrase
from vault.model.base import Model

HEADER_FORMAT = 1

PublicKey = Annotated[bytes, Field(min_length=KEY_BYTES, max_length=KEY_BYTES)]


class Stretching(Model):
    """Argon2id's costs. They are read from a file, so they are bounded both ways."""

    salt: Annotated[bytes, Field(min_length=16, max_length=64)]
    memory_kib: Annotated[int, Field(ge=64 * 1024, le=2 * 1024 * 1024)] = 64 * 1024
    passes: Annotated[int, Field(ge=3, le=32)] = 3
    lanes: Annotated[int, Field(ge=1, le=16)] = 4

    def key_from(self, passphrase: Passphrase) -> Key:
        argon = Argon2id(
            salt=self.salt,
            length=KEY_BYTES,
            iterations=self.passes,
            lanes=self.lanes,
            memory_cost=self.memory_kib,
        )
        return Key(argon.derive(passphrase.raw))


class PublicKeys(Model):
    verifying: PublicKey
    sealing: PublicKey
    recovery: PublicKey

    def binding(self) -> bytes:
        return canonical([HEADER_FORMAT, self.verifying.hex(), self.sealing.hex(), self.recovery.hex()])


class Header(Model):
    format: int = HEADER_FORMAT
    public: PublicKeys
    argon2id: Stretching
    passphrase_wrap: bytes
    recovery_wrap: bytes
    tag: bytes

    @classmethod
    def wrapping(cls, keyring: Keyring, passphrase: Passphrase, recovery_public: bytes) -> "Header":
        public = PublicKeys(
            verifying=keyring.reviewer.signing.public_key().public_bytes_raw(),
            sealing=keyring.reviewer.opening.public_key().public_bytes_raw(),
            recovery=recovery_public,
        )
        stretching = Stretching(salt=secrets.token_bytes(16))
        bound = public.binding()
        return cls(
            public=public,
            argon2id=stretching,
            passphrase_wrap=encrypt(
                stretching.key_from(passphrase), Purpose.PASSPHRASE_WRAP, keyring.raw, bound
            ),
            recovery_wrap=encrypt_to(recovery_public, Purpose.RECOVERY_WRAP, keyring.raw, bound),
            tag=encrypt(keyring.everyday.derive(Purpose.HEADER), Purpose.HEADER, b"", bound),
        )

    def open(self, passphrase: Passphrase) -> Keyring:
        key = self.argon2id.key_from(passphrase)
        try:
            return Keyring(decrypt(key, Purpose.PASSPHRASE_WRAP, self.passphrase_wrap, self.public.binding()))
        except NotAuthentic:
            raise WrongPassphrase(
                "wrong passphrase. Try again, or set a new one with the recovery key: `lockleaf recover`"
            ) from None

    def recover(self, key: RecoveryKey) -> Keyring:
        try:
            raw = decrypt_with(key.private, Purpose.RECOVERY_WRAP, self.recovery_wrap, self.public.binding())
        except NotAuthentic:
            raise Denied("that recovery key belongs to another vault; check LOCKLEAF_HOME") from None
        return Keyring(raw)

    def verified_public_keys(self, everyday: EverydayKey) -> PublicKeys:
        try:
            decrypt(everyday.derive(Purpose.HEADER), Purpose.HEADER, self.tag, self.public.binding())
        except NotAuthentic:
            raise Damaged("the header does not belong to this key; restore it from a backup") from None
        return self.public
