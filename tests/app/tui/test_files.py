import pytest

from tests.app.tui.driving import fill, make_app, running, screen_text, see, settle, until
from tests.app.tui.staging import opening_on, staged, still
from tests.vault.features.sessions.records import record
from tests.vault.features.test_files import CART, ingest

both_sizes = pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])


def plant(coder):
    ingest(coder)
    coder.remember("Totals are in **cents**, never in `float`", about=[CART])
    coder.remember("Round half up, once, at the end", paths=["src/cart*"])
    coder.do("sessions.import", record=record("Fix the total", files_changed=[CART]).model_dump(mode="json"))
    coder.do("graph.create", graph_id="review")
    findings = [
        {"label": "The coupon goes into SQL unescaped", "severity": "high", "line": 48},
        {"label": "Unused import", "severity": "low", "line": 3},
    ]
    coder.do("graph.add", graph_id="review", nodes=[{"type": "finding", "file": CART, **f} for f in findings])


@pytest.fixture
def known(coder):
    plant(coder)


async def press(pilot, *keys):
    for key in keys:
        await pilot.press(key)
        await settle(pilot)
    return screen_text(pilot.app)


def title(pilot):
    return pilot.app.workspace.section.view.table.border_title


async def open_cart(pilot):
    await press(pilot, "slash")
    await fill(pilot, "cart")
    await settle(pilot)
    await press(pilot, "enter")
    await see(pilot, "open · line 48")


async def test_a_file_that_the_project_lacks_says_so(vault, coder, tmp_path):
    coder.remember("Totals are in cents", about=["lib/a.py", "lib/b.py"])
    folder = tmp_path / "projects" / "shop" / "lib"
    folder.mkdir(parents=True)
    (folder / "b.py").touch()
    async with running(vault, section="memories/files") as pilot:
        await see(pilot, "Not in the project's folder")
        await press(pilot, "down")
        await see(pilot, "lib/b.py · shop")
        await see(pilot, "enter opens its page")
        assert "Not in" not in screen_text(pilot.app)


async def test_searching_opening_following_and_going_back(vault, known):
    async with running(vault, section="memories/files", size=(100, 30)) as pilot:
        await see(pilot, "src/tax.py")
        await open_cart(pilot)
        await press(pilot, *["down"] * 5, "enter")
        assert title(pilot) == "src/checkout.py"
        await press(pilot, "b")
        assert title(pilot) == CART and pilot.app.workspace.section.view.current.group == "callers"
        found = await press(pilot, "escape")
        assert title(pilot) == "Files" and "src/tax.py" not in found
        assert "src/tax.py" in await press(pilot, "escape")


@pytest.mark.parametrize(
    ("downs", "place"),
    [
        (0, "memories/memories"),
        (1, "memories/rules"),
        (2, "memories/sessions"),
        (3, "findings"),
        (8, "graph"),
    ],
)
async def test_a_row_opens_in_its_own_view_and_f_leads_back_to_the_file(vault, known, downs, place):
    async with running(vault, section="memories/files", size=(100, 30)) as pilot:
        await open_cart(pilot)
        await press(pilot, *["down"] * downs, "enter")
        await until(pilot, lambda: pilot.app.workspace.place.startswith(place))
        await still(pilot)
        await press(pilot, "F")
        await see(pilot, "open · line 48")
        assert pilot.app.workspace.place == "memories/files" and title(pilot) == CART
        await press(pilot, "b")
        assert pilot.app.workspace.place.startswith(place)


async def test_a_subject_with_several_files_or_none(vault, coder):
    both = coder.remember("src/a.py and src/b.py go together")
    neither = coder.remember("Deploys are on Fridays")
    async with running(vault) as pilot:
        await pilot.app.screen.action_open("memories/files", both)
        await see(pilot, "Which file?")
        await press(pilot, "down", "enter")
        assert title(pilot) == "src/b.py"
        await pilot.app.screen.action_open("memories/files", neither)
        await see(pilot, "That names no file")


async def test_a_long_group_opens_by_itself_and_the_page_is_live(vault, coder):
    coder.do("remember", items=[{"text": f"Fact number {n}", "about": [CART]} for n in range(8)])
    async with running(vault, section="memories/files", size=(120, 30)) as pilot:
        await press(pilot, "enter")
        await see(pilot, "… 2 more")
        assert "Fact number 0" in await press(pilot, "end", "enter")
        coder.remember("A [b]new\x1b[2J one", about=[CART])
        await see(pilot, "A [b]new\\x1b[2J one")
        assert "… 3 more" in await press(pilot, "b")


async def test_the_editor_opens_at_a_findings_line(vault, known, tmp_path, monkeypatch):
    file = vault.folder / "projects/shop" / CART
    file.parent.mkdir()
    file.touch()
    editor = tmp_path / "vim"
    editor.write_text(
        f'#!/bin/sh\necho "$@" > {tmp_path}/opened.tmp; mv {tmp_path}/opened.tmp {tmp_path}/opened\n'
    )
    editor.chmod(0o700)
    monkeypatch.setenv("VISUAL", str(editor))
    async with running(vault, section="memories/files") as pilot:
        await open_cart(pilot)
        await press(pilot, "down", "down", "down", "e")
        await until(pilot, (tmp_path / "opened").exists)
    assert (tmp_path / "opened").read_text() == f"+48 {file.resolve()}\n"


@both_sizes
@pytest.mark.parametrize("screen", ["empty", "list", "page"])
def test_pictures(snap_compare, tmp_path, screen, size):
    async def run(pilot):
        await until(pilot, lambda: pilot.app.workspace and pilot.app.focused)
        await pilot.app.workspace.action_open("memories/files")
        await see(pilot, "No files yet" if screen == "empty" else "Sessions 1")
        if screen == "page":
            await press(pilot, "enter")
            assert title(pilot) == CART and len(pilot.app.workspace.section.view.table.items) == 10
        pilot.app.clear_notifications()
        await still(pilot)

    with staged(tmp_path) as stage, opening_on("memories"):
        if screen != "empty":
            plant(stage.agent("claude-code", "shop"))
            (cart := stage.sample.folder / CART).parent.mkdir(parents=True, exist_ok=True)
            cart.touch()
        assert snap_compare(make_app(stage), terminal_size=size, run_before=run)


@pytest.mark.parametrize("place", ["overview/activity", "overview/inbox", "retention"])
async def test_f_leads_to_the_file_from_other_lists(vault, coder, place):
    coder.remember("Round half up", about=[CART], paths=["src/cart*"], ttl="2d")
    async with running(vault, section=place) as pilot:
        await see(pilot, "Round half up")
        await press(pilot, "F")
        await until(pilot, lambda: pilot.app.workspace.place == "memories/files" and title(pilot) == CART)
