"""The archive, and the files that it is exported to."""

from pathlib import Path
from typing import Any

import click

from app.admin.archive_export import check_target, export_archive
from app.cli import countdowns, layout, prompts
from app.cli.commands.retention import ids_argument, print_overridden
from app.cli.options import PATH, command, group
from app.cli.session import Session
from vault.crypto.envelope import open_envelope
from vault.crypto.header import Header
from vault.crypto.keys import Keyring, Passphrase
from vault.crypto.recovery import RecoveryKey
from vault.errors import Denied, WrongPassphrase
from vault.formats.archive_file import ArchiveFile
from vault.model.archive import ArchivedMemory
from vault.model.display import counted
from vault.operations.retention import LIST_ARCHIVE, RESTORE, ArchiveRequest, RetainedPage, SomeMemories

archive = group(
    "archive",
    "Search, restore or export archived memories.",
    example="lockleaf archive list\nlockleaf archive restore ID",
)


@command("list", parent=archive, example='lockleaf archive list\nlockleaf archive list "staging database"')
@click.argument("words", metavar="[QUERY]", nargs=-1)
@countdowns.paging_options
def list_archived(session: Session, words: tuple[str, ...], limit: int | None, cursor: str | None) -> None:
    """List every project's archived memories, newest first, or those with all of the query's words."""
    query = " ".join(words).strip() or None

    def fetch(paging: dict[str, Any]) -> RetainedPage:
        return session.reviewer.call(LIST_ARCHIVE, ArchiveRequest.parse({"query": query, **paging}))

    nothing = "No archived memory matches." if query else "The archive is empty."
    countdowns.print_list(session, fetch, limit, cursor, nothing)


@command(parent=archive, example="lockleaf archive restore ID")
@ids_argument
def restore(session: Session, ids: tuple[str, ...]) -> None:
    """Give a memory back to agents, with a new countdown. A secret stays sealed."""
    request = SomeMemories.parse({"ids": ids})
    print_overridden(session, session.reviewer.call(RESTORE, request))


@command(parent=archive, example="lockleaf archive export old.archive")
@click.argument("file", type=PATH)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def export(session: Session, file: Path, force: bool) -> None:
    """Copy the archive to an encrypted file, which today's passphrase or the recovery key opens."""
    check_target(session.home, file, force, "--force")
    exported = export_archive(session.reviewer, session.keyring, file)
    count = counted(exported, "memory", "memories")
    session.print({"file": str(file), "exported": exported}, f"Exported {count} to {file}")


@command(
    parent=archive, example="lockleaf archive read old.archive\nlockleaf archive read old.archive --json"
)
@click.argument("file", type=PATH)
@click.option("--secrets", is_flag=True, help="Print secrets in full, and not as stubs.")
@click.option("--recovery-key-file", type=PATH, metavar="FILE", help="Open it with the recovery key.")
def read(session: Session, file: Path, secrets: bool, recovery_key_file: Path | None) -> None:
    """Print an exported archive. It needs the passphrase of that time, and no vault."""
    source = ArchiveFile(file)
    keyring = unwrap(source.header, session.passphrase_file, recovery_key_file)
    lines = [_shown(memory, keyring if secrets else None) for memory in source.open(keyring)]
    session.print(lines, lambda: "\n\n".join(map(_describe, lines)) or "That archive is empty.")


def unwrap(header: Header, passphrase_file: Path | None, recovery_key_file: Path | None) -> Keyring:
    if recovery_key_file:
        key = RecoveryKey.parse(prompts.first_line(recovery_key_file, "recovery key"))
        try:
            return header.recover(key)
        except Denied:
            raise Denied("that recovery key is not of the vault that this file came from") from None
    typed = prompts.read_or_ask(passphrase_file, "passphrase", "--passphrase-file")
    try:
        return header.open(Passphrase(typed))
    except WrongPassphrase:
        raise WrongPassphrase(
            "wrong passphrase. Give the one that the vault had at the export, or --recovery-key-file"
        ) from None


def _shown(memory: ArchivedMemory, keyring: Keyring | None) -> dict[str, Any]:
    shown = memory.model_dump(exclude={"envelope"}) | {"sealed": memory.envelope is not None}
    if keyring and memory.envelope:
        shown |= open_envelope(keyring.reviewer, memory.sealed_secret()).content_fields()
    return shown


def _describe(line: dict[str, Any]) -> str:
    names = ("id", "level", "place", "title", "about", "tags", "metadata", "author", "archived_at")
    facts = layout.fields({name.removesuffix("_at").capitalize(): line[name] for name in names})
    return f"{facts}\n{layout.quoted(line['text'])}"
