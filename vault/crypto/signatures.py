"""The reviewer's signature: on the keeper's challenge, and on each thing that only they may do."""

from hashlib import sha256
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from vault.crypto.keys import Purpose, ReviewerKeys, canonical
from vault.errors import Denied

# A warrant outlives a purge, so it holds only a digest of these arguments.
_WORDS = ("content", "title", "note")


def sign(keys: ReviewerKeys, purpose: Purpose, statement: bytes) -> bytes:
    return keys.signing.sign(purpose.value + b"\0" + statement)


def verify(verifying_key: bytes, purpose: Purpose, statement: bytes, signature: bytes) -> None:
    try:
        Ed25519PublicKey.from_public_bytes(verifying_key).verify(signature, purpose.value + b"\0" + statement)
    except InvalidSignature:
        raise Denied("Access denied: that is not the reviewer's signature; give the passphrase") from None


def warrant_statement(operation: str, arguments: Any, challenge: str) -> bytes:
    """What the reviewer signs to order an operation. The challenge ties it to one connection."""
    if isinstance(arguments, dict):
        arguments = {
            name: sha256(canonical([challenge, value])).hexdigest() if name in _WORDS else value
            for name, value in arguments.items()
        }
    return canonical({"operation": operation, "arguments": arguments, "challenge": challenge})
