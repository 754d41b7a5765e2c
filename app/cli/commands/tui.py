"""The terminal app."""

import sys

from app.cli.options import command
from app.cli.session import Session
from vault.errors import Invalid


def open_app(session: Session) -> None:
    _require_terminal()
    from app.tui.launch import run_app

    run_app(session.home, session.identity)


@command(example="lockleaf demo")
def demo(session: Session) -> None:
    """Open the app on a throw-away sample vault, with a request waiting."""
    _require_terminal()
    from app.tui.launch import run_demo

    run_demo()


def _require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Invalid("the app needs a terminal. Run it in one, or see `lockleaf --help` for the commands")
