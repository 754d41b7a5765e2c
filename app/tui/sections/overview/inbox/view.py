"""What needs the person, across projects. The cheap kinds are drawn first, and the facts as they come."""

from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from app.tui.actions import Action
from app.tui.background import Job
from app.tui.list_view import Done, ListView
from app.tui.section import OpenSection
from app.tui.sections.memories.rules.actions import RuleActions
from app.tui.sections.overview.inbox.examination import DEPTH, Examination
from app.tui.sections.overview.inbox.verdicts import VERDICTS, Verdict
from app.tui.session import Session
from vault.model.display import counted
from vault.model.events import EventType
from vault.operations.base import Nothing, Scoped
from vault.operations.exposures import LIST_EXPOSED
from vault.operations.inbox import OPEN_LEAKS, OpenLeak
from vault.operations.rules import LIST_RULES, ListedRule
from widgets.detail_pane import Part
from widgets.form_dialog import FormField
from widgets.inbox.items import KINDS, Item, item_columns, item_detail
from widgets.line_table import Column
from widgets.text import dotted, line

# The detail shows the keys that settle its item.
_action = partial(Action, "Inbox", in_footer=False)


class InboxView(ListView[Item]):
    DEFAULT_CSS = """
    InboxView {
        .panes, &.-wide .panes { layout: vertical; height: 1fr; }
        .panes > LineTable, &.-wide .panes > LineTable { width: 1fr; height: 1fr; }
        .panes > DetailPane, &.-wide .panes > DetailPane { width: 1fr; height: 1fr; }
        &.-wide.-empty .panes > LineTable { width: 0; height: 0; }
        #reach { height: auto; max-height: 2; padding: 0 2; color: $muted; }
    }
    """
    NAME = "inbox"
    TITLE = "Inbox"
    ABOUT = (
        "Leaked credentials, rules to confirm, facts that may replace each other, and stale facts. "
        f"One key settles each. Only the newest {DEPTH:,} facts are checked, until you press m."
    )
    SEARCH = "Search the inbox"
    ACTIONS = (
        _action("settle('newer')", "n", "Newer replaces older", "The newer fact replaces the older"),
        _action("settle('older')", "s", "Older stands", "The older fact stands, and replaces the newer"),
        _action("settle('both')", "b", "Both hold", "Keep both facts, and end the mark that agents see"),
        _action("settle('true')", "t", "Still true", "Keep a stale fact, and end the mark that agents see"),
        _action("settle('confirm')", "c", "Confirm", "Confirm a rule"),
        _action("settle('rotated')", "r", "Rotated", "Dismiss a credential that is rotated, or harmless"),
        _action("settle('forget')", "d", "Forget", "Forget a stale fact or a rule"),
        _action("edit", "e", "Correct", "Correct a stale fact, or edit a rule"),
        _action("more", "m", "Check more", f"Check the next {DEPTH:,} older facts"),
    )
    RELOAD_ON = frozenset(
        {EventType.FACT_STORED, EventType.FACT_CHANGED, EventType.LEAKS_FOUND, EventType.SYNCED}
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.waiting: list[Item] = []
        """Every item, whatever the search and the filter."""
        self._quick: list[Item] = []
        self._is_outdated = True
        self._unlisted_leaks = 0
        self._settled: set[str] = set()
        """An examination that was under way may still bring these."""
        self._narrowed: object = self.words, self.filters
        self._facts = Examination(session, super().reload)
        self._examining = Job(self, lambda: self._facts.catch_up(lambda: self.is_on_show))
        self._reach = Static(id="reach")

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield self._reach

    def columns(self) -> Sequence[Column[Item]]:
        return item_columns(self.session.clock)

    def key(self, item: Item) -> str:
        return item.key

    def node_id(self, item: Item) -> str:
        return item.node_id

    def text(self, item: Item) -> str:
        return item.whole_text

    def detail(self, item: Item) -> Sequence[Part]:
        return item_detail(item, self.session.clock())

    def nothing(self) -> tuple[str, str]:
        if self._facts.is_under_way:
            return "Checking the facts…", "No credential or rule needs you."
        return "Nothing needs you", "Leaked credentials, new rules, conflicts and stale facts come here."

    async def filter_fields(self) -> Sequence[FormField]:
        return [FormField("kind", "Kind", choices={"": "any"} | {kind: kind for kind in KINDS})]

    def reload(self) -> None:
        narrowed, self._narrowed = self._narrowed, (self.words, self.filters)
        if self._facts.space != (self.session.space and self.session.space.id):
            self._facts = Examination(self.session, super().reload)
        # A search or a filter needs nothing new from the keeper.
        self._is_outdated |= narrowed == self._narrowed
        super().reload()

    def leave(self) -> None:
        self._settled.clear()
        self._facts.restart()

    async def fetch(self, limit: int, cursor: str | None) -> tuple[Sequence[Item], None]:
        if self._is_outdated:
            self._is_outdated = False
            self._quick = await self._quick_items()
            # Only now, so that those had the keeper to themselves.
            self._examining.start()
        facts = [Item.of(each) for found in self._facts.found.values() for each in found]
        facts.sort(key=lambda item: (item.kind == "conflict", item.at), reverse=True)
        self.waiting = self._quick + [item for item in facts if item.key not in self._settled]
        self._reach.update(self._reach_words())
        return [item for item in self.waiting if self._is_wanted(item)], None

    def open(self, item: Item) -> None:
        place = "memories/sessions" if isinstance(item.subject, OpenLeak) else "memories"
        self.post_message(OpenSection("memories/rules" if item.kind == "rule" else place, item.node_id))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "settle":
            return any(item.kind in VERDICTS[str(parameters[0])][0] for item in self.chosen)
        if action == "edit":
            return self.current is not None and self.current.kind in ("stale", "rule")
        if action == "more":
            return self._facts.left > 0
        return super().check_action(action, parameters)

    def action_settle(self, name: str) -> None:
        """Marked rows of other kinds stay marked, for their own key."""
        kinds, verdict = VERDICTS[name]
        others = {item.key for item in self.chosen if item.kind not in kinds}
        self.table.marked -= others
        self.act(partial(self._settle, verdict), removes=True)
        self.table.marked |= others

    def action_edit(self) -> None:
        if item := self.current:
            paths = item.subject.paths if isinstance(item.subject, ListedRule) else None
            Job(self, partial(RuleActions(self).reword, item.node_id, paths, follow=False)).start()

    def action_more(self) -> None:
        self._facts.deepen()
        self.reload()

    async def _settle(self, verdict: Verdict, items: list[Item]) -> Done:
        done, keys = await verdict(self, items), {item.key for item in items}
        self._settled |= keys

        async def undo() -> Done:
            assert done.undo is not None
            said = (await done.undo()).said
            self._settled -= keys
            await self._facts.again([item.node_id for item in items if item.node_id in self._facts.found])
            return Done(said, show=items[0].key)

        return Done(done.said, undo)

    async def _quick_items(self) -> list[Item]:
        call, space = self.session.call, self.session.space
        scope = Scoped(space=space.id if space else None)
        leaks = await call(OPEN_LEAKS, scope)
        self._unlisted_leaks = leaks.left
        exposures = (await call(LIST_EXPOSED, Nothing())).exposures
        if space:
            exposures = [e for e in exposures if e.store == f"{space.project or 'global'}/{space.name}"]
        rules = [rule for rule in (await call(LIST_RULES, scope)).rules if not rule.confirmed]
        return [Item.of(subject) for some in (leaks.leaks, exposures, rules) for subject in some]

    def _is_wanted(self, item: Item) -> bool:
        said = f"{item.kind} {item.whole_text} {item.place}".casefold()
        has_words = all(word in said for word in self.words.casefold().split())
        return has_words and self.filters.get("kind") in (None, item.kind)

    def _reach_words(self) -> Content:
        """What was checked, and what that leaves out."""
        facts = self._facts
        if facts.is_under_way:
            reach = f"Checking the facts… {facts.examined:,} so far"
        elif facts.left:
            reach = f"Checked the newest {facts.examined:,} facts, not {facts.left:,} older; m checks more"
        else:
            reach = f"Checked {counted(facts.examined, 'fact')}" if facts.examined else ""
        leaks = self._unlisted_leaks and f"`lockleaf leaks` lists {self._unlisted_leaks:,} more credentials"
        return dotted(*map(line, (reach, leaks or "", *facts.notes)))
