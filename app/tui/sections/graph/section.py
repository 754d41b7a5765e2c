"""Moving about the graph. Every move can be taken back, and a live change leaves the cursor where it is."""

from collections import deque
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar, get_args

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from app.tui.actions import bindings
from app.tui.background import Job
from app.tui.section import OpenSection, Section
from app.tui.sections.graph import keys
from app.tui.sections.graph.scenes import (
    Direction,
    Position,
    Scene,
    ViewOptions,
    community_map,
    neighbourhood,
)
from app.tui.session import Session
from vault.errors import Denied, NotFound
from vault.model.display import printable
from vault.model.events import EventType
from vault.model.neighbourhood import DrawnNode
from vault.model.times import last_moment, parse_day_or_time
from vault.operations.explore import DEEPEST, FIND_BY_NAME, NameRequest
from vault.operations.memory import SHOW, OneMemory
from widgets.empty import Empty
from widgets.form_dialog import FormDialog, FormField, Values
from widgets.graph.captions import community_caption, item_caption
from widgets.graph.colouring import ColourBy
from widgets.graph.dialogs import JumpDialog, TypesDialog
from widgets.graph.neighbourhood_layout import CENTRE, Item
from widgets.graph.view import GraphView
from widgets.text import line

T = TypeVar("T")
_STEPS_KEPT = 200
_NEED_A_NEIGHBOURHOOD = {"depth", "direction", "types", "colour", "earlier", "later", "date"}


class Graph(Section):
    DEFAULT_CSS = """
    Graph {
        #picture { height: 1fr; layers: picture notice; }
        GraphView { layer: picture; }
        Empty { layer: notice; }
        #legend, #caption { text-wrap: nowrap; text-overflow: ellipsis; }
        #legend { layer: picture; height: 1; padding: 0 1; text-align: center; }
        #caption { height: 2; padding: 0 2; }
    }
    """
    NAME = "graph"
    TITLE = keys.TITLE
    ABOUT = (
        "What points at the centre is on its left, and what it points to is on its right. "
        "A dotted box counts what did not fit. Click a box to select it, and again to follow it."
    )
    ACTIONS = keys.ACTIONS
    BINDINGS = bindings(ACTIONS)
    FIRST_FOCUS = "GraphView"
    RELOAD_ON = frozenset(
        {EventType.FACT_STORED, EventType.FACT_CHANGED, EventType.GRAPH_CHANGED, EventType.COMMUNITY_UPDATED}
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scene = Scene()
        self._place, self._lens, self._space = Position(), ViewOptions(), session.space and session.space.id
        self._trail: deque[tuple[Position, str | None]] = deque(maxlen=_STEPS_KEPT)
        self._drawn: tuple[Position, ViewOptions] | None = None
        self._arrive_at: str | None = None
        self._view, self._empty = GraphView(), Empty()
        self._legend, self._caption = Static(id="legend"), Static(id="caption")
        self._pane = Vertical(self._view, self._legend, self._empty, id="picture", classes="pane")
        # The picture needs every column, and the shared look of a pane outranks DEFAULT_CSS.
        self._pane.styles.padding = 0
        self._drawing = Job(self, self._draw)

    def compose(self) -> ComposeResult:
        yield self._pane
        yield self._caption

    @on(GraphView.Resized)
    def reload(self) -> None:
        self._follow_the_switcher()
        self._drawing.start()

    def point_at(self, subject: str) -> None:
        self._follow_the_switcher()
        self._go(Position(subject))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in _NEED_A_NEIGHBOURHOOD:
            return self.scene.around is not None
        able = {
            "follow": self._view.cursor,
            "back": self._trail,
            **dict.fromkeys(("open", "file", "copy"), self._item and self._item.spot),
            "page": self.scene.next_page,
        }
        return bool(able.get(action, True))

    def on_graph_view_moved(self) -> None:
        community = self.scene.communities.get(self._view.cursor or "")
        caption = item_caption(self._item) if self._item else community and community_caption(community)
        self._caption.update(caption or Content())
        beyond = self._view.hidden_ways
        self._pane.border_title = line(self.scene.title + (f" · more {beyond}" if beyond else ""))

    def action_step(self, dx: int, dy: int) -> None:
        """Moves the cursor. Past the outermost box, the picture moves on."""
        item = self._item
        if item and item.column * dx > 0 and not item.children:
            self.action_follow()
        else:
            self._view.step(dx, dy)

    def action_centre(self) -> None:
        self._view.point_at(next(iter(self.scene.canvas.boxes), None))

    @on(GraphView.Chosen)
    def action_follow(self) -> None:
        item, community = self._item, self.scene.communities.get(self._view.cursor or "")
        if community and community.members:
            self._go(Position(community.members[0].id))
        elif item and item.hub:
            self._go(Position(item.hub.bundle.node, item.hub.bundle))
        elif item and item.spot:
            self._go(Position(item.spot.id))

    def action_back(self) -> None:
        self._place, self._arrive_at = self._trail.pop()
        self._drawing.start()

    def action_page(self) -> None:
        self._go(self.scene.next_page or self._place)

    def action_communities(self) -> None:
        earlier = (place for place, _ in reversed(self._trail) if not place.is_map)
        self._go(next(earlier, Position()) if self._place.is_map else Position(is_map=True))

    def action_open(self) -> None:
        if spot := self._item and self._item.spot:
            there = ("findings", spot.space) if spot.in_run else ("memories", spot.id)
            self.post_message(OpenSection(*there))

    def action_file(self) -> None:
        if spot := self._item and self._item.spot:
            self.post_message(OpenSection("memories/files", spot.id))

    def action_copy(self, what: str) -> None:
        async def copy() -> None:
            if spot := self._item and self._item.spot:
                text = spot.id if what == "id" else spot.text
                # A box has only the beginning of a long text.
                if text.endswith("…"):
                    text = (await self.session.call(SHOW, OneMemory(id=spot.id))).text
                self.app.copy_to_clipboard(printable(text))
                self.notify(f"Copied the {what}.")

        Job(self, copy).start()

    def action_jump(self) -> None:
        async def search(text: str) -> list[DrawnNode]:
            return (await self.session.call(FIND_BY_NAME, NameRequest(text=text, space=self._space))).nodes

        self.app.push_screen(JumpDialog(search), lambda node: self._go(Position(node)) if node else None)

    def action_depth(self) -> None:
        self._look(depth=self._lens.depth % DEEPEST + 1)

    def action_direction(self) -> None:
        self._place = replace(self._place, opened=None)
        self._look(direction=_after(self._lens.direction, get_args(Direction)))

    def action_colour(self) -> None:
        self._look(colour_by=_after(self._lens.colour_by, get_args(ColourBy)))

    def action_types(self) -> None:
        choice, met = self._lens.types, self.scene.around.types if self.scene.around else []
        if types := sorted({*met, *choice.hidden, *([choice.only] if choice.only else [])}):
            self.app.push_screen(TypesDialog(types, choice), lambda new: self._look(types=new or choice))
        else:
            self.notify("This node has no edges.")

    def action_date(self) -> None:
        async def apply(values: Values) -> None:
            self._look(as_of=last_moment(parse_day_or_time(values["date"]), UTC) if values["date"] else None)

        entry = FormField("date", "Date", placeholder="2026-03-01, or nothing for now")
        self.app.push_screen(
            FormDialog("Draw the graph as of", [entry], "Draw", submit=apply, is_draft=False)
        )

    def action_earlier(self) -> None:
        now = self.session.clock()
        # The latest change so far gives today's picture, so the step goes to before it.
        past = [date for date in self._dates() if date <= (self._lens.as_of or now)]
        if not past:
            self.notify("No edge here changed before this.")
        else:
            self._look(as_of=past[-2] if len(past) > 1 else past[0] - timedelta(days=1))

    def action_later(self) -> None:
        now, as_of = self.session.clock(), self._lens.as_of
        following = next((date for date in self._dates() if date > (as_of or now)), None)
        if following is None and as_of is None:
            self.notify("No edge here changes after this.")
        reaches_now = as_of is not None and following is not None and as_of < now < following
        self._look(as_of=None if reaches_now else following)

    @property
    def _item(self) -> Item | None:
        return self.scene.items.get(self._view.cursor or "")

    def _dates(self) -> list[datetime]:
        return self.scene.around.dates if self.scene.around else []

    def _follow_the_switcher(self) -> None:
        if (space := self.session.space and self.session.space.id) != self._space:
            self._space, self._place = space, Position(is_map=self._place.is_map)
            self._trail.clear()

    def _go(self, place: Position) -> None:
        if place != self._place:
            if self._drawn:
                self._trail.append((self._place, self._view.cursor))
            self._place, self._arrive_at = place, None
            self._drawing.start()

    def _look(self, **changes: Any) -> None:
        self._lens = replace(self._lens, **changes)
        self._drawing.start()

    async def _draw(self) -> None:
        place, lens, size, space = self._place, self._lens, self._view.size, self._space
        if not size.area:
            return
        try:
            if place.is_map:
                scene = await community_map(self.session, place, size)
            else:
                scene = await neighbourhood(self.session, place, lens, size)
        except (NotFound, Denied):
            advice = "It was forgotten, or its time ran out. Press b to go back, or / to jump to another."
            scene = Scene(nothing=("This is gone", advice))
        if (place, space) != (self._place, self._space):
            return
        if scene.around and scene.around.centre:
            place = self._place = replace(place, node=scene.around.centre.id)
        has_moved = self._drawn is None or self._drawn[0] != place
        self.scene = scene
        cursor = (self._arrive_at or CENTRE) if has_moved else self._view.cursor
        self._view.show(scene.canvas, cursor, afresh=self._drawn != (place, lens))
        self._drawn = (place, lens)
        self._pane.border_subtitle = line(scene.status, "$warning" if lens.as_of and scene.around else "")
        self._legend.update(scene.legend)
        self._empty.display = scene.nothing is not None
        self._empty.say(*scene.nothing or ("", ""))
        self.refresh_bindings()


def _after(current: T, choices: tuple[T, ...]) -> T:
    return choices[(choices.index(current) + 1) % len(choices)]
