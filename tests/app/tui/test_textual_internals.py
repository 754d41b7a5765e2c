import asyncio

import pytest
from textual.css.query import NoMatches
from textual.events import Key

from app.tui.sections import SECTIONS
from app.tui.workspace import Workspace
from tests.app.tui.driving import ask, opened, running, see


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
