"""Follows one session's transcript, and gives it as a masked record."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from vault.errors import Unavailable
from vault.formats.transcripts.conversation import Conversation, Turn
from vault.formats.transcripts.events import MISSHAPEN, Answered, Line
from vault.formats.transcripts.finding import READERS, Part, Transcript
from vault.formats.transcripts.gemini_cli import GeminiCli
from vault.formats.transcripts.lines import Appended, Document
from vault.formats.transcripts.masking import Credentials, Found
from vault.formats.transcripts.opencode import OpenCode, Rows
from vault.formats.transcripts.paths import from_the_top
from vault.model.sessions import Leak, Passage, SessionRecord
from vault.text.detection import Detector
from vault.text.passage import beginning, split

_PASSAGE = 1000
_TITLE = 100
_SPILL_STEP = 1 << 22


class _Thread:
    """How far one part has been read, and what it held."""

    def __init__(self, part: Part) -> None:
        self.id, self.file = part.thread.id, part.file
        self.reader = READERS[part.client](part.file)
        self.conversation = Conversation(is_subagent=part.thread.parent is not None)
        self.source = _source(part)
        self.leaks: dict[str, Leak] = {}
        self.skipped = 0
        self._seen: set[int] = set()
        self._at = datetime.fromtimestamp(part.file.stat().st_mtime, UTC)

    def advance(self, credentials: Credentials, give_way: Callable[[], None]) -> None:
        for number, line in self.source.new(self.file):
            if line is None:
                self.skipped += 1
                continue
            secrets: list[str] = []
            try:
                self._at = _time(line) or self._at
                for event in self.reader.read(line):
                    secrets += self.conversation.take(event, self._at)
                    if isinstance(event, Answered):
                        for file in self.reader.spilled(event.output):
                            for text in self._search_spill(file, credentials, give_way):
                                secrets += self.conversation.take(replace(event, output=text), self._at)
            except MISSHAPEN:
                self.skipped += 1
            self._note(credentials.search(line, self._seen, give_way), number)
            for secret in secrets:
                self._note(credentials.add_secret(secret), number)
            give_way()

    def _search_spill(
        self, file: Path, credentials: Credentials, give_way: Callable[[], None]
    ) -> Iterator[str]:
        """Yields its text, a few megabytes at a time."""
        with file.open(encoding="utf-8", errors="replace") as stream:
            first = 1
            while text := stream.read(_SPILL_STEP) + stream.readline(_SPILL_STEP):
                for value, kind in credentials.search({"": text}, self._seen, give_way):
                    self._note([(value, kind)], first + text.count("\n", 0, text.find(value)), file)
                first += text.count("\n")
                yield text

    def _note(self, found: Iterable[Found], number: int, file: Path | None = None) -> None:
        for value, kind in found:
            if value not in self.leaks:
                name = bytes(file or self.file).decode(errors="replace")
                self.leaks[value] = Leak(kind=kind, file=name, line=number, at=self._at)


class Follower:
    """Keep one for each live session. It holds the session's credentials, so drop it when the vault locks."""

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._credentials = Credentials(detector)
        self._threads: dict[Part, _Thread] = {}
        self._known = 0

    def read(self, transcript: Transcript, give_way: Callable[[], None] = lambda: None) -> SessionRecord:
        """The whole session, for which only what is new is read. `give_way` may wait, or raise to stop."""
        earlier, self._threads = self._threads, {}
        for part in transcript.parts:
            try:
                thread = earlier.pop(part, None)
                if thread is None or thread.source.is_rewritten(part.file):
                    thread = _Thread(part)
                thread.advance(self._credentials, give_way)
            except OSError as error:
                raise Unavailable(
                    f"cannot read {error.filename or part.file} ({error.strerror}); check that it is there"
                ) from None
            # Only now, since one that was stopped within a line must start again.
            self._threads[part] = thread
        return self._record(transcript, list(self._threads.values()), give_way)

    def _record(
        self, transcript: Transcript, threads: list[_Thread], give_way: Callable[[], None]
    ) -> SessionRecord:
        if self._known != len(self._credentials):
            self._known = len(self._credentials)
            for turn in (turn for thread in threads for turn in thread.conversation.turns.values()):
                turn.passages = None
        turns = dict(_standing(threads))
        passages: list[Passage] = []
        for key, turn in turns.items():
            if turn.passages is None:
                turn.passages = self._passages(key, turn)
                give_way()
            passages += turn.passages
        own = [thread.reader for thread in threads if not thread.conversation.is_subagent]
        folder = _first(thread.reader.folder for thread in threads)
        branch, title = _first(reader.branch for reader in own), _first(reader.title for reader in own)
        parent = _first(reader.forked_from for reader in own)
        asked = _first(passage.text for passage in passages if passage.speaker == "person")
        title = (title and self._credentials.masked(title)) or asked or _first(p.text for p in passages) or ""
        uses = [turn.use for turn in turns.values() if not (turn.answer and turn.answer.failed)]
        return SessionRecord(
            client=transcript.client,
            source_id=transcript.source_id,
            forked_from=parent if parent and parent.isprintable() else None,
            folder=folder and self._credentials.masked(folder, hits=()),
            branch=branch and self._credentials.masked(branch),
            title=beginning(" ".join(title.split()), _TITLE),
            passages=passages,
            files_read=self._files((path for use in uses for path in use.read), folder),
            files_changed=self._files((path for use in uses for path in use.changed), folder),
            outside=any(thread.conversation.is_outside for thread in threads),
            given=sorted(
                found
                for found in set().union(*(thread.conversation.given for thread in threads))
                if self._credentials.masked(found, hits=()) == found
            ),
            heard=sorted(set().union(*(thread.conversation.heard for thread in threads))),
            leaks=[leak for thread in threads for leak in thread.leaks.values()],
            skipped_lines=sum(thread.skipped for thread in threads),
        )

    def _passages(self, key: str, turn: Turn) -> list[Passage]:
        if not turn.text:
            return []
        if turn.hits is None:
            turn.hits = self._detector.scan(turn.text)
        # Masked first, so that no cut hides a value from the search.
        text = self._credentials.masked(turn.text, turn.hits)
        if turn.speaker == "command":
            texts = [beginning(text, _PASSAGE) + "…" * (len(text) > _PASSAGE) + _outcome(turn)]
        else:
            texts = split(text, _PASSAGE)
        name = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:20]
        return [
            Passage(key=f"{name}.{place}", at=turn.at, speaker=turn.speaker, text=text)
            for place, text in enumerate(texts)
        ]

    def _files(self, paths: Iterable[str], folder: str | None) -> list[str]:
        names = from_the_top(dict.fromkeys(paths), folder)
        return list(dict.fromkeys(map(self._credentials.masked, names)))


def _source(part: Part) -> Appended | Document | Rows:
    if part.layout == "database":
        return Rows(part.thread.id)
    if part.layout == "document":
        return Document(OpenCode.lines_of if part.client == "opencode" else GeminiCli.lines_of)
    return Appended()


def _standing(threads: list[_Thread]) -> Iterator[tuple[str, Turn]]:
    """Oldest first. A subagent's work is withdrawn with the turn in which it was done."""
    withdrawn = set().union(
        *(thread.reader.withdrawn for thread in threads if not thread.conversation.is_subagent)
    )
    if any(not thread.conversation.is_subagent for thread in threads):
        started = set().union(*(thread.reader.started for thread in threads))
        threads = [thread for thread in threads if thread.id in started or not thread.reader.needs_starter]
    turns = [(key, turn, thread) for thread in threads for key, turn in thread.conversation.turns.items()]
    stands = True
    for key, turn, thread in sorted(turns, key=lambda item: item[1].at):
        if not thread.conversation.is_subagent:
            stands = key not in withdrawn
        if stands and key not in thread.reader.withdrawn:
            yield key, turn


def _outcome(turn: Turn) -> str:
    if turn.answer is None:
        return ""
    if turn.answer.exit_code:
        return f"\n→ failed (exit {turn.answer.exit_code})"
    return "\n→ failed" if turn.answer.failed else "\n→ ok"


def _time(line: Line) -> datetime | None:
    stamp = line.get("timestamp") or line.get("startTime")
    try:
        if isinstance(stamp, int | float):
            return datetime.fromtimestamp(stamp / 1000, UTC)
        at = datetime.fromisoformat(stamp or "")
        return at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
    except (ValueError, TypeError, OverflowError, OSError):
        return None


def _first(values: Iterable[object]) -> str | None:
    return next((value for value in values if value and isinstance(value, str)), None)
