"""The keys that work just now. One line of text: Textual's footer mounts a widget a key, on every change."""

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget

_HELP = "question_mark"


class KeyBar(Widget):
    DEFAULT_CSS = """
    KeyBar { dock: bottom; height: 1; background: $footer-background; text-wrap: nowrap; }
    """
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._key_by_column: list[str] = []

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def on_click(self, event: events.Click) -> None:
        if event.x < len(self._key_by_column) and (key := self._key_by_column[event.x]):
            self.app.simulate_key(key)

    def render(self) -> Content:
        offered: dict[str, Binding] = {}
        for active in self.screen.active_bindings.values():
            if active.binding.show and active.enabled:
                offered.setdefault(active.binding.action, active.binding)
        parts = [self._part(binding) for binding in offered.values()]
        # Help leads to all that has no room, so it is the last to go.
        while len(parts) > 1 and sum(label.cell_length for _, label in parts) > self.size.width + 1:
            parts.pop(-2 if parts[-1][0] == _HELP else -1)
        palette = self._part(Binding(self.app.COMMAND_PALETTE_BINDING, "", "Palette"))
        spare = self.size.width - sum(label.cell_length for _, label in (*parts, palette))
        if spare >= 0:
            parts += [("", Content(" " * spare)), palette]
        self._key_by_column = [key for key, label in parts for _ in range(label.cell_length)]
        return Content().join(label for _, label in parts)

    def _part(self, binding: Binding) -> tuple[str, Content]:
        key = (f" {self.app.get_key_display(binding)} ", "bold $footer-key-foreground")
        return binding.key, Content.assemble(key, f"{binding.description} ")
