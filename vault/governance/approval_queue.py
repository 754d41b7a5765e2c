"""Requests, answers and timed grants. They live in memory, so locking drops every opened secret.

The database's transaction guards all of it, and it changes only once the audit entry is committed.
"""

import threading
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

from vault.model.approvals import Approval, ApprovalKind, SecretContent
from vault.model.base import Model
from vault.model.policy import Policy
from vault.model.programs import Observation, ProcessHandle

if TYPE_CHECKING:
    from vault.model.caller import Caller

COLLECTION_PERIOD = timedelta(minutes=5)
_CLOCK_CORRECTION = timedelta(minutes=1)


class Claim(NamedTuple):
    """What an approval covers: one thing, in one way, for one agent's name in one project."""

    kind: ApprovalKind
    subject: str
    agent: str
    project: str | None
    command: tuple[str, ...] = ()
    particulars: str = ""
    """What binds an approval that is given once, but not one for a time."""
    client: ProcessHandle | None = None
    """Of a grant: the process to which, with its descendants, it is confined."""

    @property
    def for_a_time(self) -> "Claim":
        return self._replace(particulars="")

    @property
    def asker(self) -> tuple[str, str | None]:
        return self.agent.casefold(), self.project


def global_writes_by(agent: str, project: str | None) -> Claim:
    return Claim("write", "global", agent, project)


@dataclass(frozen=True)
class Answer:
    approved: bool
    until: datetime
    approval: str
    content: SecretContent | None = None
    note: str | None = None
    receipt: Model | None = None
    """The reply to a held write that has been carried out."""


@dataclass
class QueuedRequest:
    """A request for approval, from when it is asked until its answer is collected."""

    approval: Approval
    claim: Claim
    space: str | None
    """None for a held write, whose store may not exist yet."""
    ticket: str = field(repr=False)
    answer: Answer | None = None
    asker: "Caller | None" = None
    """As it last asked. None for a held write, whose envelope says who asked."""
    is_expected_back: bool = False
    """It holds a ticket or a token, so it need not stay connected."""
    was_gone: bool = False
    """As last announced."""
    observed: Observation | None = None
    """The process that first asked. None also for a held write from before the last unlock."""

    @property
    def running_client(self) -> ProcessHandle | None:
        client = self.observed.client if self.observed else None
        return None if client is None or client.has_ended() else client

    def is_answered_at(self, now: datetime) -> bool:
        """Whether the answer holds then. A clock that was set back must not keep a secret open."""
        began = self.approval.requested_at - _CLOCK_CORRECTION
        return self.answer is not None and began <= now < self.answer.until


def _descends(observed: Observation | None, client: ProcessHandle) -> bool:
    return observed is not None and client in observed.lineage and not client.has_ended()


class ApprovalQueue:
    def __init__(self) -> None:
        self.entries: dict[str, QueuedRequest] = {}
        self.grants: dict[Claim, QueuedRequest] = {}
        self.denied_at: dict[tuple[str, str, str | None], datetime] = {}
        """By subject and asker, so that neither a new ticket nor another command escapes it."""
        self.checked_against: Policy | None = None
        self.is_loaded = False
        """Whether the held writes, which the database keeps, are among the entries yet."""
        self.released: object | None = None
        """The caller whose held write is being carried out, within the current transaction."""
        self._changed = threading.Condition()
        self.version = 0

    def pending(self) -> list[QueuedRequest]:
        return [entry for entry in self.entries.values() if entry.answer is None]

    def entry_for(self, claim: Claim, ticket: str) -> QueuedRequest | None:
        return next((e for e in self.entries.values() if (e.claim, e.ticket) == (claim, ticket)), None)

    def granted(self, claim: Claim, now: datetime, caller: "Caller") -> Answer | None:
        for covered, grant in self.grants.items():
            if covered._replace(client=None) != claim.for_a_time or not grant.is_answered_at(now):
                continue
            if covered.client is None or _descends(caller.observe(), covered.client):
                return grant.answer
        return None

    def add(self, entry: QueuedRequest) -> None:
        self.entries[entry.approval.id] = entry

    def remove(self, entry: QueuedRequest) -> None:
        if self.entries.get(entry.approval.id) is entry:
            del self.entries[entry.approval.id]
        if self.grants.get(entry.claim) is entry:
            del self.grants[entry.claim]
        self._wake()

    def answer(self, entry: QueuedRequest, answer: Answer) -> None:
        entry.answer = answer
        self._wake()

    def deny(self, entry: QueuedRequest, answer: Answer, now: datetime) -> None:
        self.denied_at[entry.claim.subject, *entry.claim.asker] = now
        self.answer(entry, answer)

    def grant(self, entry: QueuedRequest, claim: Claim, answer: Answer) -> None:
        """Also settles every request that the grant covers."""
        claim = claim.for_a_time
        self.grants[claim] = replace(entry, claim=claim, answer=answer)
        for waiting in self.pending():
            is_within = claim.client is None or _descends(waiting.observed, claim.client)
            if is_within and waiting.claim.for_a_time == claim._replace(client=None):
                self.remove(waiting)

    def drop_opened(self, subject: str) -> None:
        """Lets go of a secret's text."""
        for entry in [*self.entries.values(), *self.grants.values()]:
            if entry.claim.subject == subject and entry.answer is not None:
                self.remove(entry)

    def drop_receipts(self) -> None:
        self.entries = {id: e for id, e in self.entries.items() if not (e.answer and e.answer.receipt)}

    def drop_lapsed_answers(self, now: datetime) -> None:
        self.grants = {claim: grant for claim, grant in self.grants.items() if grant.is_answered_at(now)}
        self.entries = {id: e for id, e in self.entries.items() if e.answer is None or e.is_answered_at(now)}

    def drop_denials(self, until: datetime) -> None:
        self.denied_at = {key: at for key, at in self.denied_at.items() if until < at}

    def wait_for_change(self, seen_version: int, seconds: float) -> None:
        """Call it outside any transaction."""
        with self._changed:
            self._changed.wait_for(lambda: self.version != seen_version, seconds)

    def _wake(self) -> None:
        with self._changed:
            self.version += 1
            self._changed.notify_all()
