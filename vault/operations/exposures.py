"""The credentials that agents could read before new rules masked them."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from vault import limits
from vault.model.base import Model, Request
from vault.model.fields import Id
from vault.operations.base import Done, Nothing, Operation


class Exposure(Model):
    id: str
    """The memory that took the place of the readable one."""
    store: str
    kinds: list[str]
    """The rules that found its credentials."""
    readable_since: datetime
    masked_at: datetime
    stub: str | None = None
    """None once the memory has been erased."""
    title: str | None = None
    about: list[str] = []


class Exposures(Model):
    exposures: list[Exposure]


class DismissRequest(Request):
    ids: Annotated[list[Id], Field(min_length=1, max_length=limits.REQUEST_ITEMS)]
    """All are dismissed, or none."""


class Dismissed(Model):
    dismissed: list[str]
    left: int


class RelistRequest(Request):
    exposures: Annotated[list[Exposure], Field(max_length=limits.REQUEST_ITEMS)]
    """As they were listed before they were dismissed."""


LIST_EXPOSED = Operation("exposed.list", Nothing, Exposures, reviewer_only=True)
DISMISS = Operation("exposed.dismiss", DismissRequest, Dismissed, reviewer_only=True, by_name="live")
RELIST = Operation("exposed.relist", RelistRequest, Done, reviewer_only=True)
