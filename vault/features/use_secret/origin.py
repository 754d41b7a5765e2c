"""Where a request goes, in one spelling, and which addresses a secret may be sent to."""

import ipaddress
import re
import unicodedata
from dataclasses import dataclass

from vault.errors import Invalid

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

LOCALHOST = "localhost"
_DEFAULT_PORTS = {"https": 443, "http": 80}
_AUTHORITY = re.compile(r"(\[[^\]]*\]|[^:\[\]]*)(?::([0-9]{1,5}))?")
_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}")
_LONGEST_NAME = 253
# Resolvers read 2130706433, 0x7f.1 and 0177.0.0.1 as addresses, and not all alike.
_NUMBER = re.compile(r"[0-9]+|0x[0-9a-f]*")
_BAD_HOST = "the host is not a valid name or address. Give one such as api.example.com"
_ODD_ADDRESS = "the host is an address in an unusual spelling. Write it like 127.0.0.1 or [::1]"


@dataclass(frozen=True)
class Origin:
    scheme: str
    host: str
    """As `normal_host` gives it."""
    port: int

    def __str__(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def authority(self) -> str:
        """The `Host` header."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _DEFAULT_PORTS[self.scheme] else f"{host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        address = address_of(self.host)
        return address.is_loopback if address else self.host == LOCALHOST

    @property
    def display(self) -> str:
        """The origin in ASCII, followed by the name of each letter that could pass for another."""
        if "xn--" not in self.host:
            return str(self)
        spelled = "".join(
            letter if letter.isascii() else f"<{unicodedata.name(letter, f'U+{ord(letter):04X}')}>"
            for letter in ".".join(map(_unicode_label, self.host.split(".")))
        )
        return f"{self} ({spelled})"


def parse_origin(scheme: str, authority: str) -> Origin:
    scheme = scheme.lower()
    if scheme not in _DEFAULT_PORTS:
        raise Invalid("the URL's scheme is not HTTPS. Start it with https://")
    if "@" in authority:
        raise Invalid("the URL has a user name or password before its host. Put them in `auth`")
    parts = _AUTHORITY.fullmatch(authority)
    port = int(parts[2] or _DEFAULT_PORTS[scheme]) if parts else 0
    if not parts or not 0 < port < 2**16:
        raise Invalid("the URL's host or port is malformed. Write HOST or HOST:PORT, with a port up to 65535")
    origin = Origin(scheme, normal_host(parts[1]), port)
    if address := address_of(origin.host):
        check_address(address)
    if scheme == "http" and not origin.is_loopback:
        raise Invalid(
            "plain HTTP would send the secret unencrypted, so it goes only to localhost, 127.0.0.1 or [::1]. "
            "Use https://"
        )
    return origin


def normal_host(host: str) -> str:
    """A lower-case IDNA name without a final dot, or an address without brackets."""
    if ":" in host or host.startswith("["):
        address = address_of(host[1:-1] if host.startswith("[") and host.endswith("]") else host)
        if not isinstance(address, ipaddress.IPv6Address):
            raise Invalid(_BAD_HOST)
        if address.scope_id or address.ipv4_mapped:
            raise Invalid(_ODD_ADDRESS)
        return str(address)
    name = (host.lower() if host.isascii() else _ascii_name(host)).removesuffix(".")
    if len(name) > _LONGEST_NAME or not _NAME.fullmatch(name):
        raise Invalid(_BAD_HOST)
    labels = name.split(".")
    if _NUMBER.fullmatch(labels[-1]) and not address_of(host):
        raise Invalid(_ODD_ADDRESS)
    for label in labels:
        _unicode_label(label)
    return name


def address_of(host: str) -> Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def check_address(address: Address) -> None:
    """Refuses what is no API's address. Private networks pass: a certificate must still match."""
    if isinstance(address, ipaddress.IPv6Address):
        address = address.ipv4_mapped or address
    is_no_host = address.version == 4 and (address.packed[0] == 0 or address.is_reserved)
    if is_no_host or address.is_link_local or address.is_unspecified or address.is_multicast:
        raise Invalid(
            f"{address} is a link-local, unspecified, multicast or reserved address, and no secret is sent "
            "to one. Give the API's own host"
        )


def _ascii_name(name: str) -> str:
    import idna

    try:
        return idna.encode(name, uts46=True).decode()
    except UnicodeError:
        raise Invalid(_BAD_HOST) from None


def _unicode_label(label: str) -> str:
    if not label.startswith("xn--"):
        return label
    import idna

    try:
        return idna.decode(label)
    except UnicodeError:
        raise Invalid(_BAD_HOST) from None
