"""The kinds of subject in the change log, each after those that it refers to."""

from dataclasses import dataclass

from vault.model.base import Model
from vault.model.graph import Edge, Node, Project, ProjectDecision, Space
from vault.storage.changes import Action, Kind


@dataclass(frozen=True)
class SubjectKind:
    actions: tuple[Action, ...]
    model: type[Model] | None = None
    """What its changes add up to."""
    other_fields: tuple[str, ...] = ()

    @property
    def fields(self) -> set[str]:
        """All that a change's body may name."""
        own = self.model.model_fields if self.model else {}
        return {*(name for name, field in own.items() if not field.exclude), *self.other_fields}


KINDS: dict[Kind, SubjectKind] = {
    "policy": SubjectKind(("add", "set"), other_fields=("settings", "edits", "settles")),
    "clearance": SubjectKind(("add",), other_fields=("stands",)),
    "project": SubjectKind(("add", "set"), Project),
    "decision": SubjectKind(("add",), ProjectDecision),
    "space": SubjectKind(("add", "set"), Space),
    "node": SubjectKind(
        ("add", "set", "raise", "lower", "purge"), Node, ("seen", "cause", "stamps", "used_at")
    ),
    "edge": SubjectKind(("add", "set"), Edge),
    "expiry": SubjectKind(("add",)),
}
