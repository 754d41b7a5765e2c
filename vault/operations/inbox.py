"""What needs the person, besides rules and exposures: facts in doubt, and credentials in transcripts."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import Field, model_validator

from vault import limits
from vault.model.base import Model, Request
from vault.model.fields import Id
from vault.operations.base import Done, Operation, Scoped
from vault.operations.capture import FoundLeak

FACTS_A_CALL = 200

_Ids = Annotated[list[Id], Field(max_length=limits.REQUEST_ITEMS)]


class DoubtsRequest(Scoped):
    """Asks about the newest `FACTS_A_CALL` facts that were stored between two positions."""

    after: Annotated[int, Field(ge=0)] = 0
    before: Annotated[int, Field(ge=0)] | None = None
    ids: Annotated[list[Id], Field(max_length=FACTS_A_CALL)] | None = None
    """These facts instead."""


class DoubtedFact(Model):
    id: str
    text: str
    store: str
    by: str
    at: datetime
    is_rule: bool


class Dispute(Model):
    older: DoubtedFact
    newer: DoubtedFact
    why: str


class StaleFact(Model):
    fact: DoubtedFact
    reasons: list[str]
    evidence: list[str]
    """Names the reasons to `inbox.uphold`."""


class Doubts(Model):
    disputes: list[Dispute]
    """Those whose newer fact was examined."""
    stale: list[StaleFact]
    examined: list[str]
    span: tuple[int, int] | None
    """The positions of the oldest and the newest fact that was examined."""
    left: int
    """The older facts between the request's positions."""
    notes: list[str]
    """What could not be checked."""


class UpholdRequest(Request):
    """Says that facts hold in spite of some evidence: a newer fact's id, or a stale fact's `evidence`."""

    ids: _Ids
    evidence: list[_Ids]
    """For each of the ids."""
    holds: bool = True
    """False takes it back."""

    @model_validator(mode="after")
    def _evidence_for_each(self) -> Self:
        if len(self.ids) != len(self.evidence):
            raise ValueError("evidence: give one list for each id")
        return self


class Replacement(Request):
    kept: Id
    replaced: Id


class ReplaceRequest(Request):
    pairs: Annotated[list[Replacement], Field(max_length=limits.REQUEST_ITEMS)]


class Replaced(Model):
    replaced: list[str]
    made_rules: list[str]
    """The kept facts that became rules, since they replaced one."""


class ReinstateRequest(Request):
    """Takes back what a `Replaced` tells of."""

    replaced: _Ids
    made_rules: _Ids = []


class OpenLeak(FoundLeak):
    """Its `session` is the id in the vault."""

    id: str


class OpenLeaks(Model):
    leaks: list[OpenLeak]
    """The newest."""
    left: int
    """Those that only `leaks` lists."""


class DismissLeaksRequest(Request):
    ids: _Ids
    dismissed: bool = True
    """False takes it back."""


class InboxCount(Model):
    count: int
    """Of credentials and rules. Facts in doubt are too slow to count."""


COUNT_INBOX = Operation("inbox.count", Scoped, InboxCount, reviewer_only=True, only_reads=True)
DOUBTS = Operation("inbox.doubts", DoubtsRequest, Doubts, reviewer_only=True, stepwise=True)
UPHOLD = Operation("inbox.uphold", UpholdRequest, Done, reviewer_only=True)
REPLACE = Operation("inbox.replace", ReplaceRequest, Replaced, reviewer_only=True)
REINSTATE = Operation("inbox.reinstate", ReinstateRequest, Done, reviewer_only=True)
OPEN_LEAKS = Operation("inbox.leaks", Scoped, OpenLeaks, reviewer_only=True, only_reads=True)
DISMISS_LEAKS = Operation("inbox.dismiss_leaks", DismissLeaksRequest, Done, reviewer_only=True)
