"""A value under a name that promises a credential: in .env, JSON, YAML, XML, code, flags and URLs."""

from collections.abc import Iterator
from enum import Enum, auto
from functools import partial

from vault.text.detection import languages
from vault.text.detection.names import (
    KEY_STEMS,
    PASSWORD_STEMS,
    PASSWORDS,
    Holds,
    classify,
    is_disclaimed,
)
from vault.text.detection.rule import QUOTES, Rule, Span, before, compiled, fits, holds
from vault.text.detection.values import (
    HEAD,
    UUID,
    is_key_like,
    is_password_like,
    is_stand_in,
    is_strong_password,
    is_technical,
)
from vault.text.detection.vocabulary import is_ordinary_word, is_phrase_word


class _Setting(Enum):
    """How sure the syntax makes it that the value is data, and not an identifier or the next word."""

    QUOTED = auto()
    LITERAL = auto()
    LOOSE = auto()


_STEMS = "<stems>"
_NAME = rf"([\w.-]*{_STEMS}[\w.-]*)"
_QUOTE = r"""\\?["'`]"""
_TYPE = r"(?::[ ]?&?(?:str|string|String|SecretStr|bytes)|[ ]string|\[\])"
_FORMS = (
    # name = value, "name": value, name => value, name: str = value, ${name:-value}
    rf"{_NAME}(?:{_QUOTE})?\]?{_TYPE}?[ \t]*(?:=>|[:?=]?==?|:-|:)[ \t]*(?:[|>]-?\r?\n[ \t]+)?",
    rf"<{_NAME}(?: [^<>]*)?>\s*(?:<!\[CDATA\[)?",
    # The name and the value as two fields, as in Kubernetes and .NET.
    rf"""(?i:name|key)["']?[ ]?[:=][ ]?["']?{_NAME}["']?,?\s+["']?(?i:value)["']?[ ]?[:=][ ]?""",
    # setPassword("value"), define("NAME", "value"), env.NAME || "value"
    rf"""{_NAME}(?:\(|["'],[ ]?|(?:["'][\])])?[ ](?:\|\||\?\?|or)[ ])["']""",
    rf"(?:(?:^|\s)--?|\b(?:ENV|setx?|setenv|export) (?://\S+:)?){_NAME}[ ]+",
    r"(?m)^[ \t]*(requirepass|masterauth)[ ]+",
)
_SEPARATOR, _ELEMENT, _PAIR, _ARGUMENT, _FLAG, _DIRECTIVE = _FORMS
_NAMES_A_CREDENTIAL = r"(?i)pass|pwd|secret|token|key|cred|auth|hash|input|user|config"


def _quoted(data: bytes, start: int) -> Span | None:
    opening = compiled(r'''[bfru@]?(\\?["'`]|""")''').match(data, start, start + 4)
    if opening is None:
        return None
    quote, start = opening.group(1), opening.end()
    if data.startswith(quote * 2, start):
        start += 2
    inside = r"[^\\\n]*" if len(quote) == 2 else rf"(?:[^\\\n{quote[:1].decode()}]|\\.)*"
    end = compiled(inside).match(data, start).end()
    if not data.startswith(quote, end):
        end = compiled(r"\S*").match(data, start, end).end()
    return start, end


def trim(value: bytes) -> bytes:
    """Drop the punctuation of the sentence or the code around an unquoted value."""
    value = value.rstrip(b".,;:\"'`\\")
    for opening, closing in (b"{}", b"[]", b"()"):
        if value.endswith(bytes([closing])) and value.count(closing) > value.count(opening):
            value = value.rstrip(bytes([closing])).rstrip(b".,;\"'`")
    return value


def _unquoted(form: str, lead: bytes) -> str:
    """The pattern of a bare value, which depends on what it stands in."""
    if form == _ELEMENT:
        return r"[^<\]\s]*"
    if lead in (b"?", b"&"):
        return r"""[^\s&#"'`<>)\]]*"""
    return r"""[^\s;"'`]*""" if lead == b";" else r"""[^\s"`]*"""


def _setting(form: str, name: bytes, separator: bytes, rest: bytes) -> _Setting:
    if form in (_ELEMENT, _PAIR, _DIRECTIVE) or separator == b":-":
        return _Setting.LITERAL
    if separator == b"=":
        is_argument = rest.startswith((b",", b")")) and not name.isupper()
        return _Setting.LOOSE if is_argument else _Setting.LITERAL
    if name.startswith((b"self.", b"this.", b"cls.")) or holds(languages.PASSWORD, name):
        return _Setting.LOOSE
    ends_here = holds(r"^[ \t]*(?:$|[\r\n#]|--?[a-z])", rest)
    return _Setting.LITERAL if ends_here else _Setting.LOOSE


def _is_passphrase(value: bytes) -> bool:
    """Words with spaces between them, which may as well be a form's label or an error message."""
    parts = value[:HEAD].split()
    if holds(r"(?i)pass(?:word|phrase)|secret|token|\bkey|^[,+)]", value[:HEAD]):
        return False
    return any(map(is_strong_password, parts)) or (len(parts) >= 3 and all(map(is_phrase_word, parts)))


def _accepts(promise: Holds, value: bytes, setting: _Setting) -> bool:
    head = value[:HEAD]
    if promise is Holds.PIN:
        return value.isdigit() and 4 <= len(value) <= 8
    if len(value) < 3 or not holds(r"[A-Za-z0-9]|\pL", head):
        return False
    if promise is Holds.KEY:
        return is_key_like(value)
    if promise is Holds.OWNED_PASSWORD:
        is_password = is_strong_password(value) or fits(r"[a-z][a-z_]{3,}\d{2,}", head)
        return is_password and is_password_like(value) and not holds(r"(?i)\s|passw", head)
    if is_stand_in(value) or is_technical(value):
        return False
    if b" " in head:
        return promise is not Holds.TOKEN and _is_passphrase(value)
    if promise is Holds.TOKEN:
        return (
            is_key_like(value, 10)
            or fits(r"[a-z0-9]{6}\.[a-z0-9]{16}", head)
            or is_strong_password(value)
            or fits(r"[a-z]{3,}\d+", head)
        )
    if is_password_like(value):
        return promise is Holds.PASSWORD or not value.startswith((b"pk_", b"pk."))
    if setting is _Setting.LOOSE or is_ordinary_word(head):
        return False
    if setting is _Setting.LITERAL and fits(r"[a-z]+(?:_[a-z]+)+|(?:[A-Z]?[a-z]+)(?:[A-Z][a-z]+)+", head):
        return not holds(_NAMES_A_CREDENTIAL, head) and promise is Holds.PASSWORD
    if holds(r"(?i)^\w*_(?:password|token|key|secret)$", head):
        return False
    return len(value) >= (4 if promise is Holds.PASSWORD else 8)


def _is_wanted(name: bytes, promise: Holds, value: bytes, setting: _Setting) -> bool:
    # Rows and sessions are keyed by UUIDs, but a vendor's key in the environment may be one too.
    if promise is Holds.KEY and fits(UUID, value) and not (name.isupper() and name.endswith(b"KEY")):
        return False
    if promise is Holds.KEY and holds(r"(?i)auth|cred|login", name) and fits(r"[\w.@-]+:[^/:\s]+", value):
        return is_password_like(value.partition(b":")[2])
    if promise is Holds.KEY and name.endswith(b"_AUTH") and fits(r"\w+/[^/\s]+", value):
        return is_key_like(value) or is_password_like(value.partition(b"/")[2])
    return _accepts(promise, value, setting)


def _is_not_a_name(data: bytes, start: int, end: int) -> bool:
    """An ARN's `:secret:`, `token::Kind`, `session:42`, `${KEY:?}`, "site key:" and "tests pass:"."""
    if data[start - 1 : start] == b"$" and fits(
        r": ?\[?[A-Z][A-Za-z]+[!\]),\s].*", data[end : end + 40].split(b"\n")[0]
    ):
        return True  # A GraphQL variable and its type.
    if data[start:end].lower() in (b"key", b"token") and data[start - 1 : start] == b" ":
        return is_disclaimed(before(data, start - 1).rpartition(b" ")[2])
    if data[end : end + 1] != b":":
        return False
    if data[start:end] == b"session" and data[end + 1 : end + 2].isalnum():
        return True
    return (
        data[start - 1 : start] == b":"
        or data[end + 1 : end + 2] in (b":", b"?")
        or data[start:end] == b"pass"
    )


def _pattern(form: str, for_passwords: bool) -> str:
    return form.replace(_STEMS, PASSWORD_STEMS if for_passwords else KEY_STEMS)


def _find(form: str, for_passwords: bool, data: bytes) -> Iterator[Span]:
    covered = 0
    promises: dict[bytes, Holds | None] = {}
    for match in compiled(_pattern(form, for_passwords)).finditer(data):
        name_start, name_end = match.span(1)
        name = data[name_start:name_end]
        if name not in promises:
            promises[name] = classify(name)
        promise = promises[name] if name_start >= covered else None
        if promise is None or (promise in PASSWORDS) != for_passwords:
            continue
        start = match.end() - (form == _ARGUMENT)
        if _is_not_a_name(data, name_start, name_end):
            continue
        if span := _quoted(data, start):
            setting = _Setting.LOOSE if form == _ARGUMENT and name.islower() else _Setting.QUOTED
            value = data[span[0] : span[1]]
            if _is_wanted(name, promise, value, setting):
                covered = span[1]
                yield span
            continue
        bare = compiled(_unquoted(form, data[name_start - 1 : name_start]))
        # Only the head is read until the value is accepted, or "a_key=a_key=..." would be quadratic.
        head = data[start : bare.match(data, start, start + HEAD).end()]
        value = trim(head)
        rest = data[start + len(value) : start + len(value) + 20]
        if form == _ELEMENT and len(head) < HEAD and not holds(r"^\S?\s*(?:</|\]\])", rest):
            continue
        if (value[:1] not in QUOTES) and _is_wanted(
            name, promise, value, _setting(form, name, data[name_end:start], rest)
        ):
            covered = start + len(value if len(head) < HEAD else trim(bare.match(data, start).group()))
            yield start, covered


def rule_for_field(key: bytes, value: bytes) -> str | None:
    """The rule under which a whole metadata value is a credential, given its key."""
    promise = classify(key)
    if promise is None or not _is_wanted(key, promise, value, _Setting.QUOTED):
        return None
    return "password" if promise in PASSWORDS else "api_key_generic"


RULES = tuple(
    Rule(name, _pattern(form, name == "password"), partial(_find, form, name == "password"))
    for name in ("password", "api_key_generic")
    for form in _FORMS
)
