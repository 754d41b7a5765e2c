"""What the first run offers to do: connect a client, import a rule file, or capture a client's sessions."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from app.client.reviewer import Reviewer
from app.connect.capture import client_folders, found_clients, turn_on
from app.connect.clients import CLIENTS
from app.connect.connection import client_statuses
from app.connect.discovery import RuleFiles, count_sessions, rule_files
from app.tui.command_line import CommandLine
from vault.errors import Unavailable, VaultError
from vault.model.display import counted
from vault.operations.base import Nothing
from vault.operations.capture import CAPTURE_STATUS
from widgets.text import from_home

Reviewing = Callable[[], AbstractContextManager[Reviewer]]
Step = Literal["connect", "import", "capture"]
State = Literal["ticked", "unticked", "running", "done", "failed"]

_CLIENTS = {client.name: client for client in CLIENTS}


@dataclass
class Offer:
    step: Step
    name: str
    extent: str
    """A few words beside the name, such as a count."""
    about: str
    """What a yes changes, or why there is nothing to do."""
    carry_out: Callable[[], str] | None
    """Blocks, and says how it went."""
    state: State = "ticked"
    outcome: str = ""


def find_offers(commands: CommandLine, reviewing: Reviewing) -> list[Offer]:
    """Blocks, and changes nothing."""
    imports = [import_offer(commands, found) for found in rule_files(commands.project)]
    return [*_connections(commands), *imports, *_captures(reviewing)]


def import_offer(commands: CommandLine, found: RuleFiles) -> Offer:
    store = f"the project {found.project.name}" if found.project else "the global store"
    is_folder = found.files != [found.path]
    extent = f"{counted(len(found.files), 'file')}, into {store}" if is_folder else f"into {store}"
    about = "Credentials are sealed, importing twice adds nothing, and no file is changed."
    if is_folder:
        about += f" It has {', '.join(file.name for file in found.files)}."
    work = partial(commands.import_files, found.files, found.project)
    return Offer("import", _short(found.path, found.project), extent, about, work)


def _connections(commands: CommandLine) -> Iterator[Offer]:
    for status in client_statuses():
        if not status.found:
            continue
        hook, offer = _CLIENTS[status.client].hook, partial(Offer, "connect", status.title)
        if status.file is None or status.state in ("unreadable", "switched off"):
            yield offer(status.state, status.off or status.problem or "", None, "failed")
        elif status.connected and (status.hook or not hook):
            yield offer("connected already", f"Lockleaf is in {_short(status.file)}.", None, "done")
        else:
            files = dict.fromkeys(map(_short, [status.file, *([hook.file()] if hook else [])]))
            about = f"Adds Lockleaf to {' and '.join(files)}, with a backup."
            if hook:
                about += " Hooks give the agent a briefing, and what bears on each prompt."
            extent = "add the hooks" if status.connected else "tools and hooks" if hook else "tools"
            yield offer(extent, about, partial(_connect, commands, status.client, bool(hook)))


def _connect(commands: CommandLine, client: str, with_hook: bool) -> str:
    try:
        done = json.loads(commands.run("connect", client, *(["--hook"] if with_hook else []), "--json"))
    except VaultError as error:
        # The first line is the same failure as JSON.
        raise Unavailable(error.message.splitlines()[-1]) from None
    return " ".join(filter(None, ["Connected. Restart it to see that.", done["untrusted"]]))


def _captures(reviewing: Reviewing) -> Iterator[Offer]:
    with reviewing() as reviewer:
        followed = reviewer.call(CAPTURE_STATUS, Nothing()).clients
    for client in found_clients():
        offer = partial(Offer, "capture", _CLIENTS[client].title)
        folder = _short(Path(client_folders([client])[client][0]))
        if client in followed:
            yield offer("captured already", f"Capture follows {folder}.", None, "done")
            continue
        past = count_sessions(client)
        extent = f"{counted(past, 'past session')}, and new ones" if past else "new sessions"
        about = (
            f"Copies every project's sessions from {folder}, with credentials masked. "
            "To leave a project out, use `lockleaf capture on --exclude DIR` instead."
        )
        yield offer(extent, about, partial(_capture, reviewing, client, past))


def _capture(reviewing: Reviewing, client: str, past: int) -> str:
    with reviewing() as reviewer:
        state = turn_on(reviewer, [client])
    backlog = " Past ones are read in the background, newest first." if past else ""
    return "\n".join([f"Capture is on.{backlog}", *state.problems])


def _short(path: Path, project: Path | None = None) -> str:
    if project and path.is_relative_to(project):
        return str(path.relative_to(project))
    return from_home(path)
