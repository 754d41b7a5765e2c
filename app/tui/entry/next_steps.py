"""The end of the first run: connecting an agent, capturing its sessions, and importing its memories."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Input, Static

from app.client.reviewer import Reviewer
from app.connect.capture import client_folders, default_clients, turn_on
from app.connect.connection import client_statuses
from app.tui.background import error_sentence, in_thread
from app.tui.command_line import CommandLine, typed_path
from app.tui.connect_client import connect_client, state_of
from app.tui.entry.base import EntryScreen
from app.tui.entry.capture import CaptureDialog
from vault.errors import VaultError
from vault.model.display import counted, printable
from widgets.text import block


class NextStepsScreen(EntryScreen[None]):
    DEFAULT_CSS = """
    NextStepsScreen {
        .dialog { overflow-y: auto; }
        .step { color: $primary; text-style: bold; }
        #clients, #capture { margin-bottom: 1; }
        .dialog Input, #message { margin-top: 0; }
    }
    """
    HEADING = "Your vault is ready"
    KEYS = "ctrl+o connects · ctrl+t captures · enter imports · esc goes on"
    BINDINGS: ClassVar[list[BindingType]] = [
        ("escape", "go_on"),
        ("ctrl+o", "connect"),
        ("ctrl+t", "capture"),
    ]

    def __init__(self, command_line: CommandLine, reviewer: Callable[[], Reviewer]) -> None:
        super().__init__()
        self._reviewer = reviewer
        self._command_line = command_line
        self._field = Input(placeholder="The path of a file, such as ~/memory.jsonl")

    def compose_card(self) -> ComposeResult:
        yield Static("1  Connect an agent", classes="step")
        yield from self.compose_connecting()
        yield Static("2  Capture its sessions", classes="step")
        yield Static("Press ctrl+t to decide, or run `lockleaf capture on` later.", id="capture")
        yield Static("3  Import what it remembers already", classes="step")
        yield self._field
        project = self._command_line.project
        store = f"the project {project.name}" if project else "the global store"
        advice = f"From server-memory or mcp-knowledge-graph, into {store}. Later, ctrl+p has this too."
        yield Static(block(advice), id="message", classes="muted")

    def compose_connecting(self) -> ComposeResult:
        yield Static("Press ctrl+o to choose a client, or run `lockleaf connect` later.")
        yield Static("Looking for clients…", id="clients", classes="muted")

    def on_mount(self) -> None:
        self.run_worker(self._list_clients())

    async def _list_clients(self) -> None:
        found = [state_of(each) for each in await in_thread(client_statuses) if each.found]
        self.query_one("#clients", Static).update(block(", ".join(found) or "No client was found here."))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self._field.disabled or not self.is_active:
            return
        if event.value.strip():
            self._field.disabled = True
            self.say("Importing…")
            self.run_worker(self._import(event.value.strip()))
        else:
            self.dismiss()

    def action_connect(self) -> None:
        self.run_worker(
            connect_client(self.app, self._command_line, self.on_mount), group="connect", exclusive=True
        )

    def action_capture(self) -> None:
        self.run_worker(self._offer_capture(), group="capture", exclusive=True)

    async def _offer_capture(self) -> None:
        clients = default_clients()

        def start() -> int:
            with self._reviewer() as reviewer:
                return turn_on(reviewer, clients).pending

        folders = [folder for some in client_folders(clients).values() for folder in some]
        is_wanted = await self.app.push_screen_wait(CaptureDialog(folders))
        if not is_wanted:
            return
        try:
            backlog = counted(await in_thread(start), "past session", "past sessions")
            outcome = f"Capture is on for {', '.join(clients)}, with {backlog} to read."
        except VaultError as error:
            outcome = error_sentence(error)
        self.query_one("#capture", Static).update(block(outcome))

    def action_go_on(self) -> None:
        # Leaving would lose what the import has to report.
        if self.is_active and not self._field.disabled:
            self.dismiss()

    async def _import(self, typed: str) -> None:
        commands = self._command_line
        try:
            self.say(printable(await in_thread(commands.import_file, typed_path(typed), commands.project)))
            self._field.clear()
            self._field.placeholder = "Another file, or enter to go on"
        except VaultError as error:
            self.say(printable(error.message), "$error")
        self._field.disabled = False
        self.set_focus(self._field)
