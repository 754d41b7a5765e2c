"""The first run's offer to keep the everyday key in the system's keychain."""

from textual.app import ComposeResult
from textual.widgets import Static

from app.admin.saved_key import OFFER
from widgets.choice_dialog import ChoiceDialog


class KeychainDialog(ChoiceDialog[bool]):
    def __init__(self) -> None:
        super().__init__("Open by itself after a restart?", "Not now", {"Use the keychain": True})

    def compose_body(self) -> ComposeResult:
        yield Static(f"{OFFER} Later: `lockleaf unlock --remember`, or `--forget`.")
