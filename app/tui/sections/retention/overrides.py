"""Changing the countdowns of some memories. Each applies to those that were chosen when it began."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from app.admin.archive_export import check_target, export_archive
from app.tui.background import Job, if_confirmed
from app.tui.section import Section
from vault.crypto.header_file import read_header
from vault.crypto.keys import Passphrase
from vault.errors import Conflict, Invalid
from vault.model.display import counted, printable
from vault.model.views import Retained
from vault.operations.base import Operation
from vault.operations.memory import UNDO, OneOrMore
from vault.operations.retention import EXTEND, PIN, PURGE, RESTORE, UNPIN, ExtendRequest, SomeMemories
from widgets.form_dialog import FormDialog, FormField, Values
from widgets.retention.dialogs import DestroyDialog
from widgets.text import line

SET_ASIDE = ("archived", "forgotten")


class CountdownActions:
    def __init__(self, section: Section, memories: Sequence[Retained], done: Callable[[], None]) -> None:
        self._section = section
        self._memories = memories
        self._ids = [memory.id for memory in memories]
        self._amount = _amount(len(memories))
        self._done = done

    def extend(self) -> None:
        async def submit(values: Values) -> None:
            self._check_not_set_aside()
            given = {name: value for name, value in values.items() if value}
            await self._section.session.call(EXTEND, ExtendRequest.parse({"ids": self._ids, **given}))
            self._finish(f"Extended {self._amount}.")

        entries = [
            FormField("by", "By", placeholder="30d, 12h, 2w"),
            FormField("until", "Or until", placeholder="2030-01-31"),
        ]
        note = "With both left empty, each gets one more period of its level."
        self._section.app.push_screen(
            FormDialog(f"Extend {self._amount}", entries, "Extend", submit=submit, note=note)
        )

    def pin(self) -> None:
        async def pin() -> None:
            self._check_not_set_aside()
            are_pinned = all(memory.pinned for memory in self._memories)
            await (self._apply(UNPIN, "Unpinned") if are_pinned else self._apply(PIN, "Pinned"))

        Job(self._section, pin).start()

    def restore(self) -> None:
        async def restore() -> None:
            session = self._section.session
            archived = [memory.id for memory in self._memories if memory.state == "archived"]
            forgotten = [memory.id for memory in self._memories if memory.state == "forgotten"]
            if archived:
                await session.call(RESTORE, SomeMemories.parse({"ids": archived}))
            for memory in forgotten:
                await session.call(UNDO, OneOrMore(id=memory))
            self._finish(f"Restored {_amount(len(archived) + len(forgotten))}.")

        Job(self._section, restore).start()

    def purge(self) -> None:
        purge = if_confirmed(self._section, partial(self._apply, PURGE, "Purged"))
        warning = "A purge erases text, history and links for good. There is no undo."
        texts = [line(memory.text) for memory in self._memories]
        self._section.app.push_screen(DestroyDialog(f"Purge {self._amount}?", texts, warning, "Purge"), purge)

    async def _apply(self, operation: Operation[SomeMemories, Any], verb: str) -> None:
        await self._section.session.call(operation, SomeMemories.parse({"ids": self._ids}))
        self._finish(f"{verb} {self._amount}.")

    def _check_not_set_aside(self) -> None:
        if any(memory.state in SET_ASIDE for memory in self._memories):
            raise Conflict("some of these are archived or forgotten; restore them first, with r")

    def _finish(self, outcome: str) -> None:
        self._section.notify(outcome)
        self._done()


def archive_export_form(section: Section) -> FormDialog:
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
        section.notify(printable(f"Exported {_amount(count)} to {file}."), markup=False, timeout=10)

    entries = [
        FormField("file", "File", placeholder="old.archive", required=True),
        FormField("passphrase", "Passphrase", required=True, masked=True),
        FormField("overwrite", "Overwrite", choices={"": "no", "yes": "yes"}),
    ]
    note = (
        "An encrypted copy of every project's archive. `lockleaf archive read` opens it with this passphrase."
    )
    return FormDialog("Export the archive", entries, "Export", submit=submit, note=note)


def _amount(count: int) -> str:
    return counted(count, "memory", "memories")
