"""Reads transcripts, masks them, and sends each session to the keeper."""

from app.cli.import_report import FilePlaintext, Report
from app.cli.progress import progress_bar
from app.client.connection import Client
from vault.errors import Limit, Unavailable
from vault.formats.transcripts import Follower, Transcript
from vault.model.display import counted
from vault.operations.importing import Problem
from vault.operations.sessions import IMPORT_SESSION, ImportSession
from vault.text.detection import Detector


def import_transcripts(client: Client, transcripts: list[Transcript], report: Report, dry_run: bool) -> None:
    detector = Detector()
    with progress_bar("Sessions") as progress:
        for done, transcript in enumerate(transcripts):
            progress(done, len(transcripts))
            file = transcript.files[0]
            try:
                record = Follower(detector).read(transcript)
                stored = client.call(IMPORT_SESSION, ImportSession(record=record, dry_run=dry_run))
            except (Limit, Unavailable) as refusal:
                report.note_problems(file, [Problem(line=1, message=refusal.message)])
                continue
            report.sessions += stored.outcome in ("new", "changed")
            report.duplicates += stored.outcome == "known"
            if stored.outcome == "forgotten":
                report.warn(file, f"session {stored.id} was forgotten, so it was left out")
            if record.skipped_lines:
                report.warn(file, f"{counted(record.skipped_lines, 'line')} could not be read")
            report.plaintext += [
                FilePlaintext(file=leak.file, line=leak.line, kind=leak.kind) for leak in record.leaks
            ]
