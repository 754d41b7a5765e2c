"""Which headers a caller may set."""

import re

from vault.errors import Invalid

TOKEN = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_PRINTABLE = re.compile(r"[\t -~]*")
_METHOD_OVERRIDE = "(.+-)?method-override|(x-)?(http-?)?method|x-(original|override)-method"
_REFUSED = {
    "chooses another host or path than the approved one": (
        "host|authority|x-host|x-(http-)?host-override|x-(original|rewrite|override)-(url|uri|host|path)"
        "|x-envoy-original-.+|destination"
    ),
    "is for proxies": "proxy|(x-)?proxy-.+|(x-)?forwarded(-.+)?|via|max-forwards|x-real-ip",
    "overrides the approved method": _METHOD_OVERRIDE,
    "slices or re-encodes the reply, in which the secret could then not be masked": (
        "range|if-range|request-range|unless-modified-since|x-(ms-|goog-|amz-)?range|accept-encoding"
        "|accept-charset|a-im|available-dictionary"
    ),
    "belongs to the connection, which Lockleaf manages": (
        "connection|keep-alive|content-length|content-encoding|transfer-encoding|te|trailer|upgrade|expect"
        "|http2-settings"
    ),
}


def header_key(name: str) -> str:
    """Gateways read `X_Name`, `x.name` and `X-Name` as one header."""
    return re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")


def overrides_method(name: str) -> bool:
    return re.fullmatch(_METHOD_OVERRIDE, header_key(name)) is not None


def fits_header(text: str) -> bool:
    return _PRINTABLE.fullmatch(text) is not None


def check_header(name: str, value: str) -> None:
    if not TOKEN.fullmatch(name):
        raise Invalid("a header's name is empty or malformed. Use letters, digits and hyphens")
    for why, names in _REFUSED.items():
        if re.fullmatch(names, header_key(name)):
            raise Invalid(f"the header {name[:40]} can't be set: it {why}. Leave it out")
    if not fits_header(value):
        raise Invalid(
            "a header's value holds a line break, a control character or a letter outside ASCII. "
            "Remove it, or percent-encode it"
        )
