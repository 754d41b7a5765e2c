"""Requests, answers and timed grants. They live in memory only, so locking drops every opened secret.

The database's transaction guards all of it, and it changes only once the audit entry is committed.
"""

import threading
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from vault.model.approvals import Approval, ApprovalKind, SecretContent

PENDING_PERIOD = timedelta(minutes=30)
COLLECTION_PERIOD = timedelta(minutes=5)


class Claim(NamedTuple):
    """What an approval covers: one thing, in one way, for one agent's name in one project."""

    kind: ApprovalKind
    subject: str
    agent: str
    project: str | None
    command: tuple[str, ...] = ()


@dataclass(frozen=True)
class Answer:
    approved: bool
    until: datetime
    approval: str
    content: SecretContent | None = None
    note: str | None = None


@dataclass
class Entry:
    approval: Approval
    claim: Claim
    space: str
    ticket: str = field(repr=False)
    answer: Answer | None = None


class ApprovalQueue:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.grants: dict[Claim, Answer] = {}
        self._changed = threading.Condition()
        self.version = 0

    def pending(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.answer is None]

    def entry_for(self, claim: Claim, ticket: str) -> Entry | None:
        return next((e for e in self.entries.values() if (e.claim, e.ticket) == (claim, ticket)), None)

    def add(self, entry: Entry) -> None:
        self.entries[entry.approval.id] = entry

    def remove(self, entry: Entry) -> None:
        self.entries.pop(entry.approval.id, None)
        self._wake()

    def answer(self, entry: Entry, answer: Answer) -> None:
        entry.answer = answer
        self._wake()

    def grant(self, claim: Claim, answer: Answer) -> None:
        """Also settles every request that the grant covers."""
        self.grants[claim] = answer
        for entry in self.pending():
            if entry.claim == claim:
                self.remove(entry)

    def drop_opened(self, subject: str) -> None:
        """Lets go of a secret's text."""
        self.grants = {claim: answer for claim, answer in self.grants.items() if claim.subject != subject}
        for entry in list(self.entries.values()):
            if entry.claim.subject == subject and entry.answer is not None:
                self.remove(entry)

    def drop_lapsed_answers(self, now: datetime) -> None:
        self.grants = {claim: answer for claim, answer in self.grants.items() if now < answer.until}
        self.entries = {id: e for id, e in self.entries.items() if e.answer is None or now < e.answer.until}

    def wait_for_change(self, seen_version: int, seconds: float) -> None:
        """Call it outside any transaction."""
        with self._changed:
            self._changed.wait_for(lambda: self.version != seen_version, seconds)

    def _wake(self) -> None:
        with self._changed:
            self.version += 1
            self._changed.notify_all()
