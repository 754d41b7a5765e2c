"""All that a handler gets: who is calling, the time, the gate to read through and the writer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import cached_property, partial
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from vault.errors import Rejected
from vault.governance.audit.windows import REPEATED
from vault.governance.classification.screening import Screened, StaleScreening
from vault.governance.collection.room import BoundedWriter
from vault.governance.gate import Gate
from vault.graph.writer import Writer
from vault.model.caller import Checkout
from vault.model.events import Event, EventType
from vault.model.graph import DEFAULT_RUN, Content, Node, Space
from vault.model.policy import Policy
from vault.model.vocabulary import Level, NodeType
from vault.model.zones import Zone
from vault.overview.tally import tally
from vault.storage.changes import Author, Warrant

if TYPE_CHECKING:
    from vault.engine import Engine


@dataclass(frozen=True)
class Caller:
    agent: str
    ticket: str = field(default="", repr=False)
    project_ids: tuple[str, ...] = ()
    run: str = DEFAULT_RUN
    is_reviewer: bool = False
    is_connected: Callable[[], bool] = lambda: True
    folder: str | None = None
    window: str | None = None
    checkout: Checkout | None = None
    placed_at: object = None
    """How the projects stood when `project_ids` was worked out."""
    zone: Zone = field(default_factory=Zone)
    stays_connected: bool = False

    @property
    def project_id(self) -> str | None:
        """Where it writes."""
        return self.project_ids[0] if self.project_ids else None

    @cached_property
    def connection_id(self) -> str:
        """Tells one agent session from another, without giving its ticket away."""
        return sha256(self.ticket.encode()).hexdigest()[:8]


KEEPER = Caller("keeper", is_reviewer=True)
"""The keeper's own upkeep, which sees every space."""


class Call:
    def __init__(self, engine: "Engine", caller: Caller, warrant: Warrant | None = None) -> None:
        self.engine = engine
        self.db = engine.db
        self.caller = caller
        self.now = engine.clock()
        self._rules = self._current_rules()
        self.gate = Gate(self)
        self.write = Writer(self) if caller is KEEPER else BoundedWriter(self)
        self._warrant = warrant
        self._owed_audit: dict[tuple[str, str | None, str], Callable[[], None]] = {}

    @property
    def author(self) -> Author:
        return Author(self.caller.agent, self.now, self._warrant)

    @cached_property
    def zone(self) -> tzinfo:
        """Where the caller's days begin and end."""
        return self.caller.zone.rules()

    def refresh(self) -> None:
        """After a wait, neither the time nor the gate's earlier verdicts hold."""
        self.now = self.engine.clock()
        self.gate = Gate(self)

    @contextmanager
    def step(self) -> Iterator[None]:
        """One transaction of an operation that commits several. It must screen all that it stores itself."""
        with self.db.transaction():
            self.refresh()
            self._rules = self._current_rules()
            yield

    def require_same_rules(self) -> None:
        """Before a write: whatever the call has made of its content rests on the rules that it began with."""
        policy, clearances = self._current_rules()
        if policy is not self._rules[0] or clearances != self._rules[1]:
            raise StaleScreening(
                "the policy kept changing while this was scanned, so it was not stored; try again"
            )

    def _current_rules(self) -> tuple[Policy, int]:
        return self.engine.policy, self.engine.clearances.records.settled

    def screen(
        self,
        content: Content,
        space: Space | None,
        declared: Level | None = None,
        node_type: NodeType = NodeType.FACT,
    ) -> Screened:
        """Classifies content for a space; None stands for a store that may not exist yet."""
        try:
            return self.engine.classifier.screen(
                content, space is not None and space.kind == "run", declared, node_type
            )
        except Rejected as refusal:
            self.audit_later("rejected", None, space=space and space.id, reason=refusal.message)
            raise

    def require_plain(self, **labels: str) -> None:
        """Refuses a credential or personal data in a label that is stored in the clear."""
        for name, label in labels.items():
            if self.engine.classifier.masked(label) != label:
                raise Rejected(f"{name}: looks like a credential or personal data; choose another")

    def audit(self, event: str, node: Node | None = None, **details: Any) -> None:
        """Written in the current transaction, so it stands or falls with the change."""
        memory, space = _subject(node, details)
        self.engine.audit.append(self.now, event, self.caller.agent, memory, space, details)

    def audit_later(self, event: str, node: Node | None = None, **details: Any) -> None:
        """For reads and refusals: written before the reply leaves, even if the call fails."""
        key = (event, node.id if node else None, repr(details))
        window = self.caller.window if self.caller.is_reviewer and event in REPEATED else None
        if window and self.engine.windows.has_shown(window, key):
            return

        def write_entry() -> None:
            self.audit(event, node, **details)
            if window:
                self.db.on_commit(partial(self.engine.windows.note, window, key))

        self._owed_audit[key] = write_entry

    def publish(self, event_type: EventType, node: Node | None = None, **details: Any) -> None:
        """Sent when the current transaction commits."""
        memory, space = _subject(node, details)
        tally(self.db, event_type, self.now, space)
        if self.engine.events.has_subscribers:
            event = Event(
                type=event_type,
                at=self.now,
                agent=self.caller.agent,
                space=space,
                memory=memory,
                details=details,
            )
            self.db.on_commit(partial(self.engine.events.publish, event))

    def record_reads(self) -> None:
        """If this fails, so does the call: nothing is disclosed unaudited."""
        if self._owed_audit:
            with self.db.transaction():
                for write_entry in self._owed_audit.values():
                    write_entry()
            self._owed_audit.clear()

    def drop_reads(self) -> None:
        self._owed_audit.clear()

    def record_use(self) -> None:
        if self.gate.served:
            with self.db.transaction(durable=False):
                # Read again: another call may have changed them since they were served.
                for node in self.write.use(self.engine.graph.nodes.by_keys(self.gate.served)):
                    self.publish(EventType.FACT_RETRIEVED, node)


def _subject(node: Node | None, details: dict[str, Any]) -> tuple[str | None, str | None]:
    memory, space = details.pop("memory", None), details.pop("space", None)
    return (node.id, node.space) if node else (memory, space)
