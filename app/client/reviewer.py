"""A connection as the reviewer. The keys stay in this process: envelopes are opened here or nowhere."""

from datetime import timedelta
from functools import partial
from typing import Any

from app.client import wire
from app.client.connection import Client
from vault.crypto.envelope import open_envelope
from vault.crypto.keys import Purpose, ReviewerKeys
from vault.crypto.signatures import sign, warrant_statement
from vault.errors import Locked, Rejected, VaultError
from vault.governance.policy.edits import edits_between
from vault.governance.policy.proposal import proposed
from vault.home import Home
from vault.model.approvals import Approval, SealedSecret, SecretContent, VerifiedSecret
from vault.model.caller import Identity
from vault.model.policy import Policy
from vault.model.project_names import without_tag
from vault.model.vocabulary import Level
from vault.operations.approvals import APPROVAL_CASE, APPROVE, ENVELOPE, Approved, ApproveRequest, OneApproval
from vault.operations.base import Nothing, Operation, ReplyT, RequestT
from vault.operations.by_name import with_ids
from vault.operations.memory import REMEMBER, SHOW, OneMemory
from vault.operations.policy import (
    RECLASSIFY,
    SET_POLICY,
    SHOW_POLICY,
    Reclassified,
    ReclassifyRequest,
    SetPolicyRequest,
)
from vault.operations.rules import CONFIRM_RULES
from vault.operations.secrets import RESOLVE, ResolveRequest


class Reviewer(Client):
    def __init__(self, home: Home, identity: Identity, keys: ReviewerKeys) -> None:
        super().__init__(home, identity)
        self._held_keys: ReviewerKeys | None = keys
        try:
            answer = sign(keys, Purpose.CHALLENGE, self._challenge.encode())
            self.exchange({"op": wire.PROVE, "signature": answer.hex()})
        except VaultError:
            self.close()
            raise

    @property
    def _keys(self) -> ReviewerKeys:
        if (keys := self._held_keys) is None:
            raise Locked("the window was locked before this was done; do it again")
        return keys

    def drop_keys(self) -> None:
        """Forgets the keys: it can sign and open nothing. A subscription goes on; events hold no content."""
        self._held_keys = None

    def call_raw(self, operation: Operation[Any, Any], arguments: Any) -> Any:
        if operation is SET_POLICY:
            arguments = {**arguments, "edits": self._policy_edits(arguments)}
        if operation.reviewer_only and operation.by_name:
            resolve = partial(self._resolve, forgotten=operation.by_name == "forgotten")
            arguments = {**arguments, **with_ids(operation, operation.request.parse(arguments), resolve)}
        message = {"op": operation.name, "args": arguments}
        if operation.reviewer_only:
            statement = warrant_statement(operation.name, arguments, self._challenge)
            message["signature"] = sign(self._keys, Purpose.WARRANT, statement).hex()
        reply = self.exchange(message)
        # A replica trusts a confirmation only if its signature names the rule, whose id is known only now.
        if operation in (APPROVE, REMEMBER) and (ids := reply.pop("to_confirm", None)):
            self.call_raw(CONFIRM_RULES, {"ids": ids})
        return reply

    def call_aside(self, operation: Operation[RequestT, ReplyT], request: RequestT) -> ReplyT:
        """Calls on a connection of its own, so that a slow call doesn't hold up this one's."""
        with Reviewer(self.home, self.identity, self._keys) as aside:
            return aside.call(operation, request)

    def examine(self, approval_id: str) -> tuple[Approval, VerifiedSecret | None]:
        """A request, with what its envelope proves. Raises `Rejected` for a swapped envelope."""
        case = self.call(APPROVAL_CASE, OneApproval(id=approval_id))
        if case.secret is None:
            return case.approval, None
        content = self._open(case.secret, _sealed_id(case.approval))
        return case.approval, _verified(case.secret, content, case.store)

    def approve(
        self,
        approval_id: str,
        shown: VerifiedSecret | None,
        duration: timedelta | None,
        while_client_runs: bool = False,
    ) -> Approved:
        """Hands over the secret or held write that `examine` showed, and no other."""
        case = self.call(APPROVAL_CASE, OneApproval(id=approval_id))
        content = None
        if case.secret is not None:
            content = self._open(case.secret, _sealed_id(case.approval))
            if _verified(case.secret, content, case.store) != shown:
                raise Rejected("the request changed after it was shown; look at it again")
        return self.call(
            APPROVE,
            ApproveRequest(
                id=approval_id, duration=duration, while_client_runs=while_client_runs, content=content
            ),
        )

    def read_secret(self, memory_id: str) -> SecretContent:
        """Opens a secret for the reviewer to read. It is audited, and the keeper never sees the text."""
        return self._open(self.call(ENVELOPE, OneMemory(id=memory_id)), memory_id.strip())

    def reclassify(self, request: ReclassifyRequest) -> Reclassified:
        """Changes a memory's level, opening its envelope if a secret is being lowered."""
        if request.level is not Level.SECRET and (memory := self.call(SHOW, OneMemory(id=request.id))).sealed:
            request = request.model_copy(update={"id": memory.id, "content": self.read_secret(memory.id)})
        return self.call(RECLASSIFY, request)

    def _resolve(self, names: list[str], forgotten: bool) -> list[str]:
        return self.call(RESOLVE, ResolveRequest(names=names, forgotten=forgotten)).ids

    def _policy_edits(self, arguments: object) -> list[dict[str, Any]]:
        """The edits to sign, worked out here so that the keeper can't add any that the file lacks."""
        old = Policy.model_validate(self.call(SHOW_POLICY, Nothing()).policy)
        new = proposed(old, SetPolicyRequest.parse(arguments))
        return [edit.model_dump(mode="json") for edit in edits_between(old, new)]

    def _open(self, unverified: SealedSecret, expected_id: str | None) -> SecretContent:
        return open_envelope(self._keys, unverified.model_copy(update={"id": expected_id}))


def _sealed_id(approval: Approval) -> str | None:
    return approval.id if approval.kind == "write" else approval.memory


def _verified(secret: SealedSecret, content: SecretContent, today: str | None) -> VerifiedSecret:
    """The envelope's name for its store may fit two projects, or be out of date."""
    store = today or content.store
    sealed_in = None if content.store in (store, without_tag(store)) else content.store
    return VerifiedSecret(
        id=secret.id,
        store=store,
        stub=secret.stub,
        sealed_in=sealed_in,
        host=secret.host,
        stored_by=content.stored_by,
        replaced_by_agent=content.replaced_by_agent,
    )
