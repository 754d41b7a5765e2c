"""Reading and verifying the audit log."""

from typing import Annotated, Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from vault.model.base import Model, Request, omitted_if_empty
from vault.model.events import AuditEntry
from vault.model.fields import Id, Name, Names
from vault.model.times import DayOrTime
from vault.operations.base import Operation

_Number = Annotated[int, Field(ge=0, lt=2**62)]


class AuditRequest(Request):
    event: Annotated[Names, Field(description="Only these events, such as disclosed or denied.")] = []
    by: Annotated[Name | None, Field(description="Only what this agent did.")] = None
    memory: Annotated[Id | None, Field(description="Only entries about the memory with this id.")] = None
    containing: Annotated[Names, Field(description="Only entries that hold each of these words.")] = []
    space: SkipJsonSchema[Id | None] = None
    """One space by its id, as the reviewer picks it. Entries about no space are kept."""
    since: Annotated[DayOrTime | None, Field(description="From this time on.")] = None
    until: Annotated[DayOrTime | None, Field(description="Up to this time.")] = None
    limit: Annotated[int | None, Field(ge=1, description="Only the newest so many.")] = None
    before: Annotated[_Number | None, Field(description="Only entries with a lower number.")] = None
    after: Annotated[
        _Number | None, Field(description="Only entries with a higher number; limit then keeps the oldest.")
    ] = None
    titled: SkipJsonSchema[bool] = False
    """Also look up what each entry's memory is called."""


class AuditReply(Model):
    entries: list[AuditEntry]
    """Oldest first."""
    more: bool
    """The limit left some out."""
    titles: dict[str, str] = omitted_if_empty({})
    """By the memory's id."""


class VerifyRequest(Request):
    resume: bool = False
    """Carry on from the last entry that this keeper found sound."""


class Break(Model):
    seq: int
    problem: Literal["changed", "removed", "inserted", "cut off"]


class ChainState(Model):
    intact: bool
    entries: int
    """How many were found sound, from the first on."""
    head: str | None
    """The hash of the last of those."""
    broken: Break | None


AUDIT = Operation("audit", AuditRequest, AuditReply, reviewer_only=True, stepwise=True, by_name="forgotten")
VERIFY_AUDIT = Operation("audit.verify", VerifyRequest, ChainState, reviewer_only=True, stepwise=True)
