"""Sends a checked request with a secret, and gives back a reply that is safe to show."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from vault import limits
from vault.features.use_secret.auth import fill
from vault.features.use_secret.decoding import TOO_LONG, Undecodable, decode, decompress
from vault.features.use_secret.request import HttpRequest
from vault.features.use_secret.scrubbing import Scrubber, TooSlow

if TYPE_CHECKING:
    from vault.features.use_secret.exchange import RawReply

_READ_BYTES = limits.HTTP_REPLY_BODY_BYTES + 8 * 1024
"""More than is returned, so that a credential which stands across the limit is seen whole."""


@dataclass(frozen=True)
class HttpReply:
    status: int
    headers: dict[str, str]
    body: str
    truncated: bool
    """Some or all of the body, or a header, is left out."""
    note: str | None = None
    """What is left out, and why."""


def send(
    request: HttpRequest,
    value: str,
    mask_new: Callable[[str], str],
    *,
    name: str = "secret",
    seconds: float = limits.HTTP_SECONDS,
) -> HttpReply:
    """Blocks for `seconds` at most, and then for the masking: call it outside any transaction.

    The value reads `[MASKED:name]` in the reply. `mask_new` masks any other credential in a text.
    Raises `Invalid`, `Unavailable` or `Limit` if no status came back.
    """
    from vault.features.use_secret.exchange import exchange

    credential = fill(request.auth_template, value)
    raw = exchange(request, credential.header_value, _READ_BYTES, seconds)
    scrubber = Scrubber(credential.hidden, name, mask_new, limits.HTTP_MASKING_SECONDS)
    headers: dict[str, str] = {}
    body, notes = "", []
    try:
        headers, has_all = scrubber.headers(raw.headers)
        if not has_all:
            notes.append(f"Headers past {limits.HTTP_HEADERS_BYTES // 1024} KiB are left out.")
        body, cut = _body(raw, scrubber)
        if cut:
            notes.append(f"The body is cut short: {cut}.")
    except Undecodable as why:
        notes.append(f"The body is not returned, since it can't be checked for the secret: {why}.")
    except TooSlow:
        notes.append(f"The body is not returned: masking took over {limits.HTTP_MASKING_SECONDS} seconds.")
    return HttpReply(raw.status, headers, body, bool(notes), " ".join(notes) or None)


def _body(raw: "RawReply", scrubber: Scrubber) -> tuple[str, str | None]:
    """The text, and why it is cut short."""

    def header(wanted: bytes) -> str:
        return b",".join(value for name, value in raw.headers if name.lower() == wanted).decode("latin-1")

    if not raw.body:
        return "", raw.cut
    data, is_whole = decompress(bytes(raw.body), header(b"content-encoding"), _READ_BYTES)
    cut = raw.cut
    if not is_whole and not cut:
        cut = TOO_LONG if len(data) == _READ_BYTES else "its compressed data stops early"
    text, charset = decode(data, header(b"content-type"), not cut)
    shown = scrubber.body(text, charset, not cut).encode()
    if len(shown) > limits.HTTP_REPLY_BODY_BYTES:
        cut = TOO_LONG
    return shown[: limits.HTTP_REPLY_BODY_BYTES].decode(errors="ignore"), cut
