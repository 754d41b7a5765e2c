"""The event bus. Publishing never waits: a subscriber that falls behind loses events, and is told so."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from vault.model.events import Event, EventType

_BACKLOG = 2000


class Subscription:
    def __init__(self, wants: Callable[[Event], bool]) -> None:
        self._wants = wants
        self._events: deque[Event] = deque(maxlen=_BACKLOG)
        self._dropped = False
        self._ready = threading.Condition()

    def offer(self, event: Event) -> None:
        if not self._wants(event):
            return
        with self._ready:
            self._dropped |= len(self._events) == _BACKLOG
            self._events.append(event)
            self._ready.notify()

    def take(self, seconds: float) -> list[Event]:
        with self._ready:
            self._ready.wait_for(lambda: self._events, seconds)
            events = list(self._events)
            if self._dropped:
                events.insert(0, Event(type=EventType.EVENTS_DROPPED, at=events[0].at))
            self._events.clear()
            self._dropped = False
        return events


class EventBus:
    def __init__(self) -> None:
        self._subscriptions: set[Subscription] = set()

    @property
    def has_subscribers(self) -> bool:
        return bool(self._subscriptions)

    def publish(self, event: Event) -> None:
        for subscription in list(self._subscriptions):
            subscription.offer(event)

    @contextmanager
    def subscribe(self, wants: Callable[[Event], bool] = lambda event: True) -> Iterator[Subscription]:
        subscription = Subscription(wants)
        self._subscriptions.add(subscription)
        try:
            yield subscription
        finally:
            self._subscriptions.discard(subscription)
