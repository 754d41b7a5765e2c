"""The host that a secret is bound to: in lower-case ASCII, with a port if only that one may have it."""

import re
from ipaddress import IPv6Address

_HOST_AND_PORT = re.compile(r"(\[[^\]]+\]|[^:]+)(?::([0-9]{1,5}))?")
_ASCII_NAME = re.compile(r"(?=.{1,253}$)[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*")


def canonical_host(text: str) -> str:
    """Raises `ValueError`, which quotes nothing."""
    name, port = _parts(text)
    return name if port is None else f"{name}:{port}"


def is_host_allowed(bound: str | None, host: str, port: int | None = None) -> bool:
    """Whether a secret with this `host` may go to a URL's host, which may carry its port.

    Give the scheme's `port` for a URL that names none. A subdomain is another host.
    """
    if bound is None:
        return True
    try:
        (bound_name, bound_port), (name, own_port) = _parts(bound), _parts(host)
    except ValueError:
        return False
    return name == bound_name and bound_port in (None, own_port or port)


def _parts(text: str) -> tuple[str, int | None]:
    text = text.strip()
    is_bare_address = text.count(":") > 1 and not text.startswith("[")
    try:
        found = _HOST_AND_PORT.fullmatch(f"[{text}]" if is_bare_address else text)
        if found is None or not 0 < int(found[2] or 1) < 2**16:
            raise ValueError
        return _in_ascii(found[1]), int(found[2]) if found[2] else None
    except ValueError:
        raise ValueError(
            "must be one host, such as api.example.com or localhost:8443, with no scheme, path or wildcard"
        ) from None


def _in_ascii(name: str) -> str:
    if name.startswith("["):
        return f"[{IPv6Address(name[1:-1])}]"
    if not name.isascii():
        import idna

        name = idna.encode(name, uts46=True).decode()
    name = name.lower().removesuffix(".")
    if not _ASCII_NAME.fullmatch(name):
        raise ValueError
    return name
