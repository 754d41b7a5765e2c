"""Rules: the memories that head every briefing."""

from datetime import datetime

from vault.model.base import Model, omitted_if_empty
from vault.model.vocabulary import Location
from vault.operations.base import Operation, Scoped
from vault.operations.retention import SomeMemories

BRIEFING_TOKENS = 2000
"""The default budget, which is also the hook's."""


class Rule(Model):
    """A rule as an agent is given it. It is never shortened, since half a rule may say the opposite."""

    id: str
    text: str
    location: Location
    paths: list[str] = omitted_if_empty([])
    sealed: bool = omitted_if_empty(False)
    expires_at: datetime | None = omitted_if_empty(None)
    stale: str | None = omitted_if_empty(None)
    branch: str | None = omitted_if_empty(None)


class ListedRule(Rule):
    paths: list[str] = []
    by: str
    confirmed: bool
    in_force: bool
    """False for a global rule that waits to be confirmed."""
    left_out: bool = omitted_if_empty(False)
    """It does not fit in a briefing with the default budget."""
    project: str | None = omitted_if_empty(None)
    at: datetime | None = omitted_if_empty(None)
    """Only the reviewer is given this and the project."""


class ConfirmRequest(SomeMemories):
    confirmed: bool = True
    """False takes a confirmation back."""


class Rules(Model):
    rules: list[ListedRule]


class RuleCounts(Model):
    in_force: int
    unconfirmed: int
    """Of those in force."""
    waiting: int
    left_out: int

    def summary(self) -> str:
        unseen = f", {self.unconfirmed:,} of them not confirmed; see `lockleaf rules list`"
        return f"{self.in_force:,} in force{unseen if self.unconfirmed else ''}"

    def warnings(self) -> list[str]:
        counts = {
            "global rules that are in no briefing until you confirm them": self.waiting,
            "rules that don't fit in the briefing, so shorten or forget some": self.left_out,
        }
        return [f"{what}: {count:,}; see `lockleaf rules list`" for what, count in counts.items() if count]


LIST_RULES = Operation("rules.list", Scoped, Rules, only_reads=True)
CONFIRM_RULES = Operation("rules.confirm", ConfirmRequest, Rules, reviewer_only=True)
