"""Backing the vault up, putting a backup back, and checking for damage."""

from pathlib import Path

import click

from app.admin import control, restoring
from app.cli import layout, prompts, streams
from app.cli.commands.creating import new_passphrase
from app.cli.commands.model import fetch_or_warn
from app.cli.options import PATH, command
from app.cli.session import Session
from vault.crypto.header import Header
from vault.crypto.keys import Keyring, Passphrase
from vault.crypto.recovery import RecoveryKey
from vault.errors import Denied, Locked
from vault.maintenance.check.files import file_problems
from vault.model.backup import CheckProblem, CheckReport
from vault.operations.backup import BACKUP, CHECK, BackupRequest, CheckRequest


@command(example="lockleaf backup ~/Backups/lockleaf.backup")
@click.argument("file")
@click.option("--force", "--overwrite", "overwrite", is_flag=True, help="Replace FILE if it exists.")
def backup(session: Session, file: str, overwrite: bool) -> None:
    """Write the whole vault to one encrypted file, and verify it.

    Agents can go on writing meanwhile. The file opens with today's passphrase or the recovery key, and keeps
    whatever is purged later.
    """
    made = session.client.call(BACKUP, BackupRequest(output_path=file, overwrite=overwrite))
    session.print(
        made, f"Wrote and verified {layout.one_line(made.path)} ({made.size_bytes / 2**20:,.1f} MB)."
    )


@command(example="lockleaf restore lockleaf.backup\nlockleaf restore lockleaf.backup --recovery-key --force")
@click.argument("file", type=PATH)
@click.option("--force", "--overwrite", "replace", is_flag=True, help="Move the vault that is there aside.")
@click.option("--recovery-key", "recovering", is_flag=True, help="Ask for the recovery key instead.")
@click.option("--recovery-key-file", type=PATH, metavar="FILE", help="Its first line is the recovery key.")
@click.option("--new-passphrase-file", type=PATH, metavar="FILE", help="Its first line is a new passphrase.")
def restore(
    session: Session,
    file: Path,
    replace: bool,
    recovering: bool,
    recovery_key_file: Path | None,
    new_passphrase_file: Path | None,
) -> None:
    """Make the vault from a backup, and unlock it.

    It takes the passphrase of the day of the backup, or the recovery key.
    """
    recovering = recovering or recovery_key_file is not None
    with restoring.open_backup(file) as reader:
        restoring.refuse_to_overwrite(session.home, replace)
        header = reader.header
        keyring = _recover(header, recovery_key_file) if recovering else _open(session, header)
        if new_passphrase_file or (recovering and not recovery_key_file):
            passphrase = new_passphrase(new_passphrase_file, "--new-passphrase-file")
            control.check_new_passphrase(passphrase)
            header = Header.wrapping(keyring, passphrase, header.public.recovery)
        elif recovering:
            streams.tell("It keeps the backup's passphrase. If that is lost, run `lockleaf recover`.")
        fetch_or_warn()
        done = restoring.restore(
            session.home, reader, header, keyring.everyday, streams.warn, replace=replace
        )
    lines = [f"Restored the backup of {done.backup_at:%Y-%m-%d %H:%M} UTC to {done.home}, and unlocked it."]
    if done.replaced:
        lines.append(f"The vault that was there is now in {done.replaced}. Delete it when you are sure.")
    session.print(done, "\n".join(lines))


def _open(session: Session, header: Header) -> Keyring:
    typed = prompts.read_or_ask(session.passphrase_file, "passphrase", "--passphrase-file")
    try:
        return header.open(Passphrase(typed))
    except Denied:
        raise Denied(
            "wrong passphrase. Give the one of the day of the backup, or use --recovery-key"
        ) from None


def _recover(header: Header, file: Path | None) -> Keyring:
    typed = prompts.read_or_ask(file, "recovery key", "--recovery-key-file")
    try:
        return header.recover(RecoveryKey.parse(typed))
    except Denied:
        raise Denied("that recovery key belongs to another vault than this backup's") from None


@command(example="lockleaf check\nlockleaf check --repair")
@click.option("--repair", is_flag=True, help="Rebuild what is derived from the change log.")
def check(session: Session, repair: bool) -> None:
    """Look for damage: pages, the database, the log against the state, indexes and the audit chain.

    It exits with 1 if any remains.
    """
    try:
        report = session.client.call(CHECK, CheckRequest(repair=repair))
    except Locked:
        if not (problems := file_problems(session.home)):
            raise Locked(
                "the vault is locked, so only its header could be checked. A person must run `lockleaf "
                "unlock`; if that reports damage, `lockleaf restore FILE --force` puts a backup back"
            ) from None
        streams.tell("The vault is locked, so only its files were looked at.")
        report = CheckReport(ok=False, checked=["header"], problems=problems)
    session.print(report, _describe(report, repair))
    if not report.ok:
        session.fail()


def _describe(report: CheckReport, has_repaired: bool) -> str:
    lines = [f"repaired: {_line(problem)}" for problem in report.repaired]
    lines += [f"damaged: {_line(problem)}" for problem in report.problems]
    if report.ok:
        lines.append(f"The vault is sound. Checked: {', '.join(report.checked)}.")
    elif not has_repaired and all(problem.repairable for problem in report.problems):
        lines.append("`lockleaf check --repair` mends this, in an unlocked vault.")
    else:
        lines.append("`lockleaf restore FILE --force` puts a backup back, and keeps this vault aside.")
    return "\n".join(lines)


def _line(problem: CheckProblem) -> str:
    figures = ", ".join(problem.ids) if problem.count == len(problem.ids) else f"{problem.count:,}"
    return f"{problem.part}: {problem.message}" + (f" ({figures})" if figures != "1" else "")
