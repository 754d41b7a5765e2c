"""What agents learned and were told, as the reviewer is shown it."""

from datetime import datetime, timedelta
from typing import Literal

from vault.model.base import Model
from vault.model.injections import Moment
from vault.model.vocabulary import Level

KEPT = timedelta(days=30)

FeedKind = Literal[
    "learned", "corrected", "forgotten", "recalled", "briefed", "injected", "captured", "muted"
]
ItemState = Literal["current", "corrected", "forgotten", "gone"]


class FeedItem(Model):
    """A memory or a session as it is now. Of one that is gone, nothing is known."""

    state: ItemState = "gone"
    id: str = ""
    text: str = ""
    """Its beginning; a secret's or a session's title. Empty where reading it would be audited."""
    level: Level = Level.NORMAL
    place: str = ""
    is_session: bool = False
    muted: bool = False
    replaced: "FeedItem | None" = None
    """In a correction: what it took the place of."""


class FeedSession(Model):
    """The client's session in which a hook ran."""

    client: str
    moment: Moment
    id: str | None = None
    """None while it is not captured."""
    title: str = ""


class FeedEntry(Model):
    key: int
    place: int | None = None
    """Set where the entry is listed one item at a time."""
    at: datetime
    kind: FeedKind
    agent: str | None
    """None is the person."""
    project: str | None
    count: int
    items: list[FeedItem]
    """The first few of `count`; in a search, of those that match."""
    session: FeedSession | None = None
