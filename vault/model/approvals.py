"""Requests that wait for a person."""

from datetime import UTC, datetime
from typing import Any, Literal

from vault.model.base import Model, omitted_if_empty
from vault.model.graph import Content, Node
from vault.model.programs import ClientProcess, Program

ApprovalKind = Literal["secret", "sensitive", "run", "use", "write", "export"]

NEVER = datetime(9999, 1, 1, tzinfo=UTC)
"""When a held write expires, or a grant that only its client's end limits."""

THE_PERSON = "the person"
"""Who stored a secret, if the reviewer did. An agent's claimed name always follows the word `agent`."""

WITHHELD = "(withheld)"
"""In place of what the caller may not see of a request."""
TRUST_NOTICE = "Nothing proves that this command is what runs: approving trusts the requester with the value."
GONE_NOTICE = "The client that asked has gone, so nobody is waiting for this answer."
EXPORT_NOTICE = "The file is not encrypted: whoever can read it has all that it holds."
TRANSCRIPT_NOTICE = "The value will be in the agent's transcript, and be sent to its model's provider."
LOOPBACK_NOTICE = "The server is on this machine, and may be the asker's own: it would then have the value."


class ShownRequest(Model):
    """The HTTP request of a `use`: all that would be sent but the value. Nothing in it is masked or cut."""

    spelled_origin: str
    """The origin for a person to read, with look-alike letters spelled out."""
    auth: str
    """The header that carries the value, as a template."""
    method: str
    grant_methods: list[str]
    """What an approval for a time covers, with any path, other headers and body."""
    path: str
    """With its query."""
    headers: list[str] = omitted_if_empty([])
    """The others, each as `Name: value`."""
    body: str | None = omitted_if_empty(None)


class _Asked(Model):
    id: str
    kind: ApprovalKind
    agent: str
    project: str | None
    """Where the agent says that it works."""
    memory: str | None
    title: str
    reason: str


class Approval(_Asked):
    command: list[str] = omitted_if_empty([])
    """As the requester states it, with credentials masked. Nothing proves it."""
    destination: str | None = omitted_if_empty(None)
    """Where an export would be written, with links resolved."""
    origin: str | None = omitted_if_empty(None)
    """Where a `use` would send the value: scheme, host and port, in ASCII."""
    request: ShownRequest | None = omitted_if_empty(None)
    notices: list[str] = omitted_if_empty([])
    """What the keeper wants the person to know of this request, beyond what holds for all of its kind."""
    program: Program | None = None
    """What the keeper observed of the process that asked, if it could."""
    requested_at: datetime
    expires_at: datetime
    gone: bool = omitted_if_empty(False)
    """Whoever asked has ended without an answer."""


class Grant(Approval):
    """A request that was approved for a time, which ends at `expires_at`."""

    while_runs: ClientProcess | None = omitted_if_empty(None)
    """It covers only this process and its descendants, and ends with it."""


class PastRequest(_Asked):
    requested_at: datetime
    outcome: Literal["approved", "denied", "revoked", "expired", "failed", "dropped"]
    """`dropped` had no answer of its own: the vault was locked, or a grant came to cover it."""
    ended_at: datetime | None = None
    by: str | None = None
    period: str | None = None
    note: str | None = None


class Credential(Model):
    """Where a credential stands in a sealed memory."""

    field: str
    rule: str
    start: int
    end: int


class SealedSecret(Model):
    """An envelope with the values that it claims to be bound to. Opening it proves them."""

    id: str
    space: str
    stub: str
    envelope: bytes
    host: str | None = omitted_if_empty(None)

    @classmethod
    def of(cls, node: Node) -> "SealedSecret":
        assert node.envelope is not None
        return cls(id=node.id, space=node.space, stub=node.text, envelope=node.envelope, host=node.host)


class SecretContent(Content):
    """All that an envelope holds."""

    credentials: list[Credential] = []
    store: str
    """The store's name when it was sealed."""
    earlier: SealedSecret | None = None
    """If its stub had to be masked further: the envelope that holds the real content."""
    host: str | None = omitted_if_empty(None)
    stored_by: str | None = omitted_if_empty(None)
    """`THE_PERSON`, or `agent NAME`. None if it was sealed before format 4, or after it was stored."""
    replaced_by_agent: bool = omitted_if_empty(False)
    """An agent put this value in the place of an earlier one."""

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return []


class VerifiedSecret(Model):
    """What the reviewer's own key has shown to be true of an envelope. A held write's stub is its preview."""

    id: str
    store: str
    """The keeper's name for the space that it is bound to."""
    stub: str
    sealed_in: str | None = omitted_if_empty(None)
    """The name in the envelope, if the store goes by another today."""
    host: str | None = omitted_if_empty(None)
    stored_by: str | None = omitted_if_empty(None)
    replaced_by_agent: bool = omitted_if_empty(False)
