"""The shape of what is stored: its communities."""

from typing import Annotated

from pydantic import Field

from vault.model.base import Model, omitted_if_empty
from vault.model.fields import Id, Name
from vault.model.views import Mention
from vault.operations.base import Operation, Scoped
from vault.operations.recall import CommunityBrief


class CommunitiesRequest(Scoped):
    of: Annotated[list[Id], Field(max_length=1000, description="Only those of these memories, by id.")] = []
    members: Annotated[int, Field(ge=0, le=200, description="How many central members to give.")] = 3
    limit: Annotated[int, Field(ge=1, le=200)] = 20
    cursor: Annotated[Name | None, Field(description="A reply's next_cursor, to go on.")] = None


class CommunityLink(Model):
    to: str
    weight: float


class Community(CommunityBrief):
    space: str
    store: str
    members: list[Mention]
    """The most central first."""
    links: list[CommunityLink]
    """The strongest first. They may lead to communities on other pages."""


class CommunitiesReply(Model):
    communities: list[Community]
    """The largest first."""
    total: int
    community_of: dict[str, str] = omitted_if_empty({})
    """For each id in `of` that has one, its community's id."""
    updating: bool
    """The latest changes are not in them yet."""
    next_cursor: str | None


COMMUNITIES = Operation("communities", CommunitiesRequest, CommunitiesReply, stepwise=True)
