"""Takes another replica's changes into the log. Any order, and any repetition, ends in the same state."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import cast

from vault.access.call import Call
from vault.access.services import Services
from vault.errors import VaultError
from vault.maintenance.sync import state
from vault.maintenance.sync.erasure import DELIBERATE_CAUSES, ErasureState, erasure_state, nodes_in
from vault.maintenance.sync.remote import LOCKED
from vault.maintenance.sync.segment import Frame, WireChange
from vault.maintenance.sync.tracker import Tracker
from vault.maintenance.sync.versions import is_understood
from vault.maintenance.sync.warrants import OVERRIDES, VerifiedWarrant
from vault.model.caller import KEEPER
from vault.storage.changes import Action, Change, Kind, Warrant

_CHANGES_A_STEP = 40


@dataclass
class SegmentImporter:
    """Imports the changes of one segment, and counts what became of them."""

    services: Services
    tracker: Tracker
    replicas: int
    early_uses: dict[str, float]
    """The last uses of memories that are not here yet, which a later segment may bring."""
    received: int = 0
    refused: int = 0
    held: int = 0
    needs: int = 0
    """How many changes were held back, and the latest format that they need."""
    holds_erased: bool = False
    has_revived: bool = False

    def take(self, frames: Iterable[Frame]) -> None:
        for frame in frames:
            warrants = _verified_warrants(self.services, frame)
            for start in range(0, len(frame.changes), _CHANGES_A_STEP):
                self.services.background.give_way(if_locking=LOCKED)
                with self.services.db.transaction(durable=False):
                    self._take_changes(frame.changes[start : start + _CHANGES_A_STEP], warrants, frame.uses)
            with self.services.db.transaction(durable=False):
                self._take_uses(frame.uses)

    def _take_changes(
        self, entries: list[WireChange], warrants: dict[str | None, VerifiedWarrant], uses: dict[str, float]
    ) -> None:
        call, log = Call(self.services, KEEPER), self.services.graph.log
        histories: dict[str, list[Change]] = defaultdict(list)
        for known in log.of([entry.subject for entry in entries]):
            histories[known.subject].append(known)
        for entry in entries:
            history, verified = histories[entry.subject], warrants[entry.warrant]
            if any(past.id == (entry.stamp, entry.replica) for past in history) or self._holds_back(entry):
                continue
            if history and history[-1].kind == "node" and self._prolongs(call, entry, verified, history):
                self._revive(call, entry.subject)
                history.clear()
            if entry.kind == "node" and entry.action == "purge":
                self._take_purge(call, _change(entry, entry.body), verified, history)
            elif entry.kind == "expiry":
                self._take_notice(_change(entry, {}), history)
            elif self._is_wanted(entry) and (change := self._permitted(entry, verified, history)):
                log.receive(change, verified.warrant)
                # Read again, since bringing it up to date may itself add to the log.
                history[:] = log.of([change.subject])
                state.bring_up_to_date(call, change.kind, change.subject, history, uses.get(change.subject))
                self.received += 1

    def _holds_back(self, entry: WireChange) -> bool:
        """What this release can't apply wholly stays in its file, which is read again after an upgrade."""
        is_held, policies = not is_understood(entry), self.services.governance.policies
        if is_held:
            self.held, self.needs = self.held + 1, max(self.needs, entry.needs)
        if entry.kind == "policy":
            (policies.hold_back if is_held else policies.release)((entry.stamp, entry.replica))
        return is_held

    def _prolongs(
        self, call: Call, entry: WireChange, verified: VerifiedWarrant, history: list[Change]
    ) -> bool:
        """Whether it stores again, pins or extends a memory that expired here without knowing of that."""
        if all(past.action != "purge" for past in history):
            return False
        known = state.expiry_record(call, entry.subject)
        if known is None or entry.stamp in known["stamps"]:
            return False
        is_override = entry.action == "set" and bool(entry.body.keys() & OVERRIDES)
        return entry.action == "add" or (is_override and verified.permits(_change(entry, entry.body), []))

    def _revive(self, call: Call, node_id: str) -> None:
        state.revive(call, node_id)
        self.has_revived = True

    def _is_wanted(self, entry: WireChange) -> bool:
        states = {erasure_state(self.services, node_id, self.replicas) for node_id in nodes_in(entry)}
        self.holds_erased |= ErasureState.ERASED in states
        if ErasureState.EXPIRED in states:
            self.tracker.note_expiry()
        return states <= {ErasureState.KEPT}

    def _permitted(
        self, entry: WireChange, verified: VerifiedWarrant, history: list[Change]
    ) -> Change | None:
        is_new_node = (entry.kind, entry.action) == ("node", "add")
        change = _change(entry, verified.without_overrides(entry.body) if is_new_node else entry.body)
        try:
            if change.action != "purge" and verified.permits(change, history):
                state.validate(change.kind, change.subject, [*history, change])
                return change
        except (ValueError, TypeError, KeyError, VaultError):
            pass  # It is counted below, and reported with its file.
        self.refused += 1
        return None

    def _take_purge(
        self, call: Call, change: Change, verified: VerifiedWarrant, history: list[Change]
    ) -> None:
        """Applies another replica's purge, as far as its signature allows.

        - A cause that nobody chose is refused: an expiry travels as a notice, never as a purge.
        - Unsigned, with the node here: the node is only forgotten, as any agent could have done.
        - Signed, with the node here: the node is purged.
        - With no such node here: a tombstone keeps it from arriving later, and its waiting changes go.
          An unsigned purge adds nothing to a deliberate one that is already logged, and is skipped.
        """
        graph = self.services.graph
        node = graph.nodes.get(change.subject)
        is_signed = verified.purges(change.subject)
        if change.body.get("cause") not in DELIBERATE_CAUSES:
            self.refused += 1
        elif node is not None and not is_signed:
            if node.forgotten_at is None:
                call.write.update(node, "forgotten", forgotten_at=call.now)
                self.received += 1
        elif is_signed or not any(past.body.get("cause") in DELIBERATE_CAUSES for past in history):
            if node is not None:
                call.write.purge(node, change.body["cause"])
            elif history:
                self.tracker.note_erasure()
                call.db.scrub_on_commit()
            if node is not None or not graph.nodes.was_purged(change.subject):
                graph.log.erase([change.subject])
                history.clear()
            call.write.finish_purge(change.subject)
            graph.log.receive(change, verified.warrant if is_signed else None)
            history.append(change)
            self.received += 1

    def _take_notice(self, change: Change, history: list[Change]) -> None:
        """Logs that a memory has expired on another replica."""
        if change.replica != self.services.graph.log.replica:
            self.services.graph.log.receive(change, None)
            history.append(change)
            if self.services.graph.nodes.was_purged(change.subject.partition(":")[2]):
                self.tracker.note_expiry()

    def _take_uses(self, uses: dict[str, float]) -> None:
        call = Call(self.services, KEEPER)
        for node_id in state.apply_uses(call, uses):
            self.early_uses[node_id] = max(uses[node_id], self.early_uses.get(node_id, 0))
            if erasure_state(self.services, node_id, self.replicas) is ErasureState.EXPIRED_HERE:
                known = state.expiry_record(call, node_id) or {}
                if known.get("cause") == "expired" and uses[node_id] > known["used_at"] + 1:
                    self._revive(call, node_id)


def _verified_warrants(services: Services, frame: Frame) -> dict[str | None, VerifiedWarrant]:
    warrants: dict[str | None, VerifiedWarrant] = defaultdict(lambda: VerifiedWarrant(services, None))
    for signature, statement in frame.warrants.items():
        if len(signature) == 128 and not signature.strip("0123456789abcdef"):
            warrants[signature] = VerifiedWarrant(services, Warrant(statement, bytes.fromhex(signature)))
    return warrants


def _change(entry: WireChange, body: dict[str, object]) -> Change:
    at = datetime.fromtimestamp(entry.at, UTC)
    kind, action = cast(Kind, entry.kind), cast(Action, entry.action)
    return Change(entry.stamp, entry.replica, at, entry.agent, kind, entry.subject, action, body)
