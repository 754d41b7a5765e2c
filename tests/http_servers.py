"""HTTP and HTTPS servers on loopback, with certificates made at run time.

authority = Authority(tmp_path)  # A client trusts it with SSL_CERT_FILE=authority.file.
with serving(echo, authority.context()) as server:
    ...  # server.url, server.requests
"""

import datetime
import ipaddress
import json
import ssl
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PEM = serialization.Encoding.PEM


class Authority:
    def __init__(self, folder):
        self._folder, self._key = folder, ec.generate_private_key(ec.SECP256R1())
        self.file = folder / "authority.pem"
        usage = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
        self.file.write_bytes(self._signed("Test CA", self._key, 1, x509.BasicConstraints(True, None), usage))

    def context(self, names=("localhost", "127.0.0.1"), days=1):
        """A server's. With negative `days` its certificate has expired."""
        key = ec.generate_private_key(ec.SECP256R1())
        hosts = x509.SubjectAlternativeName(
            [x509.IPAddress(ipaddress.ip_address(n)) if n[0].isdigit() else x509.DNSName(n) for n in names]
        )
        file = self._folder / "server.pem"
        private = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        file.write_bytes(self._signed("Test server", key, days, hosts) + private)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(file)
        return context

    def _signed(self, subject, key, days, *extensions):
        now = datetime.datetime.now(datetime.UTC)
        builder = x509.CertificateBuilder(
            x509.Name.from_rfc4514_string("CN=Test CA"),
            x509.Name.from_rfc4514_string(f"CN={subject}"),
            key.public_key(),
            x509.random_serial_number(),
            now - datetime.timedelta(days=9),
            now + datetime.timedelta(days=days),
        )
        for extension in (
            *extensions,
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()),
        ):
            builder = builder.add_extension(extension, isinstance(extension, x509.BasicConstraints))
        return builder.sign(self._key, hashes.SHA256()).public_bytes(PEM)


class Exchange(BaseHTTPRequestHandler):
    """One request: `command`, `path`, `headers` and `body`. Answer with `reply`, or write to `wfile`."""

    protocol_version = "HTTP/1.1"

    def handle(self):
        with suppress(OSError):  # The client may hang up, or refuse the certificate.
            self.handle_one_request()

    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self)
        self.server.answer(self)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer

    def reply(self, body=b"", headers=None, status=200):
        """`body` is text, bytes, or an iterable of bytes, which is sent in chunks."""
        body = body.encode() if isinstance(body, str) else body
        is_whole = isinstance(body, bytes)
        framing = {"Content-Length": len(body)} if is_whole else {"Transfer-Encoding": "chunked"}
        self.send_response_only(status)
        for name, value in (framing | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        if is_whole:
            self.wfile.write(body)
            return
        for chunk in body:
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


def ok(exchange):
    exchange.reply('{"ok": true}', {"Content-Type": "application/json"})


def echo(exchange):
    seen = {"path": exchange.path, "headers": dict(exchange.headers), "body": exchange.body.decode()}
    exchange.reply(json.dumps(seen), {"Content-Type": "application/json"})


def stall(exchange):
    exchange.server.stopping.wait()


@contextmanager
def serving(answer=ok, tls=None, port=0):
    """A server with `url`, `port`, the `requests` that it got, and a `stopping` event."""
    with ThreadingHTTPServer(("127.0.0.1", port), Exchange) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.answer, server.requests, server.stopping = answer, [], threading.Event()
        server.port = server.server_address[1]
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()
            thread.join()
