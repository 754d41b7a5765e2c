"""Pictures of each screen, drawn from `staging`'s vault. After a change: `pytest --snapshot-update`."""

import pytest

from app.tui.application import LockleafApp
from app.tui.entry.recovery import RecoveryScreen
from app.tui.sections import SECTIONS
from tests.app.tui.driving import armed, make_app, opened, see, settle
from tests.app.tui.staging import staged
from themes.builtin import PALETTES
from vault.crypto.recovery import RecoveryKey
from vault.home import Home
from vault.model.caller import Identity
from widgets.choice_dialog import ChoiceDialog

SMALL, LARGE = (80, 24), (120, 40)
both_sizes = pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "120x40"])
each_section = pytest.mark.parametrize("section", [kind.NAME for kind in SECTIONS])


@pytest.fixture
def full(tmp_path, past):
    with staged(tmp_path, past) as stage:
        yield stage


@pytest.fixture
def empty(tmp_path):
    with staged(tmp_path) as stage:
        yield stage


def showing(section, *keys, theme=None):
    async def run(pilot):
        await opened(pilot)
        if theme:
            pilot.app.theme = theme
        await pilot.app.screen.action_open(section)
        await settle(pilot)
        for key in keys:
            await pilot.press(key)
            await settle(pilot)
        if isinstance(pilot.app.screen, ChoiceDialog):
            await armed(pilot)

    return run


@both_sizes
@each_section
def test_full(snap_compare, full, section, size):
    assert snap_compare(make_app(full), terminal_size=size, run_before=showing(section))


@both_sizes
@each_section
def test_empty(snap_compare, empty, section, size):
    assert snap_compare(make_app(empty), terminal_size=size, run_before=showing(section))


@pytest.mark.parametrize("theme", [palette.name for palette in PALETTES[1:]])
def test_theme(snap_compare, full, theme):
    assert snap_compare(make_app(full), terminal_size=LARGE, run_before=showing("memories", theme=theme))


@pytest.mark.parametrize("key", ["t", "d", "question_mark"], ids=["grant", "deny", "help"])
def test_dialog(snap_compare, full, key):
    assert snap_compare(make_app(full), terminal_size=SMALL, run_before=showing("approvals", key))


def test_create(snap_compare, tmp_path):
    app = LockleafApp(Home(tmp_path / "none"), Identity(agent="reviewer"))
    assert snap_compare(app, terminal_size=SMALL, run_before=lambda pilot: see(pilot, "Create your vault"))


def test_recovery_key(snap_compare, tmp_path):
    async def show(pilot):
        await see(pilot, "Create your vault")
        await pilot.app.push_screen(RecoveryScreen(RecoveryKey(bytes(32))))

    app = LockleafApp(Home(tmp_path / "none"), Identity(agent="reviewer"))
    assert snap_compare(app, terminal_size=SMALL, run_before=show)


def test_unlock(snap_compare, empty):
    app = make_app(empty, unlocked=False)
    assert snap_compare(app, terminal_size=SMALL, run_before=lambda pilot: see(pilot, "Unlock your vault"))
