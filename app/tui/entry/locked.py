"""The locked window. The keys are gone, so it knows only how many requests wait."""

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from app.tui.entry.unlock import Connect, UnlockScreen
from vault.home import Home
from vault.model.display import counted


class LockedScreen(UnlockScreen):
    DEFAULT_CSS = "LockedScreen #waiting { margin-top: 1; }"
    HEADING = "Locked"

    def __init__(self, home: Home, connect: Connect, notice: str) -> None:
        super().__init__(home, connect, notice, known=None)
        self._waiting = Static(id="waiting")
        self._news = Content()

    def compose_card(self) -> ComposeResult:
        yield from super().compose_card()
        yield self._waiting

    def on_mount(self) -> None:
        self._waiting.update(self._news)

    def show_waiting(self, count: int) -> None:
        if count:
            waiting = f"● {counted(count, 'request')} waiting · unlock to review"
            self._tell(waiting, "bold $pending")
        else:
            self._tell("○ Agents keep working. No requests are waiting.", "$muted")

    def show_keeper_gone(self) -> None:
        gone = "! The vault was locked for agents too, or its keeper stopped."
        self._tell(gone, "$warning")
        for advice in self.query("#message").results(Static):
            advice.update("Your passphrase unlocks this window and the vault.")

    def _tell(self, news: str, style: str) -> None:
        self._news = Content.styled(news, style)
        if self._waiting.is_attached:
            self._waiting.update(self._news)
