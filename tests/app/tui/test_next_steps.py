import json
import re
from contextlib import nullcontext

import pytest

from app.connect.discovery import count_sessions, rule_files
from app.tui.command_line import CommandLine
from app.tui.entry.next_steps import NextStepsScreen
from app.tui.entry.offer_list import OfferList
from tests.app.connect.homes import use_home
from tests.app.tui.driving import fill, make_app, opened, running, screen_text, see, until
from tests.transcripts import ClaudeCode, Codex
from vault.operations.base import Nothing
from vault.operations.capture import CAPTURE_STATUS
from widgets.path_input import completion


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture
def home(tmp_path, monkeypatch):
    (home := tmp_path / "you").mkdir()
    use_home(home, monkeypatch)
    return home


@pytest.fixture
def shop(home):
    write(home, {".claude.json": "{}", ".claude/CLAUDE.md": "- Answer briefly", ".codex/config.toml": ""})
    rules = {".cursor/rules/sql.mdc": "- Name every index", ".cursor/rules/css.mdc": "- Use rem units"}
    write(home / "shop", {"CLAUDE.md": "- Prices are whole cents", "web/AGENTS.md": "- Use pnpm", **rules})
    for kind in (ClaudeCode, ClaudeCode, Codex):
        writer = kind(home, str(home / "shop"))
        writer.person("Fix the login timeout")
        writer.agent("It is fixed")
    return home / "shop"


async def offered(pilot, vault, project):
    reviewer = pilot.app.workspace.session.reviewer
    await pilot.app.push_screen(
        NextStepsScreen(CommandLine(vault.home, project), lambda: nullcontext(reviewer))
    )
    await see(pilot, "Capture their sessions")
    return reviewer


def test_only_what_was_written_for_agents_is_found(home, shop):
    others = ["README.md", ".env", ".claude/commands/ship.md", "node_modules/x/CLAUDE.md", "vendor/AGENTS.md"]
    write(shop, dict.fromkeys([*others, "vendor/.git/HEAD", ".github/ISSUE_TEMPLATE/bug.md"], "- Not ours"))
    write(shop, {"GEMINI.md": ""})
    (shop / "AGENTS.md").symlink_to("CLAUDE.md")
    (home / ".codex/AGENTS.md").symlink_to(home / ".claude/CLAUDE.md")
    notes = f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(shop))}/memory/MEMORY.md"
    write(home, {notes: "- The tests need Redis"})
    assert [
        (str(each.path.relative_to(home)), len(each.files), each.project) for each in rule_files(shop)
    ] == [
        ("shop/CLAUDE.md", 1, shop),
        ("shop/.cursor", 2, shop),
        ("shop/web/AGENTS.md", 1, shop),
        (notes, 1, shop),
        (".claude/CLAUDE.md", 1, None),
    ]
    assert [each.path for each in rule_files(home)] == [home / ".claude/CLAUDE.md"]
    assert [count_sessions(client) for client in ("claude-code", "codex", "opencode")] == [2, 1, 0]


async def test_nothing_changes_without_a_yes(vault, home, shop):
    def files():
        return {file: file.read_bytes() for file in home.rglob("*") if file.is_file()}

    before = files()
    async with running(vault, "ctrl+p", *"set up your") as pilot:
        await see(pilot, "Find clients, rule files")
        await pilot.press("enter")
        await see(pilot, "2 past sessions")
        await pilot.press("enter", "enter", "enter", "escape")
        await opened(pilot)
        assert not pilot.app.workspace.session.reviewer.call(CAPTURE_STATUS, Nothing()).clients
    assert files() == before


async def test_only_the_ticked_are_set_up_and_a_failure_stops_nothing(vault, home, shop):
    write(home, {"broken.jsonl": "\0\0\0"})
    async with running(vault, size=(100, 50)) as pilot:
        reviewer = await offered(pilot, vault, shop)
        await pilot.press("down", "space", "down", "down", "space", "down", "space", "end", "space", "tab")
        await fill(pilot, "~/missing")
        await see(pilot, "does not exist")
        await fill(pilot, "~/broken.jsonl")
        await pilot.press("ctrl+o")
        await see(pilot, "4 done, 1 failed")
        assert "binary" in pilot.app.screen.query_one(OfferList).current.outcome
        assert "UserPromptSubmit" in json.loads((home / ".claude/settings.json").read_text())["hooks"]
        assert (home / ".codex/config.toml").read_text() == ""
        assert reviewer.call(CAPTURE_STATUS, Nothing()).clients == ["claude-code"]
        await pilot.press("escape")
        await offered(pilot, vault, shop)
        assert re.search("connected already.*captured already", screen_text(pilot.app), re.S)
        await pilot.press("escape", "2")
        await see(pilot, "Prices are whole cents")
        await see(pilot, "Answer briefly")
        assert "pnpm" not in screen_text(pilot.app)


async def test_a_path_completes_and_then_tab_moves_on(vault, home, shop):
    assert [completion(each) for each in ("~/shop", "~/shop/", "~/none/x", "~/\0", "")] == [None] * 5
    async with running(vault) as pilot:
        pilot.app.action_vault_command("Import a file")
        await until(pilot, lambda: pilot.app.focused and pilot.app.focused.id == "file")
        await pilot.press(*"~/sh")
        await see(pilot, "~/shop/")
        await pilot.press("tab", "C", "tab")
        assert pilot.app.focused.value == "~/shop/CLAUDE.md"
        await pilot.press("tab")
        assert pilot.app.focused.id == "project"


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
def test_the_offers(snap_compare, vault, shop, size):
    async def show(pilot):
        await opened(pilot)
        await offered(pilot, vault, shop)
        await pilot.press("down", "space", "up")
        await see(pilot, "[ ] Codex")
        await see(pilot, "~/.claude/settings.json")

    assert snap_compare(make_app(vault), terminal_size=size, run_before=show)
