"""A rule as a row, and in detail."""

from datetime import datetime

from textual.content import Content

from vault.operations.rules import ListedRule
from widgets.detail_pane import Part
from widgets.fields import labelled
from widgets.line_table import Column
from widgets.markdown import inline, markdown
from widgets.text import block, dotted, line
from widgets.times import relative

STATES = {
    "waits": ("$pending", "It is global, so it is in no briefing until you confirm it."),
    "left out": ("$error", "It does not fit in the briefing. Shorten or forget some rules."),
    "in force": ("$pending", "Agents follow it, and may change it until you confirm it."),
    "confirmed": ("$verified", "Agents follow it. Their changes to it wait for you."),
}
"""Each with its style and meaning."""


def rule_state(rule: ListedRule) -> str:
    if not rule.in_force:
        return "waits"
    return "left out" if rule.left_out else "confirmed" if rule.confirmed else "in force"


def rule_place(rule: ListedRule) -> str:
    return rule.project or "global"


def rule_columns() -> list[Column[ListedRule]]:
    return [
        Column("State", lambda rule, _: line(state := rule_state(rule), STATES[state][0]), width=9),
        Column("Rule", lambda rule, _: inline(" ".join(rule.text[:400].split())), share=3),
        Column("Paths", lambda rule, _: line(", ".join(rule.paths), "$muted"), share=1),
        Column("Project", lambda rule, _: line(rule_place(rule), "$muted"), width=12),
        Column("By", lambda rule, _: line(rule.by, "$agent"), width=12, needs=100),
    ]


def rule_detail(rule: ListedRule, now: datetime) -> list[Part]:
    style, meaning = STATES[rule_state(rule)]
    origin = dotted(line(rule.by, "$agent"), line(relative(rule.at, now) if rule.at else ""))
    fields = [
        ("For", dotted(line(rule.project or "every project"), line(", ".join(rule.paths) or "all files"))),
        ("By", dotted(origin, line("confirmed" if rule.confirmed else "not confirmed"))),
        ("State", line(meaning, style)),
        ("Ends", line(relative(rule.expires_at, now) if rule.expires_at else "")),
    ]
    # Markdown can hide words, such as a link's definition, and the person must see all that they confirm.
    return [markdown(rule.text) if rule.confirmed else block(rule.text), Content(), labelled(fields)]
