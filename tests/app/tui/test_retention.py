from tests.app.tui.driving import armed, fill, running, screen_text, see, settle, until
from tests.support import PASSPHRASE
from vault.formats.archive_file import ArchiveFile


def countdowns(vault):
    return {row["text"]: row for row in vault.reviewer().do("retention.list", limit=500)["memories"]}


async def confirm(pilot):
    await armed(pilot)
    await pilot.press("right", "enter")


async def test_a_row_shows_the_fact_and_not_its_headings(vault, coder):
    headings = "Contributing to the shop > Before you push > Checks"
    coder.remember(f"{headings}: Run `make lint` first.", title=headings)
    async with running(vault, section="retention", size=(80, 24)) as pilot:
        await see(pilot, "Checks: Run make lint first.")


async def test_countdowns_tick_and_are_extended_pinned_and_purged(vault, coder):
    coder.remember("Lasting")
    coder.remember("Second", ttl="2h")
    coder.remember("First", ttl="1h")
    coder.remember("Fleeting", ttl="1m")
    async with running(vault, section="retention", size=(80, 24)) as pilot:
        text = screen_text(pilot.app)
        assert text.index("01:00:00") < text.index("02:00:00") < text.index("90d 00:00:00")
        vault.clock.advance(seconds=61)
        await see(pilot, "00:58:59")
        await until(pilot, lambda: "Fleeting" not in screen_text(pilot.app))

        await pilot.press("space", "space")
        await see(pilot, "2 marked")
        await pilot.press("e")
        await see(pilot, "Extend 2 memories")
        await fill(pilot, "a while")
        await see(pilot, "write a duration")
        await fill(pilot, "2d")
        await see(pilot, "2d 00:58:59")
        assert countdowns(vault)["Second"]["expires_at"] == "2026-03-04T11:00:00Z"

        await pilot.press("g", "p")
        await see(pilot, "Pinned: it has no end")
        assert [text for text, row in countdowns(vault).items() if row["pinned"]] == ["First"]
        await pilot.press("p")
        await until(pilot, lambda: not countdowns(vault)["First"]["pinned"])
        await settle(pilot)

        await pilot.press("a", "x")
        await armed(pilot)
        await pilot.press("enter")
        await settle(pilot)
        assert len(countdowns(vault)) == 3
        await pilot.press("x")
        await confirm(pilot)
        await see(pilot, "No countdowns yet")
        assert "lasting" not in vault.dump()


async def test_countdowns_are_searched_and_a_pin_or_a_forget_is_taken_back(vault, coder):
    coder.remember("Invoices go out on Fridays")
    coder.remember("Refunds take five days")
    async with running(vault, "slash", section="retention") as pilot:
        await fill(pilot, "refund")
        await until(pilot, lambda: "Invoices" not in screen_text(pilot.app))
        for key, field, value in (("p", "pinned", True), ("d", "state", "forgotten")):
            before = countdowns(vault)
            await pilot.press(key)
            await settle(pilot)
            assert countdowns(vault)["Refunds take five days"][field] == value
            await pilot.press("u")
            await settle(pilot)
            assert countdowns(vault) == before


async def test_the_archive_is_searched_exported_and_restored(vault, coder, tmp_path):
    coder.remember("Salary bands are in the wiki", level="sensitive")
    coder.remember("The audit is on Friday", level="sensitive")
    vault.clock.advance(days=31)
    coder.do("forget", id=coder.remember("Dropped by mistake"))
    async with running(vault, "r", section="retention", size=(100, 30)) as pilot:
        assert countdowns(vault)["Dropped by mistake"]["state"] == "active"
        await pilot.press("f")
        await see(pilot, "Show only")
        pilot.app.screen.query_one("#level").value = "secret"
        await pilot.click("#submit")
        await see(pilot, "Nothing matches")

        await pilot.press("v", "v")
        await see(pilot, "Salary bands")
        await pilot.press("o")
        await see(pilot, "Export the archive")
        pilot.app.focused.value = str(tmp_path / "old.archive")
        await pilot.press("tab")
        await fill(pilot, "not my phrase")
        await see(pilot, "✗")
        assert "not my phrase" not in screen_text(pilot.app)
        await fill(pilot, PASSPHRASE)
        await see(pilot, "Exported 2 memories")
        assert len(ArchiveFile(tmp_path / "old.archive").open(vault.keyring)) == 2

        await settle(pilot)
        await pilot.press("slash")
        await fill(pilot, "audit")
        await until(pilot, lambda: "Salary bands" not in screen_text(pilot.app))
        await pilot.press("r")
        await see(pilot, "Nothing matches")
        states = {text: row["state"] for text, row in countdowns(vault).items()}
        assert states["The audit is on Friday"] == "active"
        assert states["Salary bands are in the wiki"] == "archived"


async def test_pages_graph_expiry_and_collection(vault, coder):
    coder.do("remember", items=[{"text": f"Note number {number}"} for number in range(70)])
    loner = vault.agent("loner", None, run="nightly")
    loner.do("graph.create", graph_id="audit")
    vault.clock.advance(days=25)
    async with running(vault, "G", section="retention") as pilot:
        assert "Note number 69" not in screen_text(pilot.app)
        await pilot.press("G")
        await see(pilot, "Note number 69")

        await pilot.press("[", "p")
        await see(pilot, "1 graph warned")
        assert loner.do("runs.list")["runs"][0]["graphs"][0]["state"] == "active"
        await pilot.press("c")
        await confirm(pilot)
        await see(pilot, "on request")
        assert loner.do("runs.list")["runs"][0]["graphs"][0]["state"] == "warned"

        await pilot.press("v", "v")
        await see(pilot, "! 5d 00:00:00")
        await pilot.press("r")
        await see(pilot, "30d 00:00:00")
        await pilot.press("x")
        await confirm(pilot)
        await see(pilot, "No run graphs")
        assert loner.do("runs.list")["runs"] == []
