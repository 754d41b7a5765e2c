import json
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from vault.errors import Unavailable
from vault.indexes.embedding.embedder import load_embedder
from vault.indexes.embedding.model_files import REVISION, TOKENIZER, WEIGHTS, fetch_model, find_model

# In a process of its own, because huggingface_hub reads its settings when it is imported.
FETCH = """
import json
from vault.errors import Unavailable
from vault.indexes.embedding.model_files import fetch_model
steps = []
try:
    print(json.dumps({"folder": str(fetch_model(lambda *step: steps.append(step))), "steps": steps}))
except Unavailable as error:
    print(json.dumps({"error": error.message}))
"""


class HubHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.headers_seen.append(str(self.headers))
        name = self.path.partition(f"{REVISION}/")[2]
        content = self.server.files.get(name, b"")
        self.send_response(200 if content else 403)
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", f'"{Path(name).stem}"')
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(model):
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.files = {file.name: (model / file.name).read_bytes() for file in (TOKENIZER, WEIGHTS)}
        server.headers_seen = []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def fetch(home, port, **settings):
    finished = subprocess.run(
        [sys.executable, "-c", FETCH],
        env={"HOME": str(home), "HF_ENDPOINT": f"http://127.0.0.1:{port}", **settings},
        cwd=Path(__file__).parents[4],
        capture_output=True,
        text=True,
    )
    assert finished.stderr == ""
    return json.loads(finished.stdout)


def test_a_fetch_reports_bytes_sends_no_token_and_happens_once(hub, tmp_path):
    reply = fetch(tmp_path, hub.server_port, HF_TOKEN="private")
    total = TOKENIZER.size + WEIGHTS.size
    assert Path(reply["folder"]).is_relative_to(tmp_path / ".cache/huggingface/hub")
    assert (reply["steps"][0], reply["steps"][-1]) == ([0, total], [total, total])
    assert reply["steps"] == sorted(reply["steps"])
    assert "private" not in "".join(hub.headers_seen)

    hub.headers_seen.clear()
    assert fetch(tmp_path, hub.server_port) == {"folder": reply["folder"], "steps": []}
    assert hub.headers_seen == []


def test_one_damaged_byte_is_noticed_and_a_fetch_mends_it(hub, tmp_path, monkeypatch):
    folder = Path(fetch(tmp_path, hub.server_port, HF_HUB_CACHE=str(tmp_path))["folder"])
    monkeypatch.delenv("LOCKLEAF_MODEL_DIR", raising=False)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    damaged = bytearray(hub.files[WEIGHTS.name])
    damaged[5_000_000] ^= 1
    (folder / WEIGHTS.name).write_bytes(damaged)
    with pytest.raises(Unavailable, match=r"damaged.*lockleaf model fetch"):
        load_embedder()

    assert fetch(tmp_path, hub.server_port, HF_HUB_CACHE=str(tmp_path))["steps"][-1] == [WEIGHTS.size] * 2
    assert load_embedder().dimensions == 384


def test_no_network_names_the_remedies(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        error = fetch(tmp_path, deaf.getsockname()[1])["error"]
    assert "downloaded: the network request failed" in error
    assert "lockleaf model fetch" in error
    assert "LOCKLEAF_MODEL_DIR" in error


def test_other_failures_name_their_cause(hub, tmp_path):
    (tmp_path / "file").touch()
    assert "HF_HUB_OFFLINE" in fetch(tmp_path, hub.server_port, HF_HUB_OFFLINE="1")["error"]
    assert "can't be written" in fetch(tmp_path, hub.server_port, HF_HOME=str(tmp_path / "file"))["error"]
    hub.files[TOKENIZER.name] = b"<html>Sign in to this network</html>"
    assert "arrived damaged" in fetch(tmp_path, hub.server_port)["error"]
    hub.files.clear()
    assert "status 403" in fetch(tmp_path, hub.server_port)["error"]


def test_a_chosen_folder_is_the_only_place_looked_in(model, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("LOCKLEAF_MODEL_DIR", "~/model")
    assert find_model() is None
    with pytest.raises(Unavailable, match=f"LOCKLEAF_MODEL_DIR names {tmp_path}/model"):
        fetch_model()

    (tmp_path / "model").symlink_to(model)
    assert find_model() == fetch_model() == tmp_path / "model"
