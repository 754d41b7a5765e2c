"""A client's hook, and the record of what it was given."""

from typing import Annotated

from pydantic import Field

from vault.model.base import Model, Request
from vault.model.injections import Injection, Moment
from vault.operations.base import Operation
from vault.operations.briefing import BriefingRequest

_Name = Annotated[str, Field(max_length=200)]


class HookRequest(BriefingRequest):
    moment: Moment | None = None
    """Without one, the reply is the bare briefing, which counts for no session."""
    client: _Name = ""
    session: _Name = ""
    subagent: _Name = ""
    prompt: str = ""
    files: Annotated[list[Annotated[str, Field(max_length=8192)]], Field(max_length=100)] = []
    """Absolute paths."""
    explain: bool = False
    """Only says what would be given."""


class HookText(Model):
    text: str = ""
    """What the client adds to its model's context."""
    notice: str = ""
    """One line for the person."""
    ids: list[str] = []
    why: str = ""
    """Why nothing is given."""


class InjectionsRequest(Request):
    limit: Annotated[int, Field(ge=1, le=10_000)] = 50


class Injections(Model):
    injections: list[Injection]
    """The newest first."""


HOOK = Operation("hook", HookRequest, HookText, stepwise=True)
LIST_INJECTIONS = Operation("injections.list", InjectionsRequest, Injections, only_reads=True)
