"""Which files an agent's export may take the place of. The keeper writes with the user's permissions."""

from hashlib import file_digest, sha256
from pathlib import Path

from vault.backup.file import SUFFIX as BACKUP_SUFFIX
from vault.backup.file import is_backup_of
from vault.call import Call
from vault.errors import Denied
from vault.formats.notebook import OPENING

_HEAD_BYTES = 256


def check_replaceable(call: Call, path: Path, suffix: str) -> None:
    if call.caller.is_reviewer:
        return
    if path.name.startswith("."):
        raise Denied("Access denied: output_path: only a person may export to a dotfile; name another")
    if path.exists() and not (_looks_like_an_export(call, path, suffix) or _is_as_exported(call, path)):
        raise Denied(
            "Access denied: overwrite: that file is not an earlier export, so only a person with the "
            "passphrase may replace it; name another"
        )


def note_export(call: Call, path: Path, text: str) -> None:
    with call.db.transaction(durable=False):
        call.db.set_local(_note_name(path), sha256(text.encode()).hexdigest())


def _is_as_exported(call: Call, path: Path) -> bool:
    with call.db.transaction(durable=False):
        digest = call.db.local(_note_name(path))
    with path.open("rb") as file:
        return digest is not None and digest == file_digest(file, "sha256").hexdigest()


def _looks_like_an_export(call: Call, path: Path, suffix: str) -> bool:
    """Settings, notes and other servers' stores have these suffixes too, so they are not enough."""
    if suffix == BACKUP_SUFFIX:
        return is_backup_of(path, call.engine.key)
    if path.suffix.lower() != suffix:
        return False
    if suffix not in (".json", ".jsonl", ".md") or path.is_relative_to(call.engine.home.exports):
        return True
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if suffix != ".json":
        return head.startswith(OPENING.encode())
    return b'"graph_id"' in head or (len(head) < _HEAD_BYTES and b"{" not in head and b"[" not in head)


def _note_name(path: Path) -> str:
    return f"exported.{sha256(bytes(path)).hexdigest()}"
