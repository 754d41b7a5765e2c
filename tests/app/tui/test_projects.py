import pytest

from tests.app.tui.driving import armed, fill, make_app, opened, running, screen_text, see, settle, until
from tests.app.tui.staging import staged
from tests.app.tui.test_sessions import choose, view
from tests.support import make_project
from tests.vault.features.sessions.records import capture

HERE = "memories/projects"


@pytest.fixture
def two(vault):
    vault.agent(project="blog").remember("Posts are Markdown")
    vault.agent().remember("Prices are whole cents")
    vault.agent().remember("Invoices go out on Friday", context="billing")
    capture(vault)


async def holds(pilot, *rows):
    await until(pilot, lambda: [(p.name, p.memories, p.sessions) for p in view(pilot).table.items] == [*rows])
    await settle(pilot)


async def test_a_rename_is_checked_and_undone(vault, two):
    async with running(vault, "e", section=HERE) as pilot:
        await fill(pilot, "a/b")
        await see(pilot, "must be printable")
        await fill(pilot, "website")
        await holds(pilot, ("shop", 2, 1), ("website", 1, 0))
        await pilot.press("u")
        await holds(pilot, ("blog", 1, 0), ("shop", 2, 1))


async def test_a_link_lets_agents_read_until_it_is_ended(vault, two):
    def can_read():
        return any(
            "cents" in m["text"] for m in vault.agent(project="blog").do("recall", query="cents")["results"]
        )

    async with running(vault, section=HERE) as pilot:
        await choose(pilot, "L")
        await see(pilot, "Reads     shop")
        assert can_read()
        await choose(pilot, "U")
        await until(pilot, lambda: not view(pilot).current.links)
        assert not can_read()
        await pilot.press("u")
        await until(pilot, lambda: view(pilot).current.links)


async def test_a_merge_asks_first(vault, two):
    async with running(vault, section=HERE) as pilot:
        for keys, rows in (
            (["enter"], [("blog", 1, 0), ("shop", 2, 1)]),
            (["right", "enter"], [("shop", 3, 1)]),
        ):
            await choose(pilot, "m")
            await armed(pilot)
            await pilot.press(*keys)
            await holds(pilot, *rows)


async def test_only_its_own_folder_is_detached_and_that_is_undone(vault, two):
    blog, shop = (vault.identity("x", name).checkout.path for name in ("blog", "shop"))
    (themes := vault.folder / blog / "themes").mkdir()
    async with running(vault, "D", section=HERE) as pilot:
        for other in (shop, make_project(themes, "vendored")):
            await fill(pilot, str(other))
            await until(pilot, lambda: "✗" in screen_text(pilot.app) and not pilot.app.screen._busy)
        await fill(pilot, str(themes))
        await holds(pilot, ("blog", 1, 0), ("shop", 2, 1), ("themes", 0, 0), ("vendored", 0, 0))
        await pilot.press("u")
        await holds(pilot, ("blog", 1, 0), ("shop", 2, 1), ("vendored", 0, 0))
    assert vault.agent(project=themes).do("recall", query="Markdown posts")["results"]


async def test_enter_narrows_the_app(vault, two):
    async with running(vault, "down", "enter", section=HERE) as pilot:
        await see(pilot, "Prices are whole cents")
        assert pilot.app.workspace.session.space.project == "shop"
        assert "Posts are Markdown" not in screen_text(pilot.app)


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
def test_it_looks_right(snap_compare, tmp_path, monkeypatch, size):
    async def show(pilot):
        await opened(pilot)
        await pilot.app.workspace.action_open(HERE)
        await holds(pilot, ("orchard-shop", 1, 0))
        await see(pilot, "Remotes   git.example/orchard/shop")
        await pilot.pause(0.3)
        await settle(pilot)

    monkeypatch.setattr("vault.graph.checkouts.Sighting.folder", "/home/you/shop")
    with staged(tmp_path) as stage:
        stage.agent().remember("Prices are whole cents")
        assert snap_compare(make_app(stage), terminal_size=size, run_before=show)
