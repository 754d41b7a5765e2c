"""Prints the keeper's text for a hook. It never holds a turn up, and never fails one."""

import json
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from app.client.channel import Channel
from app.hook.dialects import Dialect, read_event, workspace
from vault.errors import Invalid, Locked, NoVault, VaultError
from vault.formats.checkout import checkout_claim
from vault.formats.live_git import live_git
from vault.home import Home
from vault.model.claims import folder_claim, zone_claim

_PATIENCE_SECONDS = 5.0


def answer(
    dialect: Dialect, agent: str | None = None, project: Path | None = None, run: str | None = None
) -> None:
    home = Home.from_environment()
    if not any(map(os.path.exists, (home.socket, home.keychain_note))):
        return
    texts: list[str] = []

    def fetch() -> None:
        try:
            texts.append(_text(home, agent or dialect.agent, project, run))
        except (Locked, NoVault):
            pass
        except Exception as error:
            _explain(error)

    fetching = threading.Thread(target=fetch, daemon=True)
    fetching.start()
    fetching.join(_PATIENCE_SECONDS)
    if fetching.is_alive():
        print(f"No briefing: the vault did not answer within {_PATIENCE_SECONDS:g} s.", file=sys.stderr)
    elif texts:
        print(json.dumps(dialect.reply(texts[0])), flush=True)


def _text(home: Home, agent: str, project: Path | None, run: str | None) -> str:
    folder = None if project else workspace(read_event())
    with suppress(FileNotFoundError):
        folder = (folder or Path.cwd()).resolve()
    if not (place := project or folder):
        raise Invalid("the working directory is gone; change to another, or give --project")
    identity = {
        "agent": agent,
        "checkout": checkout_claim(place, named=project is not None),
        "run": run,
        "folder": folder_claim(folder),
        "zone": zone_claim(),
    }
    request = {"git": live_git(place)}
    with _open(home, identity) as keeper:
        try:
            return str(keeper.exchange({"op": "hook", "args": request})["text"])
        except Invalid:
            # A keeper from before the upgrade has only the briefing.
            from vault.operations.briefing import BRIEFING, Briefing
            from vault.text.briefing_text import briefing_text

            reply = keeper.exchange({"op": BRIEFING.name, "args": request})
            return briefing_text(Briefing.model_validate(reply))


def _open(home: Home, identity: dict[str, Any]) -> Channel:
    try:
        return Channel(home, identity)
    except Locked:
        if not home.keychain_note.exists():
            raise
    from app.admin.on_demand import wake

    wake(home)
    return Channel(home, identity)


def _explain(error: Exception) -> None:
    import traceback

    from vault.model.display import printable

    # An unforeseen exception's own message could quote a memory.
    place = traceback.extract_tb(error.__traceback__)[-1]
    fault = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}."
    print(printable(f"No briefing: {error if isinstance(error, VaultError) else fault}"), file=sys.stderr)
