"""This replica's list of credentials to rotate. It holds no content: a stub is read from its memory."""

from collections.abc import Iterable
from textwrap import shorten

from vault.access.call import Call
from vault.access.handler import bind
from vault.errors import NotFound
from vault.model.display import counted
from vault.model.graph import Node
from vault.operations.base import Done, Nothing
from vault.operations.exposures import (
    DISMISS,
    LIST_EXPOSED,
    RELIST,
    Dismissed,
    DismissRequest,
    Exposure,
    Exposures,
    RelistRequest,
)
from vault.storage.database import Database

PROBLEM = "exposed credentials"
_PREFIX = "exposed:"
_ALL = f"FROM local WHERE name GLOB '{_PREFIX}*'"
_STUB_LENGTH = 300


def note_exposure(call: Call, old: Node, new: Node, kinds: Iterable[str]) -> None:
    """Lists `new` as exposed if `old`, which it replaces, was listed or showed these kinds of credential."""
    earlier, listed, found = drop_exposure(call.db, old.id), drop_exposure(call.db, new.id), set(kinds)
    known = [exposure for exposure in (earlier, listed) if exposure]
    if not (found or known):
        return
    exposure = Exposure(
        id=new.id,
        store=call.graph.label(call.graph.spaces[new.space]),
        kinds=sorted(found.union(*(exposure.kinds for exposure in known))),
        readable_since=min([old.created_at, *(exposure.readable_since for exposure in known)]),
        masked_at=call.now if found else known[0].masked_at,
    )
    call.db.set_local(_PREFIX + new.id, exposure.model_dump_json())
    if found:
        call.audit("exposed", new, rules=sorted(found))


def drop_exposure(db: Database, memory_id: str) -> Exposure | None:
    rows = db.column("DELETE FROM local WHERE name = ? RETURNING value", (_PREFIX + memory_id,))
    return Exposure.model_validate_json(rows[0]) if rows else None


def exposure_notice(db: Database) -> str | None:
    """The warning for `status`. It gives only a count, since `status` needs no passphrase."""
    if not (count := _count(db)):
        return None
    return (
        f"agents could read a credential in {counted(count, 'memory', 'memories')} before new rules masked "
        "it. A person should run `lockleaf exposed list`, and rotate each"
    )


def stored_exposures(db: Database) -> list[Exposure]:
    return [Exposure.model_validate_json(row) for row in db.column(f"SELECT value {_ALL}")]


def list_all(call: Call, request: Nothing) -> Exposures:
    exposures = stored_exposures(call.db)
    for exposure in exposures:
        # Not through `admit`: the credential of a forgotten memory needs rotating like any other.
        if node := call.graph.nodes.get(exposure.id):
            exposure.stub = shorten(node.text, _STUB_LENGTH, placeholder=" …")
            exposure.title, exposure.about = node.title, node.about
            if call.policy.level(node.read_level).audit_all_access:
                call.audit_later("read", node, level=node.read_level)
    return Exposures(exposures=sorted(exposures, key=lambda exposure: exposure.readable_since))


def dismiss(call: Call, request: DismissRequest) -> Dismissed:
    ids = list(dict.fromkeys(request.ids))
    for memory_id in ids:
        if drop_exposure(call.db, memory_id) is None:
            raise NotFound(f"{memory_id} is not in `lockleaf exposed list`, so nothing was dismissed")
        call.audit("exposure_dismissed", None, memory=memory_id)
    return Dismissed(dismissed=ids, left=_count(call.db))


def relist(call: Call, request: RelistRequest) -> Done:
    for exposure in request.exposures:
        call.db.set_local(_PREFIX + exposure.id, exposure.model_dump_json(exclude={"stub", "title", "about"}))
        call.audit("exposure_relisted", None, memory=exposure.id)
    return Done()


def _count(db: Database) -> int:
    return int(db.value(f"SELECT count(*) {_ALL}"))


HANDLERS = [bind(DISMISS, dismiss), bind(LIST_EXPOSED, list_all), bind(RELIST, relist)]
