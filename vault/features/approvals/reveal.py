"""Handing over a secret: the supervisor first, then a person."""

from collections.abc import Sequence

from vault.access.call import Call
from vault.access.secret_names import find_secret
from vault.errors import Invalid
from vault.features.approvals.asking import ApprovalRequest, ask
from vault.governance.classification.scan_result import redacted_mark
from vault.model.approvals import TRANSCRIPT_NOTICE, ApprovalKind, SealedSecret, SecretContent
from vault.model.graph import Content, Node
from vault.operations.approvals import Revealed, RevealRequest
from vault.operations.memory import OneMemory


def reveal(call: Call, request: RevealRequest) -> Revealed:
    with call.db.reading():
        memory_id = find_secret(call, request.id).id
    content = disclose(call, memory_id, request.reason, request.wait_seconds)
    shown = content.model_dump(include=Revealed.model_fields.keys() - {"id"})
    return Revealed(id=memory_id, **shown)


def disclose(
    call: Call, memory_id: str, reason: str, wait_seconds: float, command: Sequence[str] = ()
) -> Content:
    """All of a memory, once whoever must agree has agreed. Call it outside any transaction.

    An approval for a `command` covers that command only. For a secret, the result is a `SecretContent`.
    """

    def unless_refused() -> Node:
        node = call.gate.find(memory_id)
        check_supervisor(call, node)
        return node

    with call.db.transaction():
        node = unless_refused()
        if not node.sealed and call.gate.may_read(node):
            return call.gate.require(node)
    kind: ApprovalKind = "run" if command else "secret" if node.sealed else "sensitive"
    matter = f"{node.level.upper()} memory access"
    notices: tuple[str, ...] = () if command else (TRANSCRIPT_NOTICE,)
    if node.host:
        notices += (f"It is bound to {node.host}, but whoever gets the value can send it anywhere.",)
    question = ApprovalRequest(
        kind, node.id, node.space, node.id, node.text, reason, matter, tuple(command), notices=notices
    )
    answer = ask(call, question, wait_seconds, unless_refused)
    call.audit_later("disclosed", node, approval=answer.approval, reason=call.classifier.masked(reason))
    call.gate.served[node.key] = node
    return as_allowed(call, node, answer.content or node)


def check_supervisor(call: Call, node: Node) -> None:
    """Refuses what no person is to be asked for."""
    verdict = call.gate.verdict(node, unsealed=True)
    if verdict.effect == "deny":
        raise call.gate.refusal(node, verdict)


def as_allowed(call: Call, node: Node, content: Content) -> Content:
    """An approval does not lift the policy's `pii_redaction`."""
    classifier = call.classifier
    if not call.gate.redacts or not (found := classifier.scan(content)).has("personal"):
        return content
    call.audit_later("redacted", node, rule="pii_redaction")
    redacted = content.model_copy(update=found.replaced(redacted_mark, "personal").content_fields())
    if isinstance(redacted, SecretContent):
        # Masking moves what follows it.
        redacted.credentials = classifier.scan(redacted).credentials()
    return redacted


def envelope(call: Call, request: OneMemory) -> SealedSecret:
    node = call.gate.find(request.id)
    if node.envelope is None:
        raise Invalid("id: that memory is not sealed; `lockleaf show` gives all of it")
    call.audit("opened", node)
    return SealedSecret.of(node)
