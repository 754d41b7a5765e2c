"""Takes the secret, and any new credential, out of a reply's headers and body."""

import base64
import re
import string
import time
from collections.abc import Callable, Iterable

from vault import limits
from vault.features.use_secret.decoding import Undecodable
from vault.text.masker import Masker

_TOKEN_LETTERS = string.ascii_letters + string.digits + "+/=_.~%-"
_SLICE_BYTES = 4096
"""No other thread runs during one search of a slice."""
_SHORTEST_BASE64 = 8
_LONGEST_TOKEN = 2048
_COOKIE_VALUE = re.compile(r"^([^=;]*=)?[^;]+")


class TooSlow(Exception):
    """The text is so full of near matches that masking it ran out of time."""


class Scrubber:
    def __init__(
        self, hidden: Iterable[str], name: str, mask_new: Callable[[str], str], seconds: float
    ) -> None:
        self._deadline = time.monotonic() + seconds
        texts = set(hidden)
        # Servers and gateways change the case of what they echo.
        encoded = {base64.b64encode(text.encode()).decode().rstrip("=") for text in texts}
        encoded = {text for text in encoded if len(text) >= _SHORTEST_BASE64}
        texts |= {case(text) for text in texts | encoded for case in (str.lower, str.upper)}
        self._masker = Masker([(name, text) for text in texts], self._check_time)
        self._mask_new = mask_new

    def headers(self, raw: Iterable[tuple[bytes, bytes]]) -> tuple[dict[str, str], bool]:
        """The headers that fit the limit, by their lower-case names, and whether they are all."""
        shown: dict[str, str] = {}
        room, is_whole = limits.HTTP_HEADERS_BYTES, True
        for raw_name, raw_value in raw:
            if (size := len(raw_name) + len(raw_value) + len(": \r\n")) > room:
                is_whole = False
                continue
            room -= size
            name = self._header_name(raw_name)
            value = self._header_value(name, raw_value)
            shown[name] = f"{shown[name]}, {value}" if name in shown else value
        return shown, is_whole

    def body(self, text: str, charset: str, is_whole: bool) -> str:
        text = self._masked(text.encode(), is_whole).decode(errors="ignore")
        if charset != "utf-8":
            # Under a wrong charset the secret reads as other letters, from which it can be had back.
            as_sent = text.encode(charset, errors="ignore").replace(b"\0", b"")
            if self._masked(as_sent) != as_sent:
                raise Undecodable("it is not in the charset that it declares")
        text = self._mask_new(text)
        if is_whole:
            return text
        # A new credential that the cut went through is not recognised.
        return text[:-_LONGEST_TOKEN] + text[-_LONGEST_TOKEN:].rstrip(_TOKEN_LETTERS)

    def _header_name(self, raw: bytes) -> str:
        # Servers change the case of names, so a name that holds the secret in any case goes whole.
        for spelled in (raw, raw.lower()):
            if self._masked(spelled) != spelled:
                return "[MASKED]"
        name = raw.decode("latin-1")
        return name.lower() if self._mask_new(name) == name else "[MASKED]"

    def _header_value(self, name: str, raw: bytes) -> str:
        raw = self._masked(raw)
        try:
            value = raw.decode()
        except UnicodeDecodeError:
            value = self._masked(raw.decode("latin-1").encode()).decode()
        if name == "set-cookie":
            # A session is a credential, and has no shape to be found by.
            value = _COOKIE_VALUE.sub(r"\1[MASKED:cookie]", value)
        # Some credentials are known only by the name before them.
        return self._mask_new(f"{name}: {value}").removeprefix(f"{name}: ")

    def _masked(self, data: bytes, is_whole: bool = True) -> bytes:
        shown = b""
        for start in range(0, len(data), _SLICE_BYTES):
            self._check_time()
            shown += self._masker.feed(data[start : start + _SLICE_BYTES])
        # What the masker still holds could be the start of the secret, if the rest was cut off.
        held = self._masker.feed(b"")
        return shown + held if is_whole else shown

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise TooSlow
