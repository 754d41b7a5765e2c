"""Finds the sessions that have changed since their marks were made, opening no file of any other."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from vault.access.services import Services
from vault.errors import Unavailable
from vault.features.capture.marks import UNKNOWN_LINES, Mark, Marks
from vault.features.sessions.storing import session_id
from vault.formats.transcripts import Transcript, sessions_in
from vault.formats.transcripts.client_files import files_of, is_inside
from vault.formats.transcripts.finding import is_shut
from vault.formats.transcripts.lines import opened, stamp_of

Stamp = tuple[int, int, int]


@dataclass
class Pending:
    transcript: Transcript
    mark: Mark
    """What it will be marked with, once it is read."""


class Survey:
    def __init__(self, services: Services, pause: Callable[[], None]) -> None:
        self._services = services
        self._pause = pause
        self.marks = Marks(services.db)
        self.pending: dict[str, Pending] = {}
        self.shut: set[Path] = set()
        """Folders that could not be listed when they were last met."""

    def look(self, client: str, folders: Sequence[Path], paths: set[Path] | None) -> None:
        """Brings `pending` up to date with what lies at these paths, or in all the folders."""
        self._drop_vanished(client, paths)
        marks = [*self.marks.all.values(), *(each.mark for each in self.pending.values())]
        marks = [mark for mark in marks if mark.client == client]
        known = {file: stamp for mark in marks for file, stamp in mark.files.items()}
        # A database's stamp misses what is only in its log, but each of its sessions has a stamp too.
        changed = {
            file: stamp
            for file, stamp in self._stamped(files_of(client, folders, paths))
            if file.suffix == ".db" or known.get(str(file)) != repr(stamp)
        }
        failures: dict[Path, str] = {}
        touched = sessions_in(self._pausing(changed), failures.__setitem__)
        threads = {name for each in touched for name in _threads(each)}
        related = {
            Path(file) for mark in marks if not threads.isdisjoint(mark.threads) for file in mark.files
        }
        stamps = dict(self._stamped(file for file in related if is_inside(file, folders))) | changed
        found = sessions_in(self._pausing(stamps), failures.__setitem__)
        for transcript in found:
            self._note_session(client, transcript, stamps)
        in_sessions = {file for transcript in found for file in transcript.files}
        self.marks.drop(self._file_key(file) for file in in_sessions)
        for file in changed.keys() - in_sessions:
            self._note_stray(client, file, changed[file], failures.get(file))
            self._pause()

    def _note_session(self, client: str, transcript: Transcript, stamps: dict[Path, Stamp]) -> None:
        key = session_id(self._services, transcript.client, transcript.source_id)
        if (old := self.marks.all.get(key)) is None or old.stamp != transcript.stamp:
            files = {str(file): repr(stamps[file]) for file in transcript.files}
            modified = max(_modified(stamps[file]) for file in transcript.files)
            mark = Mark(client, files, modified, transcript.stamp, _threads(transcript))
            self.pending[key] = Pending(transcript, mark)

    def _note_stray(self, client: str, file: Path, stamp: Stamp, failure: str | None) -> None:
        """A file in which no session was found. If it has a transcript's name, its format may be new."""
        mark = Mark(client, {str(file): repr(stamp)}, _modified(stamp), failure=failure)
        if ".jsonl" in file.suffixes and not failure:
            with suppress(OSError, Unavailable), opened(file) as stream:
                mark.unknown_lines = sum(1 for _ in islice(stream, UNKNOWN_LINES))
        if self.marks.all.get(key := self._file_key(file)) != mark:
            self.marks.put(key, mark)

    def _drop_vanished(self, client: str, paths: set[Path] | None) -> None:
        gone = ("",) if paths is None else tuple(str(path) for path in paths if not os.path.lexists(path))
        self.marks.drop(
            key
            for key, mark in self.marks.all.items()
            if gone
            and mark.client == client
            and any(file.startswith(gone) for file in mark.files)
            and not any(map(os.path.lexists, mark.files))
        )

    def _file_key(self, file: Path) -> str:
        return self._services.graph.ids.id_for("file", ascii(str(file)))

    def _stamped(self, files: Iterable[Path]) -> Iterator[tuple[Path, Stamp]]:
        for file in self._pausing(files):
            # False for one that has just gone, which the watcher will report, and for a loop of links.
            if os.path.isfile(file):  # noqa: PTH113 (never raises)
                with suppress(FileNotFoundError):
                    yield file, stamp_of(file)
            elif is_shut(file):
                self.shut.add(file)

    def _pausing(self, files: Iterable[Path]) -> Iterator[Path]:
        for file in files:
            self._pause()
            yield file


def _threads(transcript: Transcript) -> list[str]:
    return sorted({transcript.source_id, *(part.thread.id for part in transcript.parts)})


def _modified(stamp: Stamp) -> float:
    return stamp[2] / 1e9
