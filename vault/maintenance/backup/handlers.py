"""The backup that someone asks for."""

from functools import partial
from pathlib import Path

from vault.access.call import Call
from vault.access.handler import Binding, bind
from vault.errors import Unavailable
from vault.features.export.destination import destination
from vault.maintenance.backup.schedule import Backups
from vault.model.backup import BACKUP_SUFFIX, Backup
from vault.operations.backup import BACKUP, BackupRequest
from vault.storage.reserve import room_to_audit

_UNRECORDED = "the last backup is whole, but not recorded: "


def backup(backups: Backups, call: Call, request: BackupRequest) -> Backup:
    name = f"lockleaf-{call.now:%Y-%m-%d}"
    path = destination(call, request.output_path, name, BACKUP_SUFFIX, request.overwrite)
    _make_folder(path.parent)
    with call.background.not_serving():
        made = backups.take(path, call.now, overwrite=request.overwrite)
    # The file is ciphertext, and on a full disk it matters more than its record.
    with call.background.reporting("backup record", _UNRECORDED), room_to_audit(call.services.home, call.db):
        backups.note(call, made)
    return made


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Unavailable(f"cannot make the folder {folder} ({error.strerror}); name another") from None


def handlers(backups: Backups) -> list[Binding]:
    return [bind(BACKUP, partial(backup, backups))]
