"""Writes a whole copy of the database under new keys. The vault stays on its old ones."""

from contextlib import closing
from datetime import datetime

from vault.crypto.keys import Keyring, Purpose
from vault.errors import Conflict, Unavailable
from vault.files import sync_folder
from vault.graph.audit_log import AuditLog
from vault.home import Home
from vault.maintenance.rekey.job import RekeyJob, RekeyResult
from vault.maintenance.rekey.resealing import Resealer
from vault.maintenance.sync.key_files import key_tag
from vault.maintenance.sync.ledger import EVERYTHING, GENERATION, Ledger, place_of, settle_identity
from vault.storage.database import Database
from vault.storage.key_switch import copy_path, journals_of
from vault.storage.migrations import STEPS, migrate


def write_copy(home: Home, job: RekeyJob, now: datetime) -> RekeyResult:
    """Writes the copy and reseals its secrets. The caller holds the keeper's lock."""
    old, new = Keyring(job.old_keyring).everyday, Keyring(job.new_keyring).everyday
    path = copy_path(home, job.new_public)
    with closing(Database(home.database, old.derive(Purpose.DATABASE))) as source:
        _require_current_format(source)
        with source.transaction():
            settle_identity(source, home, old)
            generation = _next_generation(home, source, job)
        with closing(Database(path, new.derive(Purpose.DATABASE))) as copy:
            source.copy_into(copy)
            with copy.transaction():
                # Otherwise the new file would be taken for a copied vault, and become another replica.
                copy.set_local("place", place_of(home, path))
                outcome = _convert(copy, job, generation, now)
    if journals_of(path)[0].exists():
        raise Unavailable(f"cannot finish writing {path}; free some disk space, then try again")
    sync_folder(home.root)
    return outcome


def _require_current_format(db: Database) -> None:
    with db.transaction():
        version = db.value("PRAGMA user_version")
    if 0 < version < len(STEPS):
        raise Unavailable("this vault has an earlier format; run `lockleaf unlock` once, then try again")
    migrate(db)


def _next_generation(home: Home, db: Database, job: RekeyJob) -> int:
    generation = Ledger(db).generation
    if (invitation := job.invitation) is None:
        return generation + 1
    if db.local("id_key") != invitation.id_key:
        raise Conflict(f"there is another vault in {home.root}; name an empty folder as LOCKLEAF_HOME")
    ours, theirs = (key_tag(Keyring(raw).everyday) for raw in (job.old_keyring, job.new_keyring))
    if (generation, ours) > (invitation.generation, theirs):
        raise Conflict(
            "this machine has the newer keys, and keeps them. Run `lockleaf sync URL` here, and "
            "`lockleaf join URL` on the others"
        )
    return invitation.generation


def _convert(db: Database, job: RekeyJob, generation: int, now: datetime) -> RekeyResult:
    resealer, ledger = Resealer(db, job), Ledger(db)
    resealer.reseal_secrets()
    outcome = RekeyResult(
        generation=generation,
        secrets=len(resealer.resealed),
        unopened=sorted(resealer.unopened),
        unverified=resealer.sign_warrants(),
    )
    db.set_local(GENERATION, generation)
    if job.invitation:
        ledger.move_to(job.invitation.destination)
    ledger.sent = EVERYTHING
    details = {
        **outcome.model_dump(),
        "joined": job.invitation is not None,
        "new_recovery_key": job.new_public.recovery != job.old_public.recovery,
    }
    AuditLog(db).append(now, "rekeyed", job.agent, None, None, details)
    return outcome
