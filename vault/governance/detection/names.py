"""Reads a variable's, field's or flag's name. Its last word decides: `TOKEN_URL` is a URL, not a token."""

from enum import Enum, auto

from vault.governance.detection.rule import compiled, fits, holds, words


class Holds(Enum):
    """What a name promises, from the most certain to the least."""

    PASSWORD = auto()
    """Whatever stands here is the credential, even a plain word."""
    SECRET = auto()
    """`api_key`, `JWT_SECRET`: any literal that is long enough."""
    TOKEN = auto()
    """Bare `token` or `secret`, which also name a lexer's tokens and a cluster's objects."""
    KEY = auto()
    """`key`, `auth`, `session`: only noise."""
    PIN = auto()


STEMS = (
    r"(?i:pass|pw|psk|secret|token|key|auth|cred|pepper|salt|pat\b|sess|sid\b|cookie|sig|pin\b|jwt|bearer"
    r"|licen[sc]e|mnemonic|kennwort|senha|otp)"
)
_PART = r"[A-Z]+[a-z]*|[a-z]+"
_VARIANTS = words(
    "prod production staging stage dev test qa local live old new current previous value val plain plaintext "
    "raw b base hex str string v backup primary secondary default ro rw admin confirm confirmation"
)
_PASSWORD = r".*(?:passw(?:or)?d|passphrase|passwort|kennwort|passcode)|(?:db|pg|ssh|key|store|require|smtp|admin|user)pass|masterauth|senha|mnemonic"
_SHORT_PASSWORD = words("pass pwd pw psk")
_STRONG_KEYS = words(
    "api access secret private signing encryption master license licence auth app client account subscription "
    "service admin shared hmac crypto session webhook consumer deploy write ingest role unseal recovery"
)
_NOT_SECRET = words(
    """public pub publishable anon site cache primary foreign sort partition range hash row object s bucket
    idempotency dedup dedupe lookup lock routing shard index map host gpg pgp kms issue project translation
    next page continuation cursor sync cancel cancellation pad eos bos unk sep cls mask stop start end design
    max min num has is show hide use require no ask forgot allow first second single multi render"""
)
_WEAK = words(
    "key keys auth authorization authentication cred creds credential credentials pepper salt pat session sess "
    "sessionid jsessionid phpsessid sid cookie jwt bearer license licence tokens secrets otp totp"
)


def classify(name: bytes) -> Holds | None:
    name = name[-80:]
    if not holds(STEMS, name):
        return None
    parts = [part.lower() for part in compiled(_PART).findall(name)]
    while len(parts) > 1 and parts[-1] in _VARIANTS:
        parts.pop()
    last, qualifier = parts[-1], parts[-2] if len(parts) > 1 else b""
    if qualifier in _NOT_SECRET:
        return None
    if fits(_PASSWORD, last) or (qualifier, last) == (b"pass", b"phrase"):
        return Holds.PASSWORD
    if last in _SHORT_PASSWORD:
        return Holds.PASSWORD if qualifier else Holds.TOKEN
    if last in (b"secret", b"token"):
        return Holds.SECRET if qualifier or name.isupper() else Holds.TOKEN
    if last.endswith((b"secret", b"token")):
        return Holds.SECRET
    if last.endswith(b"key") and (last[:-3] or qualifier) in _STRONG_KEYS:
        return Holds.SECRET
    if last == b"pin":
        return Holds.PIN
    return Holds.KEY if last in _WEAK or (qualifier, last) == (b"key", b"data") else None
