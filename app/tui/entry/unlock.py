"""Opening the vault with its passphrase, or waiting for a keeper that went away to come back."""

from collections.abc import Awaitable, Callable

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input, Static

from app.admin import control
from app.tui.background import Job, error_sentence, in_thread
from app.tui.entry.base import EntryScreen
from app.tui.session import Session
from vault.crypto.header_file import open_keyring
from vault.crypto.keys import Passphrase, ReviewerKeys
from vault.errors import Locked, VaultError
from vault.home import Home

_RETRY_SECONDS = 0.5

Connect = Callable[[ReviewerKeys], Awaitable[Session]]


class UnlockScreen(EntryScreen[Session]):
    """Asks for the passphrase. With `known` keys, it reconnects once someone else has unlocked."""

    HEADING = "Unlock your vault"

    def __init__(self, home: Home, connect: Connect, notice: str, known: ReviewerKeys | None) -> None:
        super().__init__()
        self._home = home
        self._connect = connect
        self._notice = notice
        self._known = known
        self._field = Input(password=True, placeholder="Passphrase")

    def compose_card(self) -> ComposeResult:
        yield Static(Content(self._notice))
        yield self._field
        yield Static(
            "The vault stays unlocked for agents until `lockleaf lock`.", id="message", classes="muted"
        )

    def on_mount(self) -> None:
        if self._known:
            self.say("Or run `lockleaf unlock`, and this window reconnects by itself.")
            self.set_interval(_RETRY_SECONDS, Job(self, self._reconnect).start)

    def forget_keys(self) -> None:
        self._known = None
        self.say("This window is locked now, and needs your passphrase.")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.value and not self._field.disabled:
            self._field.disabled = True
            self.say("Unlocking…")
            self.run_worker(self._unlock(Passphrase(event.value)))

    async def _unlock(self, passphrase: Passphrase) -> None:
        warnings: list[str] = []
        try:
            keyring = await in_thread(open_keyring, self._home, passphrase, warnings.append)
            await in_thread(control.unlock, self._home, keyring.everyday, warnings.append)
            self._finish(await self._connect(keyring.reviewer))
        except VaultError as error:
            self.say(error_sentence(error), "$error")
            self._field.disabled = False
            self.set_focus(self._field)
        finally:
            self._field.clear()
            for warning in warnings:
                self.app.notify(warning, severity="warning", timeout=20, markup=False)

    async def _reconnect(self) -> None:
        # The rest of a half-typed passphrase must not land in the workspace.
        if self._known is None or self._field.value:
            return
        try:
            self._finish(await self._connect(self._known))
        except Locked:
            return
        except VaultError as error:
            self._known = None
            self.say(error_sentence(error), "$error")

    def _finish(self, session: Session) -> None:
        if self.is_active:
            self.dismiss(session)
        else:
            session.close()
