"""Prints the keeper's text for a hook. It never holds a turn up, and never fails one."""

import json
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from app.client.channel import Channel
from app.hook import events
from app.hook.dialects import DIALECTS
from vault.errors import Invalid, Locked, NoVault, Unavailable, VaultError
from vault.formats.checkout import checkout_claim
from vault.formats.live_git import live_git
from vault.home import Home
from vault.model.claims import folder_claim, zone_claim

_PATIENCE_SECONDS = 5.0
_PATIENCE_AT = {"prompt": 1.0, "file": 1.0, "compaction": 1.0}
_PATIENCE_AT_START = 2.5


def answer(
    client: str, agent: str | None = None, project: Path | None = None, run: str | None = None
) -> None:
    home, dialect, event = Home.from_environment(), DIALECTS[client], events.read_event()
    if is_switched_off():
        _leave_out(home, events.session_of(event))
        return
    name, request, patience = events.name_of(event), dict[str, Any](), _PATIENCE_SECONDS
    if name:
        if (asked := events.request_for(event)) is None:
            return
        request, patience = asked | {"client": client}, _PATIENCE_AT.get(asked["moment"], _PATIENCE_AT_START)
    outcomes: list[dict[str, Any] | Exception] = []

    def fetch() -> None:
        try:
            outcomes.append(_ask(home, agent or dialect.agent, project, run, event, request))
        except Exception as error:
            outcomes.append(error)

    fetching = threading.Thread(target=fetch, daemon=True)
    fetching.start()
    fetching.join(patience)
    outcome = outcomes[0] if outcomes else Unavailable(f"the vault did not answer within {patience:g} s.")
    text = notice = ""
    if isinstance(outcome, dict):
        text, notice = outcome["text"], outcome.get("notice", "")
    elif name:
        from app.hook.notices import is_first_for

        if is_first_for(home, events.session_of(event)):
            notice = f"Lockleaf is recalling nothing: {_cause(outcome)}"
    elif not isinstance(outcome, Locked | NoVault):
        print(f"No briefing: {_cause(outcome)}", file=sys.stderr)
    if reply := dialect.reply(name or "SessionStart", text, notice):
        print(json.dumps(reply), flush=True)


def is_switched_off() -> bool:
    return os.environ.get("LOCKLEAF_OFF", "").strip().lower() not in ("", "0", "false", "no")


def _leave_out(home: Home, session: str) -> None:
    from vault.left_out import leave_out

    try:
        if session:
            leave_out(home, session)
    except OSError as error:
        print(
            f"Lockleaf may capture this session: can't write in {home.root} ({error.strerror}).",
            file=sys.stderr,
        )


def _ask(
    home: Home,
    agent: str,
    project: Path | None,
    run: str | None,
    event: events.Event,
    request: dict[str, Any],
) -> dict[str, Any]:
    folder = None if project else events.workspace(event)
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
    briefs = request.get("moment") in (None, "start", "resume", "restart")
    git = {"git": live_git(place)} if briefs else {}
    with _open(home, identity) as keeper:
        try:
            return dict(keeper.exchange({"op": "hook", "args": request | git}))
        except Invalid:
            if not briefs:
                raise
            # A keeper from before the upgrade has only the briefing.
            from vault.operations.briefing import BRIEFING, Briefing
            from vault.text.briefing_text import briefing_text

            reply = keeper.exchange({"op": BRIEFING.name, "args": git})
            return {"text": briefing_text(Briefing.model_validate(reply))}


def _open(home: Home, identity: dict[str, Any]) -> Channel:
    try:
        return Channel(home, identity)
    except Locked:
        if not home.keychain_note.exists():
            raise
    from app.admin.on_demand import wake

    wake(home)
    return Channel(home, identity)


def _cause(error: Exception) -> str:
    if isinstance(error, Locked):
        return "the vault is locked. Run `lockleaf unlock`."
    if isinstance(error, NoVault):
        return "there is no vault. Run `lockleaf init`."
    from vault.model.display import printable

    if isinstance(error, VaultError):
        return printable(str(error), one_line=True)
    import traceback

    # An unforeseen exception's own message could quote a memory.
    place = traceback.extract_tb(error.__traceback__)[-1]
    return printable(f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}.")
