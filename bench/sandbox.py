"""A throw-away vault behind the installed command."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bench.stdio import StdioServer

_COMMAND = str(Path(sys.executable).with_name("lockleaf"))


class Sandbox:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.home = folder / "home"
        self._env = {**os.environ, "LOCKLEAF_HOME": str(self.home)}
        (folder / ".lockleaf").mkdir()
        (folder / "passphrase").write_text(secrets.token_hex(16))

    def run(self, *arguments: str) -> Any:
        command = [_COMMAND, *arguments, "--json"]
        done = subprocess.run(command, env=self._env, cwd=self.folder, stdout=subprocess.PIPE, check=True)
        return json.loads(done.stdout)

    def run_as_reviewer(self, *arguments: str) -> Any:
        return self.run(*arguments, "--passphrase-file", str(self.folder / "passphrase"))

    def mcp(self, *flags: str) -> StdioServer:
        return StdioServer([_COMMAND, "mcp", *flags], self._env, self.folder)

    def wait_until_indexed(self) -> None:
        while (status := self.run("status"))["unindexed"]:
            if status["problems"]:
                raise RuntimeError(f"the keeper is not indexing: {status['problems']}")
            time.sleep(1)


@contextmanager
def sandbox() -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="lockleaf-bench-") as folder:
        box = Sandbox(Path(folder))
        box.run_as_reviewer("init")
        try:
            yield box
        finally:
            box.run("lock")
