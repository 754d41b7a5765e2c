"""The app: the way into the vault, then the workspace for as long as the keeper lives.

The everyday key is kept only until the keeper has it. When the keeper goes, so does all that was on screen.
Locking the window clears it too, and drops the reviewer's keys.
"""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.notifications import SeverityLevel

from app.admin import control, keychain, saved_key
from app.client.reviewer import Reviewer
from app.tui.actions import LOCK, QUIT, bindings
from app.tui.background import error_sentence, in_thread, report
from app.tui.command_line import CommandLine
from app.tui.detours import JUMPS, Detours
from app.tui.drafts import drafts_of, quit_unless_edited
from app.tui.entry.create import CreateScreen
from app.tui.entry.keychain import KeychainDialog
from app.tui.entry.locked import LockedScreen
from app.tui.entry.model import ModelScreen
from app.tui.entry.next_steps import NextStepsScreen
from app.tui.entry.recovery import RecoveryScreen
from app.tui.entry.unlock import UnlockScreen
from app.tui.frame import Frame
from app.tui.palette import ActionCommands
from app.tui.pending_requests import PendingRequests
from app.tui.session import Session
from app.tui.vault_commands import VAULT_COMMANDS
from app.tui.workspace import Workspace
from vault.clock import Clock, system_clock
from vault.crypto.keys import EverydayKey, ReviewerKeys
from vault.errors import VaultError
from vault.home import Home
from vault.indexes.embedding import model_files
from vault.model.caller import Identity
from vault.model.display import printable
from widgets.form_dialog import FormDialog

_WELCOME = "Your passphrase lets you read memories and answer requests."
_KEEPER_GONE = "The vault was locked, or its keeper stopped. Nothing is lost, but agents can't reach it."


class LockleafApp(Frame):
    """The terminal app. Given the reviewer's `keys` and a running keeper, it asks for no passphrase."""

    TITLE = "Lockleaf"
    # Textual's own commands include a screenshot, which would put plaintext on disk.
    COMMANDS: ClassVar = {ActionCommands}
    BINDINGS = bindings([QUIT, LOCK, *JUMPS])
    VAULT_NAME: ClassVar[str] = "unlocked"
    HAS_PASSPHRASE: ClassVar[bool] = True
    """A vault whose passphrase nobody knows must never lock."""

    def __init__(
        self, home: Home, identity: Identity, clock: Clock = system_clock, keys: ReviewerKeys | None = None
    ) -> None:
        super().__init__()
        self._home = home
        self._identity = identity
        self._vault_clock = clock
        self._keys = keys
        self._locking = asyncio.Event()
        self._why_locked = ""
        self._tasks_running: list[str] = []
        self._detours = Detours(self)
        self.command_line = CommandLine(home, Path(identity.checkout.path) if identity.checkout else None)

    def on_mount(self) -> None:
        self.run_worker(self._live(), group="life")

    async def unlock_again(self) -> Session:
        return await self._unlock(_KEEPER_GONE)

    @property
    def workspace(self) -> Workspace | None:
        return next((screen for screen in self.screen_stack if isinstance(screen, Workspace)), None)

    async def action_jump(self, section: str) -> None:
        if self.workspace:
            await self._detours.jump(self.workspace, section)

    def on_descendant_focus(self) -> None:
        if self.workspace:
            self._detours.resume(self.workspace)

    async def on_all_answered(self) -> None:
        if self.workspace:
            await self._detours.go_back(self.workspace)

    def on_form_dialog_opened(self, event: FormDialog.Opened) -> None:
        drafts_of(self).restore(event.form)

    def lock_window(self, why: str) -> bool:
        if self._keys is None or not self.HAS_PASSPHRASE:
            return False
        self._keys, self._why_locked = None, why
        self._locking.set()
        if isinstance(self.screen, UnlockScreen):
            self.screen.forget_keys()
        return True

    def action_lock_window(self) -> None:
        if not self.HAS_PASSPHRASE:
            self.notify("This vault has no passphrase, so it can't be locked.")
        self.lock_window("You locked this window.")

    def lock_vault(self) -> None:
        async def lock() -> None:
            try:
                await in_thread(control.lock, self._home, self._warn)
            except VaultError as error:
                report(self, error)

        self.action_lock_window()
        if self.HAS_PASSPHRASE:
            self.run_worker(lock())

    def action_vault_command(self, label: str) -> None:
        if self.workspace:
            next(command for command in VAULT_COMMANDS if command.label == label).start(
                self, self.workspace.session
            )

    def start_task(self, title: str, work: Callable[[], str]) -> None:
        """Runs blocking `work` in a thread, and shows how it ended, though never on a locked window."""

        async def run() -> None:
            self._tasks_running.append(title)
            self._show_tasks()
            try:
                told, has_failed = await in_thread(work), False
            except VaultError as error:
                told, has_failed = error.message, True
            self._tasks_running.remove(title)
            self._show_tasks()
            while self.workspace is None or self._locking.is_set():
                await asyncio.sleep(0.5)
            severity: SeverityLevel = "error" if has_failed else "information"
            self.notify(printable(told), title=title, severity=severity, timeout=30, markup=False)

        self.run_worker(run(), group="task")

    def _show_tasks(self) -> None:
        if self.workspace:
            self.workspace.show_running(self._tasks_running)

    def action_command_palette(self) -> None:
        if isinstance(self.screen, Workspace):
            super().action_command_palette()

    async def action_quit(self) -> None:
        if not isinstance(self.screen, RecoveryScreen) or self.screen.may_quit():
            quit_unless_edited(self)

    async def _live(self) -> None:
        session = await self._enter()
        while True:
            try:
                following = await self._work(session)
            finally:
                session.close()
            session = following

    async def _work(self, session: Session) -> Session:
        """Shows the workspace until it is locked or the keeper goes. Gives the session that follows."""
        pending = PendingRequests()
        await self.push_screen(Workspace(session, self.VAULT_NAME))
        self._show_tasks()
        for line in drafts_of(self).news():
            self.notify(printable(line, one_line=True), timeout=30, markup=False)
        following = asyncio.create_task(self._follow(session, pending))
        locking = asyncio.create_task(self._locking.wait())
        try:
            await asyncio.wait([following, locking], return_when=asyncio.FIRST_COMPLETED)
            pending.note(request.id for request in session.queue)
            session.drop_keys()
            await self._clear()
            if following.done():
                following.result()
            if not self._locking.is_set():
                return await self.unlock_again()
            locked = LockedScreen(self._home, self._connect, self._why_locked)
            locked.show_waiting(pending.waiting)
            following.add_done_callback(lambda _: locked.show_keeper_gone())
            return await self.push_screen_wait(locked)
        finally:
            following.cancel()
            locking.cancel()

    async def _follow(self, session: Session, pending: PendingRequests) -> None:
        async for events in session.batches():
            rang = pending.take(events)
            if self.workspace and not self._locking.is_set():
                self.workspace.take(events)
                continue
            if isinstance(self.screen, LockedScreen):
                self.screen.show_waiting(pending.waiting)
            if rang:
                self.bell()

    async def _clear(self) -> None:
        drafts_of(self).keep(self)
        await self._detours.clear()
        # In one batch, so that no screen under a dialog shows on the way out.
        with self.batch_update():
            while len(self.screen_stack) > 1:
                await self.pop_screen()
            self.clear_notifications()
        self.clear_clipboard()

    async def _enter(self) -> Session:
        try:
            if not self._home.has_vault():
                self._keys = await self._create()
                reviewer = partial(Reviewer, self._home, self._identity, self._keys)
                await self.push_screen_wait(NextStepsScreen(self.command_line, reviewer))
            if self._keys:
                return await self._connect(self._keys)
        except VaultError as error:
            return await self._unlock(error_sentence(error))
        return await self._unlock(_WELCOME)

    async def _create(self) -> ReviewerKeys:
        keyring, recovery = await self.push_screen_wait(CreateScreen(self._home))
        await self.push_screen_wait(RecoveryScreen(recovery))
        if not model_files.find_model():
            await self.push_screen_wait(ModelScreen())
        self.screen.loading = True
        try:
            await in_thread(control.start_keeper, self._home, keyring.everyday)
            has_keychain = await in_thread(keychain.is_available)
        finally:
            self.screen.loading = False
        if has_keychain:
            await self._offer_keychain(keyring.everyday)
        return keyring.reviewer

    async def _offer_keychain(self, key: EverydayKey) -> None:
        is_wanted: bool | None = await self.push_screen_wait(KeychainDialog())
        if not is_wanted:
            return
        try:
            await in_thread(saved_key.remember, self._home, key, self._warn)
        except VaultError as error:
            report(self, error)

    def _warn(self, message: str) -> None:
        """From any thread."""
        self.notify(message, severity="warning", timeout=30, markup=False)

    async def _unlock(self, notice: str) -> Session:
        return await self.push_screen_wait(UnlockScreen(self._home, self._connect, notice, self._keys))

    async def _connect(self, keys: ReviewerKeys) -> Session:
        session = await in_thread(Session, self._home, self._identity, keys, self._vault_clock)
        self._keys = keys
        self._locking.clear()
        if session.reviewer.version_mismatch:
            self._warn(session.reviewer.version_mismatch)
        return session
