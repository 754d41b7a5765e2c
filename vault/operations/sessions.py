"""Past sessions of coding clients: importing, listing and reading them."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from vault.model.base import Model, Request, omitted_if_empty
from vault.model.fields import Id, Name
from vault.model.sessions import SessionRecord
from vault.operations.base import Done, Operation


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
