"""Memories that were archived, and exporting them."""

from collections.abc import Sequence
from pathlib import Path

from app.admin.archive_export import check_target, export_archive
from app.tui.actions import Action
from app.tui.section import Section
from app.tui.sections.retention.retained import LEVEL, RetainedList
from vault.crypto.header_file import read_header
from vault.crypto.keys import Passphrase
from vault.errors import Invalid
from vault.model.display import counted, printable
from vault.model.views import Retained
from vault.operations.retention import LIST_ARCHIVE, ArchiveRequest
from widgets.form_dialog import FormDialog, FormField, Values
from widgets.line_table import Column
from widgets.retention.memories import archive_columns


class Archive(RetainedList):
    NAME = "archive"
    TITLE = "Archive"
    SEARCH = "Search the archive, by whole words"
    ABOUT = "What went unused and is withheld from agents until you restore it, newest first."
    ACTIONS = (
        *RetainedList.ACTIONS,
        Action("Retention", "export", "o", "Export", "Copy the whole archive to an encrypted file"),
    )
    LACKS = frozenset({"undo"})

    def columns(self) -> Sequence[Column[Retained]]:
        return archive_columns(self.session.clock)

    def nothing(self) -> tuple[str, str]:
        advice = (
            "Sensitive and secret memories come here when they go unused, and wait for you to restore them."
        )
        return "The archive is empty", advice

    async def filter_fields(self) -> Sequence[FormField]:
        return [LEVEL]

    async def fetch(self, limit: int, cursor: str | None) -> tuple[Sequence[Retained], str | None]:
        page = await self.session.call(LIST_ARCHIVE, ArchiveRequest.parse(self.narrowing(limit, cursor)))
        return page.memories, page.next_cursor

    def action_export(self) -> None:
        self.app.push_screen(_export_form(self))


def _export_form(section: Section) -> FormDialog:
    """The form that exports the archive. It asks for the passphrase: the app lacks some of the keys."""
    reviewer = section.session.reviewer

    def export(values: Values) -> tuple[int, Path]:
        try:
            file = Path(values["file"]).expanduser().absolute()
        except RuntimeError:
            raise Invalid("file: no user has that home folder; give the whole path") from None
        check_target(reviewer.home, file, bool(values["overwrite"]), "Overwrite")
        keyring = read_header(reviewer.home).open(Passphrase(values["passphrase"]))
        return export_archive(reviewer, keyring, file), file

    async def submit(values: Values) -> None:
        count, file = await section.session.run(export, values)
        section.notify(
            printable(f"Exported {counted(count, 'memory', 'memories')} to {file}."), markup=False, timeout=10
        )

    entries = [
        FormField("file", "File", placeholder="old.archive", required=True, is_path=True),
        FormField("passphrase", "Passphrase", required=True, masked=True),
        FormField("overwrite", "Overwrite", choices={"": "no", "yes": "yes"}),
    ]
    note = (
        "An encrypted copy of every project's archive. `lockleaf archive read` opens it with this passphrase."
    )
    return FormDialog("Export the archive", entries, "Export", submit=submit, note=note)
