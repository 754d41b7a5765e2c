"""Runs the demo. However it ends, its keeper is stopped and its folder removed."""

import asyncio
import secrets
import tempfile
from contextlib import ExitStack
from pathlib import Path

from app.admin import control
from app.cli.progress import progress_bar
from app.demo.history import write_history
from app.demo.own_home import own_home
from app.demo.recent import recent_scenes
from app.demo.sample import ASKER, PROJECT, Sample
from app.demo.source import write_source
from app.tui.application import LockleafApp
from app.tui.background import in_thread
from app.tui.session import Session
from app.tui.signals import SignalHandler
from vault.clock import system_clock
from vault.crypto.keys import Passphrase, ReviewerKeys
from vault.errors import Locked, Unavailable, VaultError
from vault.home import Home
from vault.model.display import printable


class DemoApp(LockleafApp):
    VAULT_NAME = "demo vault"
    HAS_PASSPHRASE = False

    def __init__(self, home: Home, sample: Sample, keys: ReviewerKeys) -> None:
        super().__init__(home, sample.identity("reviewer"), keys=keys)
        self.sample = sample
        self.keeper_gone = False

    def on_mount(self) -> None:
        self.run_worker(self._play_the_agent(), group="life")

    async def unlock_again(self) -> Session:
        # Nobody knows this vault's passphrase.
        self.keeper_gone = True
        self.exit()
        raise asyncio.CancelledError

    async def _play_the_agent(self) -> None:
        try:
            told = await in_thread(self.sample.answer)
        except Locked:
            return  # `unlock_again` reports it.
        except VaultError as error:
            told = str(error)
        self.notify(printable(told), title=f"Demo: what {ASKER} was told", timeout=20, markup=False)


def set_up(cleanup: ExitStack) -> DemoApp:
    """Builds the shop and starts its keeper. Closing `cleanup` leaves nothing of either."""
    with progress_bar("Playing the shop's last months") as progress:
        progress(0, 1)
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="lockleaf-demo-"))).resolve()
        cleanup.enter_context(own_home(folder / "home"))
        home = Home(folder / "vault")
        keyring, _ = control.create_vault(home, Passphrase(secrets.token_urlsafe()))
        cleanup.callback(control.lock, home)
        write_source(folder / PROJECT)
        sample, now = Sample(home, folder, keyring.reviewer), system_clock()
        write_history(sample, keyring.everyday, now, recent_scenes(sample, now), progress)
    with progress_bar("Starting its keeper and its agents") as progress:
        progress(0, 1)
        control.start_keeper(home, keyring.everyday, quiet=True)
        cleanup.callback(sample.close)
        steps = (sample.grant, sample.ask, sample.ask_to_use_a_secret, sample.ask_another)
        for done, step in enumerate(steps, 1):
            step()
            progress(done, len(steps))
    return DemoApp(home, sample, keyring.reviewer)


def run_demo() -> None:
    with SignalHandler().handled() as signals, ExitStack() as cleanup:
        app = set_up(cleanup)
        signals.run(app, cleanup.close)
    if app.keeper_gone:
        raise Unavailable("the demo's keeper stopped; run `lockleaf demo` again")
    if app.return_code:
        raise SystemExit(app.return_code)
