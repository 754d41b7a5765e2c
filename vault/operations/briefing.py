"""The briefing, and the list of what to tidy."""

from datetime import datetime
from typing import Annotated

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from vault.model.base import Model, omitted_if_empty
from vault.model.claims import LONGEST_REF, MOST_REFS
from vault.model.fields import Name
from vault.model.vocabulary import Location
from vault.operations.base import Operation, Scoped
from vault.operations.rules import BRIEFING_TOKENS, Rule
from vault.operations.sessions import LastSession

Sha = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]
RefName = Annotated[str, Field(max_length=LONGEST_REF)]


class Head(Model):
    branch: RefName | None = None
    """None when the head is detached."""
    head: Sha | None = None
    """None before the first commit."""


class LiveGit(Head):
    refs: Annotated[dict[RefName, Sha], Field(max_length=MOST_REFS)] = {}
    """By short name, such as `main` and `origin/main`."""


class AgainstGit(Scoped):
    git: SkipJsonSchema[LiveGit | None] = None
    """Filled in by the client process, which alone knows the agent's worktree."""


class BriefingRequest(AgainstGit):
    budget_tokens: Annotated[int, Field(ge=1, le=10_000_000, description="The most to return.")] = (
        BRIEFING_TOKENS
    )
    source_id: SkipJsonSchema[Name | None] = None
    """The client's id for the session that asks, which is never its own `last_session`."""


class TidyRequest(AgainstGit):
    limit: Annotated[int, Field(ge=1, le=10_000, description="The most entries of each kind.")] = 50


class Fact(Model):
    id: str
    text: str
    location: Location | None = omitted_if_empty(None)
    context: str | None = omitted_if_empty(None)
    """Both are left out under an entity that gives them."""
    about: list[str] = omitted_if_empty([])
    sealed: bool = omitted_if_empty(False)
    shortened: bool = omitted_if_empty(False)
    transient: str | None = omitted_if_empty(None)
    """What it records that will go stale."""
    contradicted: str | None = omitted_if_empty(None)
    """What git says instead."""
    newer: str | None = omitted_if_empty(None)
    """A later memory that seems to replace this one."""
    stale: str | None = omitted_if_empty(None)
    branch: str | None = omitted_if_empty(None)
    """Both as in a `Memory`."""
    expires_at: datetime | None = omitted_if_empty(None)
    by: str | None = omitted_if_empty(None)


class Current(Model):
    name: str
    location: Location
    context: str
    overgrown: bool = omitted_if_empty(False)
    facts: list[Fact] = []


class Stated(Model):
    id: str
    text: str
    stale: str | None = omitted_if_empty(None)
    branch: str | None = omitted_if_empty(None)


class Term(Model):
    id: str
    term: str
    definition: str
    stale: str | None = omitted_if_empty(None)
    branch: str | None = omitted_if_empty(None)


class StoreInUse(Model):
    location: Location
    project: str | None = omitted_if_empty(None)
    contexts: list[str] = omitted_if_empty([])


class Briefing(Model):
    rules: list[Rule] = []
    store: StoreInUse
    warnings: list[str] = omitted_if_empty([])
    git: Head | None = omitted_if_empty(None)
    last_session: LastSession | None = omitted_if_empty(None)
    blockers: list[Fact] = []
    current: list[Current] = []
    stale: list[Fact] = omitted_if_empty([])
    preferences: list[Stated] = []
    glossary: list[Term] = []
    expiring: list[Fact] = []
    last_visit: datetime | None = omitted_if_empty(None)
    changed: list[Fact] = omitted_if_empty([])
    forgotten: int = omitted_if_empty(0)
    """How many memories, since the last visit."""
    recent: list[Fact] = omitted_if_empty([])
    """The most important facts that no other section has, then the newest."""
    left_out: dict[str, int] = omitted_if_empty({})
    truncated: bool = False


class Droppable(Fact):
    why: str
    command: str


class Overgrown(Model):
    name: str
    location: Location
    context: str
    facts: int
    characters: int
    review: str
    command: str


class Contradiction(Model):
    why: str
    older: Fact
    newer: Fact
    command: str
    """Keeps the newer one."""


class Untidy(Model):
    stale: list[Droppable] = []
    duplicates: list[Droppable] = []
    transient: list[Droppable] = []
    overgrown: list[Overgrown] = []
    contradictions: list[Contradiction] = []
    left_out: dict[str, int] = omitted_if_empty({})


BRIEFING = Operation("briefing", BriefingRequest, Briefing, stepwise=True)
TIDY = Operation("tidy", TidyRequest, Untidy, stepwise=True)
