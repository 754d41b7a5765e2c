"""The first run: choosing a passphrase."""

from textual.app import ComposeResult
from textual.widgets import Input, Static

from app.admin import control
from app.tui.background import error_sentence, in_thread
from app.tui.entry.base import EntryScreen
from vault.crypto.keys import Keyring, Passphrase
from vault.crypto.recovery import RecoveryKey
from vault.errors import Invalid, VaultError
from vault.home import Home


class CreateScreen(EntryScreen[tuple[Keyring, RecoveryKey]]):
    HEADING = "Create your vault"

    def __init__(self, home: Home) -> None:
        super().__init__()
        self._home = home
        self._first = Input(password=True, placeholder="Passphrase")
        self._second = Input(password=True, placeholder="The same again")

    def compose_card(self) -> ComposeResult:
        yield Static("Your passphrase encrypts all that your agents remember, and only it approves a secret.")
        yield self._first
        yield self._second
        advice = f"At least {control.SHORTEST_PASSPHRASE} characters. A few unrelated words work well."
        yield Static(advice, id="message", classes="muted")
        yield Static("Have a vault elsewhere? Quit, and run `lockleaf join URL`.", classes="muted")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self._first.disabled:
            return
        passphrase = Passphrase(self._first.value)
        try:
            control.check_new_passphrase(passphrase)
            if event.input is self._first:
                self.set_focus(self._second)
                return
            if Passphrase(self._second.value).raw != passphrase.raw:
                raise Invalid("the two passphrases differ; type them again")
        except Invalid as error:
            self._start_again(error)
            return
        self.query(Input).set(disabled=True)
        self.say("Making your keys…")
        self.run_worker(self._create(passphrase))

    async def _create(self, passphrase: Passphrase) -> None:
        try:
            made = await in_thread(control.create_vault, self._home, passphrase)
        except VaultError as error:
            self._start_again(error)
        else:
            self._clear()
            self.dismiss(made)

    def _start_again(self, error: VaultError) -> None:
        self.say(error_sentence(error), "$error")
        self._clear()
        self.query(Input).set(disabled=False)
        self.set_focus(self._first)

    def _clear(self) -> None:
        self._first.clear()
        self._second.clear()
