import fcntl
import os
import pty
import select
import signal
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from app.admin import control
from app.connect import places
from app.connect.capture import client_folders
from app.demo.reviews import RELEASE
from app.demo.run import DemoApp, set_up
from app.demo.sample import MAIL_HOST
from app.demo.source import HOOKS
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


def test_the_demo_has_its_last_days_and_a_home_of_its_own(tmp_path, monkeypatch):
    for variable in (
        "CLAUDE_CONFIG_DIR",
        "CODEX_HOME",
        "GEMINI_CLI_HOME",
        "XDG_CONFIG_HOME",
        "XDG_DATA_HOME",
    ):
        monkeypatch.setenv(variable, str(tmp_path / "theirs"))
    monkeypatch.setenv("LOCKLEAF_MODEL_DIR", str(tmp_path / "no-model"))
    before = dict(os.environ)
    with ExitStack() as cleanup:
        sample = set_up(cleanup).sample
        do = partial(sample.do, "reviewer")
        folders = [Path(folder) for some in client_folders().values() for folder in some]
        for folder in (*folders, places.claude_code(), places.codex(), places.gemini(), places.opencode()):
            assert folder.is_relative_to(sample.folder.parent)

        wait_for(lambda: len(do("sessions.list")["sessions"]) == 4)
        kinds = {entry["kind"] for entry in do("feed", limit=100)["entries"]}
        assert {"learned", "corrected", "recalled", "briefed", "injected", "captured"} <= kinds
        doubts = do("inbox.doubts")
        assert (len(doubts["disputes"]), len(doubts["stale"]), len(do("inbox.leaks")["leaks"])) == (2, 1, 1)
        assert {rule["confirmed"] for rule in do("rules.list")["rules"]} == {True, False}
        assert {secret["host"] for secret in do("secret.list")["secrets"]} == {
            MAIL_HOST,
            "api.carrier.example",
        }
        assert len(do("approvals.list")["approvals"]) == 3
        projects = {project["name"]: project["id"] for project in do("projects.list")["projects"]}
        assert projects.keys() == {"orchard-shop", "orchard-mobile"}
        assert all(do("files.page", path=HOOKS, project=projects["orchard-shop"])["counts"].values())
        fixed = do("graph.find", graph_id=RELEASE, query={"metadata": {"triage_status": "fixed"}})
        assert fixed["count"] == 1
    assert dict(os.environ) == before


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
        wait_for(lambda: b"3 requests waiting" in read(), 60)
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
