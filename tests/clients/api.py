"""Runs inside the clients' network namespace: `main(FOLDER, COMMAND...)`.

Around the command it runs an API that echoes over TLS, a keeper that can reach it, and an approver.
It writes the `Authorization` of each request, hashed, to FOLDER/received.json.
"""

import json
import os
import subprocess
from hashlib import sha256
from pathlib import Path

from tests.http_servers import Authority, echo, serving

PORT = 8472
URL = f"https://localhost:{PORT}"


def digest(text):
    return sha256(text.encode()).hexdigest()


def main(folder, *command):
    folder = Path(folder)
    authority, as_reviewer = Authority(folder), ["--passphrase-file", folder / "passphrase"]
    trusting = os.environ | {"SSL_CERT_FILE": str(authority.file)}
    with serving(echo, authority.context(), port=PORT) as server:
        subprocess.run(["lockleaf", "unlock", *as_reviewer], env=trusting, check=True)
        with subprocess.Popen(["lockleaf", "approvals", "serve", *as_reviewer, "--", "true"]) as approver:
            try:
                status = subprocess.call(command)
            finally:
                approver.terminate()
                subprocess.run(["lockleaf", "lock"], check=True)
    received = [digest(request.headers["Authorization"]) for request in server.requests]
    (folder / "received.json").write_text(json.dumps(received))
    return status
