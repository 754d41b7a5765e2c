"""Reads a variable's, field's or flag's name. Its last word counts most: `TOKEN_URL` is not a token."""

import re
from enum import Enum, auto
from itertools import pairwise

from vault.text.detection.rule import fits, holds, words


class Holds(Enum):
    """What a name promises, from the most certain to the least."""

    PASSWORD = auto()
    """Whatever stands here is the credential, even a plain word."""
    SECRET = auto()
    """`api_key`, `JWT_SECRET`: any literal that is long enough."""
    TOKEN = auto()
    """Bare `token` or `secret`, which also name a lexer's tokens and a cluster's objects."""
    OWNED_PASSWORD = auto()
    """`PASSWORD_REPLICA`, whose last word may be an owner or a setting: only what looks like a password."""
    KEY = auto()
    """`key`, `auth`, `session`: only noise."""
    PIN = auto()


PASSWORDS = (Holds.PASSWORD, Holds.OWNED_PASSWORD, Holds.PIN)
# Every name that `classify` knows holds one of these.
PASSWORD_STEMS = r"(?i:pass|pw|psk|pin|mnemonic|kennwort|senha|masterauth)"
KEY_STEMS = (
    r"(?i:pass\b|secret|token|key|auth|cred|pepper|salt|pat\b|sess|sid\b|cookie"
    r"|jwt|bearer|licen[sc]e|otp|login)"
)
# This pattern never backtracks, and `re` lists short matches ten times faster.
_PART = re.compile(rb"[A-Z]+[a-z]*|[a-z]+")
_VARIANTS = words(
    "prod production staging stage dev test qa local live old new current previous value val plain "
    "plaintext raw b base hex str string v backup primary secondary default ro rw admin confirm "
    "confirmation"
)
_PASSWORD = (
    r".*(?:passw(?:or)?d|passphrase|passwort|kennwort|passcode)"
    r"|(?:db|pg|ssh|key|store|require|smtp|admin|user)pass|masterauth|senha|mnemonic"
)
_SHORT_PASSWORD = words("pass pwd pw psk")
_STRONG_KEYS = words(
    "api access secret private signing encryption master license licence auth app client account "
    "subscription service admin shared hmac crypto session webhook consumer deploy write ingest role unseal "
    "recovery"
)
_NOT_SECRET = words(
    "public pub publishable anon site cache primary foreign sort partition range hash row object s bucket "
    "idempotency dedup dedupe lookup lock existing pull tls shard index map host gpg pgp kms issue project "
    "translation next page continuation cursor sync cancel cancellation pad eos bos unk sep cls mask stop "
    "start end design max min num has is show hide use require no ask forgot allow first second single "
    "multi render"
)
_WEAK = words(
    "key keys auth authorization authentication cred creds credential credentials pepper salt pat session "
    "sess sessionid jsessionid phpsessid sid cookie jwt bearer license licence tokens secrets otp totp "
    "login"
)
# After a credential word, these make it an adjective: "the token id", "the password policy".
ATTRIBUTES = words(
    "id ids name names path file files field fields policy rules rule manager length hash hashing hasher "
    "prompt form page screen flow link endpoint url type format prefix size count limit budget usage expiry "
    "lifetime ttl validation validator check strength bug fix issue ticket service store bucket header "
    "parameter param column table fingerprint version algorithm arn scanner scanning test tests handler "
    "module class input argument option hint requirement requirements complexity refactor regression ring "
    "cache address contract"
)
SETTINGS = ATTRIBUTES | words(
    "uri ref sha digest checksum etag uuid guid sid kid jti thumbprint commit rev revision tag label issuer "
    "audience owner user username provider encoder backend source template regex pattern chars charset "
    "error message text salt at"
)


def is_disclaimed(previous_word: bytes) -> bool:
    """True for the "public" of "public key"."""
    return previous_word.lower() in _NOT_SECRET - {b"is", b"has", b"use", b"first", b"second", b"next"}


def parts_of(name: bytes) -> list[bytes]:
    return [part.lower() for part in _PART.findall(name)]


def classify(name: bytes) -> Holds | None:
    name = name[-80:]
    if not holds(f"{PASSWORD_STEMS}|{KEY_STEMS}", name):
        return None
    parts = parts_of(name)
    while len(parts) > 1 and parts[-1] in _VARIANTS:
        parts.pop()
    if not parts:
        return None
    last, qualifier = parts[-1], parts[-2] if len(parts) > 1 else b""
    if qualifier in _NOT_SECRET:
        return None
    if fits(_PASSWORD, last) or (qualifier, last) == (b"pass", b"phrase"):
        return Holds.PASSWORD
    if last in _SHORT_PASSWORD:
        return Holds.TOKEN if last == b"pass" and not qualifier else Holds.PASSWORD
    if last in (b"secret", b"token"):
        return Holds.SECRET if qualifier or name.isupper() else Holds.TOKEN
    if last.endswith((b"secret", b"token")):
        return Holds.SECRET
    if last.endswith(b"key") and (last[:-3] or qualifier) in _STRONG_KEYS:
        return Holds.SECRET
    if last == b"pin":
        return Holds.PIN
    return Holds.KEY if last in _WEAK or (qualifier, last) == (b"key", b"data") else _owned(parts)


def _owned(parts: list[bytes]) -> Holds | None:
    """`API_KEY_BILLING` says whose key it is, where `API_KEY_ID` names something else."""
    for previous, part in reversed(list(pairwise([b"", *parts]))):
        if part in SETTINGS or previous in _NOT_SECRET:
            break
        if part in (b"password", b"passwd", b"passphrase"):
            return Holds.OWNED_PASSWORD
        if part in (b"secret", b"token", b"apikey") or (part == b"key" and previous in _STRONG_KEYS):
            return Holds.KEY
    return None
