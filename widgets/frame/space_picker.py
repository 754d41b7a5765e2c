"""The space switcher: type to narrow the list, and pick one."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option

from vault.model.display import counted
from vault.model.graph import DEFAULT_CONTEXT
from vault.model.views import SpaceSummary
from widgets.text import line

ALL_SPACES = "*"
_NAME_CELLS = 41
_MOST_ROWS = 200


def space_name(space: SpaceSummary | None) -> str:
    if space is None:
        return "All spaces"
    store = space.project or "global"
    return store if space.name == DEFAULT_CONTEXT else f"{store} / {space.name}"


class SpacePicker(ModalScreen[str | None]):
    """Dismissed with a space's id or `ALL_SPACES`, or with None to keep the choice."""

    DEFAULT_CSS = """
    SpacePicker {
        OptionList { height: 10; padding: 0 1; border: none; background: $background; }
        OptionList > .option-list--option-highlighted { background: $selection; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,ctrl+s", "dismiss"),
        Binding("down,ctrl+n", "step('cursor_down')"),
        Binding("up", "step('cursor_up')"),
        Binding("pagedown", "step('page_down')"),
        Binding("pageup", "step('page_up')"),
    ]

    def __init__(self, spaces: Sequence[SpaceSummary], current: SpaceSummary | None) -> None:
        super().__init__()
        self._choices = {ALL_SPACES: (space_name(None), sum(space.memories for space in spaces))}
        self._choices |= {space.id: (space_name(space), space.memories) for space in spaces}
        self._current = current.id if current else ALL_SPACES
        self._list = OptionList()
        self._list.can_focus = False

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = "Switch space"
            dialog.border_subtitle = "↑ ↓ choose · enter switches · esc cancels"
            yield Input(placeholder="Type a project or a context")
            yield self._list

    def on_mount(self) -> None:
        self._narrow("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._narrow(event.value)

    def on_input_submitted(self) -> None:
        self._list.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.is_active:
            self.dismiss(event.option.id)

    async def action_step(self, step: str) -> None:
        await self._list.run_action(step)

    def _narrow(self, typed: str) -> None:
        words = typed.casefold().split()
        found = [key for key, (name, _) in self._choices.items() if all(w in name.casefold() for w in words)]
        shown = found[:_MOST_ROWS]
        self._list.set_options([Option(self._row(key), id=key) for key in shown])
        if not found or found != shown:
            note = f"Type to find {len(found) - len(shown):,} more" if found else "No space has that name"
            self._list.add_option(Option(Content.styled(f"  {note}", "$muted"), disabled=True))
        if shown:
            self._list.highlighted = shown.index(self._current) if self._current in shown and not words else 0

    def _row(self, key: str) -> Content:
        name, count = self._choices[key]
        return Content.assemble(
            ("● " if key == self._current else "  ", "$primary"),
            line(name).truncate(_NAME_CELLS, ellipsis=True, pad=True),
            (f"{counted(count, 'memory', 'memories'):>20}", "$muted"),
        )
