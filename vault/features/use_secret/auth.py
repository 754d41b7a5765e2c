"""The one header that carries the secret: its template, and the template filled in."""

import base64
import re
from dataclasses import dataclass, field

from vault import limits
from vault.errors import Invalid
from vault.features.use_secret.headers import check_header, fits_header

PLACEHOLDER = "{secret}"
DEFAULT_AUTH = f"Authorization: Bearer {PLACEHOLDER}"
_BASIC = re.compile(r"(?i)basic[ \t]+(.+)")
_BASIC_REMEDY = f"Write `Basic USER:{PLACEHOLDER}`, or `Basic {PLACEHOLDER}:` if the key is the user name"
# A shorter half of `user:password` is a name or a filler, and would be masked in ordinary text.
_SHORTEST_PASSWORD = 4
_SHORTEST_KEY_AS_USER = 16


@dataclass(frozen=True)
class Credential:
    header_value: str = field(repr=False)
    hidden: frozenset[str] = field(repr=False)
    """The texts that give the secret away."""


def parse_auth(auth: str) -> tuple[str, str]:
    """The header's name and the template of its value."""
    name, _, template = auth.strip(" ").partition(":")
    if auth.count(PLACEHOLDER) != 1 or PLACEHOLDER not in template:
        raise Invalid(
            f"`auth` must be one header with {PLACEHOLDER} once in its value. Write it like `{DEFAULT_AUTH}`"
        )
    check_header(name, template)
    template = template.strip()
    if (basic := _BASIC.fullmatch(template)) and basic[1] != PLACEHOLDER and ":" not in basic[1]:
        raise Invalid(f"Basic authentication needs a colon after the user name. {_BASIC_REMEDY}")
    return name, template


def fill(template: str, value: str) -> Credential:
    value = value.strip()
    basic = _BASIC.fullmatch(template)
    fits = value.isprintable() if basic else fits_header(value)
    if not value or not fits or len(value) > limits.HTTP_HEADERS_BYTES:
        raise Invalid(
            "this secret can't stand in a header: it is empty or too long, or has a line break, a control "
            "character or a letter outside ASCII. Store the key alone as a secret of its own, or use `run`"
        )
    if not basic:
        return Credential(template.replace(PLACEHOLDER, value), frozenset({value}))
    if basic[1] != PLACEHOLDER:
        pair, hidden = basic[1].replace(PLACEHOLDER, value), {value}
    else:
        pair = value if ":" in value else _decoded_pair(value)
        hidden = {value, pair, *_secret_halves(pair)}
    encoded = base64.b64encode(pair.encode()).decode()
    return Credential(f"Basic {encoded}", frozenset({*hidden, encoded}))


def _decoded_pair(value: str) -> str:
    try:
        pair = base64.b64decode(value + "=" * (-len(value) % 4), validate=True).decode()
    except ValueError:
        pair = ""
    if ":" not in pair or not pair.isprintable():
        raise Invalid(f"this secret is not `user:password`, plain or in base64. {_BASIC_REMEDY}")
    return pair


def _secret_halves(pair: str) -> list[str]:
    user, _, password = pair.partition(":")
    if len(password) < _SHORTEST_PASSWORD:
        return [user]
    return [password, user] if len(user) >= _SHORTEST_KEY_AS_USER else [password]
