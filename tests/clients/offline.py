"""Runs inside a new network namespace: `offline.py SCRIPT REQUESTS COMMAND...`.

It serves the script on loopback, runs the command, and writes what the model was sent to REQUESTS.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from pathlib import Path

from model import ScriptedModel

_SET_FLAGS, _UP = 0x8914, 1


def main(script, requests, *command):
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    assert not routes, "a client must never run where it could reach a network"
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    model = ScriptedModel(json.loads(script))
    threading.Thread(target=model.serve_forever, daemon=True).start()
    status = subprocess.call(command)
    Path(requests).write_text(json.dumps(model.requests))
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
