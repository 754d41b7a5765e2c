import json
from datetime import timedelta

import pytest

from app.admin import control
from app.tui.entry.locked import LockedScreen
from app.tui.sections import SECTIONS
from app.tui.settings import Settings
from tests.app.tui.driving import armed, ask, fill, running, screen_text, see, settle, until
from tests.credentials import github_token
from tests.support import PASSPHRASE
from vault.errors import Locked
from widgets.form_dialog import FormDialog

FACT = "Prices are whole cents"


def told(app):
    return "\n".join(each.message for each in app._notifications)


async def open_form(pilot, label):
    pilot.app.action_vault_command(label)
    await until(pilot, lambda: isinstance(pilot.app.screen, FormDialog) and pilot.app.focused)


async def test_a_locked_window_holds_no_keys_or_content_but_rings(vault, coder, secret):
    coder.remember(FACT)
    ask(coder, secret)
    async with running(vault, "question_mark", section="memories") as pilot:
        app, rings = pilot.app, []
        app.bell = lambda: rings.append(1)
        session = app.workspace.session
        await pilot.press("ctrl+l")
        await see(pilot, "1 request waiting")
        assert app.workspace is None and app._keys is None
        with pytest.raises(Locked, match="window was locked"):
            session.reviewer.read_secret(secret)

        ask(
            vault.agent("stranger", "blog"),
            vault.agent("stranger", "blog").remember(f"Push with {github_token()}"),
        )
        await see(pilot, "2 requests waiting")
        assert rings == [1]
        assert not any(word in screen_text(app) for word in (FACT, "stranger", "deploy", "blog"))
        vault.stop()
        await see(pilot, "its keeper stopped")
        vault.start()
        await fill(pilot, PASSPHRASE)
        await see(pilot, "All spaces")


async def test_idle_time_is_a_setting_and_a_key_restarts_it(vault):
    async with running(vault) as pilot:
        app = pilot.app
        await open_form(pilot, "Set the idle time")
        await fill(pilot, "soon")
        await see(pilot, "a number of minutes")
        await fill(pilot, "2")
        await until(pilot, lambda: app.screen is app.workspace)
        assert Settings.load().lock_after_minutes == 2

        now = app.idle_clock()
        app.idle_clock = lambda: now
        for _ in range(2):
            now += timedelta(seconds=90)
            await pilot.press("f12")
        assert app.screen is app.workspace
        vault.stop()
        await see(pilot, "reconnects by itself")
        now += timedelta(minutes=2)
        await see(pilot, "needs your passphrase")
        assert app._keys is None
        vault.start()
        await fill(pilot, PASSPHRASE)
        await see(pilot, "All spaces")
        now += timedelta(minutes=2)
        await see(pilot, "while you were away")


async def test_the_switcher_narrows_the_list_and_the_count(vault, coder):
    coder.remember(FACT)
    coder.remember("Refunds take five days")
    vault.agent("writer", "blog").remember("Posts are in Markdown")
    async with running(vault, section="memories", size=(80, 24)) as pilot:
        tabs = screen_text(pilot.app).splitlines()[0]
        assert all(kind.TITLE in tabs for kind in SECTIONS)
        await see(pilot, "All spaces · 3 memories")
        await pilot.press("ctrl+s", "z", "enter")
        await see(pilot, "No space has that name")
        await pilot.press("backspace", "B", "enter")
        await see(pilot, "blog · 1 memory")
        await settle(pilot)
        assert "Posts are" in screen_text(pilot.app) and FACT not in screen_text(pilot.app)
        await pilot.click(offset=(70, 1))
        await see(pilot, "Switch space")
        await pilot.press("a", "l", "l", "enter")
        await see(pilot, FACT)


async def test_a_small_window_says_so_and_takes_no_keys(vault):
    async with running(vault, size=(60, 20)) as pilot:
        await see(pilot, "It is 60x20, and Lockleaf needs 80x24")
        await pilot.press("question_mark")
        await pilot.resize_terminal(80, 24)
        await see(pilot, "All spaces")
        assert pilot.app.screen is pilot.app.workspace
        await pilot.press("question_mark")
        await pilot.resize_terminal(80, 23)
        await see(pilot, "too small")


async def test_the_theme_is_remembered_and_no_color_draws_only_greys(vault, coder, monkeypatch):
    coder.remember(FACT)
    async with running(vault, "ctrl+t", "ctrl+t"):
        assert Settings.load().theme == "lockleaf-contrast"
    monkeypatch.setenv("NO_COLOR", "1")
    async with running(vault, section="memories") as pilot:
        assert pilot.app.theme == "lockleaf-contrast"
        drawn = [part for strip in pilot.app.screen._compositor.render_strips() for part in strip]
        assert all(len(set(part.style.color.triplet)) == 1 for part in drawn if part.text.strip())
        assert any(part.style.underline for part in drawn if FACT in part.text)


async def test_the_commands_of_no_screen(vault, tmp_path):
    file = tmp_path / "my memory.jsonl"
    entity = {"type": "entity", "name": "Shop", "entityType": "app", "observations": [FACT]}
    file.write_text(json.dumps(entity) + "\n{broken\n")
    code = tmp_path / "code"
    code.mkdir()
    (code / "till.py").write_text("def add(): ...\ndef total(): add()\n")
    async with running(vault) as pilot:
        app = pilot.app
        await open_form(pilot, "Import a file")
        await fill(pilot, "nowhere.jsonl")
        await see(pilot, "does not exist")
        await fill(pilot, f"'{file}'")
        await until(pilot, lambda: "Imported" in told(app))
        assert "memory.jsonl:2: " in told(app)
        assert any(FACT in each["text"] for each in vault.reviewer().do("recall", query="cents")["results"])
        await open_form(pilot, "Ingest a folder")
        await fill(pilot, str(code))
        await until(pilot, lambda: "1 calls" in told(app))
        await open_form(pilot, "Change the model")
        await fill(pilot, str(code))
        await until(pilot, lambda: "Model change" in [each.title for each in app._notifications])
        assert vault.reviewer().do("status")["next_model"] is None


async def test_locking_the_vault_asks_first(vault, monkeypatch):
    monkeypatch.setattr(control, "lock", lambda *_: vault.stop())
    async with running(vault) as pilot:
        pilot.app.action_vault_command("Lock the vault")
        await armed(pilot)
        assert control.is_unlocked(vault.home)
        await pilot.press("right", "enter")
        await see(pilot, "for agents too")
        assert isinstance(pilot.app.screen, LockedScreen) and not control.is_unlocked(vault.home)
        vault.start()


async def test_a_key_in_the_footer_can_be_clicked(vault):
    async with running(vault) as pilot:
        await pilot.click("KeyBar", offset=(screen_text(pilot.app).splitlines()[-1].index("Help"), 0))
        await see(pilot, "esc closes")


async def test_a_short_toast_takes_one_line(vault):
    async with running(vault, size=(80, 24)) as pilot:
        pilot.app.notify("Copied the text.")
        await see(pilot, "Copied the text.")
        region = pilot.app.screen.query("Toast").last().region
        assert region.height == 1 and region.width < 25
