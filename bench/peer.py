"""The server that Lockleaf is measured against."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bench.stdio import StdioServer

PACKAGE = "@modelcontextprotocol/server-memory"
VERSION = "2026.8.31"


def entity(name: str, text: str) -> dict[str, Any]:
    return {"name": name, "entityType": "note", "observations": [text]}


class Peer:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file = folder / "memory.jsonl"

    def hold(self, texts: Iterable[tuple[str, str]]) -> None:
        """Writes its file directly, by name and text, since each of its own writes rewrites the whole."""
        lines = (json.dumps({"type": "entity", **entity(name, text)}) for name, text in texts)
        self._file.write_text("\n".join(lines), encoding="utf-8")

    def mcp(self) -> StdioServer:
        script = self._folder / "node_modules" / PACKAGE / "dist" / "index.js"
        env = {**os.environ, "MEMORY_FILE_PATH": str(self._file)}
        return StdioServer(["node", str(script)], env, self._folder)


def search(server: StdioServer, query: str) -> list[str]:
    return [found["name"] for found in server.call("search_nodes", query=query)["entities"]]


@contextmanager
def installed() -> Iterator[Peer]:
    if not (shutil.which("npm") and shutil.which("node")):
        raise SystemExit(f"The comparison with {PACKAGE} needs Node.js and npm. Install them, or see ONLY.")
    with tempfile.TemporaryDirectory(prefix="lockleaf-peer-") as folder:
        flags = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        command = ["npm", "install", *flags, f"{PACKAGE}@{VERSION}"]
        if subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode:
            raise SystemExit(f"npm could not install {PACKAGE}@{VERSION}; its reason is above.")
        yield Peer(Path(folder))
