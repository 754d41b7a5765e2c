"""The queue as each caller may see it."""

from pathlib import PurePath

from vault.access.call import Call
from vault.features.approvals.attendance import is_gone
from vault.governance.approval_queue import QueuedRequest
from vault.model.approvals import WITHHELD, Approval
from vault.model.programs import Program
from vault.operations.approvals import Approvals
from vault.operations.base import Nothing

_IN_ANOTHER_RUN = "(withheld: it is in another run; give --run-id or --passphrase-file)"


def list_pending(call: Call, request: Nothing) -> Approvals:
    return Approvals(approvals=[as_seen_by(call, entry) for entry in visible_requests(call)])


def visible_requests(call: Call) -> list[QueuedRequest]:
    return [
        entry
        for entry in call.governance.approvals.pending()
        if call.now < entry.approval.expires_at and (_may_enter(call, entry) or _is_of_project(call, entry))
    ]


def _may_enter(call: Call, entry: QueuedRequest) -> bool:
    return entry.space is None or call.gate.may_enter(call.graph.spaces[entry.space])


def _is_of_project(call: Call, entry: QueuedRequest) -> bool:
    """A person's terminal is in no agent's run, yet must show that the run waits for an answer."""
    space = call.graph.spaces[entry.space] if entry.space else None
    return space is not None and space.project in (call.caller.project_ids or [None])


def named_as_today(call: Call, entry: QueuedRequest) -> Approval:
    """The request with its project's present name, which may have changed since it was asked."""
    project = entry.claim.project
    return entry.approval.model_copy(update={"project": project and call.graph.directory.name(project)})


def _program(call: Call, entry: QueuedRequest) -> Program | None:
    """The project is only the asker's claim, so an agent is shown a folder only if it lies in its own."""
    if (program := entry.approval.program) is None:
        return None
    if entry.running_client is None:
        program = program.model_copy(update={"client": None})
    if call.caller.is_reviewer or program.folder is None:
        return program
    checkout = call.caller.checkout
    tops = filter(None, [checkout.path, checkout.worktree] if checkout else [])
    is_own = entry.claim.project in call.caller.project_ids and any(
        map(PurePath(program.folder).is_relative_to, tops)
    )
    return program if is_own else program.model_copy(update={"folder": WITHHELD})


def as_seen_by(call: Call, entry: QueuedRequest) -> Approval:
    """The request, less what it says of another project or of what an agent may not read."""
    approval = named_as_today(call, entry).model_copy(
        update={"gone": is_gone(call, entry), "program": _program(call, entry)}
    )
    node = call.graph.nodes.get(approval.memory) if approval.memory else None
    if call.caller.is_reviewer:
        # Looked up each time, so that no copy of the memory outlives its purge.
        is_target = approval.kind == "write"
        return approval.model_copy(update={"title": node.text}) if node and is_target else approval
    if entry.ticket != call.caller.ticket:
        # It is not masked, and any agent can claim the asker's name.
        approval = approval.model_copy(update={"request": None})
    purpose: dict[str, object] = {
        "reason": WITHHELD,
        "command": [],
        "origin": approval.origin and WITHHELD,
        "notices": [],
    }
    if not _may_enter(call, entry):
        unsaid = purpose | {"title": _IN_ANOTHER_RUN, "memory": None}
        return approval.model_copy(update=unsaid | {"destination": approval.destination and WITHHELD})
    is_near = entry.claim.project in (None, *call.caller.project_ids)
    if approval.kind == "export":
        is_own = is_near and entry.claim.agent == call.caller.agent
        hidden = dict.fromkeys(
            ("reason", "destination", *(() if is_near else ("title", "project"))), WITHHELD
        )
        return approval if is_own else approval.model_copy(update=hidden)
    admitted = call.gate.admit([node], as_use=False) if node and approval.kind != "write" else []
    shown: dict[str, object] = {"title": admitted[0].text if admitted else WITHHELD}
    may_have = node and admitted and call.gate.verdict(node, unsealed=True).effect != "deny"
    if not (is_near and (may_have or approval.kind == "write")):
        shown |= purpose
    if not is_near:
        shown["project"] = WITHHELD
    return approval.model_copy(update=shown)
