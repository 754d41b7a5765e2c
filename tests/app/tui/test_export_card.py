from tests.app.tui.driving import armed, running, screen_text, see
from tests.vault.features.export.support import HIDDEN, RESTRICTED, labels, pending_token
from tests.vault.features.runs.findings.support import make_graph


async def test_an_export_is_shown_with_its_destination_and_approved_only_once(vault):
    lead = make_graph(vault.agent("lead"), *RESTRICTED)
    token = pending_token(lead, include_restricted=True)
    async with running(vault, section="approvals") as pilot:
        await see(pilot, "not encrypted")
        shown = screen_text(pilot.app)
        assert all(part in shown for part in ("Export 1 restricted node", "To ", str(vault.folder)[:12]))
        assert "For a time" not in shown
        await pilot.press("t", "a")
        await armed(pilot)
        await see(pilot, "Approve one export?")
        await pilot.press("right", "enter")
        await see(pilot, "Approved for one export")
    assert HIDDEN in labels(lead, include_restricted=True, approval_token=token)
