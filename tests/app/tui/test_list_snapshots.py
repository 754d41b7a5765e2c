"""Pictures of the other views of Retention, Approvals and Audit."""

from datetime import timedelta

import pytest

from tests.app.tui.driving import make_app, screen_text, see, settle, until
from tests.app.tui.staging import staged, still


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
@pytest.mark.parametrize(
    ("place", "keys", "shown"),
    [
        ("retention/countdowns", ["space", "space"], ["2 marked"]),
        ("retention/graphs", [], ["Time left", "release-review"]),
        ("approvals/past", [], ["✗ denied", "Outcome"]),
        ("audit/log", ["slash", *"disclosed", "enter"], ["◆ disclosed", "chain intact"]),
    ],
    ids=["marked", "graphs", "past", "disclosed"],
)
def test_view(snap_compare, tmp_path, past, size, place, keys, shown):
    async def run(pilot):
        await until(pilot, lambda: pilot.app.workspace and pilot.app.focused)
        await pilot.app.workspace.action_open(place)
        await settle(pilot)
        await pilot.press(*keys)
        await settle(pilot)
        await see(pilot, shown[0])
        await still(pilot)
        assert all(text in screen_text(pilot.app) for text in shown)

    with staged(tmp_path, past) as vault:
        assert snap_compare(make_app(vault), terminal_size=size, run_before=run)


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
def test_grants(snap_compare, tmp_path, past, size):
    async def run(pilot):
        await until(pilot, lambda: pilot.app.workspace and pilot.app.focused)
        await pilot.app.workspace.action_open("approvals/grants")
        await see(pilot, "8h 00m")
        await still(pilot)

    with staged(tmp_path, past) as vault:
        person = vault.reviewer()
        waiting = min(person.do("approvals.list")["approvals"], key=lambda each: each["agent"])["id"]
        person.approve(waiting, person.examine(waiting)[1], timedelta(hours=8))
        assert snap_compare(make_app(vault), terminal_size=size, run_before=run)
