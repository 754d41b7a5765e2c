"""The policy in the vault: the defaults, with every edit in the change log laid over them in order."""

import json

from vault.governance.policy import format_1
from vault.governance.policy.edits import edits_between, value_at, with_edits
from vault.model.base import Model
from vault.model.policy import Policy
from vault.model.policy_change import KeyPath, PolicyEdit
from vault.storage.changes import Author, Change, ChangeId, ChangeLog
from vault.storage.database import Database
from vault.storage.staged import Staged

SUBJECT = "policy"
HELD_BACK = "a change of the policy waits for an upgrade of Lockleaf on this machine"
_HELD = "policy:held"


class PolicyEdits(Model):
    """The body of a change to the policy."""

    edits: list[PolicyEdit]
    settles: list[KeyPath] = []
    """The conflicts that the reviewer had been told of."""


class PolicyStore:
    def __init__(self, db: Database, log: ChangeLog) -> None:
        self._db = db
        self._log = log
        held: set[ChangeId] = {(stamp, replica) for stamp, replica in json.loads(db.local(_HELD) or "[]")}
        self._held = Staged(db, held)
        self._load()

    @property
    def is_behind(self) -> bool:
        """Whether this replica holds back a change of the policy, which may be stricter than what it has."""
        return bool(self._held.value)

    def save(self, author: Author, edits: list[PolicyEdit]) -> None:
        body = PolicyEdits(edits=edits, settles=self._conflicts).model_dump(mode="json")
        self._log.append(author, "policy", SUBJECT, "set", body)
        self.reload()

    def reload(self) -> None:
        """Reads the policy from the log again. It takes effect when the transaction commits."""
        self._db.on_commit(self._load)

    def hold_back(self, change: ChangeId) -> None:
        self._save_held(self._held.value | {change})

    def release(self, change: ChangeId | None = None) -> None:
        """That change is no longer held back; with None, none is."""
        self._save_held(self._held.value - {change} if change else set())

    def conflicts(self) -> list[str]:
        return [".".join(path) for path in self._conflicts]

    def problems(self) -> list[str]:
        found = [f"{HELD_BACK}. Until then agents get no sensitive memory and no secret"] * self.is_behind
        if self._conflicts:
            found.append(
                f"two machines changed {', '.join(self.conflicts())} at once, and the later change stands. "
                "Look at `lockleaf policy show`; the next `lockleaf policy set` clears this"
            )
        return found

    def _save_held(self, held: set[ChangeId]) -> None:
        if held != self._held.value:
            self._db.set_local(_HELD, json.dumps(sorted(held)))
            self._held.draft().clear()
            self._held.draft().update(held)

    def _load(self) -> None:
        self.current, self._conflicts = _replayed(self._log.of([SUBJECT]))


def _replayed(history: list[Change]) -> tuple[Policy, list[KeyPath]]:
    """Also gives the keys at which an edit replaced another that it had not seen."""
    policy, whole = Policy(), format_1.whole_policy({})
    edited: set[KeyPath] = set()
    conflicts: set[KeyPath] = set()
    for change in history:
        if change.action == "add":
            # Only what it changed, so that it undoes no edit that its release could not read.
            before, whole = whole, format_1.whole_policy(change.body["settings"])
            body = PolicyEdits(edits=edits_between(before, whole))
        else:
            body = PolicyEdits.model_validate(change.body)
        conflicts -= set(body.settles)
        for edit in body.edits:
            overlaps = any(path[: len(edit.path)] == edit.path[: len(path)] for path in edited)
            if overlaps and value_at(policy, edit.path) not in (edit.was, edit.value):
                conflicts.add(edit.path)
        edited |= {edit.path for edit in body.edits}
        policy = with_edits(policy, body.edits)
    return policy, sorted(conflicts)
