"""One request and its reply on the wire. The only module here that loads the HTTP client.

httpcore2 is httpx2's transport. It has no redirects, cookies, netrc, proxy variables or decompression to
switch off, and sends the path as given. Its asynchronous side lets one deadline cover every step.
"""

import asyncio
import logging
import os
import ssl
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Any

import httpcore2

from vault.errors import Limit, Unavailable, VaultError
from vault.features.use_secret.decoding import TOO_LONG
from vault.features.use_secret.headers import header_key
from vault.features.use_secret.origin import LOCALHOST, Origin, address_of, check_address
from vault.features.use_secret.request import HttpRequest

_SECONDS_PER_ADDRESS = 4
_DEFAULT_HEADERS = (("User-Agent", "lockleaf"), ("Accept", "*/*"))
_PERHAPS_DONE = "The request may have been carried out: check before you repeat it"
_FAILURES = (
    OSError,
    httpcore2.NetworkError,
    httpcore2.ProtocolError,
    httpcore2.TimeoutException,
)

# At debug level it logs a reply's headers and malformed lines, which may echo the secret.
logging.getLogger("httpcore2.http11").addFilter(lambda _: False)


@dataclass(repr=False)
class RawReply:
    """Not yet scrubbed."""

    status: int = 0
    headers: list[tuple[bytes, bytes]] = field(default_factory=list)
    body: bytearray = field(default_factory=bytearray)
    cut: str | None = None
    """Why the body is not whole."""


def exchange(request: HttpRequest, auth_value: str, most_bytes: int, seconds: float) -> RawReply:
    """Reads until the body ends or is past `most_bytes`."""
    reply, trust = RawReply(), _trust(request.origin)
    # `asyncio.run` would wait, past the deadline, for a name lookup that hangs.
    loop = asyncio.new_event_loop()
    try:
        loop.run_until_complete(
            asyncio.wait_for(_talk(request, auth_value, trust, reply, most_bytes), seconds)
        )
    except _FAILURES as error:
        if reply.status:
            timed_out = isinstance(error, TimeoutError)
            reply.cut = f"it did not end within {seconds:g} seconds" if timed_out else "the connection broke"
            return reply
        failure = _explained(error, request.origin, seconds)
    else:
        return reply
    finally:
        loop.run_until_complete(loop.shutdown_asyncgens())
        loop.close()
    # Raised out here, it has no context: the library's error may quote the reply.
    raise failure


async def _talk(
    request: HttpRequest, auth_value: str, trust: ssl.SSLContext | None, reply: RawReply, most_bytes: int
) -> None:
    origin = request.origin
    url = httpcore2.URL(scheme=origin.scheme, host=origin.host, port=origin.port, target=request.path)
    body = (request.body or "").encode()
    headers = [*request.headers, (request.auth_header, auth_value)]
    given = {header_key(name) for name, _ in headers}
    headers += [(name, value) for name, value in _DEFAULT_HEADERS if header_key(name) not in given]
    headers = [("Host", origin.authority), *headers, ("Accept-Encoding", "identity"), ("Connection", "close")]
    content = body if body or request.method in ("POST", "PUT", "PATCH") else None
    async with (
        httpcore2.AsyncHTTPConnection(url.origin, trust, network_backend=_CheckedNetwork()) as connection,
        connection.stream(request.method, url, headers=list(headers), content=content) as response,
    ):
        reply.status, reply.headers = response.status, response.headers
        async for chunk in response.aiter_stream():
            reply.body += chunk
            if len(reply.body) > most_bytes:
                reply.cut = TOO_LONG
                break


class _CheckedNetwork(httpcore2.AnyIOBackend):
    """Connects to the very addresses that it checked, so that a second lookup can't give others."""

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore2.AsyncNetworkStream:
        *others, last = await addresses(host)
        for address in others:
            with suppress(httpcore2.ConnectError, httpcore2.ConnectTimeout):
                return await super().connect_tcp(address, port, _SECONDS_PER_ADDRESS)
        return await super().connect_tcp(last, port)


async def addresses(host: str) -> list[str]:
    """`localhost` is loopback whatever a resolver says."""
    if host == LOCALHOST:
        return ["127.0.0.1", "::1"]
    found = [host] if address_of(host) else await _look_up(host)
    for address in found:
        check_address(ip_address(address))
    return found


async def _look_up(host: str) -> list[str]:
    try:
        records = await asyncio.get_running_loop().getaddrinfo(host, None)
    except OSError:
        raise Unavailable(f"the host {host} was not found. Check its spelling, and the network") from None
    return list(dict.fromkeys(str(record[4][0]) for record in records))


def _trust(origin: Origin) -> ssl.SSLContext | None:
    if origin.scheme != "https":
        return None
    file, folder = os.environ.get("SSL_CERT_FILE") or None, os.environ.get("SSL_CERT_DIR") or None
    if not file and not folder:
        return httpcore2.default_ssl_context()
    # Here the library would take only one of the two, and write the session's keys to SSLKEYLOGFILE.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        context.load_verify_locations(file, folder)
    except OSError:
        raise Unavailable(
            "the trusted certificates can't be read. Correct SSL_CERT_FILE, then lock and unlock the vault"
        ) from None
    return context


def _explained(error: BaseException, origin: Origin, seconds: float) -> VaultError:
    """In words of our own: nothing that the server sent is quoted."""
    if isinstance(error, TimeoutError | httpcore2.TimeoutException):
        return Limit(f"{origin} did not answer within {seconds:g} seconds. {_PERHAPS_DONE}")
    if not isinstance(error, httpcore2.ConnectError):
        return Unavailable(
            f"{origin} hung up, or its reply is not HTTP or has too many headers. {_PERHAPS_DONE}"
        )
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return Unavailable(
            f"the certificate of {origin} failed its check ({cause.verify_message.rstrip('.')}), so nothing "
            "was sent. Check the host. To trust a private authority, unlock the vault with SSL_CERT_FILE set"
        )
    if cause:
        return Unavailable(f"TLS with {origin} failed, so nothing was sent. Check that the port serves HTTPS")
    return Unavailable(
        f"{origin} refused the connection or can't be reached, so nothing was sent. "
        "Check the host and port, and that the server runs"
    )
