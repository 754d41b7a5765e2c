"""Asking for a secret, to read it or to lend it to a command, and the reviewer's answer."""

from typing import Annotated, Any

from pydantic import Field

from vault import limits
from vault.model.approvals import Approval, Grant, PastRequest, SealedSecret, SecretContent
from vault.model.base import Model, Request, omitted_if_empty
from vault.model.fields import Id, Name
from vault.model.times import Duration
from vault.operations.base import Done, Nothing, Operation
from vault.operations.memory import OneMemory


class RevealRequest(OneMemory):
    reason: Annotated[Name, Field(description="Why you need it. The person reads this.")]
    wait_seconds: Annotated[float, Field(ge=0, le=3600)] = 45


class Revealed(Model):
    id: str
    text: str
    title: str | None = omitted_if_empty(None)
    about: list[str] = omitted_if_empty([])
    tags: list[str] = omitted_if_empty([])
    metadata: dict[str, Any] = omitted_if_empty({})


class Approvals(Model):
    approvals: list[Approval]


class Grants(Model):
    grants: list[Grant]


class HistoryRequest(Request):
    by: Name | None = None
    limit: Annotated[int, Field(ge=1, le=1000)] = 50
    before: Annotated[int | None, Field(ge=1, lt=2**62)] = None


class History(Model):
    requests: list[PastRequest]
    """Newest first, without those that still wait."""
    next_before: int | None


class OneApproval(Request):
    id: Id


class ApprovalCase(Model):
    approval: Approval
    secret: SealedSecret | None
    store: str | None = None
    """Today's name of the space that the envelope is bound to."""


class ApproveRequest(OneApproval):
    duration: Duration | None = None
    while_client_runs: bool = omitted_if_empty(False)
    """With neither, the approval is for one read. With both, it ends with whichever comes first."""
    content: SecretContent | None = None
    """What the reviewer's process found in the envelope."""

    @property
    def is_grant(self) -> bool:
        return self.duration is not None or self.while_client_runs


class Approved(Model):
    gone: bool = omitted_if_empty(False)
    """Whoever asked has gone, so nobody may collect this."""
    to_confirm: list[str] = omitted_if_empty([])
    """The approved corrections of confirmed rules, which the reviewer's client goes on to confirm."""


class DenyRequest(OneApproval):
    note: Name | None = None


class LendRequest(Request):
    ids: Annotated[list[Id], Field(min_length=1, max_length=50)]
    command: Annotated[
        list[Annotated[str, Field(max_length=limits.TEXT_BYTES)]], Field(min_length=1, max_length=1000)
    ]
    reason: Annotated[Name, Field(description="Why. The person reads this.")] = "to run a command"
    wait_seconds: Annotated[float, Field(ge=0, le=3600)] = 45


class Lent(Model):
    values: dict[str, str]
    """Each memory's one credential, by the id or name that was asked for."""

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return []


REVEAL = Operation("reveal", RevealRequest, Revealed, stepwise=True)
LIST_APPROVALS = Operation("approvals.list", Nothing, Approvals)
APPROVAL_CASE = Operation("approvals.case", OneApproval, ApprovalCase, reviewer_only=True)
APPROVE = Operation("approvals.approve", ApproveRequest, Approved, reviewer_only=True, stepwise=True)
KEEP_REQUESTS = Operation("approvals.keep", Nothing, Done)
DENY = Operation("approvals.deny", DenyRequest, Done, reviewer_only=True)
LIST_GRANTS = Operation("approvals.grants", Nothing, Grants, reviewer_only=True)
HISTORY = Operation("approvals.history", HistoryRequest, History, reviewer_only=True)
REVOKE = Operation("approvals.revoke", OneApproval, Done, reviewer_only=True)
ENVELOPE = Operation("envelope", OneMemory, SealedSecret, reviewer_only=True)
LEND = Operation("lend", LendRequest, Lent, stepwise=True)
