"""Which changes only the reviewer may make, and whether their signature really orders this one."""

import json
from typing import TYPE_CHECKING, Any

from vault.crypto.keys import Purpose
from vault.crypto.signatures import verify
from vault.errors import VaultError
from vault.governance.policy.editing import applied
from vault.graph.merge import fold
from vault.model.policy import Policy
from vault.model.vocabulary import Level
from vault.operations.policy import SetPolicyRequest
from vault.storage.changes import Change, Warrant

if TYPE_CHECKING:
    from vault.engine import Engine

OVERRIDES = {"pinned", "kept_until", "restored_at"}
_RESERVED = {*OVERRIDES, "ttl_at", "envelope"}
_MAY_SET = {
    "retention.pin": {"pinned", "ttl_at"},
    "retention.unpin": {"pinned", "restored_at"},
    "retention.extend": {"kept_until", "ttl_at"},
    "archive.restore": {"restored_at"},
}


class Order:
    """What a warrant says, if its signature holds."""

    def __init__(self, engine: "Engine", warrant: Warrant | None) -> None:
        self._engine = engine
        self.warrant = None
        self._operation = ""
        self._arguments: dict[str, Any] = {}
        if warrant is not None:
            try:
                verify(engine.public.verifying, Purpose.WARRANT, warrant.statement, warrant.signature)
            except VaultError:
                return
            statement = json.loads(warrant.statement)
            self.warrant, self._operation = warrant, statement["operation"]
            self._arguments = statement["arguments"]

    def purges(self, node_id: str) -> bool:
        return self._operation in ("purge", "reclassify") and self._names(node_id)

    def permits(self, change: Change, history: list[Change]) -> bool:
        if change.kind == "policy":
            return self._leads_to(change, history)
        if change.kind == "clearance":
            return self._operation == "reclassify"
        if change.kind != "node" or change.action != "set":
            return True
        if _lowers(change, history):
            level = str(self._arguments.get("level"))
            is_ordered = self._operation == "reclassify" and self._names(change.subject)
            return is_ordered and change.body == {"level": Level(level).value}
        reserved = change.body.keys() & _RESERVED
        return not reserved or (
            reserved <= _MAY_SET.get(self._operation, set()) and self._names(change.subject)
        )

    def without_overrides(self, body: dict[str, Any]) -> dict[str, Any]:
        """A node that takes another's place inherits its pin only if the reviewer replaced it."""
        if self._operation == "reclassify":
            return body
        return {name: value for name, value in body.items() if name not in OVERRIDES}

    def _names(self, node_id: str) -> bool:
        return node_id in json.dumps([self._arguments.get("id"), self._arguments.get("ids")]).lower()

    def _leads_to(self, change: Change, history: list[Change]) -> bool:
        """The reviewer signs a file, so the policy must be that file merged over one that came before."""
        if self._operation != "policy.set" or change.action != "add":
            return False
        request = SetPolicyRequest.parse(self._arguments)
        claimed = Policy.model_validate(change.body.get("settings"))
        earlier = [past.body["settings"] for past in reversed(history) if past.stamp < change.stamp]
        for settings in [*earlier, Policy()]:
            try:
                if applied(Policy.model_validate(settings), request) == claimed:
                    return True
            except VaultError:
                continue
        return False


def _lowers(change: Change, history: list[Change]) -> bool:
    before = fold(past for past in history if past.stamp < change.stamp) or {}
    return any(
        Level(change.body[name]).rank < Level(before.get(name, Level.NORMAL)).rank
        for name in change.body.keys() & {"level", "stub_level"}
    )
