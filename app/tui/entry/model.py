"""Fetching the embedding model. The vault works without it, so a failure or a skip goes on."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.message import Message
from textual.widgets import ProgressBar, Static

from app.tui.background import error_sentence, in_thread
from app.tui.entry.base import EntryScreen
from vault.errors import VaultError
from vault.indexes.embedding import model_files


class ModelScreen(EntryScreen[None]):
    DEFAULT_CSS = """
    ModelScreen {
        ProgressBar { width: 1fr; margin-top: 1; }
        Bar { width: 1fr; }
    }
    """
    HEADING = "Search by meaning"
    KEYS = "esc goes on without it"
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "dismiss")]

    class Progress(Message):
        def __init__(self, done: int, total: int) -> None:
            super().__init__()
            self.done = done
            self.total = total

    def compose_card(self) -> ComposeResult:
        yield Static(f"Downloading {model_files.DEFAULT_MODEL}, once. It runs on this machine.")
        yield ProgressBar(show_eta=False)
        yield Static("Connecting to huggingface.co…", id="message", classes="muted")

    def on_mount(self) -> None:
        self.run_worker(self._fetch())

    def on_model_screen_progress(self, progress: Progress) -> None:
        self.query_one(ProgressBar).update(total=progress.total, progress=progress.done)
        self.say(f"{progress.done / 1e6:.1f} of {progress.total / 1e6:.1f} MB")

    async def _fetch(self) -> None:
        def progress(done: int, total: int) -> None:
            self.post_message(self.Progress(done, total))

        try:
            await in_thread(model_files.fetch_model, progress)
        except VaultError as error:
            title = "Going on with keyword search"
            self.notify(error_sentence(error), title=title, severity="warning", timeout=20, markup=False)
        if self.is_active:
            self.dismiss()
