"""A person's approval of one export. The request's id is its token."""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from vault.access.call import Call
from vault.errors import Denied
from vault.features.approvals.asking import ApprovalRequest, ask, claim_of
from vault.features.approvals.expiry import expire_requests
from vault.features.export.selection import Selection
from vault.features.runs.findings.fields import classification
from vault.model.graph import Space
from vault.operations.export import ExportOptions


def content_digest(selection: Selection) -> str:
    """A hash of the guarded nodes: an approval covers them as they were when it was asked for."""
    held = [(node.id, node.content_fields()) for node in selection.guarded]
    return sha256(repr(held).encode()).hexdigest()


def obtain_approval(
    call: Call, request: ExportOptions, spaces: Sequence[Space], selection: Selection, path: Path
) -> str | None:
    """The id of the approval that this export has used up, if it needs one."""
    if request.approval_token is None and (call.caller.is_reviewer or not selection.guarded):
        return None
    if not selection.guarded:
        raise _bad_token()
    home = next(space for space in spaces if space.id == selection.guarded[0].space)
    counts = Counter(classification(node.read_level) for node in selection.guarded)
    amount = " and ".join(f"{count} {name}" for name, count in counts.items())
    names = ", ".join(call.graph.label(space) for space in spaces)
    # The default name depends on which files exist, so only its folder is fixed.
    place = path if request.output_path or request.inline else path.parent
    question = ApprovalRequest(
        kind="export",
        subject=f"export:{home.id}",
        space=home.id,
        memory=None,
        title=f"Export {amount} node{'s' * (counts.total() > 1)} of {names} as {request.format}",
        reason=request.reason or "none given",
        matter=f"an export of {' and '.join(counts)} data",
        destination=f"{place}{' (overwriting)' if request.overwrite else ''}",
        terms=(request.format, content_digest(selection)),
    )
    ticket = _ticket_for(call, request.approval_token, question) if request.approval_token else None
    return ask(call, question, request.wait_seconds, lambda: None, ticket).approval


def _ticket_for(call: Call, token: str, question: ApprovalRequest) -> str:
    """The ticket of a token's request. Any connection may use it: it can only write the approved file."""
    with call.db.transaction():
        expire_requests(call)
    with call.db.transaction():
        entry = call.governance.approvals.entries.get(token)
    if entry is None or entry.claim != claim_of(call, question):
        raise _bad_token()
    return entry.ticket


def _bad_token() -> Denied:
    return Denied(
        "Access denied: approval_token is unknown, used or lapsed, or is for another agent, format, "
        "destination or content. Export without it to ask a person for a new one"
    )
