"""Turning capture on, for the folders that this process's environment gives."""

from collections.abc import Callable, Iterable
from pathlib import Path

from app.client.connection import Client
from app.connect import places
from vault.operations.capture import CAPTURE_ON, CAPTURED_CLIENTS, CaptureOnRequest, CaptureState

OFFER = (
    "Lockleaf can copy your coding sessions, past and future, into the vault with credentials masked, "
    "so that every client can recall them. The clients' own files are only read."
)

_FOLDERS: dict[str, Callable[[], Path]] = {
    "claude-code": places.claude_code,
    "codex": places.codex,
    "gemini-cli": lambda: (places.named("GEMINI_CLI_HOME") or Path.home()) / ".gemini",
    "opencode": lambda: (places.named("XDG_DATA_HOME") or Path.home() / ".local/share") / "opencode",
}


def client_folders(clients: Iterable[str] = CAPTURED_CLIENTS) -> dict[str, str]:
    return {client: str(_FOLDERS[client]().resolve()) for client in clients}


def found_clients() -> list[str]:
    return [client for client, folder in client_folders().items() if Path(folder).is_dir()]


def turn_on(
    reviewer: Client, clients: Iterable[str], exclude: Iterable[Path] = (), include: Iterable[Path] = ()
) -> CaptureState:
    """Adds these of `CAPTURED_CLIENTS` to the ones that are followed. The backlog goes on in the keeper."""
    request = {
        "folders": client_folders(clients),
        "exclude": [str(folder.resolve()) for folder in exclude],
        "include": [str(folder.resolve()) for folder in include],
    }
    return reviewer.call(CAPTURE_ON, CaptureOnRequest.parse(request))
