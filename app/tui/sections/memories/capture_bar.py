"""Capture's state above the sessions, and turning it on and off."""

from textual.app import ComposeResult
from textual.message import Message
from textual.widgets import Static

from app.connect.capture import OFFER, client_folders, default_clients, turn_on
from app.tui.background import Job, if_confirmed
from app.tui.sections.memories.session_text import capture_line
from app.tui.session import Session
from vault.operations.base import Nothing
from vault.operations.capture import CAPTURE_OFF, CAPTURE_STATUS, CaptureState
from widgets.choice_dialog import ChoiceDialog
from widgets.text import block


class _CaptureDialog(ChoiceDialog[bool]):
    def __init__(self, clients: list[str]) -> None:
        super().__init__("Capture your sessions?", "Not now", {"Capture them": True})
        self._folders = [folder for some in client_folders(clients).values() for folder in some]

    def compose_body(self) -> ComposeResult:
        yield Static(f"{OFFER} It follows the transcripts in:\n")
        yield Static(block("\n".join(self._folders)))
        yield Static("\nTo leave a project out, use `lockleaf capture on --exclude DIR` instead.")


class CaptureBar(Static):
    DEFAULT_CSS = "CaptureBar { height: auto; min-height: 1; max-height: 4; padding: 0 2; }"

    class Progressed(Message):
        """Sessions were taken in or forgotten since it last looked."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.state: CaptureState | None = None
        self.look = Job(self, self._look).start

    async def _look(self) -> None:
        before, self.state = self.state, await self._session.call(CAPTURE_STATUS, Nothing())
        if self.state != before:
            self.update(capture_line(self.state))
            if before:
                self.post_message(self.Progressed())

    def offer(self) -> None:
        followed = self.state.clients if self.state else []
        clients = [client for client in default_clients() if client not in followed]

        async def start() -> None:
            await self._session.run(turn_on, self._session.reviewer, clients)
            self.look()

        if clients:
            self.app.push_screen(_CaptureDialog(clients), if_confirmed(self, start))
        else:
            self.notify("Capture follows every client that was found.")

    async def stop(self) -> list[str]:
        """Gives the clients that were followed."""
        followed = (await self._session.call(CAPTURE_STATUS, Nothing())).clients
        await self._session.call(CAPTURE_OFF, Nothing())
        return followed
