"""The questions of the policy editor. Each starts on no."""

import json
from collections.abc import Sequence
from typing import Any

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from vault.model.display import counted
from vault.model.policy_change import PolicyChange
from widgets.choice_dialog import ChoiceDialog
from widgets.text import block, line


class ApplyPolicyDialog(ChoiceDialog[bool]):
    DEFAULT_CSS = "ApplyPolicyDialog VerticalScroll { height: auto; max-height: 50vh; margin-bottom: 1; }"

    def __init__(self, changes: Sequence[PolicyChange], *, is_outdated: bool) -> None:
        question = f"Apply {counted(len(changes), 'change')} to the policy?"
        super().__init__(question, "No, keep editing", {"Apply": True})
        self._changes = changes
        self._is_outdated = is_outdated

    def compose_body(self) -> ComposeResult:
        lines = []
        for change in self._changes:
            lines.append(line(change.key, "bold"))
            lines += _value("-", change.old, "$error") + _value("+", change.new, "$verified")
        yield VerticalScroll(Static(Content("\n").join(lines)), can_focus=False)
        if self._is_outdated:
            warning = "! The policy was changed elsewhere while you edited. This list includes undoing that."
            yield Static(Content.styled(warning, "$warning"))
        yield Static("The new rules also apply to what is stored already.", classes="muted")

    def key_down(self) -> None:
        self.query_one(VerticalScroll).scroll_down(animate=False)

    def key_up(self) -> None:
        self.query_one(VerticalScroll).scroll_up(animate=False)


def _value(sign: str, value: Any, style: str) -> list[Content]:
    return [] if value is None else [block(f"  {sign} {json.dumps(value, ensure_ascii=False)}", style)]
