"""Nothing here connects."""

import base64
import subprocess
import sys

import pytest

from tests.credentials import api_key
from vault import limits
from vault.errors import Invalid, Limit
from vault.features.use_secret.auth import fill
from vault.features.use_secret.request import check_request

URL = "https://api.example.com/v1"
VALUE = api_key()


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        (" HTTPS://API.Example.com.:443\n", "https://api.example.com/"),
        ("https://a.example:8443?q=a b&r=../%2F", "https://a.example:8443/?q=a%20b&r=../%2F"),
        (
            "https://bücher.example/é/.well-known/a..b",
            "https://xn--bcher-kva.example/%C3%A9/.well-known/a..b",
        ),
        ("http://LOCALHOST:80/@me", "http://localhost/@me"),
        ("http://[0:0:0:0:0:0:0:1]:81", "http://[::1]:81/"),
        ("https://10.1.2.3/rpc?method=list", "https://10.1.2.3/rpc?method=list"),
    ],
)
def test_a_url_gets_one_spelling(given, shown):
    assert check_request(given).url == shown
    assert check_request(shown) == check_request(given)


@pytest.mark.parametrize("host", ["аpple.example", "xn--pple-43d.example"])
def test_a_look_alike_letter_is_spelled_out(host):
    display = check_request(f"https://{host}").origin.display
    assert display == "https://xn--pple-43d.example (<CYRILLIC SMALL LETTER A>pple.example)"


BAD_URLS = {
    "not complete": ["", "api.example.com/v1", "https:/a.example", "//a.example"],
    "not HTTPS": ["ftp://a.example", "file:///notes"],
    "plain HTTP": ["http://a.example", "http://10.0.0.1", "http://localhost.example", "http://a.localhost"],
    "user name": ["https://a.example@b.example", "http://localhost:80@b.example"],
    "backslash": ["https://a.example\\.b.example", f"{URL}\r\nA: b", f"{URL}\tx", f"{URL}\u202e", f"{URL}\0"],
    "fragment": [f"{URL}#top"],
    "port": ["https://a.example:0", "https://a.example:65536", "https://a.example:x", "https://[::1"],
    "valid name": ["https://", "https://a..example", "https://a b", "https://%61.example", "https://xn--a"],
    "unusual": [
        *("http://2130706433", "http://0x7f.1", "http://127.1", "http://0177.0.0.1", "http://１２７.0.0.1"),
        *("http://[::ffff:127.0.0.1]", "https://[::1%25lo]"),
    ],
    "link-local": [
        "https://169.254.0.9",
        "https://[fe80::9]",
        "http://0.0.0.0",
        "https://[::]",
        "https://224.0.0.9",
    ],
    "segment": [f"{URL}/../a", f"{URL}/.", f"{URL}/%2e%2E/a", f"{URL}/..;/a", f"{URL}%2f..%5ca"],
    "no escape": [f"{URL}?p=100%"],
    "Unicode": [f"{URL}\ud800"],
    "only into one header": [URL + "?key={secret}", URL + "/%7Bsecret%7d"],
    "overrides": [f"{URL}?{name}=PUT" for name in ("_method", "a=1;%5FMETHOD", ".method", "$httpMethod")],
}


@pytest.mark.parametrize(
    ("cause", "url"), [(cause, url) for cause in BAD_URLS for url in BAD_URLS[cause]], ids=ascii
)
def test_a_bad_url_is_refused_with_its_cause(cause, url):
    with pytest.raises(Invalid, match=cause):
        check_request(url)


@pytest.mark.parametrize(
    "name",
    [
        *(
            "Host",
            "Range",
            "If-Range",
            "Accept-Encoding",
            "Accept-Charset",
            "Content-Length",
            "TE",
            "Upgrade",
        ),
        *("Transfer-Encoding", "Connection", "Expect", "X-HTTP-Method-Override", "X-HTTP-Method", "Proxy"),
        *("X-Method-Override", "Proxy-Authorization", "Forwarded", "X-Forwarded-Host", "X-Original-URL"),
    ],
)
def test_a_header_that_redirects_slices_or_frames_is_refused_in_any_spelling(name):
    for spelled in (name, name.upper(), name.lower().replace("-", "_"), name.replace("-", ".")):
        with pytest.raises(Invalid, match="can't be set"):
            check_request(URL, headers={spelled: "x"})
        with pytest.raises(Invalid, match="can't be set"):
            check_request(URL, auth=spelled + ": {secret}")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *(({"method": method}, "that method") for method in ("trace", "CONNECT", "GET /", "poſt", "")),
        ({"headers": {"A": "b\r\nC: d"}}, "line break"),
        ({"headers": {"A\n": "b"}}, "name"),
        ({"headers": {"authorization": "b"}}, "repeats"),
        ({"headers": {"x_key": "b"}, "auth": "X-Key: {secret}"}, "repeats"),
        ({"headers": {"A": "b", "a": "c"}}, "two spellings"),
        ({"headers": {"A": "{secret}"}}, "in the headers"),
        ({"body": '{"key": "{secret}"}'}, "in the body"),
        ({"body": "a=1&_method=DELETE"}, "overrides"),
        ({"body": '{"\\u005fmethod": "DELETE"}'}, "overrides"),
        ({"body": '--b\r\nContent-Disposition: form-data; name="_method"\r\n\r\nPUT'}, "overrides"),
        *(
            ({"auth": auth}, "once")
            for auth in ("A: b", "A: {secret}{secret}", "{secret}: b", "Bearer {secret}")
        ),
        ({"auth": "A: {secret}\nB: c"}, "line break"),
        ({"auth": "Authorization: Basic me{secret}"}, "colon"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(arguments, cause):
    with pytest.raises(Invalid, match=cause):
        check_request(URL, **arguments)


def test_each_part_has_a_limit():
    for arguments in (
        {"url": URL + "a" * limits.HTTP_URL_BYTES},
        {"url": URL, "headers": {"A": "b" * limits.HTTP_HEADERS_BYTES}},
        {"url": URL, "body": "é" * limits.HTTP_REQUEST_BODY_BYTES},
    ):
        with pytest.raises(Limit, match="KiB"):
            check_request(**arguments)


def test_a_json_body_gets_its_type_unless_the_caller_gave_one():
    body = '{"method": "list"}'
    assert check_request(URL, "POST", body=body).headers == (("Content-Type", "application/json"),)
    assert check_request(URL, "POST", {"content-type": "a/b"}, body).headers == (("content-type", "a/b"),)


def encoded(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize(
    ("template", "value", "pair"),
    [
        ("Basic me:{secret}", f"é{VALUE}\n", f"me:é{VALUE}"),
        ("basic {secret}:", VALUE, f"{VALUE}:"),
        ("Basic {secret}", f"me:{VALUE}", f"me:{VALUE}"),
        ("Basic {secret}", encoded(f"me:{VALUE}").rstrip("="), f"me:{VALUE}"),
    ],
    ids=["password", "user", "pair", "encoded"],
)
def test_basic_authentication_is_encoded_once(template, value, pair):
    assert fill(template, value).header_value == f"Basic {encoded(pair)}"


@pytest.mark.parametrize(
    ("template", "tail"),
    [("{secret}", "\r\nA: b"), ("{secret}", "é"), ("Basic a:{secret}", "\0"), ("Basic {secret}", "!")],
)
def test_a_value_that_fits_no_header_is_refused_unquoted(template, tail):
    with pytest.raises(Invalid, match="this secret") as raised:
        fill(template, VALUE + tail)
    assert VALUE[:5] not in str(raised.value)


def test_the_client_is_loaded_only_at_first_use():
    code = "import sys, vault.features.use_secret.sending; print({'httpcore2', 'idna'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
