"""Dated edges in stores."""

import re
from datetime import datetime, time
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, model_validator
from pydantic_core import PydanticCustomError

from vault import limits
from vault.model.base import Model, Request, omitted_if_empty
from vault.model.fields import Id, Share
from vault.model.graph import AUTOMATIC
from vault.model.times import EdgesAsOf, Time, format_time
from vault.model.vocabulary import Choice, Location
from vault.operations.base import Operation, Scoped


class Relationship(Choice):
    RELATED_TO = "related_to"
    SUPERSEDES = "supersedes"
    DEPENDS_ON = "depends_on"
    CONTRADICTS = "contradicts"
    SPECIALIZES = "specializes"
    PART_OF = "part_of"
    ALTERNATIVE_TO = "alternative_to"
    BUILDS_ON = "builds_on"
    CALLS = "calls"
    IMPORTS = "imports"
    INHERITS = "inherits"
    ELABORATES = "elaborates"
    CAUSE_EFFECT = "cause_effect"


def snake_case(value: object) -> object:
    return re.sub(r"[\s-]+", "_", value.strip().lower()) if isinstance(value, str) else value


def _callers_own(origin: str) -> str:
    if origin == AUTOMATIC:
        raise ValueError(f"{AUTOMATIC} is kept for the edges that Lockleaf draws itself; name another")
    return origin


def _within_depth(depth: int) -> int:
    if depth > limits.TRAVERSAL_DEPTH:
        raise PydanticCustomError("limit", "is over the limit of {most}", {"most": limits.TRAVERSAL_DEPTH})
    return depth


def _date_or_time(moment: datetime) -> str:
    return moment.date().isoformat() if moment.time() == time.min else format_time(moment)


End = Annotated[Id, Field(description="A memory's id, a name or a path.")]
Origin = Annotated[Id, AfterValidator(_callers_own)]
Direction = Annotated[
    Literal["outbound", "inbound", "both"],
    BeforeValidator(snake_case),
    Field(description="outbound: what does it call? inbound: what calls it?"),
]
Bound = Annotated[datetime, PlainSerializer(_date_or_time, when_used="json")]


class NewEdge(Request):
    source: End
    target: End
    rel_type: Annotated[
        Relationship, BeforeValidator(snake_case), Field(description="Required for link; else a filter.")
    ]
    strength: Annotated[float | None, Field(description="0 to 1; 0.5 by default.")] = None
    origin: Annotated[Origin | None, Field(description="What drew the edge; manual by default.")] = None
    valid_from: Annotated[Time | None, Field(description="The ISO date when it became true.")] = None
    valid_to: Annotated[Time | None, Field(description="When it ended; for invalidate, today.")] = None

    @model_validator(mode="after")
    def _within_bounds(self) -> Self:
        if self.strength is not None and not 0 <= self.strength <= 1:
            raise ValueError("strength: must be from 0 to 1")
        if self.valid_from and self.valid_to and self.valid_to < self.valid_from:
            raise ValueError("valid_to: must be at or after valid_from")
        return self


class LinkRequest(Scoped, NewEdge):
    pass


class BulkLinkRequest(Scoped):
    edges: Annotated[list[NewEdge], Field(max_length=limits.REQUEST_ITEMS, description="Stored all or none.")]
    origin: Origin | None = None
    strength: Share | None = None


class UnlinkRequest(Scoped):
    source: End
    target: End
    rel_type: Id | None = None


class InvalidateRequest(UnlinkRequest):
    valid_to: Time | None = None


class UnlinkByOriginRequest(Scoped):
    origin: Origin


class EdgeQuery(Scoped):
    rel_type: Id | None = None
    origin: Id | None = None
    as_of: Annotated[EdgesAsOf | None, Field(description="Only the edges valid at this ISO date.")] = None
    direction: Direction = "both"
    limit: Annotated[int, Field(ge=1, le=limits.REQUEST_ITEMS, description="Edges in a page.")] = 200
    cursor: Annotated[Id | None, Field(description="A reply's next_cursor.")] = None


class ListRequest(EdgeQuery):
    entry: Annotated[Id | None, Field(description="The id, name or path to start from.")] = None


class TraverseRequest(EdgeQuery):
    entry: End
    depth: Annotated[
        int,
        Field(
            ge=0, description="Hops from the entry.", json_schema_extra={"maximum": limits.TRAVERSAL_DEPTH}
        ),
        AfterValidator(_within_depth),
    ] = 2
    budget_tokens: Annotated[int, Field(ge=1, le=10_000_000, description="The most in a page.")] = 3000


class EdgeView(Model):
    source: str
    target: str
    rel_type: str
    strength: float
    origin: str
    valid_from: Bound | None
    valid_to: Bound | None
    location: Location
    context: str


class Linked(EdgeView):
    created: bool
    notes: list[str] = omitted_if_empty([])


class BulkLinked(Model):
    created: int
    existing: int
    notes: list[str] = omitted_if_empty([])


class Removed(Model):
    removed: int
    notes: list[str] = omitted_if_empty([])


class Invalidated(Model):
    updated: int
    valid_to: Bound
    notes: list[str] = omitted_if_empty([])


class EdgePage(Model):
    edges: list[EdgeView]
    next_cursor: str | None
    notes: list[str] = omitted_if_empty([])


class Reached(Model):
    path: str
    depth: int
    text: str | None = omitted_if_empty(None)
    """The start of a memory, whose `path` is its id."""


class Traversal(EdgePage):
    nodes: list[Reached]


LINK = Operation("edges.link", LinkRequest, Linked, stepwise=True)
BULK_LINK = Operation("edges.bulk_link", BulkLinkRequest, BulkLinked, stepwise=True)
UNLINK = Operation("edges.unlink", UnlinkRequest, Removed)
INVALIDATE = Operation("edges.invalidate", InvalidateRequest, Invalidated)
UNLINK_BY_ORIGIN = Operation("edges.unlink_by_origin", UnlinkByOriginRequest, Removed)
LIST_EDGES = Operation("edges.list", ListRequest, EdgePage)
TRAVERSE = Operation("edges.traverse", TraverseRequest, Traversal)
