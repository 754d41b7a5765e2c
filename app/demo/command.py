"""The `demo` command. The command line loads it by name, so that no client imports a keeper."""

from app.cli import streams
from app.cli.commands.tui import require_terminal
from app.cli.options import command
from app.cli.session import Session


@command(example="lockleaf demo")
def demo(session: Session) -> None:
    """Open the app on a throw-away sample vault, with requests waiting."""
    require_terminal()
    # Before the imports, which take a second.
    streams.tell("Setting up a made-up shop in a throw-away vault…")
    from app.demo.run import run_demo

    run_demo()
