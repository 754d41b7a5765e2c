"""Actions, each declared once for its keys, footer entry, palette command and help line."""

from collections.abc import Iterable
from dataclasses import dataclass

from textual.binding import Binding, BindingType

_KEY_NAMES = {
    "slash": "/",
    "question_mark": "?",
    "escape": "esc",
    "left_square_bracket": "[",
    "right_square_bracket": "]",
    "down": "↓",
    "up": "↑",
    "left": "←",
    "right": "→",
}


@dataclass(frozen=True)
class Action:
    group: str
    run: str
    """A Textual action: `approve` runs `action_approve` on the widget that declares it."""
    keys: str
    """Empty for one that is only in the palette."""
    label: str
    help: str
    in_footer: bool = True
    in_palette: bool = True
    priority: bool = False
    """Runs before the focused widget sees the key, and before any key that follows is routed."""

    @property
    def id(self) -> str:
        return f"{self.group}.{self.label}".lower().replace(" ", "-")

    @property
    def spelled_keys(self) -> str:
        return "  ".join(_KEY_NAMES.get(key, key) for key in self.keys.split(","))


def bindings(actions: Iterable[Action]) -> list[BindingType]:
    return [
        Binding(
            action.keys,
            action.run,
            action.label,
            action.in_footer,
            tooltip=action.help,
            id=action.id,
            priority=action.priority,
        )
        for action in actions
        if action.keys
    ]


def _move(run: str, keys: str, label: str, help: str) -> Action:
    return Action("Moving", run, keys, label, help, in_footer=False, in_palette=False)


MOVES = (
    _move("move('down')", "down,j", "Down", "Next row, or scroll down"),
    _move("move('up')", "up,k", "Up", "Previous row, or scroll up"),
    _move("move('home')", "home,g", "Top", "Go to the top"),
    _move("move('end')", "end,G", "Bottom", "Go to the bottom"),
    _move("app.focus_next", "tab,right,l", "Next pane", "Next pane"),
    _move("app.focus_previous", "left,h", "Previous pane", "Previous pane"),
)

QUIT = Action("App", "app.quit", "ctrl+q", "Quit", "Leave the app; agents keep working", priority=True)

LOCK = Action(
    "App",
    "app.lock_window",
    "ctrl+l",
    "Lock this window",
    "Lock this window; agents keep working",
    in_footer=False,
    priority=True,
)

GENERAL = (
    Action("App", "switch_space", "ctrl+s", "Switch space", "Show one project or context, or all", False),
    Action("App", "help", "question_mark", "Help", "List the keys that work here"),
    Action("App", "app.command_palette", "ctrl+p", "Commands", "Find a command by name", False, False),
    Action("App", "app.next_theme", "ctrl+t", "Theme", "Switch to the next theme", in_footer=False),
    LOCK,
    QUIT,
)
