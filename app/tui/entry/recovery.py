"""The one showing of the recovery key. Enter alone, however often, does not get past it."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widgets import Button, Checkbox, Static

from app.tui.entry.base import EntryScreen
from app.tui.textual_internals import GuardedApp
from vault.crypto.recovery import RecoveryKey


class _Saved(Checkbox):
    """Only space and a click tick it, so that enter can go on."""

    BINDINGS: ClassVar[list[BindingType]] = [("enter", "screen.go_on")]


class RecoveryScreen(EntryScreen[None]):
    DEFAULT_CSS = """
    RecoveryScreen {
        #key {
            margin: 1 0;
            padding: 1 0;
            background: $surface;
            color: $secret;
            text-align: center;
            text-style: bold;
        }
        #message { display: none; }
        Checkbox { background: $background; }
        Checkbox > .toggle--button { background: $outline; color: $outline; }
        Checkbox.-on > .toggle--button { color: $primary; }
    }
    """
    HEADING = "Your recovery key"
    KEYS = "c copies · space ticks · tab moves on"
    BINDINGS: ClassVar[list[BindingType]] = [
        ("down", "app.focus_next"),
        ("up", "app.focus_previous"),
        ("c,y", "copy"),
    ]

    def __init__(self, key: RecoveryKey) -> None:
        super().__init__()
        self._key = key
        self._warned = False

    def compose_card(self) -> ComposeResult:
        yield Static(
            "If you forget your passphrase, only this key opens the vault. It is shown this once. "
            "Keep it on paper or in a password manager, where no agent can read it."
        )
        yield Static(self._key.printed(), id="key")
        yield _Saved("I have saved my recovery key", compact=True)
        yield Static(id="message")
        with Horizontal(classes="buttons"):
            yield Button("Continue", disabled=True, compact=True)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._key.printed())
        self.say(
            "Your clipboard now holds the key, if the terminal allows it (OSC 52). Paste it somewhere "
            "safe, then copy something else: any program can read the clipboard.",
            "$warning",
        )
        self.query_one("#message").display = True

    def action_go_on(self) -> None:
        if self.query_one(Checkbox).value:
            self.on_button_pressed()
        else:
            self.say("Once you have saved the key, press space to tick the box.")
            self.query_one("#message").display = True

    def on_unmount(self) -> None:
        if isinstance(self.app, GuardedApp):
            self.app.clear_clipboard()

    def on_checkbox_changed(self, event: Checkbox.Changed) -> None:
        self.query_one(Button).disabled = not event.value

    def on_button_pressed(self) -> None:
        if self.is_active:
            self.dismiss()

    def may_quit(self) -> bool:
        if self._warned or self.query_one(Checkbox).value:
            return True
        self._warned = True
        self.notify("This key won't be shown again. Press ctrl+q once more to quit.", severity="warning")
        return False
