"""The `demo` command. The command line loads it by name, so that no client imports a keeper."""

from app.cli.commands.tui import require_terminal
from app.cli.options import command
from app.cli.session import Session


@command(example="lockleaf demo")
def demo(session: Session) -> None:
    """Open the app on a throw-away sample vault, with a request waiting."""
    require_terminal()
    from app.demo.run import run_demo

    run_demo()
