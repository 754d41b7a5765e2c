import pytest

from tests.app.tui.driving import make_app, opened, running, see, settle
from tests.app.tui.staging import staged, still
from tests.app.tui.test_inbox import press
from widgets.memories.rules import rule_state

RULES = "memories/rules"


def rows(pilot):
    return [(rule_state(r), r.text, r.paths) for r in pilot.app.workspace.section.view.table.items]


async def save(pilot, **values):
    for name, value in values.items():
        setattr(pilot.app.screen.query_one(f"#{name}"), "text" if name == "text" else "value", value)
    await press(pilot, "ctrl+o")


async def test_a_rule_is_added_edited_and_each_step_taken_back(vault, coder):
    async with running(vault, section=RULES) as pilot:
        await see(pilot, "No rules yet")
        await press(pilot, "a")
        await save(pilot, text="Only add columns", paths="db/**, *.{sql,ddl}")
        added = [("confirmed", "Only add columns", ["db/**", "*.{sql,ddl}"])]
        await see(pilot, "Stored and confirmed")
        await settle(pilot)
        assert rows(pilot) == added
        await press(pilot, "e")
        await save(pilot)
        await see(pilot, "Nothing has changed")
        await save(pilot, paths="")
        await see(pilot, "Corrected")
        await settle(pilot)
        assert rows(pilot) == [("confirmed", "Only add columns", [])]
        await press(pilot, "u")
        assert rows(pilot) == added
        await press(pilot, "u")
        assert (rows(pilot), coder.do("rules.list")["rules"]) == ([], [])


async def test_marked_rules_are_confirmed_and_forgotten(vault, coder):
    coder.remember("Never push to main", always=True, location="global")
    vault.agent(project="blog").remember("Spell-check each post", paths=["*.md"])
    async with running(vault, section=RULES) as pilot:
        before = rows(pilot)
        assert [state for state, *_ in before] == ["waits", "in force"]
        await press(pilot, "ctrl+a", "c")
        assert [state for state, *_ in rows(pilot)] == ["confirmed", "confirmed"]
        assert len(coder.do("briefing")["rules"]) == 1
        await press(pilot, "ctrl+a", "d")
        assert rows(pilot) == []
        await press(pilot, "u", "u")
        assert rows(pilot) == before
        await press(pilot, "slash", *"blog")
        assert rows(pilot) == before[1:]


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
def test_picture(snap_compare, tmp_path, size):
    async def run(pilot):
        await opened(pilot)
        await pilot.app.screen.action_open(RULES)
        await settle(pilot)
        assert [state for state, *_ in rows(pilot)] == ["waits", "confirmed", "left out", "in force"]
        pilot.app.clear_notifications()
        await still(pilot)

    with staged(tmp_path) as stage:
        agent = stage.agent("claude-code")
        agent.remember("Ask before any `git push --force`", always=True, location="global")
        agent.remember("Migrations only add columns", paths=["db/**/*.sql"])
        agent.remember("Follow the style guide. " * 400, always=True)
        stage.reviewer().remember("Run `make test` before each commit", always=True)
        stage.clock.advance(hours=2)
        stage.settle()
        assert snap_compare(make_app(stage), terminal_size=size, run_before=run)
