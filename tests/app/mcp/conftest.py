import json
import os
import subprocess
import threading

import pytest

from tests.support import LOCKLEAF, make_project


class RawServer:
    """`lockleaf mcp` on bare pipes, for what the SDK's client would never send."""

    def __init__(self, folder, env, capabilities):
        self.process = subprocess.Popen(
            [LOCKLEAF, "mcp"],
            cwd=make_project(folder, "shop"),
            env={**os.environ, **env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.watchdog = threading.Timer(90, self.process.kill)
        self.watchdog.start()
        client = {"name": "raw", "version": "1"}
        hello = {"protocolVersion": "2024-11-05", "capabilities": capabilities, "clientInfo": client}
        self.send(id="hello", method="initialize", params=hello)
        self.welcome = self.receive()["result"]
        self.send(method="notifications/initialized")

    def write(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def send(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode())

    def call(self, request_id, tool, /, **arguments):
        self.send(id=request_id, method="tools/call", params={"name": tool, "arguments": arguments})

    def receive(self):
        message = json.loads(self.process.stdout.readline().decode())
        assert message["jsonrpc"] == "2.0"
        return message

    def text(self):
        return self.receive()["result"]["content"][0]["text"]

    def finish(self):
        """Closes stdin, and returns what is still answered before a clean, silent exit."""
        self.process.stdin.close()
        rest = [json.loads(line) for line in self.process.stdout]
        assert (self.process.stderr.read(), self.process.wait()) == (b"", 0)
        return rest


@pytest.fixture
def raw_server(tmp_path):
    started = []

    def start(env=None, capabilities=None):
        started.append(RawServer(tmp_path, env or {}, capabilities or {}))
        return started[-1]

    yield start
    for server in started:
        server.watchdog.cancel()
        with server.process:
            server.process.kill()


@pytest.fixture
def shop(tmp_path):
    return make_project(tmp_path, "shop")
