"""Turning capture on, for the folders that this process's environment gives."""

import os
from collections.abc import Iterable
from pathlib import Path

from app.client.connection import Client
from vault.operations.capture import CAPTURE_ON, CAPTURED_CLIENTS, CaptureOnRequest, CaptureState

OFFER = (
    "Lockleaf can copy your coding sessions, past and future, into the vault with credentials masked, "
    "so that every client can recall them. The clients' own files are only read."
)


def client_folders(clients: Iterable[str] = CAPTURED_CLIENTS) -> dict[str, list[str]]:
    from vault.formats.transcripts import folders

    known = folders(os.environ)
    return {client: [str(folder.expanduser().absolute()) for folder in known[client]] for client in clients}


def found_clients() -> list[str]:
    """Those that have a folder of their own, which for most is the one above their transcripts."""
    first = {client: Path(folders[0]) for client, folders in client_folders().items()}
    return [
        client for client, path in first.items() if (path if path.name == client else path.parent).is_dir()
    ]


def default_clients() -> list[str]:
    """Those that are found. Where none has run yet, all, so that the first to run is followed."""
    return found_clients() or list(CAPTURED_CLIENTS)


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
