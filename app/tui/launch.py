"""Starts the terminal app."""

from app.tui.application import LockleafApp
from app.tui.signals import SignalHandler
from vault.home import Home
from vault.model.caller import Identity


def run_app(home: Home, identity: Identity) -> None:
    app = LockleafApp(home, identity)
    with SignalHandler().handled() as signals:
        signals.run(app)
    if app.return_code:
        raise SystemExit(app.return_code)
