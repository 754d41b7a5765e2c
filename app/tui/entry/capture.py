"""The first run's offer to capture the coding clients' sessions."""

from textual.app import ComposeResult
from textual.widgets import Static

from app.connect.capture import OFFER
from widgets.choice_dialog import ChoiceDialog
from widgets.text import block


class CaptureDialog(ChoiceDialog[bool]):
    def __init__(self, folders: list[str]) -> None:
        super().__init__("Capture your sessions?", "Not now", {"Capture them": True})
        self._folders = folders

    def compose_body(self) -> ComposeResult:
        yield Static(f"{OFFER} It follows the transcripts in:\n")
        yield Static(block("\n".join(self._folders)))
        yield Static("\nTo leave a project out, use `lockleaf capture on --exclude DIR` instead.")
