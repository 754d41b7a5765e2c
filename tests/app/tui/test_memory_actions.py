import pytest
from textual.widgets import TextArea

from tests.app.tui.driving import armed, running, screen_text, see, settle, until
from vault.errors import NotFound
from widgets.form_dialog import FormDialog
from widgets.memories.dialogs import MemoryPicker


async def submit(pilot, key=None, **values):
    if key:
        await pilot.press(key)
    await until(pilot, lambda: isinstance(pilot.app.screen, FormDialog) and pilot.app.focused)
    for name, value in values.items():
        field = pilot.app.screen.query_one(f"#{name}")
        setattr(field, "text" if isinstance(field, TextArea) else "value", value)
    await pilot.press("ctrl+o")


async def pick(pilot, key, words=""):
    await pilot.press(key)
    await until(pilot, lambda: isinstance(pilot.app.screen, MemoryPicker) and pilot.app.focused)
    pilot.app.focused.value = words
    await settle(pilot)
    await pilot.press("enter")


async def agree(pilot, *keys):
    await pilot.press(*keys)
    await armed(pilot)
    await pilot.press("right", "enter")


async def shown(pilot, view, condition):
    await until(pilot, lambda: view.screen.is_active and view.whole and condition(view.whole))
    return view.whole


async def test_a_memory_is_added_corrected_forgotten_and_purged(vault, coder):
    async with running(vault, section="memories") as pilot:
        view = pilot.app.workspace.section.view
        await submit(
            pilot, "a", text="Release the shop", tags="#ops, ci", steps="Tag it\nPush it", ttl="soon"
        )
        await see(pilot, "✗ ttl")
        await submit(pilot, ttl="7d", store="global")
        first = await shown(pilot, view, lambda memory: memory.steps)
        await see(pilot, "2. Push it")
        await pilot.press("y", "p")
        assert pilot.app.clipboard == "Release the shop\n1. Tag it\n2. Push it"
        await shown(pilot, view, lambda memory: memory.pinned)
        await submit(pilot, "e", text="Release the store")
        second = await shown(pilot, view, lambda memory: memory.id != first.id and memory.pinned)
        [found] = coder.do("recall")["results"]
        assert (found["text"], found["tags"]) == ("Release the store", ["ops", "ci"])
        assert (found["steps"], found["location"]) == (first.steps, "global")
        await pilot.press("d")
        await see(pilot, "No memories yet")
        assert coder.do("recall")["results"] == []
        await pilot.press("u")
        await until(pilot, lambda: view.current and view.current.id == second.id)
        await agree(pilot, "X")
        await see(pilot, "Purged")
    with pytest.raises(NotFound):
        coder.do("undo", id=second.id)


async def test_a_secret_is_corrected_unseen_and_lowered_only_on_a_second_yes(vault, coder):
    old = coder.remember("The shed opens with 1234", title="Shed", tags=["office"], ttl="7d")
    async with running(vault, section="memories") as pilot:
        view = pilot.app.workspace.section.view
        await submit(pilot, "c", level="secret")
        sealed = await shown(pilot, view, lambda memory: memory.sealed and memory.id != old)
        await submit(pilot, "e", text="The shed opens with 9876")
        corrected = await shown(pilot, view, lambda memory: memory.sealed and memory.id != sealed.id)
        assert corrected.ttl_at == sealed.ttl_at is not None
        await submit(pilot, "c", level="normal")
        await armed(pilot)
        assert "9876" not in str(coder.do("recall"))
        await agree(pilot)
        await shown(pilot, view, lambda memory: not memory.sealed)
    [found] = coder.do("recall")["results"]
    assert (found["text"], found["tags"]) == ("The shed opens with 9876", ["office"])


async def test_filters_reasons_and_links(vault, coder):
    other = vault.agent("writer").remember("Releases happen on Mondays")
    vault.clock.advance(minutes=1)
    mine = coder.remember("We deploy on Fridays", tags=["ops"])
    async with running(vault, section="memories", size=(120, 40)) as pilot:
        view = pilot.app.workspace.section.view
        await submit(pilot, "f", agent="Coder", tags="#ops")
        await see(pilot, "only #ops · by Coder")
        assert [memory.id for memory in view.table.items] == [mine]
        await pick(pilot, "L", "mondays")
        await submit(pilot, rel_type="contradicts")
        await see(pilot, "≠ disputed")
        await see(pilot, "≠ Releases happen")
        assert coder.do("edges.list", entry=mine, rel_type="contradicts")["edges"][0]["target"] == other
        await pick(pilot, "enter")
        await shown(pilot, view, lambda memory: memory.id == other)
        assert "from elsewhere" in screen_text(pilot.app)
        await pilot.press("b")
        await shown(pilot, view, lambda memory: memory.id == mine)
        await pick(pilot, "U")
        await agree(pilot)
        await see(pilot, "Unlinked")
        assert coder.do("edges.list", entry=mine, rel_type="contradicts")["edges"] == []
        await pilot.press("escape")
        await until(pilot, lambda: not view.filters and len(view.table.items) == 2)
        await pilot.press("slash")
        pilot.app.focused.value = "friday deploying"
        await see(pilot, "deploy, Fridays")
        assert "by words" in screen_text(pilot.app)
        await pilot.press("enter", "o")
        await until(pilot, lambda: pilot.app.screen.section.NAME == "graph")


async def test_a_correction_is_reverted(vault, coder):
    old = coder.remember("The API listens on port 8000")
    new = coder.remember("The API listens on port 9000", supersedes=old)
    async with running(vault, section="memories") as pilot:
        view = pilot.app.workspace.section.view
        await shown(pilot, view, lambda memory: memory.id == new)
        await pilot.press("R")
        await shown(pilot, view, lambda memory: memory.id == old and not memory.superseded_by)
        assert coder.texts() == ["The API listens on port 8000"]
        await pilot.press("u")
        await shown(pilot, view, lambda memory: memory.id == new)
    assert coder.texts() == ["The API listens on port 9000"]


async def test_thirty_are_marked_forgotten_and_brought_back_without_a_question(vault, coder):
    coder.remember("Prices are whole cents")
    vault.clock.advance(minutes=1)
    coder.do("remember", items=[{"text": f"junk number {number}"} for number in range(30)])
    async with running(vault, "ctrl+a", "G", "space", section="memories") as pilot:
        await see(pilot, "30 marked")
        await pilot.press("d")
        await see(pilot, "Forgot 30 memories")
        assert coder.texts() == ["Prices are whole cents"]
        await pilot.press("u")
        await see(pilot, "Brought back 30 memories")
    assert len(coder.do("recall", limit=50)["results"]) == 31


async def test_undo_takes_back_a_correction_a_pin_and_an_addition_in_turn(vault, coder):
    async with running(vault, section="memories") as pilot:
        view = pilot.app.workspace.section.view
        await submit(pilot, "a", text="The API listens on port 8000")
        first = await shown(pilot, view, lambda memory: True)
        await pilot.press("p")
        await shown(pilot, view, lambda memory: memory.pinned)
        await submit(pilot, "e", text="The API listens on port 9000")
        await shown(pilot, view, lambda memory: memory.id != first.id)
        await pilot.press("u")
        await shown(pilot, view, lambda memory: memory.id == first.id)
        assert coder.texts() == ["The API listens on port 8000"]
        await pilot.press("u")
        await shown(pilot, view, lambda memory: not memory.pinned)
        await pilot.press("u")
        await see(pilot, "No memories yet")


async def test_undo_in_a_fresh_window_offers_what_agents_corrected_or_forgot_latest_first(vault, coder):
    old = coder.remember("The API listens on port 8000")
    coder.do("forget", id=coder.remember("Prices are whole cents"))
    vault.clock.advance(minutes=1)
    coder.remember("The API listens on port 9000", supersedes=old)
    async with running(vault, section="memories") as pilot:
        await pick(pilot, "u")
        await see(pilot, "The original is back")
        assert coder.texts() == ["The API listens on port 8000"]
        await pick(pilot, "u", "cents")
        await see(pilot, "Brought back 1 memory")
    assert sorted(coder.texts()) == ["Prices are whole cents", "The API listens on port 8000"]


async def test_the_file_of_a_memory_is_one_key_away(vault, coder):
    coder.remember("Totals are rounded last", about=["app/cart.py"])
    async with running(vault, "F", section="memories") as pilot:
        await until(pilot, lambda: pilot.app.workspace.section.view.NAME == "files")
        await see(pilot, "app/cart.py")
        await see(pilot, "Totals are rounded last")


async def test_copying_gives_the_text_or_the_id_and_a_secret_only_while_it_is_shown(vault, secret, token):
    async with running(vault, "Y", section="memories") as pilot:
        assert pilot.app.clipboard == secret
        await pilot.press("y")
        assert pilot.app.clipboard not in ("", secret)
        assert token not in pilot.app.clipboard
        await pilot.press("ctrl+r")
        await see(pilot, token)
        await pilot.press("y")
        assert pilot.app.clipboard == f"The deploy token is {token}"
