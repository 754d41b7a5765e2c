"""The terminal app."""

import sys

from app.cli.session import Session
from vault.errors import Invalid


def open_app(session: Session) -> None:
    require_terminal()
    from app.tui.launch import run_app

    # What is done in the app is the person's doing, and not that of an agent in a shell.
    run_app(session.home, session.identity.model_copy(update={"agent": session.agent or "reviewer"}))


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Invalid("the app needs a terminal. Run it in one, or see `lockleaf --help` for the commands")
