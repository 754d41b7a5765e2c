import json

import pytest

from tests.credentials import api_key
from tests.http_servers import Authority, echo, serving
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
