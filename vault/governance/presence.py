"""Which agents are connected. It is kept in memory, so it starts afresh at each unlock."""

import threading
from datetime import datetime

from vault.clock import Clock
from vault.model.caller import Caller
from vault.model.event_bus import EventBus
from vault.model.events import Event, EventType

Claim = tuple[str, str | None]
"""An agent's name, and its project's id."""

_MOST_DEPARTED = 20


class Presence:
    """One session may hold several connections. Only an agent's first and last are announced."""

    def __init__(self, events: EventBus, clock: Clock) -> None:
        self._events = events
        self._clock = clock
        self._lock = threading.Lock()
        self._connections: dict[Claim, dict[object, str]] = {}
        self._last_call: dict[Claim, datetime] = {}

    def note_call(self, connection: object, caller: Caller) -> None:
        claim = (caller.agent, caller.project_id)
        with self._lock:
            is_new = claim not in self._connections
            self._connections.setdefault(claim, {})[connection] = caller.connection_id
            self._last_call[claim] = self._clock()
            if is_new:
                self._announce(EventType.AGENT_CONNECTED, caller)

    def note_gone(self, connection: object, caller: Caller) -> None:
        claim = (caller.agent, caller.project_id)
        with self._lock:
            connections = self._connections.get(claim, {})
            if connections.pop(connection, None) is None or connections:
                return
            del self._connections[claim]
            self._last_call[claim] = self._last_call.pop(claim)
            departed = [each for each in self._last_call if each not in self._connections]
            for oldest in departed[:-_MOST_DEPARTED]:
                del self._last_call[oldest]
            self._announce(EventType.AGENT_DISCONNECTED, caller)

    def is_connected(self, caller: Caller) -> bool:
        """Whether that session holds any connection."""
        with self._lock:
            return any(caller.connection_id in each.values() for each in self._connections.values())

    def seen(self) -> list[tuple[Claim, int, datetime]]:
        """The agents seen, each with its number of sessions and the time of its last call."""
        with self._lock:
            return [
                (claim, len(set(self._connections.get(claim, {}).values())), at)
                for claim, at in self._last_call.items()
            ]

    def _announce(self, event_type: EventType, caller: Caller) -> None:
        self._events.publish(Event(type=event_type, at=self._clock(), agent=caller.agent))
