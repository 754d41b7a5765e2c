"""A keeper in a process of its own, and ways to harm its files."""

import os
import resource
import signal

import pytest

from app.admin import control
from tests.support import RunningVault, is_running, wait_for

needs_prlimit = pytest.mark.skipif(
    not hasattr(resource, "prlimit"), reason="only Linux can limit a process that is already running"
)


class KeeperProcess(RunningVault):
    pid = None

    def start(self):
        control.start_keeper(self.home, self.keyring.everyday)
        self.coder = self.agent()
        self.pid = self.coder.keeper_pid

    def stop(self):
        super().stop()
        control.stop_keeper(self.home)

    def kill(self):
        os.kill(self.pid, signal.SIGKILL)
        wait_for(lambda: not is_running(self.pid))
        super().stop()

    def limit(self, kind, most):
        resource.prlimit(self.pid, kind, (most, resource.prlimit(self.pid, kind)[1]))

    def wait_for_model(self):
        wait_for(lambda: not self.coder.do("recall", query="anything")["degraded"])

    def texts(self):
        return sorted(memory["text"] for memory in everything(self.coder))

    def assert_sound(self):
        report = self.coder.do("check")
        assert report["ok"], report
        assert not [problem for problem in self.coder.do("status")["problems"] if "write-ahead" in problem]


def everything(agent, **filters):
    cursor = None
    while True:
        page = agent.do("recall", limit=1000, budget_tokens=10**7, cursor=cursor, **filters)
        yield from page["results"]
        if not (cursor := page["next_cursor"]):
            return


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


def flip(path, share=0.5):
    data = path.read_bytes()
    path.write_bytes(flipped(data, int(len(data) * share)))


def truncate(path, share=0.5):
    os.truncate(path, int(path.stat().st_size * share))


each_damage = pytest.mark.parametrize("damage", [flip, truncate])


def assert_explained(message, *words):
    """An unforeseen exception reaches the user as "a fault in Lockleaf"."""
    assert "Traceback" not in message and "fault in Lockleaf" not in message, message
    assert all(word in message for word in words), message
