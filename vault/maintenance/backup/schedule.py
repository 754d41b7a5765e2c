"""The backups that the keeper takes by itself: on the policy's schedule, and before a migration."""

import os
import re
from datetime import datetime, timedelta
from pathlib import Path

from vault.access.call import Call
from vault.access.services import Services
from vault.background import describe_failure
from vault.crypto.keys import EverydayKey
from vault.errors import Unavailable
from vault.files import make_private_folder
from vault.home import Home
from vault.maintenance.backup.taking import PARTIAL, take_backup
from vault.model.backup import BACKUP_SUFFIX, Backup, BackupState
from vault.model.caller import KEEPER, Caller
from vault.model.events import Event, EventType
from vault.model.policy.backup import BackupRules
from vault.storage.database import Database

_LATEST = "backup:latest"
_ASKED_IN = "backup:project"
_SCHEDULED = "backup:scheduled"
_PROBLEM = "backup"
_RETRY = timedelta(minutes=5)
_KEPT_BEFORE_MIGRATIONS = 3


class BackupSeries:
    """Numbered files in a folder, so that a clock that jumps can't make the newest look old."""

    def __init__(self, folder: Path, prefix: str) -> None:
        self._folder = folder
        self._prefix = prefix
        self._name = re.compile(rf"{re.escape(prefix)}-(\d+)-\d{{8}}T\d{{6}}Z{re.escape(BACKUP_SUFFIX)}")

    def next_path(self, now: datetime) -> Path:
        number = max((number for number, _ in self._files()), default=0) + 1
        return self._folder / f"{self._prefix}-{number:04}-{now:%Y%m%dT%H%M%SZ}{BACKUP_SUFFIX}"

    def prune(self, keep: int) -> None:
        old = [path for _, path in self._files()[:-keep]]
        for path in (*old, *self._folder.glob(f".{self._prefix}-*{PARTIAL}")):
            path.unlink(missing_ok=True)

    def _files(self) -> list[tuple[int, Path]]:
        matches = ((self._name.fullmatch(path.name), path) for path in self._folder.iterdir())
        return sorted((int(match[1]), path) for match, path in matches if match)


def back_up_before_migration(db: Database, home: Home, key: EverydayKey, now: datetime) -> None:
    """Takes a backup into the vault's own folder. If this fails, nothing is migrated."""
    series = BackupSeries(home.backups, "before-migration")
    make_private_folder(home.backups)
    made = take_backup(db, home, key, series.next_path(now), now)
    series.prune(_KEPT_BEFORE_MIGRATIONS)
    with db.transaction():
        db.set_local(_LATEST, made.model_copy(update={"cause": "migration"}).model_dump_json())
        db.set_local(_ASKED_IN, None)


class Backups:
    def __init__(self, services: Services, key: EverydayKey) -> None:
        self._services = services
        self._key = key
        self._scheduled = self._stored(_SCHEDULED)
        self._failed: tuple[BackupRules, datetime] | None = None

    def start(self) -> None:
        self._services.background.start("backing up", self._step, idle_seconds=1)

    def state(self, caller: Caller) -> BackupState:
        """What `status` tells this caller of backups. Call it inside a transaction."""
        latest, asked_in = self._stored(_LATEST), self._services.db.local(_ASKED_IN)
        if latest and asked_in and not caller.is_reviewer and asked_in not in caller.project_ids:
            # Its folder may well be named after that project.
            latest.path = Path(latest.path).name
        return BackupState(
            latest=latest,
            folder=self._services.policy.backup.folder,
            failure=self._services.background.problems.get(_PROBLEM),
        )

    def take(self, path: Path, now: datetime, *, overwrite: bool = False) -> Backup:
        return take_backup(self._services.db, self._services.home, self._key, path, now, overwrite=overwrite)

    def note(self, call: Call, made: Backup) -> None:
        with call.db.transaction():
            call.db.set_local(_LATEST, made.model_dump_json())
            call.db.set_local(_ASKED_IN, call.caller.project_id)
            if made.cause == "schedule":
                call.db.set_local(_SCHEDULED, made.model_dump_json())
            call.audit("backed_up", None, cause=made.cause)
            call.publish(EventType.BACKED_UP, None)

    def _step(self) -> bool:
        rules, now = self._services.policy.backup, self._services.clock()
        problems = self._services.background.problems
        if self._failed and self._failed[0] == rules and _is_within(self._failed[1], now, _RETRY):
            return False
        self._failed = None
        try:
            if rules.folder is not None:
                self._take_if_due(rules, Path(os.path.expanduser(rules.folder)), now)  # noqa: PTH111
        except Exception as error:
            known, problems[_PROBLEM] = problems.get(_PROBLEM), describe_failure(error)
            if known is None:
                self._services.events.publish(Event(type=EventType.BACKED_UP, at=now))
        else:
            problems.pop(_PROBLEM, None)
        return False

    def _take_if_due(self, rules: BackupRules, folder: Path, now: datetime) -> None:
        services, last = self._services, self._scheduled
        interval = timedelta(hours=rules.interval_hours)
        if last and Path(last.path).parent == folder and _is_within(last.at, now, interval):
            return
        series = BackupSeries(folder, f"lockleaf-{services.graph.log.replica}")
        try:
            # Not its parents: they may be a disk that is not mounted, or another machine's.
            folder.mkdir(mode=0o700, exist_ok=True)
            path = series.next_path(now)
            self._failed = rules, now
            made = self.take(path, now)
            series.prune(rules.keep)
        except OSError as error:
            raise Unavailable(
                f"cannot use the folder {folder} on this machine ({error.strerror}); make or mount it, or "
                "change backup.folder in the policy"
            ) from None
        self._scheduled = made.model_copy(update={"cause": "schedule"})
        self.note(Call(services, KEEPER), self._scheduled)
        self._failed = None

    def _stored(self, name: str) -> Backup | None:
        stored = self._services.db.local(name)
        return Backup.model_validate_json(stored) if stored else None


def _is_within(start: datetime, now: datetime, span: timedelta) -> bool:
    """Not if the clock has gone back, which could otherwise put the next backup off for years."""
    return start <= now < start + span
