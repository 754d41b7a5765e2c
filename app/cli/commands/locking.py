"""Starting and ending the keeper, and asking how it is."""

from app.cli import layout
from app.cli.options import command
from app.cli.session import Session
from app.keeper import control
from vault.operations.base import Nothing
from vault.operations.status import STATUS, Status


@command(example="lockleaf unlock\nlockleaf unlock --passphrase-file ~/.config/passphrase")
def unlock(session: Session) -> None:
    """Unlock the vault, so that agents can use it."""
    # A passphrase file is checked even when it isn't needed, so a script learns that it is wrong.
    if session.passphrase_file or not control.is_unlocked(session.home):
        control.start_keeper(session.home, session.keyring.everyday)
    session.print(control.status(session.home, session.identity), "The vault is unlocked.")


@command(example="lockleaf lock")
def lock(session: Session) -> None:
    """Lock the vault. Agents are refused until it is unlocked."""
    was_unlocked = control.lock(session.home)
    session.print({"unlocked": False}, "The vault is locked." if was_unlocked else "It was locked already.")


@command(example="lockleaf status --json")
def status(session: Session) -> None:
    """Say whether the vault is unlocked, and what it holds for this project."""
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
        "Requests": state.pending and f"{state.pending} waiting; see `lockleaf approvals list`",
    }
    problems = [f"warning: {problem}" for problem in state.problems]
    return "\n".join([layout.fields(facts), *problems])
