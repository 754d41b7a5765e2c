"""The app: the way into the vault, then the workspace for as long as the keeper lives.

The everyday key is kept only until the keeper has it. When the keeper goes, so does all that was on screen.
"""

import sys
import traceback
from typing import ClassVar

from rich.text import Text
from textual.app import App

from app.keeper import control
from app.tui.actions import QUIT, bindings
from app.tui.background import in_thread, sentence
from app.tui.commands import ActionCommands
from app.tui.entry.create import CreateScreen
from app.tui.entry.model import ModelScreen
from app.tui.entry.recovery import RecoveryScreen
from app.tui.entry.unlock import UnlockScreen
from app.tui.session import Session
from app.tui.workspace import Workspace
from themes.builtin import PALETTES, STYLESHEET
from vault.clock import Clock, system_clock
from vault.crypto.keys import ReviewerKeys
from vault.errors import VaultError
from vault.home import Home
from vault.model.caller import Identity
from vault.retrieval.embedding import model_files

_WELCOME = "Your passphrase lets you read memories and answer requests."
_KEEPER_GONE = "The vault was locked, or its keeper stopped. Nothing is lost, but agents can't reach it."


class LockleafApp(App[None]):
    """Given the reviewer's `keys` and a running keeper, it asks for no passphrase."""

    TITLE = "Lockleaf"
    CSS_PATH = STYLESHEET
    # Textual's own commands include a screenshot, which would put plaintext on disk.
    COMMANDS: ClassVar = {ActionCommands}
    BINDINGS = bindings([QUIT])
    VAULT_NAME: ClassVar[str] = "unlocked"

    def __init__(
        self, home: Home, identity: Identity, clock: Clock = system_clock, keys: ReviewerKeys | None = None
    ) -> None:
        super().__init__()
        self._home = home
        self._identity = identity
        self._vault_clock = clock
        self._keys = keys
        for palette in PALETTES:
            self.register_theme(palette.theme())
        self.theme = PALETTES[0].name

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return PALETTES[0].variables()

    def on_mount(self) -> None:
        self.run_worker(self._live(), group="life")

    async def unlock_again(self) -> Session:
        return await self._unlock(_KEEPER_GONE)

    def action_next_theme(self) -> None:
        names = [palette.name for palette in PALETTES]
        self.theme = names[(names.index(self.theme) + 1) % len(names)]

    def action_command_palette(self) -> None:
        if isinstance(self.screen, Workspace):
            super().action_command_palette()

    async def action_quit(self) -> None:
        if not isinstance(self.screen, RecoveryScreen) or self.screen.may_quit():
            self.exit()

    async def _live(self) -> None:
        session = await self._enter()
        while True:
            try:
                workspace = Workspace(session, self.VAULT_NAME)
                await self.push_screen(workspace)
                async for events in session.batches():
                    workspace.take(events)
            finally:
                session.close()
            self.clear_notifications()
            while len(self.screen_stack) > 1:
                await self.pop_screen()
            session = await self.unlock_again()

    async def _enter(self) -> Session:
        try:
            if not self._home.has_vault():
                self._keys = await self._create()
            if self._keys:
                return await self._connect(self._keys)
        except VaultError as error:
            return await self._unlock(sentence(error))
        return await self._unlock(_WELCOME)

    async def _create(self) -> ReviewerKeys:
        keyring, recovery = await self.push_screen_wait(CreateScreen(self._home))
        await self.push_screen_wait(RecoveryScreen(recovery))
        if not model_files.find_model():
            await self.push_screen_wait(ModelScreen())
        self.screen.loading = True
        try:
            await in_thread(control.start_keeper, self._home, keyring.everyday)
        finally:
            self.screen.loading = False
        return keyring.reviewer

    async def _unlock(self, notice: str) -> Session:
        return await self.push_screen_wait(UnlockScreen(self._home, self._connect, notice, self._keys))

    async def _connect(self, keys: ReviewerKeys) -> Session:
        session = await in_thread(Session, self._home, self._identity, keys, self._vault_clock)
        self._keys = keys
        return session

    def _fatal_error(self) -> None:
        """Replaces Textual's report, which prints locals. An error's message can quote data too."""
        error = sys.exception() or self._exception
        place = "".join(traceback.format_tb(error.__traceback__)) if error else ""
        advice = "The vault is unharmed. Start Lockleaf again, and please report the lines above."
        self.panic(Text(f"{place}Lockleaf stopped on a bug ({type(error).__name__}). {advice}"))
