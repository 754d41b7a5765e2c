"""Looking around the graph, in stores and run graphs alike.

For the reviewer only: a hub's edges are counted without putting each to the gate.
"""

from typing import Annotated

from pydantic import Field

from vault.model.base import Model, Request
from vault.model.fields import Id, Name, Names
from vault.model.neighbourhood import Bundle, DrawnNode, Neighbourhood
from vault.model.times import EdgesAsOf
from vault.operations.base import Operation
from vault.operations.relations import Direction

DEEPEST = 3
MOST_ROOM = 20


class AroundRequest(Request):
    node: Id | None = None
    """Without one, or given a space's id, a well-connected node of the space is chosen."""
    space: Id | None = None
    depth: Annotated[int, Field(ge=1, le=DEEPEST)] = 1
    direction: Direction = "both"
    hidden_types: Names = []
    only_type: Id | None = None
    as_of: EdgesAsOf | None = None
    room: Annotated[int, Field(ge=2, le=MOST_ROOM)] = 5
    """How many branches and hubs a side may have."""
    opened: Bundle | None = None
    """Gives only a page of this hub, around its node."""


class NameRequest(Request):
    text: Name
    space: Id | None = None
    limit: Annotated[int, Field(ge=1, le=100)] = 30


class NameMatches(Model):
    nodes: list[DrawnNode]


AROUND = Operation("explore.around", AroundRequest, Neighbourhood, reviewer_only=True, only_reads=True)
FIND_BY_NAME = Operation("explore.find", NameRequest, NameMatches, reviewer_only=True, only_reads=True)
