"""A search that gates what it finds."""

from typing import Annotated

from pydantic import AliasChoices, Field

from vault.model.base import Model, Request
from vault.model.fields import Name, Text
from vault.model.views import Memory
from vault.model.vocabulary import Tier
from vault.operations.base import Operation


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


MEMORY_SEARCH = Operation("memory_search", SearchRequest, SearchReply, stepwise=True)
