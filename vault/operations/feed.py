"""The feed of what agents learned and were told. It covers every project, so only the reviewer gets it."""

from typing import Annotated

from pydantic import Field

from vault.model.base import Model
from vault.model.feed import FeedEntry, FeedKind
from vault.model.fields import Name
from vault.model.times import DayOrTime
from vault.operations.base import Done, Nothing, Operation
from vault.operations.retention import Paged, SomeMemories


class FeedRequest(Paged):
    kinds: list[FeedKind] = []
    agent: Name | None = None
    by_person: bool = False
    project: Name | None = None
    """Its name."""
    since: DayOrTime | None = None
    until: DayOrTime | None = None
    query: Name | None = None
    """Words that one memory, or one session's title, has all of."""
    entry: Annotated[int | None, Field(ge=1, lt=2**63)] = None
    """Lists this entry's items, each as an entry of its own. Only `query` narrows them."""


class FeedPage(Model):
    entries: list[FeedEntry]
    """The newest first."""
    next_cursor: str | None


class FeedNames(Model):
    """What the feed can be filtered by."""

    agents: list[str]
    projects: list[str]


FEED_NAMES = Operation("feed.names", Nothing, FeedNames, reviewer_only=True, only_reads=True)
FEED = Operation("feed", FeedRequest, FeedPage, reviewer_only=True, only_reads=True)
MUTE = Operation("injections.mute", SomeMemories, Done, reviewer_only=True)
UNMUTE = Operation("injections.unmute", SomeMemories, Done, reviewer_only=True)
