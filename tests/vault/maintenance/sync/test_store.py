"""What is sent to a bucket, as a server on loopback sees it."""

import os
import secrets
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from vault.maintenance.sync.remote import Remote
from vault.model.sync import Destination


def test_only_the_saved_settings_count(monkeypatch):
    requests = []

    class Bucket(BaseHTTPRequestHandler):
        def do_PUT(self):
            self.rfile.read(int(self.headers["content-length"]))
            requests.append((self.path, str(self.headers).lower()))
            self.send_response(200)
            self.send_header("ETag", "1")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Bucket) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        stray = {
            "AWS_SESSION_TOKEN": "stray",
            "AWS_ENDPOINT_URL_S3": f"{address}/stray",
            "AWS_REGION": "stray",
            "AWS_SKIP_SIGNATURE": "true",
        }
        for name, value in stray.items():
            monkeypatch.setenv(name, value)
        access = {"access_key_id": "saved", "secret_access_key": secrets.token_hex(), "endpoint": address}
        try:
            Remote(Destination(url="s3://memory/vault", access=access)).write("segment", b"1")
        finally:
            server.shutdown()
    [(path, headers)] = requests
    assert path == "/memory/vault/lockleaf-sync/segment"
    assert "credential=saved/" in headers
    assert "stray" not in headers
    assert stray.items() <= os.environ.items()
