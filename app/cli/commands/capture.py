"""Following the coding clients' transcripts, and the credentials that lie in them."""

import sys
import time
from pathlib import Path

import click

from app.cli import layout, streams
from app.cli.options import PATH, command, group
from app.cli.progress import progress_bar
from app.cli.session import Session
from app.connect.capture import client_folders, default_clients, turn_on
from vault.errors import NotFound
from vault.model.display import counted
from vault.operations.base import Nothing
from vault.operations.capture import (
    CAPTURE_OFF,
    CAPTURE_STATUS,
    CAPTURED_CLIENTS,
    LEAKS,
    CaptureState,
    LeaksRequest,
)

_POLL_SECONDS = 0.3
_ROTATE = "Rotate each where it was issued. Lockleaf never changes these files."

capture = group(
    "capture",
    "Copy the coding clients' sessions into the vault as they happen.",
    example="lockleaf capture on\nlockleaf capture status\nlockleaf capture off",
)


@command(
    parent=capture,
    example="lockleaf capture on\nlockleaf capture on claude-code codex --exclude ~/work/confidential",
)
@click.argument("clients", metavar="[CLIENT]...", nargs=-1, type=click.Choice(CAPTURED_CLIENTS, False))
@click.option("--exclude", type=PATH, multiple=True, metavar="DIR", help="No capture or injection there.")
@click.option("--include", type=PATH, multiple=True, metavar="DIR", help="End an exclusion.")
def on(
    session: Session, clients: tuple[str, ...], exclude: tuple[Path, ...], include: tuple[Path, ...]
) -> None:
    """Follow these clients' transcripts, past and future, or those of all that are found.

    The clients are claude-code, codex, gemini-cli and opencode. Those followed already stay so, and so do
    exclusions. It needs the passphrase.
    """
    for folder in exclude:
        if not folder.exists():
            streams.warn(f"{layout.one_line(folder)} does not exist; it is excluded all the same")
        elif not folder.is_dir():
            raise NotFound(f"{folder} is a file; give --exclude the project's folder")
    # Changing the exclusions is no consent to further clients.
    is_only_excluding = (exclude or include) and session.reviewer.call(CAPTURE_STATUS, Nothing()).clients
    chosen = clients or ([] if is_only_excluding else default_clients())
    state = turn_on(session.reviewer, chosen, exclude, include)
    if sys.stderr.isatty() and not session.as_json:
        state = _follow_backlog(session, state)
    session.print(state, _describe(state))


@command(parent=capture, example="lockleaf capture off")
def off(session: Session) -> None:
    """Stop capturing. The sessions in the vault stay, and so do the exclusions."""
    state = session.client.call(CAPTURE_OFF, Nothing())
    session.print(state, f"Capture is off. The vault keeps {counted(state.sessions, 'session', 'sessions')}.")


@command(parent=capture, example="lockleaf capture status --json")
def status(session: Session) -> None:
    """Say which clients are followed, and how many transcripts have yet to be read."""
    state = session.client.call(CAPTURE_STATUS, Nothing())
    session.print(state, _describe(state))


@command(example="lockleaf leaks\nlockleaf leaks --json")
def leaks(session: Session) -> None:
    """List where credentials lie in the clients' plaintext transcripts, never their values.

    It reads the files afresh, whether or not capture is on, and changes none. It needs the passphrase.
    """
    found = session.reviewer.call(LEAKS, LeaksRequest.parse({"folders": client_folders()}))
    rows = [(leak.kind, leak.at, f"{leak.file}:{leak.line}") for leak in found.leaks]
    table = f"{layout.table(('Kind', 'When', 'Where'), rows)}\n\n{_ROTATE}"
    session.print(found.leaks, table if rows else "No credential was found in the transcripts.")
    for problem in found.unread:
        streams.warn(f"not searched: {layout.one_line(problem)}")


def _follow_backlog(session: Session, state: CaptureState) -> CaptureState:
    """Until it ends or is held up. Ctrl+C only stops the waiting."""
    total = state.pending
    try:
        with progress_bar("Reading past sessions (ctrl+c leaves it to the keeper)") as report:
            while state.pending and not state.is_held_up:
                time.sleep(_POLL_SECONDS)
                state = session.reviewer.call(CAPTURE_STATUS, Nothing())
                total = max(total, state.pending)
                report(total - state.pending, total)
    except KeyboardInterrupt:
        streams.tell("The keeper goes on; see `lockleaf capture status`.")
    return state


def _describe(state: CaptureState) -> str:
    facts = {
        "Capture": f"on, for {', '.join(state.clients)}" if state.clients else "off",
        "Folders": state.folders,
        "Excluded": state.excluded,
        "Sessions": f"{state.sessions:,}",
        "Pending": f"{state.pending:,}, newest first" if state.pending else None,
    }
    warnings = [f"warning: {layout.one_line(each)}" for each in [*state.problems, *state.notes]]
    return "\n".join([layout.fields(facts), *warnings])
