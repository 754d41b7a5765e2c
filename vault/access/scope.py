"""Turns a request's `location` and `context` into spaces, and guards writes to the global store."""

from typing import TYPE_CHECKING

from vault.errors import Denied, Invalid, NotFound
from vault.governance.approval_queue import global_writes_by
from vault.model.graph import DEFAULT_CONTEXT, Space
from vault.model.vocabulary import Location
from vault.operations.base import Scoped

if TYPE_CHECKING:
    from vault.access.call import Call


class WriteNeedsApproval(Exception):
    """Unwinds the call, so that dispatch can hold it whole. No `VaultError`, which a handler might catch."""

    def __init__(self, store: str, memory: str | None, rule: str | None = None) -> None:
        self.store = store
        self.memory = memory
        self.rule = rule
        """The text of the confirmed rule that it would change, if that is why it waits."""


def stores_to_read(call: "Call", scope: Scoped) -> list[Space]:
    """Every store that the caller can enter, unless the request narrows that."""
    if scope.space is not None:
        return [_store_by_id(call, scope.space)]
    _require_project_if_named(call, scope)
    projects = [None] if scope.location is Location.GLOBAL else list(call.caller.project_ids)
    return [
        space
        for space in call.gate.spaces()
        if space.kind == "store"
        and scope.context in (None, space.name)
        and (scope.location is None or space.project in projects)
    ]


def own_stores(call: "Call", scope: Scoped) -> list[Space]:
    """Like `stores_to_read`, without those of linked projects."""
    return [space for space in stores_to_read(call, scope) if not call.gate.is_linked(space)]


def stores_written_to(call: "Call", scope: Scoped) -> list[Space]:
    """Where a write with this scope goes, or went before two projects were found to be one. None is made."""
    usual = Location.PROJECT if call.caller.project_id else Location.GLOBAL
    narrowed = {"location": scope.location or usual, "context": scope.context or DEFAULT_CONTEXT}
    return own_stores(call, scope.model_copy(update=narrowed))


def store_to_write(call: "Call", scope: Scoped) -> Space:
    """The project's default context, unless the request names another store. It is made on first use."""
    space = _found_or_made(call, scope)
    check_write(call, space)
    return space


def check_write(call: "Call", space: Space, memory: str | None = None) -> None:
    """Applies links and `global_writes`. Call it before a change is committed; `memory` is its target."""
    call.gate.check_writable(space)
    caller, effect, queue = call.caller, call.policy.global_writes, call.governance.approvals
    if effect == "allow" or space.project is not None or caller.project_id is None or caller.is_reviewer:
        return
    if effect == "deny":
        reason = "the policy denies writes to the global store from inside a project"
        call.audit_later("denied", None, memory=memory, by="supervisor", reason=reason)
        raise Denied(f"Access denied: {reason}; write to the project's store instead")
    is_granted = queue.granted(global_writes_by(caller.agent, caller.project_id), call.now, caller)
    if not is_granted and queue.released is not caller:
        raise WriteNeedsApproval(call.graph.label(space), memory)


def _found_or_made(call: "Call", scope: Scoped) -> Space:
    if scope.space is not None:
        return _store_by_id(call, scope.space)
    _require_project_if_named(call, scope)
    graph = call.graph
    project = None if scope.location is Location.GLOBAL else call.caller.project_id
    context = scope.context or DEFAULT_CONTEXT
    space_id = graph.ids.id_for("store", project, context)
    if space := graph.spaces.get(space_id):
        return space
    call.require_plain(context=context)
    space = Space(id=space_id, project=project, name=context, created_at=call.now, creator=call.caller.agent)
    return graph.spaces.add(call.author, space_id, space)


def _store_by_id(call: "Call", space_id: str) -> Space:
    space = call.graph.spaces.get(space_id)
    if space is None or space.kind != "store" or not call.gate.may_enter(space):
        raise NotFound("space: no store has that id here; use location and context instead")
    return space


def _require_project_if_named(call: "Call", scope: Scoped) -> None:
    if scope.location is Location.PROJECT and call.caller.project_id is None:
        raise Invalid(
            "location: no project was found. Work inside a git repository or a folder with a .lockleaf "
            "folder, pass --project, or use location global"
        )
