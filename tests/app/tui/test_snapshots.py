"""Pictures of each screen, drawn from `staging`'s vault. After a change: `pytest --snapshot-update`."""

import pytest

from app.tui.application import LockleafApp
from app.tui.entry.recovery import RecoveryScreen
from app.tui.sections import SECTIONS
from tests.app.tui.driving import armed, make_app, see, settle, until
from tests.app.tui.staging import opening_on, staged, still
from tests.credentials import github_token
from themes.builtin import PALETTES
from vault.crypto.recovery import RecoveryKey
from vault.errors import ApprovalPending
from vault.home import Home
from vault.model.caller import Identity
from widgets.choice_dialog import ChoiceDialog

SMALL, LARGE = (80, 24), (120, 40)
both_sizes = pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "120x40"])
each_section = pytest.mark.parametrize("section", [kind.NAME for kind in SECTIONS])
EMPTY = {
    "overview": "No activity",
    "memories": "No memories yet",
    "graph": "Nothing to draw yet",
    "findings": "No findings yet",
    "retention": "No countdowns yet",
    "approvals": "Nothing is waiting for you",
    "audit": "Nothing is on record yet",
}


@pytest.fixture
def full(tmp_path, past):
    with staged(tmp_path, past) as stage:
        yield stage


@pytest.fixture
def empty(tmp_path):
    with staged(tmp_path) as stage:
        yield stage


@pytest.fixture
def looks_right(snap_compare):
    def compare(vault, section, size, *keys, theme=None, shows=()):
        async def run(pilot):
            if theme:
                pilot.app.theme = theme
            await until(pilot, lambda: pilot.app.workspace and pilot.app.focused)
            for key in keys:
                await settle(pilot)
                await pilot.press(key)
            if keys:
                await settle(pilot)
            if isinstance(pilot.app.screen, ChoiceDialog):
                await armed(pilot)
            for text in shows:
                await see(pilot, text)
            await still(pilot)
            assert not [note.message for note in pilot.app._notifications]

        with opening_on(section):
            return snap_compare(make_app(vault), terminal_size=size, run_before=run)

    return compare


@both_sizes
@each_section
def test_full(looks_right, full, section, size):
    assert looks_right(full, section, size)


@both_sizes
@each_section
def test_empty(looks_right, empty, section, size):
    assert looks_right(empty, section, size, shows=[EMPTY[section]])


@pytest.mark.parametrize("theme", [palette.name for palette in PALETTES[1:]])
def test_theme(looks_right, full, theme):
    assert looks_right(full, "overview", LARGE, theme=theme)


@pytest.mark.parametrize(
    ("section", "key"),
    [("approvals", "t"), ("approvals", "d"), ("memories", "a"), ("memories", "question_mark")],
    ids=["grant", "deny", "add", "help"],
)
def test_dialog(looks_right, full, section, key):
    assert looks_right(full, section, SMALL, key)


@both_sizes
def test_use_card(looks_right, empty, size):
    agent = empty.agent("coder")
    agent.do("secret.set", name="PAYMENTS_KEY", value=github_token(), host="api.payments.example")
    with pytest.raises(ApprovalPending):
        agent.do(
            "use_secret",
            id="PAYMENTS_KEY",
            url="https://api.payments.example/v1/refunds",
            method="POST",
            headers={"Content-Type": "application/json"},
            body='{\n  "order": 1042,\n  "amount": 1999\n}',
            reason="to refund the double charge",
            wait_seconds=0,
        )
    assert looks_right(empty, "approvals", size, shows=["POST /v1/refunds", "api.payments.example"])


@both_sizes
def test_secrets(looks_right, empty, size):
    person = empty.reviewer()
    person.do("secret.set", name="PAYMENTS_KEY", value=github_token(), host="api.payments.example")
    person.do("secret.set", name="NPM_TOKEN", value=github_token(), location="global")
    empty.agent("coder").do("secret.set", name="STAGING_DB_PASSWORD", value=github_token())
    names = ["PAYMENTS_KEY", "NPM_TOKEN", "STAGING_DB_PASSWORD"]
    assert looks_right(empty, "approvals", size, "s", shows=names)


@both_sizes
def test_create(snap_compare, tmp_path, size):
    app = LockleafApp(Home(tmp_path / "none"), Identity(agent="reviewer"))
    assert snap_compare(app, terminal_size=size, run_before=lambda pilot: see(pilot, "Create your vault"))


@both_sizes
def test_recovery_key(snap_compare, tmp_path, size):
    async def show(pilot):
        await see(pilot, "Create your vault")
        await pilot.app.push_screen(RecoveryScreen(RecoveryKey(bytes(32))))
        await see(pilot, "AAAAAAA")

    app = LockleafApp(Home(tmp_path / "none"), Identity(agent="reviewer"))
    assert snap_compare(app, terminal_size=size, run_before=show)


@both_sizes
def test_unlock(snap_compare, empty, size):
    app = make_app(empty, unlocked=False)
    assert snap_compare(app, terminal_size=size, run_before=lambda pilot: see(pilot, "Unlock your vault"))
