"""The operations on sessions, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.sessions import browsing, reading, storing
from vault.operations.sessions import (
    BROWSE_SESSIONS,
    IMPORT_SESSION,
    LIST_ERASED_SESSIONS,
    LIST_SESSIONS,
    READ_SESSION,
)

HANDLERS = [
    bind(IMPORT_SESSION, storing.import_session),
    bind(LIST_SESSIONS, reading.list_sessions),
    bind(BROWSE_SESSIONS, browsing.browse),
    bind(LIST_ERASED_SESSIONS, browsing.list_erased),
    bind(READ_SESSION, browsing.read),
]
