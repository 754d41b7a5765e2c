"""Which events a subscriber is told. An agent hears nothing of a memory that it may not read."""

from vault.access.call import Call
from vault.access.callers import place_caller
from vault.access.services import Services
from vault.model.caller import Caller
from vault.model.events import PRESENCE, Event, EventType
from vault.model.label import Label


class Audience:
    def __init__(self, services: Services, caller: Caller, *, presence: bool = False) -> None:
        self._presence = presence and caller.is_reviewer
        self._services = services
        self._caller = caller
        self._own_approvals: set[str] = set()
        with services.db.reading():
            queue = services.governance.approvals
            for approval_id in queue.entries:
                self._note(approval_id)
            self._own_approvals |= {
                grant.approval.id for claim, grant in queue.grants.items() if claim.project in self._projects
            }

    @property
    def _projects(self) -> tuple[str | None, ...]:
        return self._caller.project_ids or (None,)

    def concerns(self, event: Event) -> bool:
        """Whether an event is for this subscriber. It runs as the event is published, so must be quick."""
        if event.type in PRESENCE:
            return self._presence
        if self._caller.is_reviewer:
            return True
        if not self._is_near(event):
            return False
        if not event.type.startswith("APPROVAL_"):
            return True
        approval_id = event.details.get("approval", "")
        self._note(approval_id)
        return approval_id in self._own_approvals

    def told(self, events: list[Event]) -> list[Event]:
        """The events as the subscriber may see them. It runs on the subscriber's own thread."""
        if self._caller.is_reviewer:
            return events
        self._caller = place_caller(self._services, self._caller)
        if not events:
            return events
        with self._services.db.reading():
            call = Call(self._services, self._caller)
            heard = [event for event in events if self._is_near(event) and _may_hear(call, event)]
        # The figures of a vault-wide event count other projects' memories too.
        return [event if event.space else event.model_copy(update={"details": {}}) for event in heard]

    def _is_near(self, event: Event) -> bool:
        if event.space is None:
            return True
        space = self._services.graph.spaces.get(event.space)
        return space is not None and space.project in (None, *self._caller.project_ids)

    def _note(self, approval_id: str) -> None:
        entry = self._services.governance.approvals.entries.get(approval_id)
        if entry is not None and entry.claim.project in self._projects:
            self._own_approvals.add(approval_id)


def _may_hear(call: Call, event: Event) -> bool:
    if event.memory is None:
        return True
    node = call.graph.nodes.get(event.memory)
    if node is None:
        return False
    is_shared_secret = node.sealed and call.graph.spaces[node.space].project is None
    if is_shared_secret and event.type is EventType.FACT_RETRIEVED:
        # It would show another project's agent collecting its approval.
        return False
    return call.gate.may_read_label(Label.of(node)) if node.hidden else call.gate.may_read(node)
