"""All that a handler gets: who is calling, the time, the gate to read through and the writer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta, tzinfo
from functools import cached_property, partial
from typing import Any

from vault.access.bounded_writer import BoundedWriter
from vault.access.gate import Gate
from vault.access.marks import Marks
from vault.access.news import News
from vault.access.services import Services
from vault.access.writer import Writer
from vault.errors import Rejected
from vault.governance.classification.classifier import Classifier
from vault.governance.classification.screening import Screened, StaleScreening
from vault.governance.seen_reads import REPEATED
from vault.model.caller import KEEPER, Caller
from vault.model.events import Event, EventType
from vault.model.graph import Content, Node, Space
from vault.model.policy import Policy
from vault.model.vocabulary import Level, NodeType
from vault.storage.changes import Author, Warrant

_USES_AT_ONCE = 100
_ENDS_SOON = timedelta(hours=1)


class Call:
    def __init__(self, services: Services, caller: Caller, warrant: Warrant | None = None) -> None:
        self.services = services
        self.db = services.db
        self.graph = services.graph
        self.governance = services.governance
        self.indexes = services.indexes
        self.background = services.background
        self.caller = caller
        self.now = services.clock()
        self._rules = self._current_rules()
        self.gate = Gate(self)
        self.write = Writer(self) if caller is KEEPER else BoundedWriter(self)
        self.marks = Marks(self)
        self.news = News(self)
        self._warrant = warrant
        self._owed_audit: dict[tuple[str, str | None, str], Callable[[], None]] = {}

    @property
    def policy(self) -> Policy:
        return self.governance.policy

    @property
    def classifier(self) -> Classifier:
        return self.governance.classifier

    @property
    def author(self) -> Author:
        return Author(self.caller.agent, self.now, self._warrant)

    @cached_property
    def zone(self) -> tzinfo:
        """Where the caller's days begin and end."""
        return self.caller.zone.rules()

    def refresh(self) -> None:
        """Takes the time and a gate anew, since after a wait the earlier verdicts may not hold."""
        self.now = self.services.clock()
        self.gate = Gate(self)

    @contextmanager
    def step(self) -> Iterator[None]:
        """One transaction of an operation that commits several. It must screen all that it stores itself."""
        with self.db.transaction():
            self.refresh()
            self._rules = self._current_rules()
            yield

    def require_same_rules(self) -> None:
        """Raises `StaleScreening` if the rules have changed since the call screened its content."""
        policy, clearances = self._current_rules()
        if policy is not self._rules[0] or clearances != self._rules[1]:
            raise StaleScreening(
                "the policy kept changing while this was scanned, so it was not stored; try again"
            )

    def _current_rules(self) -> tuple[Policy, int]:
        return self.policy, self.governance.clearances.records.settled

    def screen(
        self,
        content: Content,
        space: Space | None,
        declared: Level | None = None,
        node_type: NodeType = NodeType.FACT,
    ) -> Screened:
        """Classifies content for a space; None stands for a store that may not exist yet."""
        try:
            return self.classifier.screen(
                content, space is not None and space.kind == "run", declared, node_type
            )
        except Rejected as refusal:
            self.audit_later("rejected", None, space=space and space.id, reason=refusal.message)
            raise

    def require_plain(self, **labels: str) -> None:
        """Refuses a credential or personal data in a label that is stored in the clear."""
        for name, label in labels.items():
            if self.classifier.masked(label) != label:
                raise Rejected(f"{name}: looks like a credential or personal data; choose another")

    def audit(self, event: str, node: Node | None = None, **details: Any) -> None:
        """Writes an audit entry in the current transaction, so it stands or falls with the change."""
        memory, space = _subject(node, details)
        self.services.audit.append(self.now, event, self.caller.agent, memory, space, details)

    def audit_later(self, event: str, node: Node | None = None, **details: Any) -> None:
        """Audits a read or a refusal before the reply leaves, even if the call fails."""
        key = (event, node.id if node else None, repr(details))
        window = self.caller.window if self.caller.is_reviewer and event in REPEATED else None
        if window and self.governance.seen_reads.has_shown(window, key):
            return

        def write_entry() -> None:
            self.audit(event, node, **details)
            if window:
                self.db.on_commit(partial(self.governance.seen_reads.note, window, key))

        self._owed_audit[key] = write_entry

    def publish(self, event_type: EventType, node: Node | None = None, **details: Any) -> None:
        """Sends an event when the current transaction commits."""
        memory, space = _subject(node, details)
        self.publish_all(event_type, space, [memory], details)

    def publish_all(
        self,
        event_type: EventType,
        space: str | None,
        memories: Sequence[str | None],
        details: dict[str, Any],
    ) -> None:
        """`publish`, for each of these ids in one space."""
        for memory in memories if self.services.events.has_subscribers else ():
            event = Event(
                type=event_type,
                at=self.now,
                agent=self.caller.agent,
                space=space,
                memory=memory,
                details=details,
            )
            self.db.on_commit(partial(self.services.events.publish, event))

    def record_reads(self) -> None:
        """Writes the audit entries still owed. If this fails, so does the call: nothing goes unaudited."""
        if self._owed_audit:
            with self.db.transaction():
                for write_entry in self._owed_audit.values():
                    write_entry()
            self._owed_audit.clear()

    def drop_reads(self) -> None:
        self._owed_audit.clear()

    def record_use(self) -> None:
        """Queues the restart of the countdowns of what was served. Outside a transaction."""
        served = list(self.gate.served.values())
        for start in range(0, len(served), _USES_AT_ONCE):
            ids = {node.key: node.id for node in served[start : start + _USES_AT_ONCE]}
            self.db.defer(partial(self._use, ids))
        # A reader would see it end, if the queue had to wait for a long write.
        if any(node.expires_at and self.now < node.expires_at < self.now + _ENDS_SOON for node in served):
            self.db.flush()

    def _use(self, ids: dict[int, str]) -> None:
        # Read again: another call may have changed them since they were served.
        nodes = [node for node in self.graph.nodes.by_keys(ids) if node.id == ids[node.key]]
        for node in self.write.use(nodes):
            if not node.session_id:
                self.publish(EventType.FACT_RETRIEVED, node)


def _subject(node: Node | None, details: dict[str, Any]) -> tuple[str | None, str | None]:
    memory, space = details.pop("memory", None), details.pop("space", None)
    return (node.id, node.space) if node else (memory, space)
