"""The one door. Content reaches a reply only through `admit` or `require`.

Whatever searches, filters or counts must first drop what `may_read` (or, over the catalog,
`may_read_label`) refuses, so that a caller can't probe it.
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NewType, TypeVar

from vault.errors import Denied, NotFound
from vault.governance.classification.rescan import must_be_masked, rescan
from vault.governance.isolation import is_inherited, may_read_run
from vault.governance.policy.store import HELD_BACK
from vault.governance.supervisor import ALLOWED, Verdict
from vault.model.base import Model
from vault.model.graph import Node, SessionHead, Space
from vault.model.label import Label
from vault.model.vocabulary import Level, State, Tier
from vault.operations.by_name import ID

if TYPE_CHECKING:
    from vault.access.call import Call

Admitted = NewType("Admitted", Node)
"""A node as this caller may see it. Only the gate makes one, and whatever builds a reply takes no other."""
_Part = TypeVar("_Part", bound=Model)
_NO_SUCH_ID = "no memory has that id here. It may have been forgotten, or have expired; use recall"
NO_SUCH_NAME = (
    "no memory has that id here, and no secret that name or title. It may have been forgotten, "
    "or have expired; use recall or `lockleaf secret list`"
)


class Gate:
    def __init__(self, call: "Call") -> None:
        self._call = call
        self._caller = call.caller
        self._graph = call.graph
        self._verdicts: dict[Label, Verdict] = {}
        self._rescanned: dict[int, tuple[Node, Level]] = {}
        self._policy = call.policy
        self.redacts = not self._caller.is_reviewer and self._policy.agent(self._caller.agent).pii_redaction
        """Personal data is hidden from this caller."""
        self._linked = self._linked_projects()
        self.served: dict[int, Node] = {}
        """What was admitted, to be recorded before the reply leaves."""

    def may_enter(self, space: Space) -> bool:
        """Never a space of sessions, so that nothing which deals in memories comes upon one."""
        if space.kind == "sessions":
            return False
        if space.closed_at is not None or self._caller.is_reviewer:
            return self._caller.is_reviewer
        if space.kind == "store":
            return space.project is None or space.project in self._caller.project_ids or self.is_linked(space)
        if self._call.governance.lifetimes.is_due(space, self._call.now):
            return False
        in_project = space.project in (self._caller.project_ids or [None])
        return in_project and may_read_run(self._policy.graph_isolation, self._caller.run, space)

    def may_enter_sessions(self, space: Space) -> bool:
        """Those of the caller's project, or of no project that were held where the caller is."""
        caller = self._caller
        if space.kind != "sessions" or caller.is_reviewer:
            return space.kind == "sessions"
        if space.project is not None:
            return space.project in caller.project_ids
        # A repository of dotfiles is around everything.
        top = (
            caller.checkout and not Path.home().is_relative_to(caller.checkout.path) and caller.checkout.path
        )
        return space.name == caller.folder or bool(top and Path(space.name).is_relative_to(top))

    def is_linked(self, space: Space) -> bool:
        """Whether it is another project's, which the caller reads through a link."""
        return space.project in self._linked

    def check_writable(self, space: Space) -> None:
        if self.is_linked(space):
            reason = "it belongs to a linked project, which can only be read from here"
            self._call.audit_later("denied", None, space=space.id, by="supervisor", reason=reason)
            raise Denied(f"Access denied: {reason}; store your own memory in this project instead")

    def spaces(self) -> list[Space]:
        return [space for space in self._graph.spaces if space.closed_at is None and self.may_enter(space)]

    def verdict_on_label(self, label: Label) -> Verdict:
        if label not in self._verdicts:
            self._verdicts[label] = self._decide(label)
        return self._verdicts[label]

    def may_read_label(self, label: Label) -> bool:
        return self.verdict_on_label(label).effect == "allow"

    def verdict(self, node: Node, *, unsealed: bool = False) -> Verdict:
        """The supervisor's verdict on what a node holds in the clear or, with `unsealed`, on all of it."""
        self._call.db.give_way()
        if node.is_gone(self._call.now):
            return Verdict("deny", "it was forgotten or has expired")
        if node.state(self._call.now) is State.ARCHIVED and not self._caller.is_reviewer:
            return Verdict("deny", "it is archived until a person restores it")
        if node.is_consolidated and not all(map(self.may_read, self._graph.nodes.sources_of(node))):
            return Verdict("deny", "it quotes an episode that has expired or that you may not read")
        if node.head and not self._may_read_given(node.head):
            return Verdict("deny", "it was given a sensitive memory that you may not read")
        level = self._level_on_read(node)
        if level is Level.SECRET:
            return Verdict("deny", "it is about to be sealed under new rules; look for it again shortly")
        verdict = self.verdict_on_label(Label(node.space, level, node.tier, node.author))
        if unsealed and node.sealed and verdict.effect != "deny":
            return self.verdict_on_label(Label.of(node)._replace(level=Level.SECRET))
        return verdict

    def may_read(self, node: Node) -> bool:
        return self.verdict(node).effect == "allow"

    def may_match(self, node: Node) -> bool:
        """Whether the caller may learn that this node is exactly what it gave."""
        return self.may_read(node) and self.redacted(node) is node

    def is_restricted(self, node: Node) -> bool:
        """Whether it is sealed, or sensitive by today's rules."""
        return node.sealed or self._level_on_read(node).rank >= Level.SENSITIVE.rank

    def visible(self, nodes: Iterable[Node]) -> list[Node]:
        """What the caller may see, for a filter or a regex. What enters a reply must still be admitted."""
        return [self.redacted(node) for node in nodes if self.may_read(node)]

    def redacted(self, node: Node) -> Node:
        if self.redacts and self._level_on_read(node) is Level.SENSITIVE:
            return self._call.classifier.without_personal_data(node)
        return node

    def check_tier(self, tier: Tier) -> None:
        """Refuses a tier that the caller may not use, in a write or in a read that names it."""
        if not self._caller.is_reviewer and tier not in self._policy.agent(self._caller.agent).allowed_tiers:
            reason = f"the policy does not allow this agent the {tier} tier"
            self._call.audit_later("denied", None, by="supervisor", reason=reason)
            raise Denied(f"Access denied: {reason}")

    def admit(self, nodes: Iterable[Node], *, as_use: bool = True) -> list[Admitted]:
        """Those that the caller may read, as the caller may see them. Sensitive reads are audited.

        `as_use` restarts their countdowns; it is off for what is only mentioned in passing.
        """
        return [self._serve(node, as_use) for node in nodes if self.may_read(node)]

    def require(self, node: Node, *, as_use: bool = True) -> Admitted:
        """Like `admit`, but a refusal is an error."""
        self.check(node)
        return self._serve(node, as_use)

    def size_of(self, nodes: Iterable[Node], build: Callable[[list[Admitted]], Model]) -> int:
        """The bytes of JSON that a reply about these nodes would take. Nothing is served or audited."""
        return len(build([Admitted(node) for node in self.visible(nodes)]).model_dump_json().encode())

    def admit_within(
        self, most_bytes: float, nodes: list[Node], build: Callable[[list[Admitted]], _Part]
    ) -> tuple[_Part, int] | None:
        """A part of a reply about the first node, which mentions the rest, and its bytes of JSON.

        None, with nothing served or audited, if it is too large.
        """
        self.check(nodes[0])
        readable = [nodes[0], *filter(self.may_read, nodes[1:])]
        part = build([Admitted(self.redacted(node)) for node in readable])
        if (size := len(part.model_dump_json().encode())) > most_bytes:
            return None
        for node in readable:
            self._serve(node, as_use=node is nodes[0])
        return part, size

    def check(self, node: Node) -> None:
        """Refuses, without serving anything. Nobody may change what they may not read."""
        verdict = self.verdict(node)
        if verdict.effect != "allow":
            raise self.refusal(node, verdict)

    def refusal(self, node: Node, verdict: Verdict) -> Denied:
        self._call.audit_later("denied", node, by="supervisor", reason=verdict.reason)
        remedy = "; ask a person for it with reveal" if verdict.effect == "ask" else ""
        return Denied(f"Access denied: {verdict.reason}{remedy}")

    def find(self, node_id: str, *, forgotten: bool = False, sessions: bool = False) -> Node:
        """A node in the caller's spaces, not yet admitted. Another project's looks like none at all."""
        node = self._graph.nodes.get(node_id)
        may_enter = self.may_enter_sessions if sessions and node and node.head else self.may_enter
        if node is not None and may_enter(self._graph.spaces[node.space]):
            undoable = forgotten and node.forgotten_at and not node.is_due(self._call.now)
            if undoable or not node.is_gone(self._call.now):
                return node
        elif node is not None and not node.session_id:
            self._note_cross_run(self._graph.spaces[node.space])
        raise NotFound(_NO_SUCH_ID if ID.fullmatch(node_id) else NO_SUCH_NAME)

    def _may_read_given(self, head: SessionHead) -> bool:
        if self._caller.is_reviewer or not head.given:
            return True
        labels = {
            memory_id: Label(space, Level(level), Tier(tier), author)
            for memory_id, (space, level, tier, author) in head.sensitive.items()
        }
        for memory in self._graph.nodes.by_ids(head.given):
            labels.pop(memory.id, None)
            if self._level_on_read(memory).rank >= Level.SENSITIVE.rank:
                if not (memory.is_gone(self._call.now) or self.may_read(memory)):
                    return False
                labels[memory.id] = Label.of(memory)
        return all(map(self.may_read_label, labels.values()))

    def _linked_projects(self) -> set[str]:
        own = self._caller.project_ids
        if self._caller.is_reviewer or not own:
            return set()
        directory = self._graph.directory
        return set(directory.members(*directory.links(*own)))

    def _note_cross_run(self, space: Space) -> None:
        rules, run = self._policy.graph_isolation, self._caller.run
        if rules.enforcement.audit_cross_run_attempts and not may_read_run(rules, run, space):
            self._call.audit_later("cross_run_denied", None, space=space.id, run=run, write=False)

    def _decide(self, label: Label) -> Verdict:
        space = self._graph.spaces[label.space]
        if not (self.may_enter(space) or self.may_enter_sessions(space)):
            return Verdict("deny", "it belongs to another project or run")
        if self._caller.is_reviewer:
            return Verdict("ask", "it is secret") if label.level is Level.SECRET else ALLOWED
        if label.level.rank >= Level.SENSITIVE.rank and self._call.governance.policies.is_behind:
            return Verdict("deny", HELD_BACK)
        rules = self._policy.graph_isolation
        passed_down = label.level.rank < Level.SENSITIVE.rank or rules.inherited_mode.inherit_restricted_nodes
        if is_inherited(rules, self._caller.run, space) and not passed_down:
            return Verdict("deny", "restricted nodes are not inherited from the parent run")
        return self._call.governance.supervisor.decide(self._caller.agent, label)

    def _level_on_read(self, node: Node) -> Level:
        """The stricter of its stored level and today's. Once every node is swept, they are the same."""
        services = self._call.services
        if self._caller.is_reviewer or services.governance.sweep.is_done(services.classifier.fingerprint):
            return node.read_level
        scanned, level = self._rescanned.get(node.key, (None, Level.SECRET))
        if scanned is not node:
            with services.db.reading():
                screened = rescan(services.classifier, services.graph, node)
                is_unsafe = must_be_masked(services.classifier, services.graph, node, screened)
            level = Level.SECRET if is_unsafe else screened.read_level
            self._rescanned[node.key] = node, level
        return level

    def _serve(self, node: Node, as_use: bool) -> Admitted:
        level = self._level_on_read(node)
        if self._policy.level(level).audit_all_access:
            self._call.audit_later("read", node, level=level)
        # A person who looks through the vault must not keep everything in it alive.
        if as_use and not self._caller.is_reviewer:
            self.served[node.key] = node
        shown = self.redacted(node)
        if shown is not node:
            self._call.audit_later("redacted", node, rule="pii_redaction")
        return Admitted(shown)
