import pytest

from tests.app.tui.driving import make_app, running, screen_text, see, settle, until
from tests.app.tui.staging import staged, still

both_sizes = pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])


async def test_an_empty_vault_view_says_what_to_do_and_then_follows_an_agent(vault):
    async with running(vault, section="overview/vault", size=(80, 24)) as pilot:
        for advice in ("lockleaf connect", "none yet", "of 500 MB"):
            assert advice in screen_text(pilot.app)
        agent = vault.agent("[b]設計")
        agent.remember("The [red]cache\x1b[2J is warm", ttl="10m")
        for news in ("● [b]設計 · shop", "1 connected", "The [red]cache", "10:00"):
            await see(pilot, news)
        vault.clock.advance(seconds=61)
        await see(pilot, "8:59")
        agent.close()
        await see(pilot, "○ [b]設計")
        vault.reviewer().do("gc")
        await see(pilot, "Last GC  just now")


async def test_sensitive_text_is_left_out_and_panels_lead_to_their_sections(vault, coder):
    coder.remember("Salaries are reviewed in May", level="sensitive")
    async with running(vault, section="overview/vault", size=(120, 40)) as pilot:
        workspace = pilot.app.screen
        await see(pilot, "(sensitive, in shop")
        assert vault.reviewer().do("audit", event=["read"])["entries"] == []
        await pilot.press("j", "enter")
        await until(pilot, lambda: workspace.section.NAME == "retention")
        await workspace.action_open("overview")
        await settle(pilot)
        await pilot.click("#agents")
        await until(pilot, lambda: workspace.section.NAME == "audit")
        await settle(pilot)


@both_sizes
def test_picture(snap_compare, tmp_path, past, size):
    async def run(pilot):
        await until(pilot, lambda: pilot.app.workspace and pilot.app.focused)
        await pilot.app.workspace.action_open("overview/vault")
        for shown in ("Holds", "connected", "Expiring next"):
            await see(pilot, shown)
        await still(pilot)

    with staged(tmp_path, past) as stage:
        assert snap_compare(make_app(stage), terminal_size=size, run_before=run)
