"""Following the coding clients' transcripts, and finding the credentials that lie in them."""

from datetime import datetime
from typing import Annotated, Literal, get_args

from pydantic import Field

from vault.model.base import Model, Request, omitted_if_empty
from vault.model.display import counted
from vault.operations.base import Nothing, Operation

CapturedClient = Literal["claude-code", "codex", "gemini-cli", "opencode"]
CAPTURED_CLIENTS: tuple[CapturedClient, ...] = get_args(CapturedClient)

_Folder = Annotated[str, Field(max_length=8192, pattern=r"^/[^\x00]*$")]
_Folders = Annotated[list[_Folder], Field(max_length=1000)]


class CaptureOnRequest(Request):
    folders: dict[CapturedClient, _Folders] = {}
    """Where each client keeps its transcripts. Clients that are followed already stay so."""
    exclude: _Folders = []
    include: _Folders = []
    """Ends earlier exclusions."""


class CaptureState(Model):
    clients: list[str]
    """Empty while capture is off."""
    sessions: int
    pending: int
    """Transcripts that have yet to be read."""
    is_held_up: bool = omitted_if_empty(False)
    """Nothing can be stored for now; `problems` says why."""
    folders: list[str] = omitted_if_empty([])
    excluded: list[str] = omitted_if_empty([])
    """Only the reviewer is given these and the folders."""
    problems: list[str] = omitted_if_empty([])
    notes: list[str] = omitted_if_empty([])
    """What the person should know, though nothing fails: that it stopped, or that it saw credentials."""

    def summary(self) -> str:
        if not self.clients:
            return "off"
        pending = f", {self.pending:,} to read" if self.pending else ""
        return f"on for {', '.join(self.clients)}; {counted(self.sessions, 'session', 'sessions')}{pending}"


class LeaksRequest(Request):
    folders: dict[CapturedClient, _Folders] = {}
    """Searched besides those that capture follows."""


class FoundLeak(Model):
    kind: str
    file: str
    line: int
    session: str
    at: datetime


class Leaks(Model):
    leaks: list[FoundLeak]
    unread: list[str] = []
    """The transcripts that could not be searched, each with the cause."""


CAPTURE_ON = Operation("capture.on", CaptureOnRequest, CaptureState, reviewer_only=True, stepwise=True)
CAPTURE_OFF = Operation("capture.off", Nothing, CaptureState, stepwise=True)
CAPTURE_STATUS = Operation("capture.status", Nothing, CaptureState, only_reads=True)
LEAKS = Operation("leaks", LeaksRequest, Leaks, reviewer_only=True, stepwise=True)
