"""Which changes only the reviewer may make, and whether their signature really orders this one."""

import json
from typing import Any

from vault.access.services import Services
from vault.crypto.keys import Purpose
from vault.crypto.signatures import verify
from vault.errors import VaultError
from vault.governance.policy.format_1 import follows_from
from vault.graph.merge import is_raise
from vault.graph.projects import decision_of
from vault.model.graph import NAMING
from vault.model.vocabulary import Level
from vault.operations.policy import SetPolicyRequest
from vault.storage.changes import Change, Warrant

OVERRIDES = {"pinned", "kept_until", "restored_at", "confirmed", "upheld", "muted"}
_RESERVED = {*OVERRIDES, "ttl_at", "envelope", *NAMING}
_MAY_SET = {
    "retention.pin": {"pinned", "ttl_at"},
    "retention.unpin": {"pinned", "restored_at"},
    "retention.extend": {"kept_until", "ttl_at"},
    "rules.confirm": {"confirmed"},
    "inbox.uphold": {"upheld"},
    "injections.mute": {"muted"},
    "injections.unmute": {"muted"},
    "archive.restore": {"restored_at"},
}


class VerifiedWarrant:
    """What a warrant permits. One that is missing or wrongly signed permits only what an agent may do."""

    def __init__(self, services: Services, warrant: Warrant | None) -> None:
        self._services = services
        self.warrant = None
        self._operation = ""
        self._arguments: dict[str, Any] = {}
        if warrant is not None:
            try:
                verify(services.public.verifying, Purpose.WARRANT, warrant.statement, warrant.signature)
            except VaultError:
                return
            statement = json.loads(warrant.statement)
            self.warrant, self._operation = warrant, statement["operation"]
            self._arguments = statement["arguments"]

    def purges(self, node_id: str) -> bool:
        return self._operation in ("purge", "reclassify") and self._names(node_id)

    def permits(self, change: Change, history: list[Change]) -> bool:
        if change.kind == "policy":
            return self._operation == "policy.set" and self._sets_policy(change, history)
        if change.kind == "clearance":
            return self._operation == "reclassify"
        if change.kind == "decision":
            return self._decides(change)
        if change.kind == "project":
            return change.action == "add"
        if change.kind != "node" or change.action == "add" or is_raise(change):
            return True
        if change.action != "set" or change.body.keys() & {"level", "stub_level"}:
            return self._sets_level(change)
        reserved = change.body.keys() & _RESERVED
        return not reserved or (
            reserved <= _MAY_SET.get(self._operation, set()) and self._names(change.subject)
        )

    def without_overrides(self, body: dict[str, Any]) -> dict[str, Any]:
        """A new node's fields without pins or extensions, unless the reviewer ordered the replacement."""
        if self._operation == "reclassify":
            return body
        return {name: value for name, value in body.items() if name not in OVERRIDES}

    def _names(self, node_id: str) -> bool:
        return node_id in json.dumps([self._arguments.get("id"), self._arguments.get("ids")]).lower()

    def _decides(self, change: Change) -> bool:
        group, _, action = self._operation.partition(".")
        ordered = group == "projects" and decision_of(self._services.graph.ids, action, self._arguments)
        return bool(ordered and change.body == ordered.model_dump(mode="json"))

    def _sets_policy(self, change: Change, history: list[Change]) -> bool:
        if change.action == "set":
            return bool(change.body["edits"] == self._arguments.get("edits"))
        is_of_format_1 = "edits" not in self._arguments
        return is_of_format_1 and follows_from(SetPolicyRequest.parse(self._arguments), change, history)

    def _sets_level(self, change: Change) -> bool:
        """A `lower`, or the reviewer's `set` of format 1."""
        if self._operation != "reclassify" or not self._names(change.subject) or change.action == "raise":
            return False
        seen = {"seen": list(change.body["seen"])} if change.action == "lower" else {}
        return change.body == {"level": Level(self._arguments["level"]).value, **seen}
