"""Choosing a node by name, and which edge types to draw."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList

from vault.errors import VaultError
from vault.model.neighbourhood import DrawnNode
from widgets.graph.captions import spot_row
from widgets.text import line

_LONGEST_NAME = 200


class JumpDialog(ModalScreen[str | None]):
    """Finds a node by name. Dismissed with its id."""

    DEFAULT_CSS = """
    JumpDialog OptionList {
        height: 12; margin-top: 1; background: $background; text-wrap: nowrap; text-overflow: ellipsis;
        & > .option-list--option-highlighted { background: $selection; text-style: bold; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("down", "move('down')"),
        Binding("up", "move('up')"),
    ]

    def __init__(self, search: Callable[[str], Awaitable[list[DrawnNode]]]) -> None:
        super().__init__()
        self._search = search
        self._field = Input(
            placeholder="A name, a path, words or an id", compact=True, max_length=_LONGEST_NAME
        )
        self._list = OptionList(compact=True)
        self._list.can_focus = False
        self._found: list[DrawnNode] = []
        self._found_for = ""
        self._submitted = False

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = "Jump to a node"
            dialog.border_subtitle = "↑↓ choose · enter jumps · esc cancels"
            yield self._field
            yield self._list

    def on_input_changed(self) -> None:
        self.run_worker(self._look_up, group="job", exclusive=True)  # type: ignore[arg-type]

    def on_input_submitted(self) -> None:
        # A quick typist's enter comes before the results, and waits for them.
        self._submitted = self._found_for != self._field.value
        if not self._submitted:
            self._list.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self._found and self.is_active:
            self.dismiss(self._found[event.option_index].id)

    async def action_move(self, way: str) -> None:
        await self._list.run_action(f"cursor_{way}")

    async def _look_up(self) -> None:
        text = self._field.value
        try:
            self._found = await self._search(text) if text.strip() else []
            note = "No node has that name. Try a part of it." if text.strip() else ""
        except VaultError as error:
            self._found, note = [], error.message
        self._found_for = text
        self._list.set_options([spot_row(spot) for spot in self._found] or [line(note, "$muted")])
        self._list.highlighted = 0 if self._found else None
        if self._submitted:
            self.on_input_submitted()


@dataclass(frozen=True)
class TypeChoice:
    hidden: frozenset[str] = frozenset()
    only: str | None = None
    """Also hides the types that have not been met yet."""

    def hidden_of(self, types: Sequence[str]) -> frozenset[str]:
        return frozenset(types) - {self.only} if self.only else self.hidden


class TypesDialog(ModalScreen[TypeChoice | None]):
    DEFAULT_CSS = "TypesDialog OptionList { height: auto; max-height: 16; background: $background; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("enter", "apply", priority=True),
        Binding("space", "flip"),
        Binding("o", "only"),
        Binding("a", "all"),
        Binding("j", "move('down')"),
        Binding("k", "move('up')"),
    ]

    def __init__(self, types: Sequence[str], choice: TypeChoice) -> None:
        super().__init__()
        self._types, self._choice = types, choice
        self._list = OptionList(*map(self._row, types), compact=True)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = "Edge types to draw"
            dialog.border_subtitle = "space switches · o only this · a all · enter applies"
            yield self._list

    def on_option_list_option_selected(self) -> None:
        self.action_flip()

    def action_flip(self) -> None:
        self._choose(
            TypeChoice(self._choice.hidden_of(self._types) ^ {self._types[self._list.highlighted or 0]})
        )

    def action_only(self) -> None:
        self._choose(TypeChoice(only=self._types[self._list.highlighted or 0]))

    def action_all(self) -> None:
        self._choose(TypeChoice())

    def action_apply(self) -> None:
        self.dismiss(self._choice)

    async def action_move(self, way: str) -> None:
        await self._list.run_action(f"cursor_{way}")

    def _choose(self, choice: TypeChoice) -> None:
        self._choice = choice
        for place, name in enumerate(self._types):
            self._list.replace_option_prompt_at_index(place, self._row(name))

    def _row(self, name: str) -> Content:
        is_hidden = name in self._choice.hidden_of(self._types)
        return line(f"[ ] {name}", "$muted") if is_hidden else line(f"[x] {name}")
