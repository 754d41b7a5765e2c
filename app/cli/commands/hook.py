"""A client's start-up hook. It never holds a session up, and never fails one."""

import json
import os
import select
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from app.cli import streams
from app.cli.commands.connect import named_client
from app.cli.options import command
from app.cli.session import Session
from vault.errors import Locked, NoVault, VaultError

_PATIENCE_SECONDS = 5.0
_INPUT_SECONDS = 0.5
_LARGEST_INPUT = 1 << 20


@command(example="lockleaf hook claude-code")
@click.argument("words", metavar="CLIENT", nargs=-1, required=True)
def hook(session: Session, words: tuple[str, ...]) -> None:
    """Print the briefing for a client's start-up hook.

    `lockleaf connect CLIENT --hook` installs it. It prints nothing while the vault is locked or missing.
    """
    client = named_client(words)
    if not client.hook:
        raise click.UsageError(f"{client.title} has no start-up hook.")
    if not any(map(os.path.exists, (session.home.socket, session.home.keychain_note))):
        return
    session.agent = session.agent or client.hook.agent
    texts: list[str] = []
    fetching = threading.Thread(target=_fetch, args=(session, texts), daemon=True)
    fetching.start()
    fetching.join(_PATIENCE_SECONDS)
    if fetching.is_alive():
        streams.tell(f"No briefing: the vault did not answer within {_PATIENCE_SECONDS:g} s.")
    elif texts:
        streams.print_json(client.hook.reply(texts[0]))


def _fetch(session: Session, texts: list[str]) -> None:
    try:
        texts.append(_briefing(session))
    except (Locked, NoVault):
        pass
    except VaultError as error:
        streams.tell(f"No briefing: {error}")
    except Exception as error:
        # Its own message could quote a memory.
        place = traceback.extract_tb(error.__traceback__)[-1]
        streams.tell(f"No briefing: {type(error).__name__} at {Path(place.filename).name}:{place.lineno}.")


def _briefing(session: Session) -> str:
    from app.admin.on_demand import open_client
    from app.briefing_text import briefing_text
    from vault.formats.live_git import live_git
    from vault.operations.briefing import BRIEFING, BriefingRequest

    if not session.project and (folder := _workspace(_event())):
        os.chdir(folder)
    with open_client(session.home, session.identity, announce=False) as client:
        return briefing_text(client.call(BRIEFING, BriefingRequest(git=live_git(session.project or Path()))))


def _workspace(event: dict[str, Any]) -> str | None:
    """Cursor runs a user's hooks in its own folder, and names the project only here."""
    roots = event.get("workspace_roots")
    named = [*(roots if isinstance(roots, list) else []), event.get("cwd")]
    return next((folder for folder in named if isinstance(folder, str) and Path(folder).is_dir()), None)


def _event() -> dict[str, Any]:
    """What the client sent. Not every one closes its end afterwards."""
    data = b""
    while len(data) < _LARGEST_INPUT and not sys.stdin.isatty():
        if not select.select([sys.stdin], [], [], _INPUT_SECONDS)[0]:
            break
        if not (more := os.read(sys.stdin.fileno(), _LARGEST_INPUT)):
            break
        data += more
        with suppress(ValueError):
            event = json.loads(data)
            return event if isinstance(event, dict) else {}
    return {}
