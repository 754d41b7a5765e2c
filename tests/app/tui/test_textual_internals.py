import asyncio

import pytest
from textual.css.query import NoMatches
from textual.events import Key
from textual.screen import Screen
from textual.widgets import Static
from textual.worker import WorkerFailed

from app.tui.sections import SECTIONS
from app.tui.textual_internals import GuardedApp, SparingScreen, is_being_removed
from app.tui.workspace import Workspace
from tests.app.tui.driving import ask, opened, running, see, until


async def start_opening(app, number, turns):
    app.post_message(Key(f"f{number}", None))
    for _ in range(turns):
        await asyncio.sleep(0)


@pytest.mark.parametrize("turns", [12, 24])
async def test_the_window_locks_while_any_section_is_built(vault, coder, secret, turns):
    ask(coder, secret)
    async with running(vault) as pilot:
        app = pilot.app
        for number in range(2, len(SECTIONS) + 1):
            await start_opening(app, number, turns)
            app.action_lock_window()
            await see(pilot, "You locked this window")
            app.screen.dismiss(await app._connect(vault.keyring.reviewer))
            await opened(pilot)
    assert app.return_code in (None, 0)


@pytest.mark.parametrize("turns", [12, 24, 48])
async def test_the_app_quits_while_a_section_is_built_or_loaded(vault, coder, secret, turns):
    ask(coder, secret)
    async with running(vault) as pilot:
        await start_opening(pilot.app, 6, turns)
    assert pilot.app.return_code in (None, 0)


async def test_a_missing_widget_is_otherwise_still_a_bug(vault, monkeypatch):
    monkeypatch.setattr(Workspace, "action_help", lambda self: self.query_one("#missing"))
    with pytest.raises(NoMatches):
        async with running(vault, "question_mark"):
            pass


async def test_a_widget_is_known_to_be_going_and_its_workers_are_cancelled_at_once():
    app, widget = GuardedApp(), Static()
    async with app.run_test():
        await app.mount(widget)
        worker = widget.run_worker(asyncio.Event().wait)
        await asyncio.sleep(0)
        assert not is_being_removed(widget)
        removal = widget.remove()
        assert is_being_removed(widget)
        assert worker.is_cancelled
        await removal


@pytest.mark.parametrize(("kind", "expected"), [(Screen, {"one", "other"}), (SparingScreen, {"one"})])
async def test_only_a_sparing_screen_leaves_the_sibling_of_a_change_undrawn(kind, expected):
    drawn = set()

    class Watched(Static):
        def render_lines(self, crop):
            drawn.add(self.id)
            return super().render_lines(crop)

    app, one = GuardedApp(), Watched("one", id="one")
    async with app.run_test() as pilot:
        await app.push_screen(kind())
        await app.screen.mount(one, Watched("other", id="other"))
        await until(pilot, lambda: drawn == {"one", "other"})
        await pilot.pause()
        drawn.clear()
        one.update("changed", layout=False)
        await until(pilot, lambda: drawn)
        assert drawn == expected


async def test_the_apps_copy_of_the_clipboard_is_cleared():
    app = GuardedApp()
    async with app.run_test():
        app.copy_to_clipboard("copied")
        assert app.clipboard == "copied"
        app.clear_clipboard()
        assert app.clipboard == ""


@pytest.mark.parametrize("in_worker", [False, True])
async def test_a_crash_shows_its_kind_but_no_message_or_locals(capsys, in_worker):
    hidden = "-".join(["a", "stored", "value"])

    async def crash():
        raise KeyError(hidden)

    app = GuardedApp()
    with pytest.raises(WorkerFailed if in_worker else KeyError):
        async with app.run_test() as pilot:
            (app.run_worker if in_worker else app.call_later)(crash)
            await pilot.pause()
    printed = " ".join("".join(capsys.readouterr()).split())
    assert "Lockleaf stopped on a bug (" in printed
    assert hidden not in printed
