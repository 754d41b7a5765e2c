"""What a person is asked about a request, and what their answer covers."""

from hashlib import sha256

from vault.features.approvals.asking import ApprovalRequest
from vault.features.use_secret.request import HttpRequest
from vault.model.approvals import LOOPBACK_NOTICE, ShownRequest
from vault.model.graph import Node

_READING = ("GET", "HEAD")


def question_about(node: Node, request: HttpRequest, reason: str) -> ApprovalRequest:
    """Once covers this very request. A grant covers its origin, `auth` and methods."""
    methods = _READING if request.method in _READING else (request.method,)
    # Nothing is masked, since a mask could hide what is sent. It is kept only in memory.
    shown = ShownRequest(
        spelled_origin=request.origin.display,
        auth=request.auth,
        method=request.method,
        grant_methods=list(methods),
        path=request.path,
        headers=[f"{name}: {value}" for name, value in request.headers],
        body=request.body,
    )
    return ApprovalRequest(
        kind="use",
        subject=node.id,
        space=node.space,
        memory=node.id,
        title=node.text,
        reason=reason,
        matter=f"{node.level.upper()} memory access",
        terms=(str(request.origin), request.auth_header.lower(), request.auth_template, *methods),
        particulars=sha256(shown.model_dump_json().encode()).hexdigest(),
        origin=str(request.origin),
        request=shown,
        notices=(LOOPBACK_NOTICE,) if request.origin.is_loopback else (),
    )
