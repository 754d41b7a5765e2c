from textual.events import Key

from app.tui.pager import PAGE
from tests.app.tui.driving import running, screen_text, see, settle, until


async def test_search_covers_every_project_and_escape_clears_it(vault, coder):
    wanted = vault.agent("writer", "blog").remember("Posts are built by Hugo")
    vault.clock.advance(minutes=1)
    newest = coder.remember("Prices are whole cents")
    async with running(vault, section="memories") as pilot:
        view = pilot.app.workspace.section.view
        assert view.whole.id == newest
        await pilot.press("slash", *"hugo")
        await until(pilot, lambda: view.whole and view.whole.id == wanted)
        await see(pilot, "writer")
        await pilot.press("escape")
        await until(pilot, lambda: view.whole.id == newest)


async def test_a_result_without_the_words_says_so_in_its_row(vault, coder):
    coder.remember("The car needs new tyres")
    coder.remember("The automobile needs new tyres")
    coder.do("recall", query="waits for the model")
    async with running(vault, section="memories") as pilot:
        await see(pilot, "The automobile")
        assert "≈" not in screen_text(pilot.app)
        await pilot.press("slash", *"car")
        await see(pilot, "≈ The automobile")
        assert screen_text(pilot.app).count("≈") == 1
        await settle(pilot)


async def test_the_list_is_live_and_the_cursor_keeps_its_row(vault, coder):
    async with running(vault, section="memories") as pilot:
        await see(pilot, "No memories yet")
        first = coder.remember("[bold]one[/bold] \x1b[31m")
        await see(pilot, r"[bold]one[/bold] \x1b[31m")
        vault.clock.advance(minutes=1)
        second = coder.remember("A later fact")
        await see(pilot, "A later fact")
        assert pilot.app.workspace.section.view.current.id == first
        coder.do("forget", id=second)
        await until(pilot, lambda: "A later fact" not in screen_text(pilot.app))


async def test_the_next_page_loads_at_the_end(vault, coder):
    coder.do("remember", items=[{"text": f"note number {number}"} for number in range(PAGE + 7)])
    async with running(vault, section="memories") as pilot:
        rows = pilot.app.workspace.section.view.table
        assert len(rows.items) == PAGE
        await pilot.press("G")
        await until(pilot, lambda: len(rows.items) == PAGE + 7)


async def test_a_secret_masks_itself_after_a_time_and_on_leaving(vault, coder, secret, token):
    vault.clock.advance(minutes=1)
    coder.remember("An ordinary fact")
    async with running(vault, "j", section="memories") as pilot:
        assert token not in screen_text(pilot.app)
        audited = len(vault.reviewer().do("audit")["entries"])
        await pilot.press("ctrl+r")
        await see(pilot, token)
        assert vault.reviewer().do("audit")["entries"][audited]["memory"] == secret
        vault.clock.advance(seconds=21)
        await until(pilot, lambda: token not in screen_text(pilot.app))
        for away_and_back in (["k", "j"], ["1", "2"], ["escape"]):
            await pilot.press("ctrl+r")
            await see(pilot, token)
            await pilot.press(*away_and_back)
            await settle(pilot)
            assert "Sealed." in screen_text(pilot.app)
            assert token not in screen_text(pilot.app)


async def test_a_burst_of_keys_reaches_the_search_whole(vault):
    async with running(vault, section="memories") as pilot:
        for character in "/src/v2/db":
            pilot.app.post_message(Key("slash" if character == "/" else character, character))
        await see(pilot, "src/v2/db")
        await see(pilot, "Nothing matches")
