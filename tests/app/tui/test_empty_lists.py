"""An empty list's table keeps the focus, so it stays mounted. It must not cover the advice."""

import pytest

from tests.app.tui.driving import running, see


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
@pytest.mark.parametrize("place", ["overview/inbox", "memories/sessions", "findings"])
async def test_a_view_that_sizes_its_table_still_shows_its_advice(vault, place, size):
    async with running(vault, section=place, size=size) as pilot:
        view = pilot.app.workspace.section.view
        await see(pilot, view.nothing()[0])
        assert view.table.region.area == 0
