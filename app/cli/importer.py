"""Sends files to the keeper in batches, and adds up the replies."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from app.cli.import_report import Report
from app.cli.progress import progress_bar
from app.client.connection import Client
from vault import limits
from vault.errors import ApprovalPending
from vault.formats.source import Source
from vault.operations.base import Scoped
from vault.operations.importing import (
    BATCH_ENTRIES,
    IMPORT,
    MOST_COMPARED,
    SETTLE_IMPORT,
    EdgeEntry,
    Entry,
    ImportReply,
    ImportRequest,
    NodeEntry,
    Problem,
    SettleRequest,
)


@dataclass
class Importer:
    client: Client
    scope: Scoped
    report: Report
    dry_run: bool
    replace: bool
    _rehearsed: set[str] = field(default_factory=set)

    def run(self, sources: list[Source]) -> None:
        aliases = {alias: name for source in sources for alias, name in source.aliases.items()}
        sent = [(source, self._send(source, aliases)) for source in sources]
        # Only now is it known what has moved from one file to another.
        for source, whole in sent:
            if source.place and whole.held:
                elsewhere = [fact.id for _, other in sent for fact in other.added] if self.dry_run else []
                request = SettleRequest(
                    **dict(self.scope),
                    import_id=self.report.import_id,
                    file=source.place,
                    held=whole.held,
                    added=whole.added[:MOST_COMPARED],
                    elsewhere=elsewhere,
                    dry_run=self.dry_run,
                )
                try:
                    whole.superseded += self.client.call(SETTLE_IMPORT, request).retired
                except ApprovalPending as waiting:
                    self.report.warn(source.path, f"what has left it stays for now: {waiting.message}")
                self.report.note_retired(source.path, whole.superseded)

    def _send(self, source: Source, aliases: Mapping[str, str]) -> ImportReply:
        whole = ImportReply()
        left_out: Counter[str] = Counter()
        with progress_bar(source.path.name) as progress:
            for part in source.parts(aliases):
                for entries in _batches(part.entries, whole.problems):
                    request = ImportRequest(
                        location=self.scope.location or part.location,
                        context=self.scope.context or part.context,
                        import_id=self.report.import_id,
                        file=source.place,
                        source=source.id,
                        entries=entries,
                        secrets_seen=whole.secrets_seen,
                        ids={name: whole.ids[name] for name in _ids_in(entries) if name in whole.ids},
                        replace=self.replace,
                        dry_run=self.dry_run,
                    )
                    reply = self.client.call(IMPORT, request)
                    self._count(reply)
                    whole.secrets_seen = reply.secrets_seen
                    whole.ids |= reply.ids
                    whole.problems += reply.problems
                    whole.plaintext += reply.plaintext
                    whole.held += reply.held
                    whole.added += reply.added
                    whole.superseded += reply.superseded
                    whole.notes = list(dict.fromkeys([*whole.notes, *reply.notes]))
                    whole.unsure += reply.unsure
                    left_out.update(reply.left_out)
                    progress(source.bytes_read, source.size)
        self.report.note_problems(source.path, whole.problems)
        if not source.is_encrypted:
            self.report.note_plaintext(source.path, whole.plaintext, source.is_env)
        for warning in (
            *source.warnings,
            *whole.notes,
            *(f"left out {n} {reason}" for reason, n in left_out.items()),
        ):
            self.report.warn(source.path, warning)
        if whole.unsure:
            self.report.warn(
                source.path,
                f"it has changed since {', '.join(whole.unsure)} came from it. Secrets are never compared, "
                "so the old values were kept; import with --replace to store today's",
            )
        return whole

    def _count(self, reply: ImportReply) -> None:
        report = self.report
        report.imported += reply.imported
        report.duplicates += reply.duplicates
        report.sealed += reply.sealed
        # Each batch of a dry run is rolled back, so the keeper takes an earlier one's repeat for new.
        for key, kind in reply.would_add:
            if key in self._rehearsed and kind != "uncounted":
                report.imported -= 1
                report.duplicates += 1
                report.sealed -= kind == "sealed"
            self._rehearsed.add(key)


def _batches(items: Iterable[Entry | Problem], problems: list[Problem]) -> Iterator[list[Entry]]:
    """Adds what can't be read to `problems`."""
    batch: list[Entry] = []
    size = 0
    for item in items:
        if isinstance(item, Problem):
            problems.append(item)
            continue
        batch.append(item)
        size += len(item.model_dump_json())
        if len(batch) == BATCH_ENTRIES or size > limits.REQUEST_BYTES // 16:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _ids_in(entries: list[Entry]) -> Iterator[str]:
    for entry in entries:
        if isinstance(entry, EdgeEntry):
            yield from (entry.source, entry.target)
        elif isinstance(entry, NodeEntry):
            yield from entry.derived_from
