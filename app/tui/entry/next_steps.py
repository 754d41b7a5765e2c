"""The end of the first run: connecting an agent, and bringing in what another server remembered."""

import os
import shlex
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Input, Static

from app.tui.background import in_thread
from app.tui.command_line import CommandLine, installed_command, typed_path
from app.tui.entry.base import EntryScreen
from vault.errors import VaultError
from vault.home import HOME_VARIABLE
from vault.model.display import printable
from widgets.text import block


class NextStepsScreen(EntryScreen[None]):
    DEFAULT_CSS = """
    NextStepsScreen {
        .dialog { overflow-y: auto; }
        .step { color: $primary; text-style: bold; }
        #command { margin: 1 0; padding: 0 1; background: $surface; }
        .dialog Input, #message { margin-top: 0; }
    }
    """
    HEADING = "Your vault is ready"
    KEYS = "ctrl+y copies the command · enter imports · esc goes on"
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "go_on"), ("ctrl+y", "copy")]

    def __init__(self, command_line: CommandLine) -> None:
        super().__init__()
        self._command_line = command_line
        self._field = Input(placeholder="The path of a file, such as ~/memory.jsonl")

    def compose_card(self) -> ComposeResult:
        yield Static("1  Connect an agent", classes="step")
        yield from self.compose_connecting()
        yield Static("2  Import what it remembers already", classes="step")
        yield self._field
        project = self._command_line.project
        store = f"the project {project.name}" if project else "the global store"
        advice = f"From server-memory or mcp-knowledge-graph, into {store}. Later, ctrl+p has this too."
        yield Static(block(advice), id="message", classes="muted")

    def compose_connecting(self) -> ComposeResult:
        """The whole of the first step: a way to register with a client belongs here."""
        yield Static("For Claude Code. Other MCP clients take what follows the `--`.")
        yield Static(block(self._connect_command()), id="command")

    def _connect_command(self) -> str:
        home = [f"--env={HOME_VARIABLE}={self._command_line.home.root}"] if os.getenv(HOME_VARIABLE) else []
        return shlex.join(["claude", "mcp", "add", "lockleaf", *home, "--", *installed_command(), "mcp"])

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self._field.disabled or not self.is_active:
            return
        if event.value.strip():
            self._field.disabled = True
            self.say("Importing…")
            self.run_worker(self._import(event.value.strip()))
        else:
            self.dismiss()

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._connect_command())
        self.notify("Sent to your terminal's clipboard, if it allows that.")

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
