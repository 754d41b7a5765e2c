"""Runs the demo. However it ends, its keeper is stopped and its folder removed."""

import asyncio
import os
import secrets
import signal
import tempfile
from contextlib import ExitStack
from pathlib import Path
from types import FrameType

from app.keeper import control
from app.tui.application import LockleafApp
from app.tui.background import in_thread
from app.tui.demo.history import write_history
from app.tui.demo.sample import ASKER, PROJECT, Sample
from app.tui.session import Session
from vault.clock import system_clock
from vault.crypto.keys import Passphrase, ReviewerKeys
from vault.errors import Locked, Unavailable, VaultError
from vault.home import Home
from vault.model.display import printable

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class DemoApp(LockleafApp):
    VAULT_NAME = "demo vault"
    HAS_PASSPHRASE = False

    def __init__(self, home: Home, sample: Sample, keys: ReviewerKeys) -> None:
        super().__init__(home, sample.identity("reviewer"), keys=keys)
        self._sample = sample
        self.loop: asyncio.AbstractEventLoop | None = None
        self.keeper_gone = False

    def on_mount(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.run_worker(self._play_the_agent(), group="life")

    async def unlock_again(self) -> Session:
        # Nobody knows this vault's passphrase.
        self.keeper_gone = True
        self.exit()
        raise asyncio.CancelledError

    async def _play_the_agent(self) -> None:
        try:
            told = await in_thread(self._sample.answer)
        except Locked:
            return  # `unlock_again` reports it.
        except VaultError as error:
            told = str(error)
        self.notify(printable(told), title=f"Demo: what {ASKER} was told", timeout=20, markup=False)


def run_demo() -> None:
    app: DemoApp | None = None
    received: list[int] = []

    def stop(number: int, _frame: FrameType | None) -> None:
        # While setting up or cleaning up, the signal is only noted: stopping midway could orphan a keeper.
        received.append(number)
        if app is None or app.loop is None or app.loop.is_closed():
            return
        if number == signal.SIGHUP:
            # The terminal is gone, and Textual may wait for ever to write to it.
            try:
                cleanup.close()
            finally:
                os._exit(128 + number)
        app.loop.call_soon_threadsafe(app.exit)

    with ExitStack() as cleanup:
        for number in _SIGNALS:
            cleanup.callback(signal.signal, number, signal.signal(number, stop))
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="lockleaf-demo-")))
        home = Home(folder / "vault")
        keyring, _ = control.create_vault(home, Passphrase(secrets.token_urlsafe()))
        cleanup.callback(control.lock, home)
        (folder / PROJECT / ".lockleaf").mkdir(parents=True)
        sample = Sample(home, folder, keyring.reviewer)
        write_history(sample, keyring.everyday, system_clock())
        control.start_keeper(home, keyring.everyday, quiet=True)
        cleanup.callback(sample.close)
        sample.grant()
        sample.ask()
        sample.ask_another()
        app = DemoApp(home, sample, keyring.reviewer)
        if not received:
            app.run()
    if received:
        raise SystemExit(128 + received[0])
    if app.keeper_gone:
        raise Unavailable("the demo's keeper stopped; run `lockleaf demo` again")
    if app.return_code:
        raise SystemExit(app.return_code)
