"""The inbox's operations."""

from vault.access.handler import bind
from vault.features.capture.open_leaks import dismiss_leaks, list_leaks
from vault.features.inbox.count import count
from vault.features.inbox.doubts import doubts
from vault.features.inbox.settling import reinstate_all, replace_all, uphold
from vault.operations.inbox import COUNT_INBOX, DISMISS_LEAKS, DOUBTS, OPEN_LEAKS, REINSTATE, REPLACE, UPHOLD

HANDLERS = [
    bind(COUNT_INBOX, count),
    bind(DOUBTS, doubts),
    bind(UPHOLD, uphold),
    bind(REPLACE, replace_all),
    bind(REINSTATE, reinstate_all),
    bind(OPEN_LEAKS, list_leaks),
    bind(DISMISS_LEAKS, dismiss_leaks),
]
