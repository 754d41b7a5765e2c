"""Where capture met credentials that the person has yet to see to. No value is kept, nor its hash."""

from vault.access.call import Call
from vault.access.scope import own_stores
from vault.access.services import Services
from vault.errors import NotFound
from vault.features.capture.settings import CaptureSettings
from vault.governance.classification.paths import masked_paths
from vault.model.sessions import Leak
from vault.operations.base import Done, Scoped
from vault.operations.inbox import DismissLeaksRequest, OpenLeak, OpenLeaks

_OPEN, _DISMISSED = "leak:", "dismissed_leak:"
_ALL = f"FROM local WHERE name GLOB '{_OPEN}*'"
_MOST_LISTED = 200


def note_leaks(services: Services, session_id: str, leaks: list[Leak]) -> None:
    db = services.db
    with db.transaction(durable=False):
        for leak in leaks:
            file = masked_paths(services.classifier, leak.file.encode(errors="replace").decode())
            leak_id = services.graph.ids.id_for("leak", session_id, file, leak.line, leak.kind)
            if not (db.local(_DISMISSED + leak_id) or db.local(_OPEN + leak_id)):
                found = OpenLeak(**dict(leak) | {"file": file}, id=leak_id, session=session_id)
                db.set_local(_OPEN + leak_id, found.model_dump_json())


def list_leaks(call: Call, request: Scoped) -> OpenLeaks:
    rows = call.db.column(f"SELECT value {_ALL} ORDER BY value ->> 'at' DESC LIMIT ?", (_MOST_LISTED,))
    leaks = [OpenLeak.model_validate_json(row) for row in rows]
    # An earlier release only counted them.
    total = max(call.db.value(f"SELECT count(*) {_ALL}"), CaptureSettings.load(call.db).unseen_leaks)
    if request.space:
        projects = call.graph.directory.members(*(s.project for s in own_stores(call, request) if s.project))
        sessions = call.graph.nodes.by_ids(leak.session for leak in leaks)
        ours = {node.id for node in sessions if call.graph.spaces[node.space].project in projects}
        leaks = [leak for leak in leaks if leak.session in ours]
    return OpenLeaks(leaks=leaks, left=total - len(rows))


def dismiss_leaks(call: Call, request: DismissLeaksRequest) -> Done:
    ids = set(request.ids)
    here, there = (_OPEN, _DISMISSED) if request.dismissed else (_DISMISSED, _OPEN)
    for leak_id in ids:
        if not (
            rows := call.db.column("DELETE FROM local WHERE name = ? RETURNING value", (here + leak_id,))
        ):
            raise NotFound("one of those credentials is no longer listed, so nothing was changed")
        call.db.set_local(there + leak_id, rows[0])
    settings = CaptureSettings.load(call.db)
    settings.unseen_leaks = max(settings.unseen_leaks + (-len(ids) if request.dismissed else len(ids)), 0)
    settings.save(call.db)
    call.audit("leaks_dismissed" if request.dismissed else "leaks_reopened", None, count=len(ids))
    return Done()
