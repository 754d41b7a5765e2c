"""Builds the picture for a position in the graph. The layout runs off the UI thread."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from textual.content import Content
from textual.geometry import Size

from app.tui.session import Session
from vault.model.display import counted
from vault.model.neighbourhood import Bundle, Neighbourhood
from vault.operations.communities import COMMUNITIES, CommunitiesRequest, Community
from vault.operations.explore import AROUND, MOST_ROOM, AroundRequest
from widgets.graph.canvas import Canvas, fit
from widgets.graph.captions import day, legend, neighbourhood_legend
from widgets.graph.colouring import ColourBy, Colouring
from widgets.graph.community_layout import capacity, lay_out_communities
from widgets.graph.dialogs import TypeChoice
from widgets.graph.neighbourhood_layout import CENTRE, Item, items_of, lay_out

Direction = Literal["both", "outbound", "inbound"]
_DIRECTIONS = {"both": "in and out", "outbound": "outgoing", "inbound": "incoming"}


@dataclass(frozen=True)
class Position:
    """Where in the graph the person is. Going back returns to one."""

    node: str | None = None
    opened: Bundle | None = None
    is_map: bool = False
    page: str | None = None
    first_rank: int = 0


@dataclass(frozen=True)
class ViewOptions:
    """How the graph is drawn, which stays the same from one position to the next."""

    depth: int = 1
    direction: Direction = "both"
    types: TypeChoice = field(default_factory=TypeChoice)
    colour_by: ColourBy = "type"
    as_of: datetime | None = None

    def spelled(self) -> str:
        hidden = len(self.types.hidden)
        types = f"{counted(hidden, 'type')} hidden" if hidden else "all types"
        types = f"only {self.types.only}" if self.types.only else types
        when = f"as of {day(self.as_of)}" if self.as_of else "now"
        return f"depth {self.depth} · {_DIRECTIONS[self.direction]} · {types} · by {self.colour_by} · {when}"


@dataclass(frozen=True)
class Scene:
    canvas: Canvas = field(default_factory=Canvas)
    title: str = "Graph"
    status: str = ""
    legend: Content = field(default_factory=Content)
    nothing: tuple[str, str] | None = None
    """Why there is no picture, and what to do."""
    around: Neighbourhood | None = None
    items: dict[str, Item] = field(default_factory=dict)
    communities: dict[str, Community] = field(default_factory=dict)
    next_page: Position | None = None


async def neighbourhood(session: Session, place: Position, lens: ViewOptions, size: Size) -> Scene:
    rows_each = 4 if size.height >= 24 else 3
    request = AroundRequest(
        node=place.node,
        space=session.space.id if session.space else None,
        opened=place.opened,
        depth=lens.depth,
        direction=lens.direction,
        hidden_types=sorted(lens.types.hidden),
        only_type=lens.types.only,
        as_of=lens.as_of,
        room=max(2, min(MOST_ROOM, size.height // rows_each)),
    )
    around = await session.call(AROUND, request)
    if around.centre is None:
        advice = "It grows as agents remember things. To draw your code, run `lockleaf ingest PATH`."
        return Scene(nothing=("Nothing to draw yet", advice))
    items = items_of(around)
    colouring = await _colouring(session, lens.colour_by, items)
    title, following = f"Around {fit(items[CENTRE].text, 32)}", None
    if place.opened:
        title += f" · {'outgoing' if place.opened.outgoing else 'incoming'} {place.opened.type or 'edges'}"
        hubs = [*around.inbound.hubs, *around.outbound.hubs]
        following = Position(place.node, hubs[0].bundle) if hubs else None
    return Scene(
        await session.run(lay_out, items, colouring, size.width, size.height),
        title,
        lens.spelled(),
        neighbourhood_legend(list(items.values()), colouring),
        around=around,
        items=items,
        next_page=following,
    )


async def community_map(session: Session, place: Position, size: Size) -> Scene:
    if session.space and session.space.kind != "store":
        return Scene(nothing=("A run graph has no communities", "Pick a store with ctrl+s, or press m."))
    request = CommunitiesRequest(
        space=session.space.id if session.space else None, limit=capacity(*size), cursor=place.page
    )
    reply = await session.call(COMMUNITIES, request)
    if not reply.communities:
        advice = "They form as related memories gather. Press m to go back."
        return Scene(title="Communities", nothing=("No communities yet", advice))
    last = place.first_rank + len(reply.communities)
    status = f"{place.first_rank + 1}-{last} of {reply.total:,}, largest first"
    return Scene(
        await session.run(lay_out_communities, reply.communities, place.first_rank, *size),
        "Communities",
        status + " · n for more" * bool(reply.next_cursor) + " · updating" * reply.updating,
        legend([], "■■ members", "── strongly linked", "╌╌ weakly linked"),
        communities={each.id: each for each in reply.communities},
        next_page=Position(is_map=True, page=reply.next_cursor, first_rank=last)
        if reply.next_cursor
        else None,
    )


async def _colouring(session: Session, by: ColourBy, items: dict[str, Item]) -> Colouring:
    ids = sorted({item.spot.id for item in items.values() if item.spot and not item.spot.in_run})
    if by != "community" or not ids:
        return Colouring(by)
    reply = await session.call(COMMUNITIES, CommunitiesRequest(of=ids, members=0, limit=200))
    order = {each.id: rank for rank, each in enumerate(reply.communities)}
    ranks = {node: order[home] for node, home in reply.community_of.items() if home in order}
    return Colouring(by, ranks, tuple(each.name for each in reply.communities))
