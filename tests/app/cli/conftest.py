import io
import json
import os
import select
import subprocess
import sys
import time
from dataclasses import dataclass

import pytest

from app.cli.main import run
from tests.support import LOCKLEAF, PASSPHRASE, make_project


@dataclass
class Outcome:
    status: int
    out: str
    err: str


class InProcess:
    """The command line without the cost of a process, in the project `shop` and with no terminal."""

    def __init__(self, folder, capsys, monkeypatch):
        self._capsys = capsys
        self._monkeypatch = monkeypatch
        (folder / "passphrase").write_text(PASSPHRASE + "\n")
        self.as_reviewer = ("--passphrase-file", folder / "passphrase")
        monkeypatch.chdir(make_project(folder, "shop"))

    def __call__(self, *arguments, input=b""):
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(input)))
        self._capsys.readouterr()
        return Outcome(run(list(map(str, arguments))), *self._capsys.readouterr())

    def json(self, *arguments, **options):
        done = self("--json", *arguments, **options)
        assert done.status == 0, done.err
        return json.loads(done.out)

    def error(self, *arguments, status=1, **options):
        """Checks that both streams tell of the same failure."""
        done = self("--json", *arguments, **options)
        error = json.loads(done.out)["error"]
        assert (done.status, done.err) == (status, f"{error['code']}: {error['message']}\n")
        return error


@pytest.fixture
def cli(tmp_path, capsys, monkeypatch):
    return InProcess(tmp_path, capsys, monkeypatch)


class Terminal:
    """The real command, with a person at its keyboard."""

    def __init__(self, arguments, cwd):
        self._keyboard, device = os.openpty()
        self.screen = ""
        self._seen = 0
        self.process = subprocess.Popen(
            [LOCKLEAF, *map(str, arguments)],
            cwd=cwd,
            pass_fds=[device],
            preexec_fn=lambda: os.login_tty(device),
        )
        os.close(device)

    def _read(self, deadline):
        ready = select.select([self._keyboard], [], [], max(0, deadline - time.monotonic()))[0]
        assert ready, self.screen
        try:
            data = os.read(self._keyboard, 65536)
        except OSError:
            data = b""
        self.screen += data.decode(errors="replace")
        return data

    def answer(self, prompt, keys):
        deadline = time.monotonic() + 60
        while prompt not in self.screen[self._seen :]:
            assert self._read(deadline), self.screen
        self._seen = len(self.screen)
        os.write(self._keyboard, keys.encode())

    def finish(self):
        deadline = time.monotonic() + 60
        while self._read(deadline):
            pass
        return self.process.wait(60)

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._keyboard)


@pytest.fixture
def terminal(tmp_path):
    opened = []

    def open_terminal(*arguments):
        opened.append(Terminal(arguments, make_project(tmp_path, "shop")))
        return opened[-1]

    yield open_terminal
    for each in opened:
        each.close()
