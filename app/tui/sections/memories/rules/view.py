"""Every rule, of every project."""

from collections.abc import Sequence
from functools import partial

from textual.content import Content

from app.tui.actions import Action
from app.tui.background import Job
from app.tui.list_view import ListView
from app.tui.sections.memories.retention_actions import RetentionActions
from app.tui.sections.memories.rules.actions import RuleActions
from vault.model.events import EventType
from vault.operations.base import Scoped
from vault.operations.rules import LIST_RULES, ListedRule
from widgets.detail_pane import Part
from widgets.form_dialog import FormField
from widgets.key_hints import key_hints
from widgets.line_table import Column
from widgets.memories.rules import STATES, rule_columns, rule_detail, rule_place, rule_state
from widgets.text import dotted, line


class RulesView(ListView[ListedRule]):
    DEFAULT_CSS = """
    RulesView.-wide .panes {
        layout: vertical;
        & > LineTable { width: 1fr; height: 2fr; }
        & > DetailPane { width: 1fr; }
    }
    """
    NAME = "rules"
    TITLE = "Rules"
    ABOUT = (
        "Rules head every briefing. A project's is in force at once, and a global one when you confirm it. "
        "Agents can't change a confirmed rule without you."
    )
    SEARCH, DETAIL = "Search the rules, their paths, projects and authors", "Rule"
    ACTIONS = (
        Action(TITLE, "add", "a", "Add", "Add a rule, which is confirmed at once"),
        Action(
            TITLE, "confirm", "c", "Confirm", "Put it in force, and guard it from agents", in_footer=False
        ),
        Action(TITLE, "edit", "e", "Edit", "Change its text or its paths", in_footer=False),
        Action(TITLE, "forget", "d", "Forget", "Take it out of every briefing", in_footer=False),
    )
    RELOAD_ON = frozenset({EventType.FACT_STORED, EventType.FACT_CHANGED, EventType.SYNCED})

    def columns(self) -> Sequence[Column[ListedRule]]:
        return rule_columns()

    def key(self, item: ListedRule) -> str:
        return item.id

    def text(self, item: ListedRule) -> str:
        return item.text

    async def fetch(self, limit: int, cursor: str | None) -> tuple[Sequence[ListedRule], None]:
        space = self.session.space
        listed = await self.session.call(LIST_RULES, Scoped(space=space.id if space else None))
        return [rule for rule in listed.rules if self._is_wanted(rule)], None

    def detail(self, item: ListedRule) -> Sequence[Part]:
        keys = ({} if item.confirmed else {"c": "confirm"}) | {"e": "edit", "d": "forget"}
        return [key_hints(keys), *rule_detail(item, self.session.clock())]

    def nothing(self) -> tuple[str, str]:
        return "No rules yet", "A rule heads every briefing. Press `a` to add one."

    async def filter_fields(self) -> Sequence[FormField]:
        return [FormField("state", "State", choices={"": "any"} | {state: state for state in STATES})]

    @property
    def state(self) -> Content:
        unconfirmed = sum(not rule.confirmed for rule in self.table.items)
        return dotted(super().state, line(f"{unconfirmed:,} to confirm" if unconfirmed else "", "$pending"))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "confirm":
            return any(not rule.confirmed for rule in self.chosen)
        if action in ("edit", "forget"):
            return self.current is not None
        return super().check_action(action, parameters)

    def action_add(self) -> None:
        space = self.session.space
        Job(self, partial(RuleActions(self).add_rule, space.id if space else None)).start()

    def action_confirm(self) -> None:
        self.act(RuleActions(self).confirm_rules)

    def action_edit(self) -> None:
        if rule := self.current:
            Job(self, partial(RuleActions(self).reword, rule.id, rule.paths, follow=True)).start()

    def action_forget(self) -> None:
        self.act(lambda rules: RetentionActions(self).forget_ids([rule.id for rule in rules]), removes=True)

    def _is_wanted(self, rule: ListedRule) -> bool:
        said = " ".join([rule.text, *rule.paths, rule_place(rule), rule.by]).casefold()
        has_words = all(word in said for word in self.words.casefold().split())
        return has_words and self.filters.get("state") in (None, rule_state(rule))
