import os
import time
from datetime import timedelta

import pytest

from app.admin.notifications import QUIET_SECONDS, SWITCH, Notice, announce_events, notify
from app.admin.on_demand import open_client
from tests.credentials import github_token
from vault.clock import system_clock
from vault.errors import Locked


class Desktop:
    """Stand-ins for each system's notifier, which write down how they were called."""

    def __init__(self, folder):
        self.folder = folder
        self._log = folder / "calls"
        folder.mkdir()
        self._log.touch()
        for name in ("notify-send", "osascript", "powershell.exe"):
            (folder / name).write_text(f'#!/bin/sh\necho "{name} $*" >> "{self._log}"\n')
            (folder / name).chmod(0o755)

    def calls(self, count):
        deadline = time.monotonic() + 30
        while len(lines := self._log.read_text().splitlines()) < count and time.monotonic() < deadline:
            time.sleep(0.01)
        return lines


@pytest.fixture
def desktop(tmp_path, monkeypatch):
    desktop = Desktop(tmp_path / "desktop")
    monkeypatch.setenv("PATH", f"{desktop.folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv(SWITCH)
    return desktop


def test_the_keeper_tells_of_a_request_in_its_own_words(desktop, machine):
    machine.env |= {"PATH": os.environ["PATH"], SWITCH: "on"}
    machine.init()
    secret = machine.json("remember", f"The zebra token is {github_token()}")["id"]
    machine.run("reveal", secret, "--reason", "zebra", "--agent", "zebra", "--wait-seconds", "0")
    [call] = desktop.calls(1)
    assert Notice.REQUEST in call
    assert "zebra" not in call


@pytest.mark.parametrize(
    ("system", "release", "program"),
    [
        ("Linux", "6.1", "notify-send"),
        ("Darwin", "23", "osascript"),
        ("Linux", "5-Microsoft", "powershell.exe"),
    ],
)
def test_each_system_has_its_notifier(desktop, vault, monkeypatch, system, release, program):
    monkeypatch.setattr("platform.system", lambda: system)
    monkeypatch.setattr("platform.release", lambda: release)
    assert notify(vault.home, Notice.LOCKED)
    [call] = desktop.calls(1)
    assert call.startswith(program)
    assert Notice.LOCKED in call
    assert not set("".join(Notice)) & set("'\"`$\\")


def test_a_burst_makes_one_and_the_switch_makes_none(desktop, vault, monkeypatch):
    raised = [notify(vault.home, notice, vault.clock) for notice in (*Notice, *Notice)]
    assert raised == [True] * len(Notice) + [False] * len(Notice)
    vault.clock.advance(seconds=QUIET_SECONDS + 1)
    monkeypatch.setenv(SWITCH, " OFF ")
    assert not notify(vault.home, Notice.REQUEST, vault.clock)
    monkeypatch.delenv(SWITCH)
    assert notify(vault.home, Notice.REQUEST, vault.clock)
    assert len(desktop.calls(len(Notice) + 1)) == len(Notice) + 1


def test_a_missing_or_broken_notifier_harms_nothing(desktop, vault, monkeypatch, caplog):
    monkeypatch.setenv("PATH", str(desktop.folder / "nowhere"))
    assert not notify(vault.home, Notice.REQUEST)
    monkeypatch.setenv("PATH", str(desktop.folder))
    for program in desktop.folder.iterdir():
        program.write_text("not a program")
    assert not notify(vault.home, Notice.REQUEST)
    assert "no desktop notification" in caplog.text


def test_agents_at_a_locked_vault_make_one_notification_for_each_lock(desktop, vault):
    for period in (1, 2):
        vault.stop()
        for name in ("coder", "tester"):
            with pytest.raises(Locked):
                open_client(vault.home, vault.identity(name))
        assert not notify(vault.home, Notice.LOCKED, lambda: system_clock() + timedelta(days=1))
        assert [Notice.LOCKED in call for call in desktop.calls(period)] == [True] * period
        vault.start()


def test_the_person_hears_that_an_agent_stopped_capture(desktop, vault, tmp_path):
    announce_events(vault.home, vault.services.events, vault.clock)
    vault.reviewer().do("capture.on", folders={"codex": [str(tmp_path / "sessions")]})
    vault.agent().do("capture.off")
    assert Notice.CAPTURE_STOPPED in desktop.calls(1)[0]
