import base64
import gzip
import html
import itertools
import json
import logging
import shutil
import socket
import subprocess
import traceback
import tracemalloc
import zlib
from urllib.parse import quote_plus

import pytest
import zstandard

from tests.credentials import api_key, github_token
from tests.http_servers import Authority, echo, serving, stall
from vault import limits
from vault.errors import Invalid, Limit, Unavailable
from vault.features.use_secret import exchange as wire
from vault.features.use_secret import sending
from vault.features.use_secret.auth import DEFAULT_AUTH
from vault.features.use_secret.request import check_request
from vault.features.use_secret.sending import send

VALUE = api_key()
MARK = "[MASKED:secret]"


@pytest.fixture
def authority(tmp_path, monkeypatch):
    authority = Authority(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
    return authority


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_the_server_gets_what_was_shown_and_the_caller_no_value(authority, host):
    with serving(echo, authority.context()) as server:
        request = check_request(f"https://{host}:{server.port}//a b/é?q=[1]", "post", {"X-A": "1"}, '{"é":1}')
        reply = send(request, VALUE, str)
    (got,) = server.requests
    assert got.requestline == f"POST {request.path} HTTP/1.1" == "POST //a%20b/%C3%A9?q=[1] HTTP/1.1"
    assert got.body.decode() == request.body
    assert dict(got.headers) == {
        "Host": f"{host}:{server.port}",
        "Authorization": f"Bearer {VALUE}",
        "Content-Length": "8",
        "User-Agent": "lockleaf",
        "Accept": "*/*",
        "Accept-Encoding": "identity",
        "Connection": "close",
        **dict(request.headers),
    }
    assert (reply.status, reply.truncated, reply.note) == (200, False, None)
    assert json.loads(reply.body)["headers"]["Authorization"] == f"Bearer {MARK}"


def fetch(answer, value=VALUE, auth=DEFAULT_AUTH, method="GET", mask_new=str, **options):
    with serving(answer) as server:
        return send(check_request(server.url, method, auth=auth), value, mask_new, **options)


def replied(body, headers=None, **options):
    return fetch(lambda exchange: exchange.reply(body, headers), **options)


def failure(url, kind=Unavailable, **options):
    with pytest.raises(kind) as raised:
        send(check_request(url), VALUE, str, **options)
    assert VALUE[:6] not in "".join(traceback.format_exception(raised.value))
    return raised.value


@pytest.mark.parametrize(
    ("options", "cause"), [({"names": ["other.example"]}, "mismatch"), ({"days": -1}, "expired")]
)
def test_a_bad_certificate_gets_no_request(authority, options, cause):
    with serving(tls=authority.context(**options)) as server:
        assert cause in failure(server.url).message
    assert server.requests == []


def test_an_authority_that_the_system_does_not_trust_gets_no_request(authority, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    with serving(tls=authority.context()) as server:
        assert "failed its check" in failure(server.url).message
        monkeypatch.setenv("SSL_CERT_FILE", str(authority.file) + ".missing")
        assert "can't be read" in failure(server.url).message
    assert server.requests == []


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_a_folder_of_authorities_is_trusted(authority, monkeypatch, tmp_path):
    subprocess.run(["openssl", "rehash", tmp_path], check=True)
    monkeypatch.delenv("SSL_CERT_FILE")
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    with serving(tls=authority.context()) as server:
        assert send(check_request(server.url), VALUE, str).status == 200


def test_a_refused_connection_and_a_port_without_tls_are_told_apart():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        assert "refused" in failure(f"http://127.0.0.1:{unheard.getsockname()[1]}").message
    with serving() as server:
        server.RequestHandlerClass = lambda connection, *_: connection.sendall(b"HTTP/1.1 400 No\r\n\r\n")
        assert "serves HTTPS" in failure(f"https://127.0.0.1:{server.port}").message


@pytest.mark.parametrize("address", ["169.254.0.9", "::ffff:169.254.0.9", "fe80::9%lo", "0.0.0.0"])
async def test_a_name_is_judged_by_each_of_its_addresses_and_localhost_by_none(monkeypatch, address):
    async def look_up(_):
        return ["192.0.2.1", address]

    monkeypatch.setattr(wire, "_look_up", look_up)
    with pytest.raises(Invalid, match="link-local"):
        await wire.addresses("api.example.com")
    assert await wire.addresses("localhost") == ["127.0.0.1", "::1"]


def test_no_redirect_proxy_cookie_or_key_log(authority, monkeypatch, tmp_path):
    with serving() as other:
        headers = {"Location": f"{other.url}/?k={VALUE}", "Set-Cookie": "id=a1b2; Path=/"}
        with serving(lambda exchange: exchange.reply("", headers, 307), authority.context()) as server:
            for name in ("https_proxy", "HTTPS_PROXY", "ALL_PROXY"):
                monkeypatch.setenv(name, other.url)
            for name in ("no_proxy", "NO_PROXY"):
                monkeypatch.delenv(name, raising=False)
            monkeypatch.setenv("SSLKEYLOGFILE", str(tmp_path / "keys"))
            reply, _ = (send(check_request(server.url), VALUE, str) for _ in range(2))
    assert (reply.status, reply.headers["location"]) == (307, f"{other.url}/?k={MARK}")
    assert reply.headers["set-cookie"] == "id=[MASKED:cookie]; Path=/"
    assert [got.headers["Cookie"] for got in server.requests] == [None, None]
    assert other.requests == []
    assert not (tmp_path / "keys").exists()


@pytest.mark.parametrize(
    "raw",
    ["", "{}\r\n\r\n", "HTTP/1.1 200 OK\r\nbad {}\r\n\r\n", "HTTP/1.1 200 OK\r\n" + "A: {0}\r\n" * 20_000],
    ids=["nothing", "status", "header", "huge"],
)
def test_a_malformed_reply_is_not_quoted_logged_or_retried(raw, caplog):
    caplog.set_level(logging.DEBUG)
    with serving(lambda exchange: exchange.wfile.write(raw.format(VALUE).encode())) as server:
        error = failure(server.url)
    assert "not HTTP" in error.message
    assert error.__context__ is None
    assert len(server.requests) == 1
    assert VALUE not in caplog.text


def test_headers_are_masked_in_any_case_and_not_logged(caplog):
    caplog.set_level(logging.DEBUG)
    spelled = [VALUE, VALUE.lower(), VALUE.upper(), base64.b64encode(VALUE.encode()).decode().rstrip("=")]
    headers = {f"X-{text}": "1" for text in (*spelled, VALUE.title())} | {"X-Seen": "é " + " ".join(spelled)}
    reply = replied("", headers)
    assert reply.headers == {
        "content-length": "0",
        "[MASKED]": "1, 1, 1, 1, 1",
        "x-seen": "é " + " ".join([MARK] * 4),
    }
    assert VALUE not in caplog.text


def test_headers_past_the_limit_are_left_out():
    reply = replied("fine", {"A": "a" * limits.HTTP_HEADERS_BYTES, "B": "b"})
    assert (set(reply.headers), reply.body, reply.truncated) == ({"content-length", "b"}, "fine", True)


@pytest.mark.parametrize(
    ("auth", "value"),
    [("me:{secret}", VALUE), ("{secret}", f"me:{VALUE}"), ("{secret}", f"{VALUE}:X")],
    ids=["template", "pair", "key as user"],
)
def test_basic_authentication_is_masked_encoded_and_decoded(auth, value):
    def answer(exchange):
        exchange.reply(f"{exchange.headers['Authorization']} key={VALUE}")

    assert fetch(answer, value, f"Authorization: Basic {auth}").body == f"Basic {MARK} key={MARK}"


@pytest.mark.parametrize("spell", [str, quote_plus, html.escape, lambda text: json.dumps(text)[1:-1]])
def test_each_spelling_is_masked_across_chunks(spell):
    value = VALUE + '/"<+ x'
    assert replied((bytes([byte]) for byte in f"({spell(value)})".encode()), value=value).body == f"({MARK})"


COMPRESSORS = [
    ("GZIP", gzip.compress),
    ("gzip", lambda data: gzip.compress(data[:9]) + gzip.compress(data[9:])),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("zstd", lambda data: zstandard.compress(data[:9]) + zstandard.compress(data[9:])),
    ("deflate, gzip", lambda data: gzip.compress(zlib.compress(data))),
]


@pytest.mark.parametrize(("coding", "compress"), COMPRESSORS)
def test_a_compressed_body_is_masked_and_a_bomb_ends_at_the_limit(coding, compress):
    reply = replied(compress(f"({VALUE})".encode()), {"Content-Encoding": coding})
    assert (reply.body, reply.truncated) == (f"({MARK})", False)
    bomb = compress(b" " * 30_000_000)
    tracemalloc.start()
    try:
        reply = replied(bomb, {"Content-Encoding": coding})
        assert tracemalloc.get_traced_memory()[1] < 15_000_000
    finally:
        tracemalloc.stop()
    assert (reply.body, reply.truncated) == (" " * limits.HTTP_REPLY_BODY_BYTES, True)


@pytest.mark.parametrize(
    ("charset", "declared"),
    [
        ("utf-16", "utf-8"),
        ("utf-32", ""),
        ("utf-16-be", "UTF-16BE"),
        ("latin-1", "ISO-8859-1"),
        ("cp037", "ibm037"),
    ],
)
def test_another_charset_is_decoded_and_masked(charset, declared):
    reply = replied(f"é {VALUE}".encode(charset), {"Content-Type": f'text/plain; charset="{declared}"'})
    assert reply.body == f"é {MARK}"


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (VALUE.encode(), {"Content-Encoding": "br"}),
        (VALUE.encode(), {"Content-Encoding": "gzip"}),
        (VALUE.encode(), {"Content-Encoding": "zstd"}),
        (gzip.compress(VALUE.encode()), {}),
        (VALUE.encode("utf-16-le"), {}),
        (VALUE.encode("utf-16-be"), {"Content-Type": "a/b; charset=utf-16le"}),
        *(
            (VALUE.encode(), {"Content-Type": f"a/b; charset={name}"})
            for name in ("utf-16", "cp037", "rot13", "x")
        ),
    ],
    ids=lambda part: "body" if isinstance(part, bytes) else str(part),
)
def test_a_body_that_cannot_be_checked_is_not_returned(body, headers):
    reply = replied(body, headers)
    assert (reply.status, reply.body, reply.truncated) == (200, "", True)
    assert "not returned" in reply.note


def test_a_reply_to_head_has_no_body_to_decode():
    reply = replied("", {"Content-Encoding": "br", "Content-Length": "9"}, method="HEAD")
    assert (reply.body, reply.truncated) == ("", False)


@pytest.mark.parametrize("place", [limits.HTTP_REPLY_BODY_BYTES, sending._READ_BYTES])
def test_the_size_limit_leaves_no_leading_piece(place):
    # Masking shrinks the first part, which brings the place where reading stopped into view.
    value = f"Zq7!{VALUE}!"
    start = "" if place == limits.HTTP_REPLY_BODY_BYTES else value * 1000
    reply = replied(start.ljust(place - len(value) + 1) + value + " " * 9000, value=value)
    assert "Zq7" not in reply.body
    assert "64 KiB" in reply.note


def test_a_broken_connection_leaves_no_leading_piece():
    reply = replied(f"got {VALUE}!", {"Content-Length": "999"}, value=f"{VALUE}!more")
    assert (reply.body, reply.note) == ("got ", "The body is cut short: the connection broke.")


def test_a_new_credential_is_masked_even_across_the_limit():
    token = github_token()

    def mask_new(text):
        return text.replace(token, "[new]")

    body = token.ljust(limits.HTTP_REPLY_BODY_BYTES + 20) + token + " " * 99
    reply = replied(body, {"X-New": token, token: "1"}, mask_new=mask_new)
    assert (reply.body.split(), reply.headers["x-new"]) == (["[new]", "[new]"], "[new]")
    assert token[:8].lower() not in str(reply).lower()
    assert replied(f"a {token[:-1]}", {"Content-Length": "999"}, mask_new=mask_new).body == "a "


def test_an_endless_body_ends_at_the_limit():
    reply = replied(itertools.repeat(b"word " * 999))
    assert (len(reply.body), reply.truncated) == (limits.HTTP_REPLY_BODY_BYTES, True)


def dripping(start, drop):
    def answer(exchange):
        exchange.wfile.write(start)
        while not exchange.server.stopping.wait(0.01):
            exchange.wfile.write(drop)

    return answer


@pytest.mark.parametrize(
    "answer",
    [stall, dripping(b"HTTP/1.1 200 OK\r\nA: ", b"a"), dripping(b"", b"HTTP/1.1 100 Continue\r\n\r\n")],
    ids=["silent", "headers", "continue"],
)
def test_a_reply_that_never_begins_ends_at_the_deadline(answer):
    with serving(answer) as server:
        assert "within 0.3 seconds" in failure(server.url, Limit, seconds=0.3).message


def test_a_dripping_body_ends_at_the_deadline():
    reply = fetch(dripping(b"HTTP/1.1 200 OK\r\n\r\ngot ", b" "), seconds=1)
    assert (reply.body.strip(), reply.truncated) == ("got", True)
    assert "did not end within" in reply.note


def test_masking_that_runs_out_of_time_returns_no_body(monkeypatch):
    monkeypatch.setattr(limits, "HTTP_MASKING_SECONDS", -1)
    reply = replied(VALUE)
    assert (reply.status, reply.body, reply.truncated) == (200, "", True)
    assert "masking took" in reply.note
