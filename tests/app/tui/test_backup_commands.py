import shutil

from textual.widgets import Input

from tests.app.tui.driving import running, screen_text, see, settle, until
from tests.support import PASSPHRASE
from vault.crypto.header_file import read_header
from vault.crypto.keys import Passphrase
from widgets.form_dialog import FormDialog


async def fill_in(pilot, label, **values):
    pilot.app.action_vault_command(label)
    await until(pilot, lambda: isinstance(pilot.app.screen, FormDialog) and pilot.app.screen.focused)
    for name, value in values.items():
        pilot.app.screen.query_one(f"#{name}", Input).value = str(value)
    await pilot.press("enter")


async def told(pilot, words):
    """Then clears the notice, which covers the panel."""
    await until(pilot, lambda: any(words in note.message for note in pilot.app._notifications))
    pilot.app.clear_notifications()


async def test_sync_is_set_up_and_its_trouble_shows_everywhere_until_it_ends(vault, coder, tmp_path):
    coder.remember("The cache is warm")
    shared = tmp_path / "shared"
    async with running(vault, section="overview/vault", size=(80, 24)) as pilot:
        await see(pilot, "Sync     off")
        await fill_in(pilot, "Sync now", url=shared)
        await told(pilot, "lockleaf join")
        await see(pilot, "Sync     ✓ just now")
        assert list(shared.rglob("*.segment"))
        await pilot.app.workspace.action_open("audit")
        shutil.rmtree(shared)
        pilot.app.action_vault_command("Sync now")
        await see(pilot, "! sync")
        shared.mkdir()
        coder.do("sync")
        await until(pilot, lambda: "! sync" not in screen_text(pilot.app))
        await settle(pilot)


async def test_a_backup_shows_and_a_check_reports(vault, tmp_path):
    async with running(vault, section="overview/vault", size=(80, 24)) as pilot:
        await see(pilot, "Backup   none yet")
        await fill_in(pilot, "Back up", file=tmp_path / "mine.backup")
        await told(pilot, "verified")
        await see(pilot, "Backup   just now")
        assert (tmp_path / "mine.backup").exists()
        pilot.app.action_vault_command("Check and repair")
        await told(pilot, "The vault is sound")


async def test_the_passphrase_changes_only_given_the_current_one(vault):
    new = "a few other words"
    async with running(vault, section="overview") as pilot:
        for old, again, refusal in (("a guess", new, "wrong passphrase"), (PASSPHRASE, "slip", "differ")):
            await fill_in(pilot, "Change the passphrase", old=old, new=new, again=again)
            await see(pilot, refusal)
            await pilot.press("escape")
        await fill_in(pilot, "Change the passphrase", old=PASSPHRASE, new=new, again=new)
        await told(pilot, "is set")
    assert read_header(vault.home).open(Passphrase(new)).raw == vault.keyring.raw
