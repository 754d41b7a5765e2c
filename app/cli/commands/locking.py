"""Starting and ending the keeper, and asking how it is."""

import time

import click

from app.admin import control, on_demand, saved_key
from app.cli import layout, streams
from app.cli.options import command
from app.cli.session import Session
from app.client.connection import Client
from vault.errors import Locked, Unavailable
from vault.operations.base import Nothing
from vault.operations.status import STATUS, Status

_RESCAN_SECONDS = 10


@command(
    example="lockleaf unlock\nlockleaf unlock --remember\n"
    "lockleaf unlock --passphrase-file ~/.config/passphrase"
)
@click.option("--remember", is_flag=True, help="Keep the agents' key in the system's keychain.")
@click.option("--forget", is_flag=True, help="Only take that key out of the keychain again.")
def unlock(session: Session, remember: bool, forget: bool) -> None:
    """Unlock the vault, so that agents can use it.

    With a remembered key the vault opens by itself after a restart or a crash, but never after a lock.
    Secrets always need the passphrase.
    """
    home = session.home
    if remember and forget:
        raise click.UsageError("Give --remember or --forget, not both.")
    if forget:
        home.require_vault()
        told = "The key is out of the keychain." if saved_key.forget(home) else "No key was remembered."
        session.print({"unlocked": control.is_unlocked(home), "remembered": False}, told)
        return
    told = "The vault is unlocked."
    if remember:
        control.start_keeper(home, session.keyring.everyday)
        saved_key.remember(home, session.keyring.everyday, streams.warn)
        told = "The vault is unlocked, and will open by itself after a restart."
    # A passphrase file is checked even when it isn't needed, so a script learns that it is wrong.
    elif session.passphrase_file or not (control.is_unlocked(home) or _wake(session)):
        control.unlock(home, session.keyring.everyday, streams.warn)
    state = _after_rescan(session)
    for problem in state.problems:
        if problem.startswith(("database: ", "exposed credentials: ")):
            streams.warn(problem)
    with Client(home, session.identity) as client:
        if client.version_mismatch:
            streams.warn(client.version_mismatch)
    session.print({**dict(state), "remembered": home.keychain_note.exists()}, told)


def _after_rescan(session: Session) -> Status:
    """After an upgrade, the person should hear at once what the new rules have found."""
    deadline = time.monotonic() + _RESCAN_SECONDS
    while (state := control.status(session.home, session.identity)).to_rescan:
        if time.monotonic() > deadline:
            streams.warn(
                f"{state.to_rescan:,} nodes have yet to be scanned by new rules. Agents can work meanwhile; "
                "run `lockleaf status` later to see whether a credential was readable"
            )
            break
        time.sleep(0.2)
    return state


def _wake(session: Session) -> bool:
    try:
        return on_demand.wake(session.home)
    except (Locked, Unavailable) as error:
        streams.warn(error.message)
        return False


@command(example="lockleaf lock")
def lock(session: Session) -> None:
    """Lock the vault. Agents are refused until it is unlocked.

    A remembered key leaves the keychain until the passphrase is next given.
    """
    was_unlocked = control.lock(session.home, streams.warn)
    session.print({"unlocked": False}, "The vault is locked." if was_unlocked else "It was locked already.")


@command(example="lockleaf status --json")
def status(session: Session) -> None:
    """Say whether the vault is unlocked, and what it holds for this project."""
    _wake(session)
    state = control.status(session.home, session.identity)
    if state.unlocked and session.passphrase_file:
        state = session.reviewer.call(STATUS, Nothing())
    session.print(state, _describe(session, state))


def model_change(state: Status) -> str | None:
    if state.next_model is None:
        return None
    progress = "not loaded yet" if state.to_reembed is None else f"{state.to_reembed:,} left to embed"
    return f"{state.next_model}, {progress}"


def _size(state: Status) -> str | None:
    if state.size_bytes is None or state.max_size_bytes is None:
        return None
    size = f"{state.size_bytes / 2**20:,.1f} MB of {state.max_size_bytes / 2**20:,g} MB"
    return f"{size}; full, so nothing new is stored" if state.size_bytes >= state.max_size_bytes else size


def _describe(session: Session, state: Status) -> str:
    if not state.exists:
        return f"There is no vault in {session.home.root}. Create it with `lockleaf init`."
    if not state.unlocked:
        return f"The vault in {session.home.root} is locked. Open it with `lockleaf unlock`."
    facts = {
        "Vault": f"{session.home.root}, unlocked (keeper {state.pid})",
        "Project": state.project or "none, so the global store",
        "Nodes": state.nodes,
        "Size": _size(state),
        "Collected": state.last_gc_at or "not yet",
        "Model": state.model or "none, so recall is by keyword",
        "Next model": model_change(state),
        "Unindexed": state.unindexed and f"{state.unindexed:,}, found by keyword only for now",
        "To scan": f"{state.to_rescan:,}, by new rules" if state.to_rescan else None,
        "Backup": state.backup and (state.backup.latest.at if state.backup.latest else "none yet"),
        "Backup file": state.backup and state.backup.latest and state.backup.latest.path,
        "Sync": state.sync and f"{state.sync.url}, {state.sync.unsent:,} changes unsent",
        "Synced": state.sync and (state.sync.last_at or "not yet"),
        "Capture": state.capture and state.capture.summary(),
        "Rules": state.rules and state.rules.summary(),
        "Requests": state.pending and f"{state.pending} waiting; answer with `lockleaf approvals approve`",
    }
    problems = [f"warning: {problem}" for problem in state.problems]
    problems += [f"warning: {warning}" for warning in (state.rules.warnings() if state.rules else [])]
    problems += [f"note: {layout.one_line(note)}" for note in state.notes]
    problems += [f"note: {layout.one_line(note)}" for note in (state.capture.notes if state.capture else [])]
    return "\n".join([layout.fields(facts), *problems])
