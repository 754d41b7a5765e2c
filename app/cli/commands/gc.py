"""Collecting garbage now, and reading the last report."""

import click

from app.cli import layout
from app.cli.options import command
from app.cli.session import Session
from vault.model.display import counted
from vault.operations.base import Nothing
from vault.operations.gc import GC, GC_LAST, GcReport, GcRequest


@command(example="lockleaf gc --dry-run\nlockleaf gc\nlockleaf gc --last")
@click.option("--dry-run", is_flag=True, help="Report what would be done, and change nothing.")
@click.option("--last", is_flag=True, help="Show the last report on the whole vault. Needs the passphrase.")
def gc(session: Session, dry_run: bool, last: bool) -> None:
    """Collect garbage now, and report what was done."""
    if dry_run and last:
        raise click.UsageError("Give --dry-run or --last, not both.")
    if last:
        reply = session.reviewer.call(GC_LAST, Nothing())
        past = _describe(reply.report) if reply.report else "The whole vault has not been collected yet."
        session.print(reply, f"{past}\nThe next collection is due at {layout.one_line(reply.next_at)}.")
    else:
        report = session.client.call(GC, GcRequest(dry_run=dry_run))
        session.print(report, _describe(report))


def _describe(report: GcReport) -> str:
    compacted = "yes" if report.dry_run else f"yes, freeing {report.freed_bytes / 2**20:,.1f} MB"
    facts = {
        "Expiry": report.expiry_words() or "nothing due",
        "Stale": f"{report.stale:,}",
        "Decayed": f"{report.decayed:,}",
        "Merged": f"{report.merged:,}",
        "Reflections": f"{report.reflections:,}, from {counted(report.consolidated, 'episode')}",
        "Compacted": compacted if report.compacted else "not needed",
    }
    lines = [
        "A dry run; nothing was changed."
        if report.dry_run
        else f"Collected at {layout.one_line(report.at)}.",
        layout.fields(facts),
    ]
    if report.merges:
        lines += ["", layout.table(["ID", "MERGED INTO"], [(m.id, m.into) for m in report.merges])]
        if not report.dry_run:
            lines.append("`lockleaf undo ID` separates a pair for good.")
    return "\n".join(lines)
