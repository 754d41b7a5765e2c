"""Finding memories: `recall`, and `memory_search`, which also asks for the secrets that it finds."""

from typing import Annotated

from pydantic import AliasChoices, Field

from vault import limits
from vault.model.base import Model, Request, omitted_if_empty
from vault.model.fields import Id, Name, Names, Text
from vault.model.times import DayOrTime
from vault.model.views import Memory
from vault.model.vocabulary import Level, Mode, Tier
from vault.operations.base import Operation, Scoped
from vault.operations.sessions import FoundSession


class RecallRequest(Scoped):
    query: Annotated[
        str | None,
        Field(max_length=limits.TEXT_BYTES, description="A question or keywords. Omit to browse the newest."),
    ] = None
    id: Annotated[Id | None, Field(description="Read one memory whole, or a session.")] = None
    limit: Annotated[int, Field(ge=1, le=1000)] = 10
    sessions: Annotated[int, Field(ge=0, le=50, description="How many past sessions to return.")] = 3
    budget_tokens: Annotated[int, Field(ge=1, le=10_000_000)] = 2000
    modes: Annotated[list[Mode], Field(description="All by default.")] = []
    pattern: Annotated[
        Name | None, Field(description='What fits a shape in the graph: (x)-[:cause_effect]->("outage").')
    ] = None
    tier: Tier | None = None
    level: Level | None = None
    by: Annotated[Name | None, Field(description="Only what this agent wrote.")] = None
    session: Name | None = None
    about: Annotated[Names, Field(description="Only memories about any of these.")] = []
    tags: Annotated[Names, Field(description="Only memories with all of these.")] = []
    since: DayOrTime | None = None
    until: DayOrTime | None = None
    as_of: Annotated[
        DayOrTime | None, Field(description="What held at that time, since corrected or not.")
    ] = None
    cursor: Annotated[Name | None, Field(description="A reply's next_cursor, to go on.")] = None


class CommunityBrief(Model):
    id: str
    name: str
    summary: str
    size: int


class RecallReply(Model):
    results: list[Memory]
    sessions: list[FoundSession] = []
    communities: list[CommunityBrief] = []
    """Those of the top results, as far as the budget has room left."""
    withheld: int
    """Stubs among the results, plus the memories in scope that the caller may not read at all."""
    truncated: bool
    degraded: bool
    next_cursor: str | None
    notes: list[str] = omitted_if_empty([])
    """Why results are withheld, degraded or missing, and what to do about it."""


class SearchRequest(Request):
    query: Annotated[Text, Field(description="A question or keywords.")]
    tier: Annotated[Tier | None, Field(description="Only this tier.")] = None
    session_id: Annotated[
        Name | None,
        Field(validation_alias=AliasChoices("session_id", "sessionId"), description="Only this session."),
    ] = None
    limit: Annotated[int, Field(ge=1, le=100)] = 10
    reason: Annotated[Name | None, Field(description="Why you need it, if a person must be asked.")] = None
    wait_seconds: Annotated[float, Field(ge=0, le=3600)] = 45


class SearchReply(Model):
    results: list[Memory]
    withheld: int
    """Stubs among the results, plus the memories in scope that the caller may not read at all."""
    degraded: bool


RECALL = Operation("recall", RecallRequest, RecallReply, stepwise=True, by_name="live", in_feed="recall")
MEMORY_SEARCH = Operation("memory_search", SearchRequest, SearchReply, stepwise=True, in_feed="recall")
