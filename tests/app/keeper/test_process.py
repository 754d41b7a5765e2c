import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from app.admin import control
from tests.credentials import github_token
from tests.support import PASSPHRASE, TestAgent, is_running, wait_for
from vault.crypto.keys import Passphrase
from vault.errors import Damaged, Locked
from vault.home import Home
from vault.model.caller import Identity


@pytest.fixture
def keeper(tmp_path, model, monkeypatch):
    """A real process, in a folder whose path is too long for a socket's address."""
    home = Home(tmp_path / ("a long folder name " * 8) / "home")
    (tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    key = control.create_vault(home, Passphrase(PASSPHRASE))[0].everyday
    yield home, key
    if home.has_vault():
        control.lock(home)


def agent_of(home):
    return TestAgent(home, Identity(agent="coder"))


def test_several_that_start_at_once_leave_one_and_lock_ends_it(keeper):
    home, key = keeper

    def start(_):
        control.start_keeper(home, key)
        return control.status(home, Identity(agent="cli")).pid

    with ThreadPoolExecutor(3) as pool:
        (pid,) = set(pool.map(start, range(3)))
    assert control.lock(home)
    wait_for(lambda: not is_running(pid))
    assert not control.lock(home)
    with pytest.raises(Locked, match="lockleaf unlock"):
        agent_of(home)


def test_every_acknowledged_write_survives_a_kill(keeper):
    home, key = keeper
    acknowledged = []

    def write(prefix):
        with agent_of(home) as agent, pytest.raises(Locked):
            for number in count():
                acknowledged.append(agent.remember(f"{prefix} note {number}", context="my-app"))

    for attempt in range(2):
        control.start_keeper(home, key)
        pid = control.status(home, Identity(agent="cli")).pid
        with ThreadPoolExecutor(3) as pool:
            writers = [pool.submit(write, f"{attempt}-{name}") for name in "abc"]
            wait_for(lambda: len(acknowledged) > 60 * (attempt + 1))  # noqa: B023
            os.kill(pid, signal.SIGKILL)
        for writer in writers:
            writer.result()
    control.start_keeper(home, key)
    with agent_of(home) as agent:
        kept = agent.do("recall", limit=1000, budget_tokens=10**6)["results"]
    assert set(acknowledged) <= {memory["id"] for memory in kept}


def test_no_file_holds_what_was_remembered(keeper, tmp_path):
    home, key = keeper
    token = github_token()
    control.start_keeper(home, key)

    def leaks():
        files = [path for path in tmp_path.rglob("*") if path.is_file()]
        needles = [
            b"quokka",
            b"wombat",
            token[4:].lower().encode(),
            key.raw.hex().encode(),
            PASSPHRASE.encode(),
        ]
        return [(path, needle) for path in files for needle in needles if needle in path.read_bytes().lower()]

    with agent_of(home) as agent:
        agent.remember("The quokka service is flaky", context="wombat")
        agent.remember(f"The quokka bot uses {token}")
        assert len(agent.texts("quokka")) == 2
        assert leaks() == []
        command_line = Path(f"/proc/{agent.keeper_pid}/cmdline")
        assert not command_line.exists() or key.raw.hex().encode() not in command_line.read_bytes()
    control.lock(home)
    assert leaks() == []


def test_a_damaged_database_is_reported_and_left_as_it_is(keeper):
    home, key = keeper
    home.database.write_bytes(b"\1" * 8192)
    with pytest.raises(Exception, match="is damaged") as raised:
        control.start_keeper(home, key)
    assert raised.value.code == Damaged.code
    assert home.database.read_bytes() == b"\1" * 8192


def test_a_keeper_whose_folder_is_deleted_ends(keeper):
    home, key = keeper
    control.start_keeper(home, key)
    pid = control.status(home, Identity(agent="cli")).pid
    shutil.rmtree(home.root)
    wait_for(lambda: not is_running(pid))
