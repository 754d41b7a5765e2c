"""What is drawn around one node: a tree of what points at it, and a tree of what it points to."""

from datetime import datetime

from vault.model.base import Model
from vault.model.vocabulary import NodeType, Severity


class DrawnNode(Model):
    id: str
    text: str
    """Its beginning. For a sealed memory, that of its stub."""
    type: NodeType
    kind: str | None = None
    """An entity's own type, or else what its name shows it to be, such as `file` or `method`."""
    severity: Severity | None = None
    sealed: bool = False
    space: str = ""
    place: str = ""
    """Its space, as a person knows it."""
    in_run: bool = False


class Bundle(Model):
    """The edges on one side of a node, of one type or of all, from a place among them on."""

    node: str
    outgoing: bool
    type: str | None = None
    after: tuple[str, int, int] | None = None


class Hub(Model):
    """Edges for which there was no room."""

    bundle: Bundle
    count: int
    exact: bool = True
    """Otherwise counting stopped early, and there may be more."""


class Branch(Model):
    """An edge, and the node at its far end."""

    type: str
    node: DrawnNode
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    ended: bool = False
    repeated: bool = False
    """The node is also drawn elsewhere, and only there does it branch out."""
    beyond: "Side | None" = None


class Side(Model):
    branches: list[Branch] = []
    hubs: list[Hub] = []


class Neighbourhood(Model):
    centre: DrawnNode | None
    """None when there is nothing to draw."""
    inbound: Side = Side()
    outbound: Side = Side()
    types: list[str] = []
    """Every edge type that was met, hidden ones included."""
    dates: list[datetime] = []
    """When the edges that were met begin or end, oldest first."""
