import pytest
from textual.widgets import Input

from app.tui.drafts import drafts_of
from tests.app.tui.driving import armed, ask, fill, opened, reveal, running, screen_text, see, settle, until
from tests.support import PASSPHRASE
from widgets.audit.yaml_editor import YamlEditor


@pytest.fixture(autouse=True)
def _short_pages(monkeypatch):
    monkeypatch.setattr("app.tui.pager.PAGE", 20)


async def filtered(pilot, text):
    await pilot.press("slash")
    await fill(pilot, text)
    await settle(pilot)


async def say_yes(pilot):
    await armed(pilot)
    await pilot.press("right", "enter")


def policy_of(vault):
    return vault.reviewer().do("policy.show")["policy"]


async def test_the_log_pages_filters_follows_and_shows_a_broken_chain(vault, coder, secret):
    with vault.services.db.transaction():
        for number in range(30):
            vault.services.audit.append(vault.clock(), "read", "reader", None, None, {"reason": f"n{number}"})
    total = vault.sql("SELECT count(*) FROM audit")[0][0]
    async with running(vault, section="audit") as pilot:
        rows = pilot.app.workspace.section.view.table
        await see(pilot, f"chain intact: {total} entries")
        assert len(rows.items) == 20
        await pilot.press("G")
        await until(pilot, lambda: len(rows.items) == total)
        await filtered(pilot, "agent:coder DEPLOY since:1h")
        await see(pilot, "Nothing matches")
        ask(coder, secret, "to [b]deploy\x1b[2J")
        await see(pilot, "reason to [b]deploy")
        assert "The deploy token is" in screen_text(pilot.app)
        assert len(rows.items) == 1
        await filtered(pilot, "since:soon")
        await see(pilot, "since: is not a time")
        vault.sql("DROP TRIGGER audit_no_update")
        vault.sql("UPDATE audit SET agent = 'other' WHERE seq = 3")
        await pilot.press("escape", "V")
        await see(pilot, "chain broken: entry 3 changed")


async def test_a_disclosure_names_its_secret_and_the_form_filters(vault, coder, token):
    secret = coder.remember(f"Push with {token}", title="Deploy token", level="secret")
    ask(coder, secret)
    vault.reviewer().approve_next()
    reveal(coder, secret)
    async with running(vault, "f", section="audit") as pilot:
        await see(pilot, "Show only")
        await fill(pilot, "disclosed, use started")
        await settle(pilot)
        rows = pilot.app.workspace.section.view.table.items
        assert [(row.name, row.title) for row in rows] == [("disclosed", "Deploy token")]
        await pilot.press("Y")
        assert pilot.app.clipboard == secret


async def test_events_are_live_and_can_be_paused_and_filtered(vault, coder):
    async with running(vault, "e", section="audit") as pilot:
        await see(pilot, "Nothing has happened yet")
        coder.remember("Deploys run on Fridays")
        await see(pilot, "fact stored")
        await pilot.press("P")
        vault.agent("second").remember("Tests run on push")
        await until(
            pilot, lambda: any(event.agent == "second" for _, event in pilot.app.screen.session.recent)
        )
        await settle(pilot)
        assert "paused" in screen_text(pilot.app)
        assert "second" not in screen_text(pilot.app)
        await pilot.press("P")
        await see(pilot, "second")
        await filtered(pilot, "event:connected agent:coder")
        shown = screen_text(pilot.app)
        assert "agent connected" in shown
        assert "second" not in shown
        assert "fact stored" not in shown


async def test_a_policy_edit_is_checked_shown_and_only_then_applied(vault):
    async with running(vault, "p", section="audit") as pilot:
        editor = pilot.app.screen.query_one(YamlEditor)
        original = editor.text
        line = original.splitlines().index("global_writes: allow") + 1
        await pilot.press("i")
        editor.text = original.replace("global_writes: allow", "global_writes: maybe")
        await pilot.press("ctrl+s")
        await see(pilot, f"Line {line}: global_writes")
        assert editor.cursor_location == (line - 1, 0)
        editor.text = original.replace("global_writes: allow", "global_writes: ask")
        await pilot.press("ctrl+s")
        await see(pilot, '+ "ask"')
        await pilot.press("enter")
        await settle(pilot)
        assert policy_of(vault)["global_writes"] == "allow"
        await pilot.press("ctrl+s")
        await say_yes(pilot)
        await see(pilot, "1 key changed")
        assert policy_of(vault)["global_writes"] == "ask"
        assert not drafts_of(pilot.app).policy.is_edited


async def test_edits_outlive_a_lock_and_a_change_elsewhere_and_go_only_when_the_person_agrees(vault):
    async with running(vault, "p", section="audit") as pilot:
        await pilot.press("i", "number_sign", "1", "slash", "enter", "escape")
        vault.reviewer().do("policy.set", text="global_writes: deny")
        await pilot.press("ctrl+l")
        await until(pilot, lambda: isinstance(pilot.app.focused, Input))
        await fill(pilot, PASSPHRASE)
        await opened(pilot)
        await pilot.app.screen.action_open("audit")
        await pilot.press("p")
        await see(pilot, "edited, not applied")
        await settle(pilot)
        editor = pilot.app.screen.query_one(YamlEditor)
        assert editor.text.startswith("#1/\n")
        await pilot.press("ctrl+s")
        await see(pilot, "changed elsewhere")
        await pilot.press("escape", "ctrl+q")
        await see(pilot, "Quit without saving?")
        await pilot.press("escape", "u")
        await say_yes(pilot)
        await see(pilot, "in force")
        assert "global_writes: deny" in editor.text


async def test_a_window_audits_what_it_lists_once_however_often_it_reloads(vault, coder):
    memory = coder.remember("The merger is in May", level="sensitive")

    def reads():
        return vault.sql(f"SELECT count(*) FROM audit WHERE event = 'read' AND memory = '{memory}'")[0][0]

    async with running(vault, section="memories") as pilot:
        for key in "52":
            await pilot.press(key)
            coder.remember(f"Note {key}")
            await see(pilot, f"Note {key}")
    assert reads() == 1
    async with running(vault, section="retention"):
        assert reads() == 2
    for _ in range(2):
        vault.agent("spy", window="mine").do("recall", query="merger")
    assert reads() == 4


def test_a_resumed_check_covers_what_is_new_and_never_forgets_a_break(vault, coder):
    def broken(**arguments):
        found = vault.reviewer().do("audit.verify", **arguments).get("broken")
        return found and found["seq"]

    coder.remember("One")
    coder.remember("Two")
    assert broken(resume=True) is None
    vault.sql("DROP TRIGGER audit_no_update")
    vault.sql("UPDATE audit SET agent = 'other' WHERE seq = 1")
    assert broken(resume=True) is None
    coder.remember("Three")
    last = vault.sql("SELECT max(seq) FROM audit")[0][0]
    vault.sql(f"UPDATE audit SET agent = 'other' WHERE seq = {last}")
    assert broken(resume=True) == last
    assert broken(resume=True) == broken() == 1
