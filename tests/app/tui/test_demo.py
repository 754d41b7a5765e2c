import fcntl
import os
import pty
import select
import signal
import subprocess
import sys

import pytest

from app.admin import control
from app.demo.reviews import RELEASE
from app.demo.run import DemoApp
from tests.app.tui.driving import armed, opened, see
from tests.app.tui.staging import staged
from tests.support import wait_for
from vault.home import Home
from vault.model.vocabulary import Severity


@pytest.fixture
def stage(tmp_path, past):
    with staged(tmp_path, past) as running:
        yield running


def test_the_sample_has_something_for_every_screen(stage):
    person = stage.reviewer()
    countdowns = person.do("retention.list", limit=200)["memories"]
    assert {"active", "dormant", "archived", "forgotten"} <= {memory["state"] for memory in countdowns}
    assert {"public", "normal", "sensitive", "secret"} == {memory["level"] for memory in countdowns}
    severities = person.do("graph.stats", graph_id=RELEASE)["findings_by_severity"]
    assert all(severities[severity] for severity in Severity)
    assert person.do("graph.find", graph_id=RELEASE, query={"metadata": {"inferred": True}})["count"] == 1
    assert person.do("communities")["total"] > 1
    assert person.do("gc.last")["report"] is not None
    assert len(person.do("approvals.grants")["grants"]) == 1
    assert len(person.do("approvals.list")["approvals"]) == 2
    assert person.do("status")["problems"] == []
    assert person.do("check")["problems"] == []


async def test_the_person_sees_what_the_agent_was_told(stage):
    async with DemoApp(stage.home, stage.sample, stage.keyring.reviewer).run_test(
        notifications=True
    ) as pilot:
        await opened(pilot)
        await pilot.app.screen.action_open("approvals")
        await see(pilot, "verified")
        await pilot.press("a")
        await armed(pilot)
        await pilot.press("right", "enter")
        await see(pilot, "what claude-code was told")
        await see(pilot, "ghp_")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_nothing_is_left_behind(tmp_path, ending):
    terminal, its_end = pty.openpty()
    environment = {**os.environ, "TMPDIR": str(tmp_path), "LOCKLEAF_MODEL_DIR": str(tmp_path / "no-model")}
    command = [sys.executable, "-c", "from app.demo.run import run_demo; run_demo()"]
    demo = subprocess.Popen(command, stdin=its_end, stdout=its_end, stderr=its_end, env=environment)
    drawn = bytearray()

    def read():
        while select.select([terminal], [], [], 0)[0]:
            drawn.extend(os.read(terminal, 65536))
        return drawn

    try:
        wait_for(lambda: b"2 requests waiting" in read(), 60)
        (folder,) = tmp_path.glob("lockleaf-demo-*")
        home = Home(folder / "vault")
        assert control.is_unlocked(home)
        with home.keeper_lock.open("rb") as held_by_the_keeper:
            demo.send_signal(ending)
            wait_for(lambda: read() and demo.poll() is not None)
            fcntl.flock(held_by_the_keeper, fcntl.LOCK_EX | fcntl.LOCK_NB)
    finally:
        demo.terminate()
        os.close(terminal)
        os.close(its_end)
    assert demo.returncode == 128 + ending
    assert not folder.exists()
