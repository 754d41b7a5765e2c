"""An operation is a named request and its reply. Schemas, validation and dispatch all read this.

A feature's `HANDLERS` binds each to the function that answers it.
"""

from dataclasses import dataclass
from typing import Annotated, Generic, Literal, TypeVar

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from vault.model.base import Model, Request
from vault.model.fields import Context, Id
from vault.model.vocabulary import Location

RequestT = TypeVar("RequestT", bound=Request)
ReplyT = TypeVar("ReplyT", bound=Model)


@dataclass(frozen=True)
class Operation(Generic[RequestT, ReplyT]):
    name: str
    request: type[RequestT]
    reply: type[ReplyT]
    reviewer_only: bool = False
    """Needs the reviewer's signature, which is kept with each change that it makes."""
    stepwise: bool = False
    """The handler opens its own short transactions, because it waits or computes between them."""
    only_reads: bool = False
    """The handler runs inside `reading()`, so it waits for no writer."""
    acts_outside: bool = False
    """Its effect is beyond the vault, so a call that was cut off may have had it."""
    in_feed: Literal["recall", "batch"] | None = None
    """What a `recall` serves is an entry of the feed. Calls of a `batch` in a row share their entries."""
    by_name: Literal["live", "forgotten"] | None = None
    """Its memories may be given by a secret's name or title; with `forgotten`, also a forgotten one's."""


class Nothing(Request):
    pass


class Done(Model):
    pass


class Scoped(Request):
    """A request that may name its store. `vault.access.scope` turns it into spaces."""

    location: Annotated[Location | None, Field(description="global is shared by all projects.")] = None
    context: Annotated[Context | None, Field(description="A named part of the store.")] = None
    space: SkipJsonSchema[Id | None] = None
    """One space by its id, as the reviewer picks it."""
