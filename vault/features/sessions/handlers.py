"""The operations on sessions, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.sessions import reading, storing
from vault.operations.sessions import IMPORT_SESSION, LIST_SESSIONS

HANDLERS = [
    bind(IMPORT_SESSION, storing.import_session),
    bind(LIST_SESSIONS, reading.list_sessions),
]
