"""One use of a secret: the supervisor and its host first, then a person, then the request."""

from dataclasses import asdict
from functools import partial

from vault.access.call import Call
from vault.access.handler import bind
from vault.access.secret_names import find_secret
from vault.errors import Conflict, Denied, Unavailable, VaultError
from vault.features.approvals.asking import ask
from vault.features.approvals.reveal import as_allowed, check_supervisor
from vault.features.approvals.secret_value import check_stub, value_of
from vault.features.use_secret.new_credentials import without_credentials
from vault.features.use_secret.question import question_about
from vault.features.use_secret.request import HttpRequest, check_request
from vault.features.use_secret.sending import send
from vault.model.approvals import SecretContent
from vault.model.display import clipped
from vault.model.graph import Node
from vault.model.hosts import is_host_allowed
from vault.operations.use_secret import USE_SECRET, ServerReply, UseSecretRequest

_LONGEST_AUDITED_PATH = 500


def use_secret(call: Call, asked: UseSecretRequest) -> ServerReply:
    request = check_request(asked.url, asked.method, asked.headers, asked.body, asked.auth)
    with call.db.transaction():
        node = find_secret(call, asked.id)
        check_supervisor(call, node)
        _check_host(call, node, node.host, request)
        check_stub(node)

    def still_allowed() -> None:
        current = find_secret(call, asked.id)
        if current.id != node.id:
            raise Conflict("that secret was given a new value meanwhile, so nothing was sent; ask again")
        check_supervisor(call, current)

    # Also for a memory that the caller may read: the request leaves its sandbox.
    answer = ask(call, question_about(node, request, asked.reason), asked.wait_seconds, still_allowed)
    content = answer.content or node
    if isinstance(content, SecretContent):
        _check_host(call, node, content.host, request)
    reason = call.classifier.masked(asked.reason)
    details = _audited(call, request) | {"approval": answer.approval, "reason": reason}
    mask_new = partial(without_credentials, call.classifier, and_personal=call.gate.redacts)
    try:
        value = value_of(call, node.id, as_allowed(call, node, content))
        # Committed first, so that neither a lock nor a crash leaves a request unrecorded.
        with call.db.transaction():
            call.audit("use_started", node, **details)
        with call.background.not_serving():
            reply = send(request, value, mask_new, name=node.name or "secret")
    except VaultError as error:
        _record_end(call, "use_failed", node, details | {"status": None, "error": error.code})
        raise
    _record_end(call, "used", node, details | {"status": reply.status})
    call.gate.served[node.key] = node
    return ServerReply(**asdict(reply))


def _record_end(call: Call, event: str, node: Node, details: dict[str, object]) -> None:
    call.refresh()
    try:
        with call.db.transaction():
            call.audit(event, node, **details)
    except Unavailable as error:
        raise Unavailable(f"{error.message}. The request may have been carried out: check first") from None


def _check_host(call: Call, node: Node, bound: str | None, request: HttpRequest) -> None:
    if not is_host_allowed(bound, request.origin.authority, request.origin.port):
        call.audit_later("denied", node, by="supervisor", reason="another host", **_audited(call, request))
        raise Denied(
            f"Access denied: this secret is bound to {bound}, and goes to no other host. "
            "Only a person can change that, with `lockleaf secret set --host`"
        )


def _audited(call: Call, request: HttpRequest) -> dict[str, object]:
    """Without the query, headers and body, which are content."""
    path = call.classifier.masked(request.path.partition("?")[0])
    return {
        "method": request.method,
        "origin": call.classifier.masked(str(request.origin)),
        "path": clipped(path, _LONGEST_AUDITED_PATH),
    }


HANDLERS = [bind(USE_SECRET, use_secret)]
