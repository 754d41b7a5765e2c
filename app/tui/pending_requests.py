"""Which requests wait, by id alone: all that the app may still know once its window is locked."""

from collections.abc import Iterable

from vault.model.events import Event, EventType


class PendingRequests:
    def __init__(self) -> None:
        self._is_waiting: dict[str, bool] = {}

    @property
    def waiting(self) -> int:
        return sum(self._is_waiting.values())

    def note(self, request_ids: Iterable[str]) -> None:
        """Adds requests from before the subscription. What events have said since is newer, and stays."""
        for request_id in request_ids:
            self._is_waiting.setdefault(request_id, True)

    def take(self, events: Iterable[Event]) -> bool:
        """Applies the events. True if a new request is among them."""
        rang = False
        for event in events:
            if event.type.startswith("APPROVAL_") and "approval" in event.details:
                is_new = event.type is EventType.APPROVAL_REQUESTED
                self._is_waiting[event.details["approval"]] = (
                    is_new or event.type is EventType.APPROVAL_CHANGED
                )
                rang |= is_new
        return rang
