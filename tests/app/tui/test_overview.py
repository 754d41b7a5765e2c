from tests.app.tui.driving import ask, running, screen_text, see, settle, until
from tests.repositories import repository


async def test_an_empty_overview_says_what_to_do_and_then_follows_an_agent(vault):
    async with running(vault, section="overview", size=(80, 24)) as pilot:
        for advice in ("Nothing to approve", "lockleaf connect", "lockleaf import", "none yet", "of 500 MB"):
            assert advice in screen_text(pilot.app)
        agent = vault.agent("[b]設計")
        agent.remember("The [red]cache\x1b[2J is warm", ttl="10m")
        for news in ("● [b]設計 · shop", "1 connected", "1 stored", "The [red]cache", "10:00"):
            await see(pilot, news)
        vault.clock.advance(seconds=61)
        await see(pilot, "8:59")
        agent.close()
        await see(pilot, "○ [b]設計")
        vault.reviewer().do("gc")
        await see(pilot, "Last GC  just now")


async def test_the_period_changes_and_panels_lead_to_their_sections(vault, coder, secret):
    coder.remember("Salaries are reviewed in May", level="sensitive")
    vault.clock.advance(days=10)
    ask(coder, secret)
    async with running(vault, section="overview", size=(120, 40)) as pilot:
        workspace = pilot.app.screen
        await see(pilot, "1 to answer")
        assert "2 stored" in screen_text(pilot.app)
        assert "(sensitive, in shop" in screen_text(pilot.app)
        assert vault.reviewer().do("audit", event=["read"])["entries"] == []
        await pilot.press("p")
        await see(pilot, "0 stored")
        assert "last 7 days" in screen_text(pilot.app)
        await pilot.press("j", "enter")
        await until(pilot, lambda: workspace.section.NAME == "memories")
        await workspace.action_open("overview")
        await settle(pilot)
        await pilot.click("#waiting-panel")
        await until(pilot, lambda: workspace.section.NAME == "approvals")
        await settle(pilot)


async def test_like_requests_from_two_projects_are_told_apart(vault, tmp_path):
    for folder in ("work/app", "oss/app"):
        agent = vault.agent(project=repository(tmp_path / folder))
        ask(agent, agent.remember("the value", level="secret", title="Database"))
    async with running(vault, section="overview", size=(120, 40)) as pilot:
        await see(pilot, "2 to answer")
        assert "│   app (work" in screen_text(pilot.app)
        assert "│   app (oss" in screen_text(pilot.app)
