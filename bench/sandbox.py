"""A vault of the benchmark's own, behind the command."""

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

# What the installed command runs, but always this checkout's.
_COMMAND = [sys.executable, str(Path(__file__).resolve().parents[1] / "lockleaf_launcher.py")]
_REST_SECONDS = 3
_RESTING_TICKS = 10


class Sandbox:
    def __init__(self, folder: Path, home: Path | None = None, command: list[str] | None = None) -> None:
        self._command = command or _COMMAND
        self.folder = folder
        self.home = home or folder / "home"
        self.passphrase_file = folder / "passphrase"
        self._env = {**os.environ, "LOCKLEAF_HOME": str(self.home), "LOCKLEAF_NOTIFY": "off"}
        # An installed copy has its bytecode, and would not be compiled at each start.
        self._env.pop("PYTHONDONTWRITEBYTECODE", None)

    def open(self) -> None:
        if (self.home / "vault.db").exists():
            self.run_as_reviewer("unlock")
            return
        (self.folder / ".lockleaf").mkdir(parents=True, exist_ok=True)
        self.passphrase_file.write_text(secrets.token_hex(16))
        self.run_as_reviewer("init")

    def in_project(self, name: str) -> "Sandbox":
        """The same vault, as a new project beside it sees it."""
        other = Sandbox(self.home.parent / name, self.home)
        (other.folder / ".lockleaf").mkdir(parents=True)
        other.passphrase_file = self.passphrase_file
        return other

    def run(self, *arguments: str, stdin: str = "") -> Any:
        command = [*self._command, *arguments, "--json"]
        done = subprocess.run(
            command, env=self._env, cwd=self.folder, input=stdin.encode(), stdout=subprocess.PIPE, check=True
        )
        return json.loads(done.stdout)

    def run_as_reviewer(self, *arguments: str) -> Any:
        return self.run(*arguments, "--passphrase-file", str(self.passphrase_file))

    def mcp(self, *flags: str) -> StdioServer:
        return StdioServer([*self._command, "mcp", *flags], self._env, self.folder)

    def raise_problems(self) -> None:
        if problems := self.run("status")["problems"]:
            raise RuntimeError(f"the keeper has problems: {problems}")

    def wait_until_indexed(self) -> None:
        while self.run("status")["unindexed"]:
            self.raise_problems()
            time.sleep(3)

    def wait_until_settled(self) -> None:
        """Also waits for the work that `status` doesn't show, where /proc tells when the keeper rests."""
        self.wait_until_indexed()
        stat = Path(f"/proc/{self.run('status')['pid']}/stat")
        ticks = -_RESTING_TICKS
        while stat.exists():
            before, ticks = ticks, sum(map(int, stat.read_text().rpartition(")")[2].split()[11:13]))
            if ticks - before < _RESTING_TICKS:
                return
            time.sleep(_REST_SECONDS)


@contextmanager
def sandbox(kept: Path | None = None, command: list[str] | None = None) -> Iterator[Sandbox]:
    """The vault in the folder `kept`, made if need be, or else one that is thrown away."""
    with tempfile.TemporaryDirectory(prefix="lockleaf-bench-") as folder:
        box = Sandbox(kept.resolve() if kept else Path(folder), command=command)
        box.open()
        try:
            yield box
        finally:
            box.run("lock")
