"""The backup that someone asks for."""

from pathlib import Path

from vault.backup.file import SUFFIX
from vault.backup.taking import take_backup
from vault.call import Call
from vault.errors import Unavailable
from vault.export.destination import destination
from vault.model.backup import Backup
from vault.operations.backup import BackupRequest
from vault.storage.reserve import room_to_audit

_PROBLEM = "backup record"


def backup(call: Call, request: BackupRequest) -> Backup:
    engine = call.engine
    name = f"lockleaf-{call.now:%Y-%m-%d}"
    path = destination(call, request.output_path, name, SUFFIX, request.overwrite)
    _make_folder(path.parent)
    with engine.background.not_serving():
        made = take_backup(engine.db, engine.home, engine.key, path, call.now, overwrite=request.overwrite)
    try:
        with room_to_audit(engine.home, engine.db):
            engine.backups.note(call, made)
    except Unavailable as error:
        # The file is ciphertext, and on a full disk it matters more than its record.
        engine.background.problems[_PROBLEM] = f"the last backup is whole, but not recorded: {error.message}"
    else:
        engine.background.problems.pop(_PROBLEM, None)
    return made


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Unavailable(f"cannot make the folder {folder} ({error.strerror}); name another") from None
