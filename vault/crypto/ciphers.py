"""The only module that encrypts. Callers never see a nonce, and a failure carries no data."""

import secrets

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from vault.crypto.keys import Key, Purpose

_NONCE_BYTES = 12
_HPKE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)


class NotAuthentic(Exception):
    """The key is wrong, or the ciphertext or what it is bound to was changed."""


def encrypt(key: Key, purpose: Purpose, plaintext: bytes, bound: bytes = b"") -> bytes:
    return _encrypt_with_nonce(key, purpose, plaintext, bound, secrets.token_bytes(_NONCE_BYTES))


def _encrypt_with_nonce(key: Key, purpose: Purpose, plaintext: bytes, bound: bytes, nonce: bytes) -> bytes:
    return nonce + AESGCM(key.raw).encrypt(nonce, plaintext, _context(purpose, bound))


def decrypt(key: Key, purpose: Purpose, unverified: bytes, bound: bytes = b"") -> bytes:
    nonce, ciphertext = unverified[:_NONCE_BYTES], unverified[_NONCE_BYTES:]
    try:
        return AESGCM(key.raw).decrypt(nonce, ciphertext, _context(purpose, bound))
    except (InvalidTag, ValueError):
        raise NotAuthentic from None


def encrypt_to(public_key: bytes, purpose: Purpose, plaintext: bytes, bound: bytes) -> bytes:
    recipient = X25519PublicKey.from_public_bytes(public_key)
    return _HPKE.encrypt(plaintext, recipient, info=_context(purpose, bound))


def decrypt_with(private_key: X25519PrivateKey, purpose: Purpose, unverified: bytes, bound: bytes) -> bytes:
    try:
        return _HPKE.decrypt(unverified, private_key, info=_context(purpose, bound))
    except (InvalidTag, ValueError):
        raise NotAuthentic from None


def _context(purpose: Purpose, bound: bytes) -> bytes:
    return purpose.value + b"\0" + bound
