"""What every list does, on a list of words."""

import pytest

from app.tui.actions import Action
from app.tui.list_view import Done, ListView
from app.tui.sections.memories.section import Memories
from tests.app.tui.driving import fill, running, screen_text, see, settle
from vault.errors import NotFound
from widgets.form_dialog import FormField
from widgets.line_table import Column
from widgets.markdown import markdown
from widgets.text import line


@pytest.fixture
def words(monkeypatch):
    words = {f"word {number:03}" for number in range(120)}

    class Words(ListView[str]):
        NAME, TITLE, ABOUT = "words", "Words", "Some words."
        ACTIONS = (Action(TITLE, "drop", "d", "Drop", "Drop the word"),)
        LACKS = frozenset({"file", "graph"})

        def columns(self):
            return [Column("Word", lambda word, _: line(word), share=1)]

        def key(self, word):
            return word

        def text(self, word):
            return f"{word}\x1b[2J"

        async def fetch(self, limit, cursor):
            found = sorted(w for w in words if self.words in w and w.endswith(self.filters.get("end", "")))
            end = int(cursor or 0) + limit
            return found[end - limit : end], str(end) if end < len(found) else None

        async def find(self, key):
            return key if key in words else None

        async def filter_fields(self):
            return [FormField("end", "Ends in")]

        def detail(self, word):
            return [markdown(f"**About** {word}")]

        def nothing(self):
            return "No words", "Add some."

        def action_drop(self):
            async def drop(chosen):
                if "word 013" in chosen:
                    raise NotFound("that one stays")

                async def undo():
                    words.update(chosen)
                    return Done("Back.", show=chosen[0])

                words.difference_update(chosen)
                return Done("Dropped.", undo)

            self.act(drop, removes=True)

    monkeypatch.setattr(Memories, "VIEWS", (Memories.VIEWS[0], Words))
    return words


async def press(pilot, *keys):
    await pilot.press(*keys)
    await settle(pilot)
    return screen_text(pilot.app)


async def test_actions_apply_to_the_marked_rows_or_the_current_one_and_are_undone_in_turn(vault, words):
    async with running(vault, "space", "space", section="memories/words") as pilot:
        assert "2 marked" in screen_text(pilot.app)
        assert "About word 004" in await press(pilot, "d", "d", "d")
        assert len(words) == 116
        assert "About word 003" in await press(pilot, "u")
        assert "About word 000" in await press(pilot, "u", "u")
        assert len(words) == 120
        assert "nothing to undo" in await press(pilot, "u")
        assert [toast.message for toast in pilot.app._notifications] == ["There is nothing to undo."]


async def test_a_move_draws_from_the_row_without_a_layout_pass(vault, words, monkeypatch):
    async with running(vault, section="memories/words") as pilot:
        layouts = []
        monkeypatch.setattr(pilot.app.screen._compositor, "reflow", lambda *given: layouts.append(given))
        shown = await press(pilot, *"j" * 15, "k")
        assert "▌ word 014" in shown
        assert shown.count("▌ word") == 1
        assert "About word 014" in shown
        assert not layouts


async def test_the_detail_can_be_selected_by_dragging(vault, words):
    async with running(vault, section="memories/words") as pilot:
        pane = pilot.app.screen.section.view.pane
        await pilot.mouse_down(pane, (8, 1))
        await pilot.hover(pane, (30, 1))
        await pilot.mouse_up(pane, (30, 1))
        assert pilot.app.screen.get_selected_text().strip() == "word 000"


async def test_rows_come_back_when_the_action_fails(vault, words):
    async with running(vault, "ctrl+a", "d", section="memories/words") as pilot:
        await see(pilot, "That one stays.")
        assert pilot.app.screen.section.view.table.items[0] == "word 000"


async def test_escape_clears_the_marks_then_the_search_then_the_filter(vault, words):
    async with running(vault, "f", section="memories/words") as pilot:
        table = pilot.app.workspace.section.view.table
        await fill(pilot, "7")
        await see(pilot, "only end 7")
        await press(pilot, "slash", "1", "1", "enter")
        await press(pilot, "ctrl+a", "y")
        assert pilot.app.clipboard == "word 117\\x1b[2J"
        for marked, rows in ((0, 1), (0, 12), (0, 50)):
            await press(pilot, "escape")
            assert (len(table.marked), len(table.items)) == (marked, rows)
        assert "Nothing matches" in await press(pilot, "slash", "x", "enter")
        assert "About word 000" in await press(pilot, "escape")


async def test_it_opens_at_a_row_beyond_those_loaded_and_keeps_its_keys_when_empty(vault, words):
    async with running(vault) as pilot:
        await pilot.app.screen.action_open("memories/words", "word 119")
        await see(pilot, "About word 119")
        assert "word 000" not in await press(pilot, "enter")
        assert "word 000" in await press(pilot, "escape")
        words.clear()
        assert "No memories yet" in await press(pilot, "v")
        assert "No words" in await press(pilot, "v")
        helped = await press(pilot, "question_mark")
        assert "Some words." in helped
        assert "Drop the word" in helped
