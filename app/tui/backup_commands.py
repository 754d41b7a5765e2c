"""The commands that keep the vault from being lost: sync, backup, check and the passphrase."""

from functools import partial
from typing import TYPE_CHECKING

from app.admin import control
from app.admin.sync_destination import destination_at, make_folder
from app.tui.background import in_thread
from app.tui.session import Session
from vault.crypto.header_file import read_header
from vault.crypto.keys import Passphrase
from vault.errors import Invalid, Unavailable
from vault.model.sync import Destination
from vault.operations.sync import SET_SYNC, SetSyncRequest
from widgets.form_dialog import FormDialog, FormField, Values

if TYPE_CHECKING:
    from app.tui.application import LockleafApp


def sync_now(app: "LockleafApp", session: Session) -> None:
    if session.sync_url is None:
        set_up_sync(app, session)
    else:
        app.start_task("Sync", partial(app.command_line.run, "sync"))


def set_up_sync(app: "LockleafApp", session: Session) -> None:
    def move_to(destination: Destination | None) -> str:
        state = session.reviewer.call(SET_SYNC, SetSyncRequest(destination=destination))
        if state.problems:
            raise Unavailable("\n".join(state.problems))
        if state.url is None:
            return "This vault does not sync."
        return f"This vault syncs with {state.url}. On each other machine, run `lockleaf join` with it."

    async def submit(values: Values) -> None:
        destination = destination_at(values["url"], app.command_line.home) if values["url"] else None
        if destination:
            await in_thread(make_folder, destination)
        app.start_task("Sync", partial(move_to, destination))

    entries = [FormField("url", "Where", session.sync_url or "", "~/Dropbox/lockleaf, or s3://bucket/prefix")]
    note = "A folder or bucket that your other machines reach. It sees only ciphertext. Empty turns sync off."
    if _is_yours(app):
        app.push_screen(FormDialog("Set up sync", entries, "Sync", submit=submit, note=note))


def back_up(app: "LockleafApp", _: Session) -> None:
    async def submit(values: Values) -> None:
        app.start_task("Backup", partial(app.command_line.run, "backup", "--", values["file"]))

    entries = [
        FormField(
            "file", "File", placeholder="~/Backups/lockleaf.backup, or a folder", required=True, is_path=True
        )
    ]
    note = "One encrypted file, which today's passphrase or the recovery key opens. It keeps what you purge."
    if _is_yours(app):
        app.push_screen(FormDialog("Back up", entries, "Back up", submit=submit, note=note))


def check_and_repair(app: "LockleafApp", _: Session) -> None:
    app.start_task("Check", partial(app.command_line.run, "check", "--repair"))


def change_passphrase(app: "LockleafApp", _: Session) -> None:
    home = app.command_line.home

    def change(old: Passphrase, new: Passphrase) -> None:
        control.set_passphrase(home, read_header(home).open(old), new)

    async def submit(values: Values) -> None:
        old, new, again = (Passphrase(values[name]) for name in ("old", "new", "again"))
        if new.raw != again.raw:
            raise Invalid("the two new passphrases differ; type them again")
        await in_thread(change, old, new)
        app.notify("The new passphrase is set.")

    labels = {"old": "Current", "new": "New", "again": "Again"}
    entries = [FormField(name, label, required=True, masked=True) for name, label in labels.items()]
    note = "Older backups and other machines keep theirs. If it has leaked, run `lockleaf rekey` instead."
    if _is_yours(app):
        app.push_screen(FormDialog("Change the passphrase", entries, "Change", submit=submit, note=note))


def _is_yours(app: "LockleafApp") -> bool:
    if not app.HAS_PASSPHRASE:
        app.notify("This vault has no passphrase, and goes when the demo ends. Do this in your own.")
    return app.HAS_PASSPHRASE
