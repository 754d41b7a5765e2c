"""Pictures of each screen. Times are relative to the fake clock; ids are left out."""

import pytest

from app.tui.application import LockleafApp
from app.tui.demo.sample import Sample
from app.tui.entry.recovery import RecoveryScreen
from tests.app.tui.driving import armed, make_app, opened, see, settle
from vault.crypto.recovery import RecoveryKey
from vault.home import Home
from vault.model.caller import Identity
from widgets.choice_dialog import ChoiceDialog
from widgets.memories.detail import DetailPane

SMALL, LARGE = (80, 24), (120, 40)
both_sizes = pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "120x40"])


@pytest.fixture(autouse=True)
def _no_ids(monkeypatch):
    monkeypatch.setattr(DetailPane, "border_subtitle", property(lambda _: None, lambda *_: None))


@pytest.fixture
def full(vault):
    sample = Sample(vault.home, vault.folder, vault.clock)
    sample.store(lambda: vault.clock.advance(minutes=3))
    sample.ask()
    vault.clock.advance(seconds=75)
    return vault


def pressing(*keys):
    async def run(pilot):
        await opened(pilot)
        for key in keys:
            await pilot.press(key)
            await settle(pilot)
        if isinstance(pilot.app.screen, ChoiceDialog):
            await armed(pilot)

    return run


@both_sizes
@pytest.mark.parametrize("keys", ["1", "2", "2t"], ids=["memories", "approvals", "grant"])
def test_full(snap_compare, full, keys, size):
    assert snap_compare(make_app(full), terminal_size=size, run_before=pressing(*keys))


@both_sizes
@pytest.mark.parametrize("key", ["1", "2"], ids=["memories", "approvals"])
def test_empty(snap_compare, vault, key, size):
    assert snap_compare(make_app(vault), terminal_size=size, run_before=pressing(key))


def test_a_masked_secret_in_the_light_theme(snap_compare, full):
    assert snap_compare(make_app(full), terminal_size=LARGE, run_before=pressing("ctrl+t", *"jjj"))


def test_deny(snap_compare, full):
    assert snap_compare(make_app(full), terminal_size=SMALL, run_before=pressing(*"2d"))


def test_help(snap_compare, vault):
    assert snap_compare(make_app(vault), terminal_size=SMALL, run_before=pressing("question_mark"))


def test_create(snap_compare, tmp_path):
    app = LockleafApp(Home(tmp_path / "none"), Identity(agent="reviewer"))
    assert snap_compare(app, terminal_size=SMALL, run_before=lambda pilot: see(pilot, "Create your vault"))


def test_recovery_key(snap_compare, tmp_path):
    async def show(pilot):
        await see(pilot, "Create your vault")
        await pilot.app.push_screen(RecoveryScreen(RecoveryKey(bytes(32))))

    app = LockleafApp(Home(tmp_path / "none"), Identity(agent="reviewer"))
    assert snap_compare(app, terminal_size=SMALL, run_before=show)


def test_unlock(snap_compare, vault):
    app = make_app(vault, unlocked=False)
    assert snap_compare(app, terminal_size=SMALL, run_before=lambda pilot: see(pilot, "Unlock your vault"))
