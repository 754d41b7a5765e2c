"""What agents learned and were told, live, in sentences."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import date

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from app.tui.actions import Action
from app.tui.background import Job
from app.tui.list_view import Done, ListView
from app.tui.section import OpenSection
from app.tui.sections.overview import feed_actions, feed_filters
from app.tui.session import Session
from vault.model.events import PRESENCE, EventType
from vault.model.feed import FeedEntry, FeedItem
from vault.model.overview import SeenAgent
from vault.operations.base import Nothing
from vault.operations.feed import FEED, FEED_NAMES, FeedRequest
from vault.operations.overview import AGENTS
from widgets.detail_pane import Part
from widgets.form_dialog import FormField
from widgets.line_table import Column
from widgets.overview import feed
from widgets.overview.lists import at_a_glance
from widgets.text import dotted, line


class ActivityView(ListView[FeedEntry]):
    DEFAULT_CSS = """
    ActivityView #glance { height: 1; padding: 0 2; text-wrap: nowrap; text-overflow: ellipsis; }
    ActivityView.-stacked .panes > DetailPane.pane { height: 2fr; }
    """
    NAME, TITLE = "activity", "Activity"
    ABOUT = (
        "What agents on this machine learned and were told in the last 30 days. "
        "Press enter on a row with several memories to list them one by one."
    )
    SEARCH, DETAIL = "Search the memories and the sessions' titles", "What happened"
    IS_STACKED = True
    ACTIONS = (
        Action(TITLE, "forget", "d", "Forget", "Forget the memory or session"),
        Action(
            TITLE, "mute", "i", "Mute", "Don't inject this again, or allow it again; recall still finds it"
        ),
        Action(TITLE, "revert", "r", "Revert", "Take the correction back", in_footer=False),
        Action(TITLE, "session", "s", "Session", "Open the session that was given this", in_footer=False),
    )
    RELOAD_ON = PRESENCE | {
        EventType.FACT_STORED,
        EventType.FACT_CHANGED,
        EventType.GRAPH_CHANGED,
        EventType.POLICY_CHANGED,
    }

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table.heading = self._day_of
        self._opened: FeedEntry | None = None
        """The entry whose items are listed one by one."""
        self._left: FeedEntry | None = None
        self._glance = Static(Content(), id="glance")
        self._agents: list[SeenAgent] | None = None
        self._loading_agents = Job(self, self._load_agents)
        self._was_top: str | None = None
        """The row that the cursor has been on since it was the first."""

    def compose(self) -> ComposeResult:
        yield self._glance
        yield from super().compose()

    def columns(self) -> Sequence[Column[FeedEntry]]:
        return [
            Column("When", lambda e, _: line(f"{e.at.astimezone(self.session.zone):%H:%M}", "$muted"), 5),
            Column("What", lambda entry, _: feed.sentence(entry), share=1),
        ]

    def key(self, item: FeedEntry) -> str:
        return f"{item.key}" if item.place is None else f"{item.key}:{item.place}"

    def text(self, item: FeedEntry) -> str:
        return "\n\n".join(each.text for each in item.items if each.text)

    def node_id(self, item: FeedEntry) -> str | None:
        return next((each.id for each in item.items if feed_actions.stands(each)), None)

    def detail(self, item: FeedEntry) -> Sequence[Part]:
        return feed.detail(item, self.session.zone)

    async def fetch(self, limit: int, cursor: str | None) -> tuple[Sequence[FeedEntry], str | None]:
        arguments = feed_filters.arguments(self.filters) | {
            "query": self.words or None,
            "space": self.session.space and self.session.space.id,
            "entry": self._opened and self._opened.key,
        }
        page = await self.session.call(
            FEED, FeedRequest.parse(arguments | {"limit": limit, "cursor": cursor})
        )
        return page.entries, page.next_cursor

    async def find(self, key: str) -> FeedEntry | None:
        return self._left if self._left and self.key(self._left) == key else None

    async def filter_fields(self) -> Sequence[FormField]:
        return feed_filters.fields(await self.session.call(FEED_NAMES, Nothing()), self._today)

    def filter_words(self) -> str:
        return feed_filters.words(self.filters)

    def nothing(self) -> tuple[str, str]:
        return "No activity in the last 30 days", (
            "What your agents learn, and what they are told, shows here as it happens. "
            "Add an agent with `lockleaf connect CLIENT`, or bring your notes with `lockleaf import FILE`."
        )

    @property
    def listing(self) -> object:
        return super().listing, self._opened and self._opened.key

    @property
    def state(self) -> Content:
        return dotted(super().state, line("one by one; esc goes back" if self._opened else "", "$primary"))

    def reload(self) -> None:
        super().reload()
        self._loading_agents.start()

    def tick(self) -> None:
        super().tick()
        self._draw_glance()

    def open(self, item: FeedEntry) -> None:
        if item.count > 1:
            self._opened = item
            self.reload()
        elif node_id := self.node_id(item):
            self.post_message(
                OpenSection("memories/sessions" if item.items[0].is_session else "memories", node_id)
            )
        else:
            self.action_zoom()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        current = self.current
        if action == "clear" and self._opened:
            return True
        if action == "filter" and self._opened:
            return False
        if action == "session":
            return bool(current and current.session and current.session.id)
        if action == "revert":
            return any(entry.kind == "corrected" for entry in self.chosen)
        if action in ("forget", "mute"):
            return current is not None
        return super().check_action(action, parameters)

    def moved(self) -> None:
        super().moved()
        self.call_later(self._keep_newest_in_view)

    def _keep_newest_in_view(self) -> None:
        # New rows push the cursor down with its own, so that a key never hits a newcomer. Left alone,
        # it returns to the top before the newest rows would scroll out of view.
        table, key = self.table, self.key(self.current) if self.current else None
        if table.items and self.current is table.items[0]:
            self._was_top = key
        elif key is None or key != self._was_top or table.marked or not self.pager.is_current:
            self._was_top = None
        elif table.scroll_offset.y or self.current not in table.in_view:
            table.action_first()

    def action_clear(self) -> None:
        if self._opened and not (self.table.marked or self.has_class("-zoomed") or self._search.has_focus):
            self._left, self._opened = self._opened, None
            self.point_at(self.key(self._left))
            self.reload()
        else:
            super().action_clear()

    def action_session(self) -> None:
        if self.current and self.current.session:
            self.post_message(OpenSection("memories/sessions", self.current.session.id))

    def action_forget(self) -> None:
        self._act_on_items(feed_actions.forget)

    def action_mute(self) -> None:
        self._act_on_items(feed_actions.mute)

    def action_revert(self) -> None:
        self._act_on_items(feed_actions.revert)

    def _act_on_items(self, work: Callable[[Session, Sequence[FeedItem]], Awaitable[Done]]) -> None:
        """Nothing is done to an item that the person was not shown."""
        if self.current and self.current.count > 1 and not self.table.marked:
            self.open(self.current)
            self.notify("That row has several. Choose which, and press the key again.")
        elif any(entry.count > len(entry.items) for entry in self.chosen):
            self.notify("A marked row has more than it shows. Press enter on it, and mark them there.")
        else:
            self.act(
                lambda rows: work(self.session, [*{i.id: i for row in rows for i in row.items}.values()])
            )

    @property
    def _today(self) -> date:
        return self.session.clock().astimezone(self.session.zone).date()

    def _day_of(self, entry: FeedEntry) -> str:
        return feed.day_name(entry.at.astimezone(self.session.zone).date(), self._today)

    async def _load_agents(self) -> None:
        self._agents = (await self.session.call(AGENTS, Nothing())).agents
        self._draw_glance()

    def _draw_glance(self) -> None:
        if self._agents is not None:
            shown, glance = self._glance.content, at_a_glance(self._agents, self.session.problems)
            if not (isinstance(shown, Content) and shown.is_same(glance)):
                self._glance.update(glance, layout=False)
