"""The reviewer's commands that belong to no section. `VAULT_COMMANDS` puts them in the palette and help."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.widgets import Static

from app.admin.embedding_model import change_model, model_choice
from app.tui import backup_commands
from app.tui.actions import Action
from app.tui.command_line import typed_path
from app.tui.connect_client import connect_client
from app.tui.entry.next_steps import NextStepsScreen
from app.tui.session import Session
from app.tui.settings import LOCK_AFTER, minutes
from widgets.choice_dialog import ChoiceDialog
from widgets.form_dialog import FormDialog, FormField, Values

if TYPE_CHECKING:
    from app.tui.application import LockleafApp


@dataclass(frozen=True)
class VaultCommand:
    group: str
    label: str
    help: str
    start: Callable[["LockleafApp", Session], None]

    @property
    def action(self) -> Action:
        return Action(
            self.group, f"app.vault_command('{self.label}')", "", self.label, self.help, in_footer=False
        )


class _LockVaultDialog(ChoiceDialog[bool]):
    def __init__(self) -> None:
        super().__init__("Lock the vault?", "No", {"Lock it": True})

    def compose_body(self) -> ComposeResult:
        yield Static("Agents lose their memory until you unlock it. To lock only this window, press ctrl+l.")


def _lock_vault(app: "LockleafApp", _: Session) -> None:
    app.push_screen(_LockVaultDialog(), lambda is_sure: app.lock_vault() if is_sure else None)


def _connect(app: "LockleafApp", _: Session) -> None:
    if not app.HAS_PASSPHRASE:
        app.notify("This vault goes when the demo ends. For your own, run `lockleaf connect`.")
        return
    app.run_worker(connect_client(app, app.command_line), group="connect", exclusive=True)


def _set_up(app: "LockleafApp", session: Session) -> None:
    if not app.HAS_PASSPHRASE:
        app.notify("This vault goes when the demo ends. For your own, run `lockleaf`.")
        return
    app.push_screen(NextStepsScreen(app.command_line, lambda: nullcontext(session.reviewer)))


def _import(app: "LockleafApp", _: Session) -> None:
    async def submit(values: Values) -> None:
        path = typed_path(values["file"])
        project = typed_path(values["project"], folder=True) if values["project"] else None
        app.start_task("Import", partial(app.command_line.import_files, [path], project, values["graph"]))

    entries = [
        FormField("file", "File", placeholder="~/code/shop/CLAUDE.md", required=True, is_path=True),
        FormField(
            "project",
            "Project",
            str(app.command_line.project or ""),
            "Its folder; empty for global",
            is_path=True,
        ),
        FormField("graph", "Run graph", placeholder="Only for a SARIF report"),
    ]
    note = "Markdown such as CLAUDE.md, a memory server's file, or a SARIF report. Credentials are sealed."
    app.push_screen(FormDialog("Import a file", entries, "Import", submit=submit, note=note))


def _ingest(app: "LockleafApp", _: Session) -> None:
    async def submit(values: Values) -> None:
        folder = typed_path(values["folder"], folder=True)
        app.start_task("Ingest", partial(app.command_line.run, "ingest", ".", folder=folder))

    entries = [
        FormField(
            "folder",
            "Folder",
            str(app.command_line.project or ""),
            "~/code/shop",
            required=True,
            is_path=True,
        )
    ]
    note = "Stores what calls, imports and inherits what, in the project that the folder belongs to."
    app.push_screen(FormDialog("Ingest a folder", entries, "Ingest", submit=submit, note=note))


def _fetch_model(app: "LockleafApp", _: Session) -> None:
    app.start_task("Model download", partial(app.command_line.run, "model", "fetch"))


def _change_model(app: "LockleafApp", session: Session) -> None:
    async def submit(values: Values) -> None:
        chosen = model_choice(values["model"])

        def change() -> str:
            if change_model(session.reviewer, chosen, partial(app.command_line.run, "model", "fetch")):
                return f"Changing to {chosen} in the background."
            return f"The model is {chosen} already."

        app.start_task("Model change", change)

    entries = [
        FormField("model", "Model", placeholder="A Hugging Face name, a folder, or default", required=True)
    ]
    note = "Memories are embedded again in the background. Search uses the old model until that is done."
    app.push_screen(FormDialog("Change the model", entries, "Change", submit=submit, note=note))


def _set_idle_time(app: "LockleafApp", _: Session) -> None:
    async def submit(values: Values) -> None:
        chosen = minutes(values["minutes"])
        await app.remember(LOCK_AFTER, chosen)
        app.settings.lock_after_minutes = chosen

    entries = [FormField("minutes", "Minutes", f"{app.settings.lock_after_minutes:g}", required=True)]
    note = "This window locks when you have not touched it for so long. 0 is never."
    app.push_screen(FormDialog("Lock when idle", entries, submit=submit, note=note))


_vault = partial(VaultCommand, "Vault")

VAULT_COMMANDS = (
    _vault("Set up your agents", "Find clients, rule files and transcripts, and take them in", _set_up),
    _vault("Connect a client", "Connect a client, such as Claude Code or Codex", _connect),
    _vault("Import a file", "Import Markdown, a memory server's file or a SARIF report", _import),
    _vault("Ingest a folder", "Ingest a folder of code into the graph", _ingest),
    _vault("Fetch the model", "Fetch the search model, or mend a damaged copy", _fetch_model),
    _vault("Change the model", "Change the model that searches by meaning", _change_model),
    _vault("Sync now", "Sync with your other machines now", backup_commands.sync_now),
    _vault("Set up sync", "Set up sync through a folder or S3, or stop it", backup_commands.set_up_sync),
    _vault("Back up", "Back the vault up to one encrypted file", backup_commands.back_up),
    _vault("Check and repair", "Check for damage, and repair it", backup_commands.check_and_repair),
    _vault("Change the passphrase", "Change the passphrase", backup_commands.change_passphrase),
    _vault("Lock the vault", "Lock the vault, for agents too", _lock_vault),
    VaultCommand(
        "App", "Set the idle time", "Set how long this window stays unlocked when idle", _set_idle_time
    ),
)
