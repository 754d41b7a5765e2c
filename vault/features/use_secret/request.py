"""Checks a caller's request and gives it one spelling, so that what a person is shown is what is sent."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote, unquote, unquote_plus

from vault import limits
from vault.errors import Invalid, Limit
from vault.features.use_secret.auth import DEFAULT_AUTH, PLACEHOLDER, parse_auth
from vault.features.use_secret.headers import check_header, header_key, overrides_method
from vault.features.use_secret.origin import Origin, parse_origin

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
_URL = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)://([^/?]*)(.*)")
_SENT_AS_IS = "%/?:@!$&'()*+,;=[]"
_FORM_NAME = re.compile(r"(?:^|[&;])([^&;=\n]{1,100})=")
_PART_NAME = re.compile(r"""(?i);\s{0,9}name=["']?([^"';\r\n]{1,100})""")


@dataclass(frozen=True)
class HttpRequest:
    """All of a request but the secret."""

    origin: Origin
    method: str
    path: str
    """With the query, percent-encoded."""
    auth_header: str
    auth_template: str
    """The header's value, such as `Bearer {secret}`."""
    headers: tuple[tuple[str, str], ...]
    body: str | None

    @property
    def host(self) -> str:
        return self.origin.host

    @property
    def url(self) -> str:
        return f"{self.origin}{self.path}"

    @property
    def auth(self) -> str:
        return f"{self.auth_header}: {self.auth_template}"


def check_request(
    url: str,
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    body: str | None = None,
    auth: str = DEFAULT_AUTH,
) -> HttpRequest:
    """Raises `Invalid` or `Limit`. Nothing is looked up or connected to."""
    headers = headers or {}
    header_text = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    _check_size("URL", url, limits.HTTP_URL_BYTES)
    _check_size("headers", header_text + auth, limits.HTTP_HEADERS_BYTES)
    _check_size("body", body or "", limits.HTTP_REQUEST_BODY_BYTES)
    for place, text in (("URL", unquote(url)), ("headers", header_text), ("body", body or "")):
        if PLACEHOLDER in text:
            raise Invalid(
                f"{PLACEHOLDER} stands in the {place}, but the secret goes only into one header. "
                f"Name that header in `auth`, such as `X-Api-Key: {PLACEHOLDER}`"
            )
    origin, path = _parse_url(url.strip())
    if not method.isascii() or method.upper() not in METHODS:
        raise Invalid(f"that method can't be used with a secret. Use one of {', '.join(METHODS)}")
    auth_header, auth_template = parse_auth(auth)
    if any(map(_is_override, _parameter_names(path.partition("?")[2], body or ""))):
        raise Invalid(
            "a parameter such as `_method` overrides the approved method. Leave it out, and set `method`"
        )
    others = _checked_headers(headers, auth_header)
    if body and _json(body) is not None and all(header_key(name) != "content-type" for name in headers):
        others += (("Content-Type", "application/json"),)
    return HttpRequest(origin, method.upper(), path, auth_header, auth_template, others, body or None)


def _check_size(what: str, text: str, most: int) -> None:
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise Invalid(f"there is text that is not valid Unicode in the {what}. Send UTF-8") from None
    if size > most:
        raise Limit(f"a request's {what} may have {most // 1024} KiB. Send less")


def _parse_url(url: str) -> tuple[Origin, str]:
    if not url.isprintable() or "\\" in url:
        raise Invalid("the URL holds a backslash, or a control or invisible character. Percent-encode it")
    if "#" in url:
        raise Invalid("the URL has a fragment, which is never sent. Remove it, or write # as %23")
    if not (parts := _URL.fullmatch(url)):
        raise Invalid("the URL is not complete. Give one such as https://api.example.com/v1/items")
    scheme, authority, path = parts.groups()
    origin = parse_origin(scheme, authority)
    if re.search("%(?![0-9A-Fa-f]{2})", path):
        raise Invalid("the URL has a % that starts no escape. Write it as %25")
    segments = re.split(r"[/\\]", unquote(path.partition("?")[0]))
    if any(segment.partition(";")[0] in (".", "..") for segment in segments):
        raise Invalid("the URL's path has a `.` or `..` segment, which hides where it leads. Write it out")
    return origin, quote(path if path.startswith("/") else f"/{path}", safe=_SENT_AS_IS)


def _checked_headers(headers: Mapping[str, str], auth_header: str) -> tuple[tuple[str, str], ...]:
    seen = set()
    for name, value in headers.items():
        check_header(name, value)
        key = header_key(name)
        if key == header_key(auth_header):
            raise Invalid("`headers` repeats the header that carries the secret. Give it in `auth` alone")
        if key in seen:
            raise Invalid("`headers` has one header in two spellings. Give it once")
        seen.add(key)
    return tuple((name, value.strip()) for name, value in headers.items())


def _parameter_names(query: str, body: str) -> list[str]:
    """What web frameworks read as parameters: the query, a form, or the keys of a JSON object."""
    names = [unquote_plus(part.partition("=")[0]) for part in re.split("[&;]", query)]
    if isinstance(document := _json(body), dict):
        names += document
    return [*names, *map(unquote_plus, _FORM_NAME.findall(body)), *_PART_NAME.findall(body)]


def _is_override(parameter: str) -> bool:
    name = parameter.partition("[")[0].strip().lower()
    # A plain `method` or `httpMethod` is an ordinary field of many APIs. PHP reads `.method` as `_method`.
    return name.startswith(("_", ".", "$", "x-", "x_")) and overrides_method(name)


def _json(body: str) -> object:
    """The object or array that the body is, or None."""
    try:
        document = json.loads(body, parse_int=str)
    except (ValueError, RecursionError):
        return None
    return document if isinstance(document, dict | list) else None
