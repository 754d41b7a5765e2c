import re
from pathlib import Path

import pytest

from app.admin import control
from app.tui.application import LockleafApp
from app.tui.entry.create import CreateScreen
from app.tui.sections import SECTIONS
from app.tui.workspace import Workspace
from tests.app.connect.homes import use_home
from tests.app.tui.driving import fill, make_app, opened, running, screen_text, see, until
from tests.support import PASSPHRASE
from tests.vault.features.capture.writing import say
from vault.crypto.header_file import read_header
from vault.crypto.keys import Passphrase
from vault.crypto.recovery import RecoveryKey
from vault.model.caller import Identity


async def test_the_first_run_creates_a_vault_even_with_no_model(keychain, machine, tmp_path, monkeypatch):
    monkeypatch.setenv("LOCKLEAF_MODEL_DIR", str(tmp_path / "no-model"))
    use_home(tmp_path, monkeypatch)
    (tmp_path / ".claude.json").write_text("{}")
    say(tmp_path / ".claude", "one", machine.project, "Fix the login timeout")
    (tmp_path / ".claude/CLAUDE.md").write_text("- Prices are whole cents")
    app = LockleafApp(machine.home, Identity(agent="reviewer"))
    async with app.run_test() as pilot:
        await until(pilot, lambda: isinstance(app.screen, CreateScreen) and app.focused)
        await fill(pilot, "short")
        await see(pilot, "needs at least 8")
        await fill(pilot, PASSPHRASE)
        await fill(pilot, PASSPHRASE + "!")
        await see(pilot, "passphrases differ")
        assert not machine.home.has_vault()
        await fill(pilot, PASSPHRASE)
        await fill(pilot, PASSPHRASE)
        await see(pilot, "I have saved")
        await pilot.press("enter", "enter", "ctrl+q")
        printed = re.search(r"(\w{7}-){7}\w{7}", screen_text(app))[0]
        await pilot.press("space", "enter")
        await see(pilot, "Use the keychain")
        await until(pilot, lambda: not app.screen.query_one(".yes").disabled)
        await pilot.press("right", "enter")
        await see(pilot, "[x] Claude Code")
        assert "Going on with keyword search" in [each.title for each in app._notifications]
        assert (tmp_path / ".claude.json").read_text() == "{}"
        await pilot.press("ctrl+o")
        await see(pilot, "3 done")
        assert str(machine.home.root) in (tmp_path / ".claude.json").read_text()
        assert machine.json("capture", "status")["clients"] == ["claude-code"]
        await pilot.press("enter")
        await opened(pilot)
        assert app.screen.section.NAME == "overview"
        assert app.screen._stores[0].memories
    header = read_header(machine.home)
    assert header.recover(RecoveryKey.parse(printed)).raw == header.open(Passphrase(PASSPHRASE)).raw
    assert control.is_unlocked(machine.home)
    assert header.open(Passphrase(PASSPHRASE)).everyday.raw.hex() in keychain.read_text()


async def test_only_the_right_passphrase_shows_memories(vault, coder):
    coder.remember("Prices are whole cents")
    async with make_app(vault, unlocked=False).run_test() as pilot:
        await see(pilot, "Unlock your vault")
        await fill(pilot, "not the passphrase")
        await until(pilot, lambda: "wrong" in screen_text(pilot.app).lower())
        await fill(pilot, PASSPHRASE)
        await opened(pilot)
        await pilot.press("2")
        await see(pilot, "Prices are whole cents")


async def test_it_hides_everything_when_the_keeper_goes_and_reconnects(vault, coder):
    coder.remember("Prices are whole cents")
    async with running(vault, "question_mark") as pilot:
        vault.stop()
        await see(pilot, "Unlock your vault")
        assert "its keeper stopped" in screen_text(pilot.app)
        assert not any(isinstance(screen, Workspace) for screen in pilot.app.screen_stack)
        vault.start()
        await opened(pilot)
        await pilot.press("2")
        await see(pilot, "Prices are whole cents")
        vault.agent().remember("Live again")
        await see(pilot, "Live again")


async def test_the_palette_runs_actions(vault):
    async with running(vault, "ctrl+p", *"to: approv") as pilot:
        await see(pilot, "Go to: Approvals")
        await until(pilot, lambda: "Go to: Memories" not in screen_text(pilot.app))
        await pilot.press("enter")
        await until(pilot, lambda: pilot.app.workspace.section.NAME == "approvals")


async def test_a_crash_prints_no_data(vault, token, capsys, monkeypatch):
    async def fail(self):
        held = token
        raise ValueError(held)

    monkeypatch.setattr(Workspace, "_load_status", fail)
    app = make_app(vault)
    with pytest.raises(Exception, match="ValueError"):
        async with app.run_test() as pilot:
            await until(pilot, lambda: app.return_code and not app.is_running)
    printed = "".join(capsys.readouterr())
    assert "stopped on a bug (ValueError)" in " ".join(printed.split())
    assert token[:12] not in printed


def test_every_action_is_in_the_manual():
    manual = (Path(__file__).parents[3] / "docs/guide/app.md").read_text(encoding="utf-8")
    for owner in (Workspace, *SECTIONS):
        for action in owner.ACTIONS:
            for key in action.spelled_keys.split():
                assert f"`{key}`" in manual, action.id
