"""The reviewer's signature: on the keeper's challenge, and on each thing that only they may do."""

from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from vault.crypto.keys import Purpose, ReviewerKeys, canonical
from vault.errors import Denied


def sign(keys: ReviewerKeys, purpose: Purpose, statement: bytes) -> bytes:
    return keys.signing.sign(purpose.value + b"\0" + statement)


def verify(verifying_key: bytes, purpose: Purpose, statement: bytes, signature: bytes) -> None:
    try:
        Ed25519PublicKey.from_public_bytes(verifying_key).verify(signature, purpose.value + b"\0" + statement)
    except InvalidSignature:
        raise Denied("Access denied: that is not the reviewer's signature; give the passphrase") from None


def warrant_statement(operation: str, arguments: Any, challenge: str) -> bytes:
    """What the reviewer signs to order an operation. The challenge ties it to one connection."""
    return canonical({"operation": operation, "arguments": arguments, "challenge": challenge})
