"""The operations of the feed, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.feed import reading
from vault.operations.feed import FEED, FEED_NAMES

HANDLERS = [bind(FEED, reading.read), bind(FEED_NAMES, reading.names)]
