import pytest

from app.tui.application import LockleafApp
from tests.app.tui.driving import make_app, opened, running, screen_text, see, settle, until
from tests.app.tui.staging import staged, still
from tests.support import RunningVault
from tests.vault.features.sessions.records import capture
from tests.vault.features.test_injection import FACT, at
from vault.model.zones import Zone


def view(pilot):
    return pilot.app.workspace.section.view


async def rows(pilot, *kinds):
    await until(pilot, lambda: tuple(entry.kind for entry in view(pilot).table.items) == kinds)
    await settle(pilot)


async def test_it_opens_first_says_what_to_do_and_then_follows_an_agent(vault):
    async with running(vault, size=(80, 24)) as pilot:
        for advice in ("No agent is connected", "lockleaf connect", "lockleaf import"):
            await see(pilot, advice)
        agent = vault.agent("[b]設計")
        agent.remember("The [red]cache\x1b[2J is warm")
        for news in ("● [b]設計 in shop", "[b]設計 learned in shop: The [red]cache", "Today, "):
            await see(pilot, news)
        assert "\x1b" not in screen_text(pilot.app)
        agent.do("briefing")
        await see(pilot, "was briefed in shop")
        vault.services.background.report("disk", "it is full")
        vault.reviewer().do("gc")
        await see(pilot, "! disk: it is full")


async def test_days_are_the_persons_own_and_one_can_be_picked(vault, coder):
    vault.clock.now = vault.clock().replace(hour=13, minute=30)
    coder.remember("Carts expire after a week")
    vault.clock.advance(hours=2)
    coder.remember("Carts hold fifty items")
    identity = vault.identity("reviewer", zone=Zone(name="Asia/Tokyo"))
    async with LockleafApp(vault.home, identity, vault.clock, vault.keyring.reviewer).run_test() as pilot:
        await opened(pilot)
        await see(pilot, "Yesterday")
        text = screen_text(pilot.app)
        assert text.index("Today") < text.index("00:30") < text.index("Yesterday") < text.index("22:30")
        await pilot.click("#activity-rows", offset=(20, 4))
        assert view(pilot).current.items[0].text == "Carts expire after a week"
        await pilot.press("f")
        await see(pilot, "Show only")
        pilot.app.screen.query_one("#day").value = str(vault.clock().date())
        pilot.app.screen.query_one("#agent").value = "agent coder"
        await pilot.press("ctrl+o")
        await rows(pilot, "learned")
        await see(pilot, "22:30")


async def test_a_correction_is_reverted_and_that_is_undone(vault, coder):
    old = coder.remember("Deploys go out on Monday")
    coder.remember("Deploys go out on Tuesday", supersedes=old)
    async with running(vault, "r") as pilot:
        await until(pilot, lambda: vault.reviewer().texts() == ["Deploys go out on Monday"])
        await pilot.press("u")
        await until(pilot, lambda: vault.reviewer().texts() == ["Deploys go out on Tuesday"])
        await settle(pilot)


async def test_marked_rows_are_forgotten_and_brought_back(vault, coder):
    for text in ("Keep this", "Junk one", "Junk two"):
        coder.remember(text)
    async with running(vault, "space", "space", "d") as pilot:
        await see(pilot, "You forgot 2 memories in shop")
        assert vault.reviewer().texts() == ["Keep this"]
        await pilot.press("u")
        await until(pilot, lambda: len(vault.reviewer().texts()) == 3)
        await see(pilot, "You forgot 2 memories in shop: (brought back) Junk")
        await settle(pilot)


async def test_a_row_of_several_is_listed_one_by_one_before_anything_is_done(vault, coder):
    coder.do("remember", items=[{"text": f"Shelf {number} is full"} for number in range(8)])
    async with running(vault, "space", "d") as pilot:
        await see(pilot, "more than it shows")
        await pilot.press("escape", "d")
        await rows(pilot, *["learned"] * 8)
        assert len(vault.reviewer().texts()) == 8
        await pilot.press("end", "d")
        await see(pilot, "(forgotten) Shelf 7")
        await pilot.press("escape")
        await rows(pilot, "forgotten", "learned")
        assert view(pilot).current.count == 8


async def test_what_was_injected_is_muted_and_leads_to_its_session(vault, coder):
    fact = coder.remember(FACT)
    session = capture(vault, source_id="one")
    at(coder, session="one")
    async with running(vault, "i") as pilot:
        await see(pilot, "coder was told in shop: (muted) Stripe")
        assert at(coder, session="two")["ids"] in ([], [session.id])
        await pilot.press("u")
        await until(pilot, lambda: "(muted)" not in screen_text(pilot.app))
        assert fact in at(coder, session="three")["ids"]
        asked = []

        async def note(place, subject):
            asked.append((place, subject))

        pilot.app.workspace.action_open = note
        await settle(pilot)
        await pilot.press("s", "enter")
        await until(pilot, lambda: asked == [("memories/sessions", session.id), ("memories", fact)])


async def test_the_cursor_keeps_its_row_until_the_newest_would_be_out_of_sight(vault, coder):
    coder.remember("The first")
    async with running(vault, size=(80, 24)) as pilot:
        coder.remember("The second")
        await rows(pilot, "learned", "learned")
        assert view(pilot).current.items[0].text == "The first"
        for number in range(20):
            coder.remember(f"Shelf {number} is full")
        await see(pilot, "Shelf 19")
        await settle(pilot)


@pytest.fixture
def day(tmp_path):
    with staged(tmp_path) as stage:
        claude, codex, cli = (RunningVault.agent(stage, name) for name in ("claude-code", "codex", "cli"))
        notes = ["Invoices are numbered per year", *(f"Region {n} has its own tax table" for n in range(39))]
        cli.do("remember", items=[{"text": text} for text in notes])
        stage.clock.advance(minutes=20)
        old = claude.remember("Deploys go out on Monday")
        stage.clock.advance(hours=21)
        for step in (
            lambda: codex.do("briefing"),
            lambda: claude.remember(f"{FACT}; see `billing/hooks.py`", paths=["billing/*.py"]),
            lambda: claude.remember(
                "The staging database's password", level="secret", title="Staging database"
            ),
            lambda: claude.remember("Deploys go out on Tuesday, after the stand-up", supersedes=old),
            lambda: codex.do("recall", query="deploys", modes=["keyword"]),
            lambda: codex.do("forget", id=codex.remember("The build is red right now")),
            lambda: capture(stage, source_id="one", folder=stage.identity("codex").checkout.path),
            lambda: at(
                codex, "file", "one", files=[f"{stage.identity('codex').checkout.path}/billing/hooks.py"]
            ),
        ):
            stage.clock.advance(minutes=17)
            step()
        reviewer = RunningVault.reviewer(stage)
        reviewer.do("rules.confirm", ids=[rule["id"] for rule in reviewer.do("rules.list")["rules"]])
        stage.settle()
        yield stage


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
def test_picture(snap_compare, day, size):
    async def run(pilot):
        await until(pilot, lambda: pilot.app.workspace and pilot.app.focused)
        for shown in (
            "codex was told in orchard-shop: Stripe",
            "The checkout page",
            "s opens it",
            "● claude-code",
        ):
            await see(pilot, shown)
        await still(pilot)

    assert snap_compare(make_app(day), terminal_size=size, run_before=run)
