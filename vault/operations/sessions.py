"""Past sessions of coding clients: importing, listing and reading them."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from vault.model.base import Model, Request, omitted_if_empty
from vault.model.fields import Id, Name
from vault.model.sessions import SessionRecord
from vault.operations.base import Done, Nothing, Operation


class SessionSummary(Model):
    id: str
    source_id: str
    """The client's own id for it."""
    client: str
    title: str
    at: datetime
    branch: str | None
    files: list[str]
    """Those that it changed."""
    outside: bool
    dormant: bool = omitted_if_empty(False)


class FoundSession(SessionSummary):
    """`at` is the time of its passage."""

    passage: str


class ListedSession(SessionSummary):
    place: str
    """Its project or, if it has none, its folder."""


class LastSession(Model):
    """Where work stopped. Of an `outside` session it holds none of the agent's words."""

    id: str
    client: str
    at: datetime
    branch: str | None = omitted_if_empty(None)
    request: str
    latest_request: str | None = omitted_if_empty(None)
    outcome: str | None = omitted_if_empty(None)
    files: list[str] = []
    outside: bool = False


class ListSessions(Request):
    limit: Annotated[int, Field(ge=1, le=10_000)] = 50
    cursor: Annotated[Name | None, Field(description="A reply's next_cursor, to go on.")] = None


class Sessions(Model):
    sessions: list[ListedSession]
    next_cursor: str | None


NO_PROJECT = "none"


class BrowseSessions(ListSessions):
    query: Annotated[str, Field(max_length=4000)] | None = None
    """With it the best come first, and without it the newest."""
    client: Name | None = None
    project: Id | None = None
    """A project's id, or `NO_PROJECT`."""
    space: Id | None = None
    """A store, for the sessions of its project."""
    forgotten: bool = False
    """Those that can still be brought back, instead of those that are kept."""
    id: Id | None = None
    """Only this one, whatever else is asked."""


class BrowsedSession(ListedSession):
    passage: str = ""
    passage_at: datetime | None = None
    erased_at: datetime | None = None
    """When a forgotten one will be."""
    request: str = ""
    outcome: str = ""
    """How it began and how it ended, when it was asked for by its id."""


class BrowsedSessions(Model):
    sessions: list[BrowsedSession]
    next_cursor: str | None


class ErasedSession(Model):
    id: str
    erased_at: datetime


class ErasedSessions(Model):
    sessions: list[ErasedSession]


class ReadSession(Request):
    id: Id
    start: Annotated[int, Field(ge=0)] = 0
    """The page's first passage, counted from 0."""
    at: datetime | None = None
    query: Annotated[str, Field(max_length=4000)] | None = None
    """With `at`, a search's `passage_at`: the page starts at that passage instead."""


class Utterance(Model):
    at: datetime
    speaker: str
    passages: list[str]


class SessionPage(Model):
    utterances: list[Utterance]
    start: int
    end: int
    """The `start` of the next page, unless it is `total`."""
    previous: int
    """The `start` of the page before."""
    total: int
    files_read: list[str]


class OneSession(Request):
    id: Id


class ImportSession(Request):
    record: SessionRecord
    dry_run: bool = False


class StoredSession(Model):
    id: str
    outcome: Literal["new", "changed", "known", "forgotten", "empty"]


IMPORT_SESSION = Operation("sessions.import", ImportSession, StoredSession, stepwise=True)
LIST_SESSIONS = Operation("sessions.list", ListSessions, Sessions, only_reads=True)
READMIT_SESSION = Operation("sessions.readmit", OneSession, Done, reviewer_only=True)
BROWSE_SESSIONS = Operation(
    "sessions.browse", BrowseSessions, BrowsedSessions, reviewer_only=True, stepwise=True
)
READ_SESSION = Operation("sessions.read", ReadSession, SessionPage, reviewer_only=True, only_reads=True)
LIST_ERASED_SESSIONS = Operation(
    "sessions.erased", Nothing, ErasedSessions, reviewer_only=True, only_reads=True
)
