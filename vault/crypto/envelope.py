"""Secrets, sealed to the reviewer's key and bound to their id, space, stub and any host."""

from hashlib import sha256

from pydantic import ValidationError

from vault.crypto.ciphers import NotAuthentic, decrypt_with, encrypt_to
from vault.crypto.keys import Purpose, ReviewerKeys, canonical
from vault.errors import Rejected
from vault.model.approvals import SealedSecret, SecretContent

_VERSION = b"\x01"
# Padding keeps an envelope's size from telling a short password's length.
_PADDING_BLOCK = 256


def seal(sealing_key: bytes, content: SecretContent, *, id: str, space: str, stub: str) -> bytes:
    plaintext = content.model_dump_json().encode()
    plaintext += b" " * (-len(plaintext) % _PADDING_BLOCK)
    return _VERSION + encrypt_to(
        sealing_key, Purpose.ENVELOPE, plaintext, _binding(id, space, stub, content.host)
    )


def open_envelope(keys: ReviewerKeys, unverified: SealedSecret) -> SecretContent:
    version, ciphertext = unverified.envelope[:1], unverified.envelope[1:]
    binding = _binding(unverified.id, unverified.space, unverified.stub, unverified.host)
    try:
        if version != _VERSION:
            raise NotAuthentic
        plaintext = decrypt_with(keys.opening, Purpose.ENVELOPE, ciphertext, binding)
        content = SecretContent.model_validate_json(plaintext)
    except (NotAuthentic, ValidationError):
        raise Rejected(
            f"the envelope of {unverified.id} was not sealed for that memory, so it stays closed. "
            "The vault was damaged or tampered with: deny the request"
        ) from None
    return open_envelope(keys, content.earlier) if content.earlier else content


def _binding(id: str, space: str, stub: str, host: str | None = None) -> bytes:
    return sha256(canonical([id, space, stub] if host is None else [id, space, stub, host])).digest()
