"""Tab completion. The script asks the installed command each time, so it never goes out of date."""

import click
from click.shell_completion import get_completion_class

from app.cli import streams
from app.cli.options import command
from app.cli.session import Session

VARIABLE = "_LOCKLEAF_COMPLETE"


@command(
    example="lockleaf completion bash > ~/.local/share/bash-completion/completions/lockleaf\n"
    "lockleaf completion zsh > ~/.zfunc/_lockleaf\n"
    "lockleaf completion fish > ~/.config/fish/completions/lockleaf.fish"
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
def completion(session: Session, shell: str) -> None:
    """Print the script that completes commands and flags in a shell.

    Save it where the shell looks for completions, or evaluate it in the shell's start-up file.
    """
    completer = get_completion_class(shell)
    assert completer
    script = completer(click.get_current_context().find_root().command, {}, "lockleaf", VARIABLE).source()
    if session.as_json:
        session.print({"shell": shell, "script": script}, "")
    else:
        streams.print_document(script)
