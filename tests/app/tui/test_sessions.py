import time

import pytest
from textual.widgets import Select

from app.tui.section import OpenSection
from tests.app.connect.homes import use_home
from tests.app.tui.driving import armed, make_app, opened, running, screen_text, see, settle, until
from tests.credentials import github_token
from tests.transcripts import ClaudeCode
from tests.vault.features.sessions.records import ASKED, FOUND, capture

HERE = "memories/sessions"


def view(pilot):
    return pilot.app.workspace.section.view


async def lists(pilot, *ids):
    await until(pilot, lambda: [row.id for row in view(pilot).table.items] == list(ids))
    await settle(pilot)


async def choose(pilot, key, **values):
    await pilot.press(key)
    await until(pilot, lambda: isinstance(pilot.app.focused, Select))
    for name, value in values.items():
        pilot.app.screen.query_one(f"#{name}").value = value
    await pilot.press("ctrl+o")
    await settle(pilot)


@pytest.fixture
def three(vault):
    """The newest first."""
    command = ("command", "pytest tests/load -q\nexit 0")
    fix = f"{FOUND}\n\n- **Before:** 12 s\n- **After:** `0.3 s`"
    pool = capture(vault, ASKED, command, ("agent", fix), files_changed=["db/pool.ini"], branch="main")
    feed = capture(vault, "Add an Atom feed", "Done", source_id="s2", project="blog", client="codex")
    tax = capture(vault, "Look up the VAT rates", "They are 7% and 19%", source_id="s3", outside=True)
    return [pool.id, tax.id, feed.id]


async def test_filters_and_the_chosen_space_narrow_the_list(vault, three):
    pool, tax, feed = three
    vault.agent(project="blog").remember("Posts are Markdown")
    blog = vault.reviewer().do("projects.find", word="blog")["id"]
    async with running(vault, section=HERE) as pilot:
        await lists(pilot, *three)
        await choose(pilot, "f", client="claude-code")
        await lists(pilot, pool, tax)
        await choose(pilot, "f", client="", project=blog)
        await lists(pilot, feed)
        await pilot.press("slash", *"pgbouncer")
        await lists(pilot)
        await pilot.press("escape", "escape")
        await lists(pilot, *three)
        await pilot.press("ctrl+s", *"blog", "enter")
        await lists(pilot, feed)


async def test_a_search_opens_at_its_passage_and_pages_cover_the_whole(vault):
    turns = [f"Turn {number} is about nothing much" for number in range(250)]
    turns[131] = "The **wombat** cache [red]leaks[/red] \x1b[2J"
    session = capture(vault, *turns).id
    async with running(vault, "slash", *"wombats", "enter", section=HERE) as pilot:
        await until(pilot, lambda: view(pilot).current and view(pilot).current.passage)
        await pilot.press("enter")
        await see(pilot, "131 passages before this")
        await see(pilot, r"▌ The wombat cache [red]leaks[/red] \x1b[2J")
        for key, span in (("p", "32-131"), ("p", "1-100"), ("n", "101-200"), ("n", "201-250")):
            await pilot.press(key)
            await see(pilot, f"{span} of 250")
        await pilot.press("end", "Y")
        await see(pilot, "The session ends here")
        assert "Turn 249" in screen_text(pilot.app)
        assert pilot.app.clipboard == session
        await pilot.press("escape")
        await until(pilot, lambda: view(pilot).table.has_focus and view(pilot).page is None)


async def test_forgetting_is_undone_now_or_later_and_an_erased_one_is_readmitted(vault, three):
    _, tax, feed = three
    async with running(vault, "space", "space", "d", section=HERE) as pilot:
        await lists(pilot, feed)
        await pilot.press("u")
        await lists(pilot, *three)
        await pilot.press("home", "d")
        await lists(pilot, tax, feed)
        await choose(pilot, "f", state="forgotten")
        await see(pilot, "It is erased in 7 days")
        await pilot.press("r")
        await lists(pilot)
        await pilot.press("escape")
        await lists(pilot, *three)
        vault.reviewer().do("purge", ids=[tax])
        assert capture(vault, source_id="s3").outcome == "forgotten"
        await choose(pilot, "f", state="erased")
        await lists(pilot, tax)
        await pilot.press("r")
        await see(pilot, "can be captured or imported again")
        assert capture(vault, source_id="s3").outcome == "new"


async def test_another_view_can_point_at_one_that_is_not_loaded(vault):
    oldest, *_ = [capture(vault, f"Request {n}", source_id=f"s{n}").id for n in range(55)]
    async with running(vault) as pilot:
        pilot.app.workspace.post_message(OpenSection(HERE, oldest))
        await see(pilot, "Last turn")
        await until(pilot, lambda: view(pilot).current.id == oldest)
        await pilot.press("end")
        await until(pilot, lambda: len(view(pilot).table.items) == 55)


async def test_its_files_are_one_key_away(vault, three):
    async with running(vault, "F", section=HERE) as pilot:
        await until(pilot, lambda: view(pilot).NAME == "files")
        await settle(pilot)
        await see(pilot, "db/pool.ini")


async def test_titles_from_one_template_show_where_they_differ(vault):
    for n, title in enumerate(
        ["Work on the ticket that is called A-1", "Work on the ticket that is called B-2"]
    ):
        capture(vault, title, source_id=f"s{n}")
    capture(vault, "Work on the docs", source_id="s2")
    async with running(vault, section=HERE) as pilot:
        for row in ("…A-1", "…B-2", "Work on the docs"):
            await see(pilot, row)


async def test_capture_is_turned_on_and_off_and_its_sessions_arrive(vault, tmp_path, monkeypatch):
    ClaudeCode(use_home(tmp_path / "you", monkeypatch)).person("Fix the login timeout").shell(
        "env", github_token()
    )
    async with running(vault, section=HERE) as pilot:
        await see(pilot, "Capture is off · 0 sessions")
        await see(pilot, "No sessions here yet")
        await pilot.press("c")
        await armed(pilot)
        await pilot.press("right", "enter")
        await see(pilot, "Capturing claude-code · 1 session")
        await see(pilot, "Fix the login timeout")
        await see(pilot, "Credentials lie in your clients' transcripts. See the Inbox")
        await pilot.press("C")
        await see(pilot, "Capture is off · 1 session")
        await pilot.press("u")
        await see(pilot, "Capturing claude-code")


@pytest.fixture
def in_utc():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
@pytest.mark.parametrize("is_read", [False, True], ids=["list", "reading"])
def test_it_looks_right(snap_compare, vault, three, in_utc, size, is_read):
    async def show(pilot):
        await opened(pilot)
        await pilot.app.workspace.action_open(HERE)
        await lists(pilot, *three)
        await pilot.press(*["enter"] * is_read)
        await see(pilot, "▌ • Before: 12 s" if is_read else "outside Look up")
        if size == (120, 40):
            await see(pilot, "The session ends here" if is_read else "It began")
        await see(pilot, "db/pool.ini")
        await pilot.pause(0.3)
        await settle(pilot)

    assert snap_compare(make_app(vault), terminal_size=size, run_before=show)
