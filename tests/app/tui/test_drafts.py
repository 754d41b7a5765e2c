"""A draft is never lost, and a request can always be answered."""

import base64

import pytest
from textual.widgets import Input

from app.tui.entry.recovery import RecoveryScreen
from tests.app.tui.driving import armed, ask, fill, opened, reveal, running, screen_text, see, settle, until
from tests.support import PASSPHRASE
from vault.crypto.recovery import RecoveryKey
from widgets.form_dialog import FormDialog, FormField

DRAFT = "Prices are whole cents"


async def form(pilot, *keys):
    await pilot.press(*keys)
    await until(pilot, lambda: isinstance(pilot.app.screen, FormDialog) and pilot.app.focused)
    return pilot.app.screen


async def drafting(pilot, text=DRAFT):
    dialog = await form(pilot, "a")
    pilot.app.focused.insert(text)
    return dialog


async def approve(pilot):
    await pilot.press("f6")
    await see(pilot, "verified")
    await pilot.press("a")
    await armed(pilot)
    await pilot.press("right", "enter")


async def lock_and_unlock(pilot):
    await pilot.press("ctrl+l")
    await see(pilot, "You locked this window")
    await until(pilot, lambda: isinstance(pilot.app.focused, Input))
    assert DRAFT not in screen_text(pilot.app)
    await fill(pilot, PASSPHRASE)
    await opened(pilot)


async def test_a_draft_waits_while_a_request_is_answered_and_then_comes_back(vault, coder, secret, token):
    async with running(vault, section="memories") as pilot:
        dialog = await drafting(pilot)
        ask(coder, secret)
        await approve(pilot)
        await until(pilot, lambda: pilot.app.screen is dialog)
        assert token in reveal(coder, secret)
        await pilot.press("f5")
        await see(pilot, "Your draft is kept, in Memories (F2)")
        await pilot.press("2")
        await until(pilot, lambda: pilot.app.screen is dialog)
        await pilot.press("f2", "exclamation_mark", "ctrl+o")
        await see(pilot, "Stored as")
    assert f"{DRAFT}!" in str(vault.reviewer().do("recall", query="cents"))


async def test_whoever_opened_a_form_still_gets_its_result(vault):
    results = []

    async def submit(_values):
        pass

    async with running(vault, section="memories") as pilot:
        dialog = FormDialog("Name it", [FormField("name", "Name")], submit=submit)
        await pilot.app.push_screen(dialog, results.append)
        await pilot.press("x", "f7")
        await settle(pilot)
        assert results == []
        await form(pilot, "f2")
        await pilot.press("enter")
        await until(pilot, lambda: results == [{"name": "x"}])


@pytest.mark.parametrize(
    ("section", "keys"),
    [
        ("memories", ["question_mark"]),
        ("memories", ["ctrl+p"]),
        ("memories", ["slash"]),
        ("retention", ["x"]),
        ("approvals/past", []),
        ("approvals/secrets", ["n"]),
    ],
)
async def test_a_request_is_answered_from_anywhere(vault, coder, secret, token, section, keys):
    async with running(vault, section=section) as pilot:
        await pilot.press(*keys)
        await settle(pilot)
        ask(coder, secret)
        await approve(pilot)
        await see(pilot, "Nothing is waiting")
    assert token in reveal(coder, secret)


@pytest.mark.parametrize(("section", "key"), [("audit/policy", "i"), ("approvals/secrets", "n")])
async def test_answering_leads_back_to_the_policy_or_a_form_of_approvals(vault, coder, secret, section, key):
    async with running(vault, key, section=section) as pilot:
        await pilot.press(*"XYZ")
        ask(coder, secret)
        await approve(pilot)
        await see(pilot, "XYZ")
        await settle(pilot)
        await pilot.press("W")
        await see(pilot, "XYZW")


async def test_a_denials_note_is_kept(vault, coder, secret):
    ask(coder, secret)
    async with running(vault, "d", section="approvals") as pilot:
        await armed(pilot)
        await pilot.press(*"ci?", "escape")
        await settle(pilot)
        await pilot.press("d")
        await see(pilot, "ci?")


async def test_escape_and_quitting_ask_only_about_a_changed_form(vault):
    async with running(vault, section="memories") as pilot:
        app = pilot.app
        await form(pilot, "a")
        await pilot.press("escape")
        assert app.screen is app.workspace
        dialog = await drafting(pilot)
        await pilot.press("escape")
        await see(pilot, "Discard this draft?")
        await pilot.press("escape")
        assert app.screen is dialog
        await pilot.press("escape", "f6", "ctrl+q")
        await see(pilot, "Quit without saving?")
        assert "Add a memory" in screen_text(app)
        await form(pilot, "f2")
        await pilot.press("escape")
        await armed(pilot)
        await pilot.press("right", "enter")
        await until(pilot, lambda: app.screen is app.workspace)
        await pilot.press("ctrl+q")
        assert app.return_code == 0


@pytest.mark.parametrize("is_set_aside", [False, True])
async def test_a_draft_outlives_a_lock(vault, is_set_aside):
    async with running(vault, section="memories") as pilot:
        await drafting(pilot)
        await pilot.press(*["f6"] * is_set_aside)
        await lock_and_unlock(pilot)
        await see(pilot, "open “Add a memory” again")
        await pilot.press("2")
        await settle(pilot)
        dialog = await form(pilot, "a")
        await see(pilot, DRAFT)
        assert dialog.is_edited


@pytest.mark.parametrize("kind", ["detected", "level", "correction"])
async def test_a_secrets_draft_does_not(vault, secret, token, kind):
    key = "e" if kind == "correction" else "a"
    async with running(vault, section="memories") as pilot:
        dialog = await form(pilot, key)
        pilot.app.focused.insert(f"Push with {token}" if kind == "detected" else "plum lantern")
        if kind == "level":
            dialog.query_one("#level").value = "secret"
        await lock_and_unlock(pilot)
        await see(pilot, "The lock erased your draft")
        await pilot.press("2")
        await settle(pilot)
        dialog = await form(pilot, key)
        await settle(pilot)
        assert dialog.values["text"] == ""


async def test_the_recovery_key_is_copied_through_the_terminal(vault, monkeypatch):
    key, written = RecoveryKey(bytes(32)), []
    async with running(vault, size=(80, 24)) as pilot:
        await pilot.app.push_screen(RecoveryScreen(key))
        monkeypatch.setattr(pilot.app._driver, "write", written.append)
        await pilot.press("c")
        await see(pilot, "Your clipboard now holds the key")
        assert "Continue" in screen_text(pilot.app)
        assert f"\x1b]52;c;{base64.b64encode(key.printed().encode()).decode()}\a" in written
        await pilot.app.pop_screen()
        assert pilot.app.clipboard == ""
