"""Coding clients' transcripts, which are only ever read: where they lie, and the masked sessions in them."""

from vault.formats.transcripts.finding import (
    CLIENTS,
    Transcript,
    client_of,
    files_in,
    find,
    folders,
    sessions_in,
)
from vault.formats.transcripts.following import Follower

__all__ = ["CLIENTS", "Follower", "Transcript", "client_of", "files_in", "find", "folders", "sessions_in"]
