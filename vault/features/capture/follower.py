"""Takes the clients' sessions in as their transcripts change, newest first, on a thread of its own."""

import os
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from vault.access.services import Services
from vault.background import Background, Interrupted, describe_failure
from vault.errors import Conflict, Limit, Unavailable
from vault.features.capture.marks import Mark, erase_mark
from vault.features.capture.open_leaks import note_leaks
from vault.features.capture.settings import CaptureSettings
from vault.features.capture.survey import Pending, Survey
from vault.features.capture.watcher import Watcher
from vault.features.sessions.storing import capture_session
from vault.formats import transcripts
from vault.formats.transcripts.client_files import has_subfolders, is_inside
from vault.formats.transcripts.finding import is_shut
from vault.left_out import is_left_out
from vault.model.caller import KEEPER
from vault.model.display import counted
from vault.model.events import Event, EventType
from vault.model.graph import Node
from vault.model.sessions import SessionRecord
from vault.operations.capture import CAPTURED_CLIENTS

NAME = "capture"
"""Its worker's, and the start of each of its problems'."""
HELD_UP = f"{NAME} is held up"

_WORK_SECONDS = 0.01
_HELD_UP_SECONDS = 15
_LONGEST_REST_SECONDS = 10
_LIVE_SECONDS = 900
_MOST_LIVE = 8
# Among turns that are understood, a client also writes lines of its own that mean nothing here.
_UNKNOWN_AMONG_KNOWN = 10


def pauses(background: Background) -> Callable[[], None]:
    """For a long read to call as often as it likes: it lets callers go first, and ends it at a lock."""
    last = time.monotonic()

    def pause() -> None:
        nonlocal last
        if time.monotonic() - last > _WORK_SECONDS:
            background.give_way(if_locking="the vault was locked before the transcripts were read")
            last = time.monotonic()

    return pause


class Follower:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._background = services.background
        self._pause = pauses(services.background)
        # What other threads hand over.
        self._news = threading.Condition()
        self._folders: dict[str, list[Path]] = {}
        self._changed: dict[str, set[Path] | None] = {}
        self._again: set[str] = set()
        self._is_reconsidering = self._is_looking = False
        self._watched: set[str] = set()
        # The rest is the worker's own.
        self._survey: Survey | None = None
        self._live: dict[str, transcripts.Follower] = {}
        self._live_rules: object = None
        self._resting: dict[str, float] = {}
        self._held_until = 0.0
        self._has_new_leaks = False
        self._announced: set[str] = set()

    @property
    def pending(self) -> int:
        """One at least while there are changes that it has yet to look at."""
        with self._news:
            if not self._folders:
                return 0
            return max(len(self._survey.pending) if self._survey else 0, self._has_news())

    def follow(self, patience_seconds: float = 0) -> None:
        """Takes up the stored settings, and waits so long for the backlog to be counted."""
        with self._services.db.reading():
            settings = CaptureSettings.load(self._services.db)
        with self._news:
            self._folders = settings.paths()
            self._changed = dict.fromkeys(self._folders)
            self._is_reconsidering = bool(self._watched or self._folders)
            if self._folders and not self._watched:
                self._background.start(NAME, self._step, idle_seconds=1)
            for client in self._folders.keys() - self._watched:
                self._watched.add(client)
                folders, changed = partial(self._folders_of, client), partial(self._note_change, client)
                name = f"{NAME} of {client}"
                Watcher(name, self._background, folders, changed, recursive=has_subfolders(client)).start()
            self._background.wake(NAME)
            self._news.wait_for(lambda: not self._has_news(), patience_seconds)

    def read_again(self, key: str) -> None:
        """In the transaction that brings a session back: its transcript may have more than the vault."""

        def hand_over() -> None:
            with self._news:
                self._again.add(key)
                self._changed = dict.fromkeys(self._folders)

        erase_mark(self._services.db, key)
        self._services.db.on_commit(hand_over)

    def watch(self, old: Node | None, new: Node | None) -> None:
        if old and new and new.head and old.hidden and not new.hidden:
            self.read_again(new.id)

    def _folders_of(self, client: str) -> list[Path]:
        return self._folders.get(client, [])

    def _has_news(self) -> bool:
        return bool(self._changed) or self._is_reconsidering or self._is_looking

    def _note_change(self, client: str, paths: set[Path] | None) -> None:
        with self._news:
            earlier = self._changed.get(client, set())
            self._changed[client] = None if paths is None or earlier is None else earlier | paths
        self._background.wake(NAME)

    def _step(self) -> bool:
        try:
            survey = self._survey = self._survey or Survey(self._services, self._pause)
            if self._has_news():
                self._look(survey)
            return self._take_next(survey)
        except Interrupted:
            return False

    def _look(self, survey: Survey) -> None:
        with self._news:
            changed, self._changed = self._changed, {}
            again, self._again = self._again, set()
            is_reconsidering, self._is_reconsidering = self._is_reconsidering, False
            folders, self._is_looking = self._folders, True
        try:
            if is_reconsidering:
                again |= self._reconsider(survey)
            survey.marks.drop(again)
            for client in changed.keys() & folders.keys():
                survey.look(client, folders[client], changed[client])
            self._report(survey)
        except BaseException:
            with self._news:
                self._changed = dict.fromkeys(self._folders)
                self._again |= again
            raise
        finally:
            with self._news:
                self._is_looking = False
                self._news.notify_all()

    def _reconsider(self, survey: Survey) -> set[str]:
        """Starts afresh under new settings. Returns the sessions whose marks no longer hold."""
        survey.pending.clear()
        self._live.clear()
        self._announced.clear()
        self._held_until = 0
        self._background.report(HELD_UP, None)
        settings = self._settings()
        return {
            key
            for key, mark in survey.marks.all.items()
            if mark.failure or (mark.excluded_folder and not settings.excludes(mark.excluded_folder))
        }

    def _take_next(self, survey: Survey) -> bool:
        start = time.monotonic()
        self._resting = {key: until for key, until in self._resting.items() if until > start}
        ready = survey.pending.keys() - self._resting.keys()
        if not ready or start < self._held_until:
            # A reader holds its session unmasked, so it goes soon after the session has.
            self._live = {
                key: each for key, each in self._live.items() if _is_live(survey.marks.all.get(key))
            }
            return False
        # OpenCode's sessions share one file, and their ids count down with time.
        key = min(ready, key=lambda key: (-(each := survey.pending[key]).mark.modified, each.mark.threads))
        pending, old = survey.pending[key], survey.marks.all.get(key)
        try:
            self._take(key, pending, old)
            self._keep(survey, key, pending.mark, old)
        except Conflict:
            self._resting[key] = time.monotonic() + 1
        except Interrupted:
            raise
        except (Limit, Unavailable) as error:
            self._held_until = time.monotonic() + _HELD_UP_SECONDS
            # Others get the next tries, in case the fault is this session's alone.
            self._resting[key] = self._held_until + _HELD_UP_SECONDS
            self._tell(HELD_UP, error.message)
        else:
            # So a long session that is under way takes a quarter of the time at most.
            self._resting[key] = (now := time.monotonic()) + min(3 * (now - start), _LONGEST_REST_SECONDS)
            self._background.report(HELD_UP, None)
            if len(survey.pending) == 1:
                self._report(survey, is_drained=True)
            del survey.pending[key]
        return True

    def _take(self, key: str, pending: Pending, old: Mark | None) -> None:
        """Reads and stores one session, and fills in its mark. Raises only what may pass by itself."""
        transcript, mark, home = pending.transcript, pending.mark, self._services.home
        mark.excluded_folder = old.excluded_folder if old else None
        mark.leaks = old.leaks if old else 0
        if mark.excluded_folder or is_left_out(home, transcript.source_id):
            return
        if all(part.thread.parent for part in transcript.parts):
            with self._services.db.reading():
                # Its own file is gone, and what its subagents left must not take its place.
                if self._services.graph.nodes.get(key):
                    return
        if (record := self._read(key, pending)) is None:
            return
        settings = self._settings()
        if mark.client not in settings.folders:
            raise Conflict("capture was turned off")
        if settings.excludes(record.folder):
            mark.excluded_folder = record.folder
        if mark.excluded_folder or any(
            is_left_out(home, n) for n in (record.source_id, record.forked_from) if n
        ):
            self._live.pop(key, None)
            return
        try:
            capture_session(self._services, record)
        except (Conflict, Limit, Unavailable):
            raise
        except Exception as error:
            mark.failure = f"cannot store {transcript.files[0]}: {describe_failure(error)}"
        if len(record.leaks) != mark.leaks:
            note_leaks(self._services, key, record.leaks)
        _note_yield(mark, old, record)

    def _read(self, key: str, pending: Pending) -> SessionRecord | None:
        transcript, mark, detector = pending.transcript, pending.mark, self._services.classifier.detector
        if detector is not self._live_rules:
            self._live, self._live_rules = {}, detector
        reader = self._live.pop(key, None) or transcripts.Follower(detector)
        if not all(is_inside(file, self._folders_of(mark.client)) for file in transcript.files):
            mark.stamp, mark.files = "", {}
            return None
        try:
            record = reader.read(transcript, self._pause)
        except Interrupted:
            raise
        except Exception as error:
            if all(map(os.path.lexists, transcript.files)):
                cause = describe_failure(error)
                file = transcript.files[0]
                mark.failure = cause if isinstance(error, Unavailable) else f"cannot read {file}: {cause}"
            else:
                # What is left of it, or has been moved, is found anew.
                mark.stamp, mark.files = "", {}
                self._note_change(mark.client, set(transcript.files))
            return None
        if _is_live(mark):
            self._live = dict([*self._live.items(), (key, reader)][-_MOST_LIVE:])
        return record

    def _keep(self, survey: Survey, key: str, mark: Mark, old: Mark | None) -> None:
        db = self._services.db
        if not mark.files:
            survey.marks.drop([key])
            return
        with db.transaction(durable=False):
            if (new_leaks := mark.leaks - (old.leaks if old else 0)) > 0:
                settings = CaptureSettings.load(db)
                self._has_new_leaks |= not settings.unseen_leaks
                settings.unseen_leaks += new_leaks
                settings.save(db)
            survey.marks.put(key, mark)

    def _report(self, survey: Survey, *, is_drained: bool = False) -> None:
        named = [folder for folders in self._folders.values() for folder in folders]
        survey.shut = {each for each in (*named, *survey.shut) if is_shut(each) and is_inside(each, named)}
        self._background.report(
            f"{NAME} can't list", f"{min(survey.shut)}; check its rights" if survey.shut else None
        )
        failures = [m.failure for m in survey.marks.all.values() if m.failure and m.client in self._folders]
        skipped = counted(len(failures), "transcript", "transcripts")
        self._background.report(f"{NAME} skips", f"{skipped}: {failures[0]}" if failures else None)
        if survey.pending and not is_drained:
            return
        for client in CAPTURED_CLIENTS:
            name = f"{NAME} gets nothing from {client}"
            if client in self._folders and survey.marks.has_stopped_yielding(client):
                self._tell(name, "its transcripts' format has probably changed. Upgrade Lockleaf")
            else:
                self._background.report(name, None)
        if self._has_new_leaks:
            self._has_new_leaks = False
            self._publish(EventType.LEAKS_FOUND)

    def _tell(self, name: str, problem: str) -> None:
        """Shows that capture has stopped, and announces it once."""
        self._background.report(name, problem)
        if name not in self._announced:
            self._announced.add(name)
            self._publish(EventType.CAPTURE_STOPPED)

    def _publish(self, kind: EventType) -> None:
        self._services.events.publish(Event(type=kind, at=self._services.clock(), agent=KEEPER.agent))

    def _settings(self) -> CaptureSettings:
        with self._services.db.reading():
            return CaptureSettings.load(self._services.db)


def _is_live(mark: Mark | None) -> bool:
    # A file's time is by the system's clock.
    return mark is not None and time.time() - mark.modified < _LIVE_SECONDS


def _note_yield(mark: Mark, old: Mark | None, record: SessionRecord) -> None:
    mark.leaks = len(record.leaks)
    mark.yielded = len(record.passages) + len(record.files_read) + len(record.files_changed)
    if old and old.yielded == mark.yielded:
        mark.yielded_at, mark.skipped_by_then = old.yielded_at, old.skipped_by_then
    elif mark.yielded:
        mark.yielded_at, mark.skipped_by_then = mark.modified, record.skipped_lines
    unknown = max(0, record.skipped_lines - mark.skipped_by_then)
    mark.unknown_lines = unknown // _UNKNOWN_AMONG_KNOWN if mark.yielded else unknown
