"""Showing the policy to anyone, and letting the reviewer change it."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import yaml

from vault.access.call import Call
from vault.errors import Conflict
from vault.features.exposures import PROBLEM, exposure_notice
from vault.features.policy.recount import recount_step
from vault.features.policy.sweep import sweep_step
from vault.formats.yaml_file import YamlDocument, read_yaml
from vault.governance.classification.rules import check_patterns, substitutions
from vault.governance.policy.edits import edits_between
from vault.governance.policy.keys import describing_keys
from vault.governance.policy.proposal import WITHHELD, proposed
from vault.model.events import EventType
from vault.model.policy import Policy
from vault.model.policy_change import PolicyChange
from vault.operations.base import Nothing
from vault.operations.policy import PolicyChanged, PolicyPreview, PolicyText, SetPolicyRequest


def show(call: Call, request: Nothing) -> PolicyText:
    fields = _tidy(call.policy.model_dump(mode="json"))
    if not call.caller.is_reviewer:
        # A pattern may spell out the very thing that it guards.
        filters = fields["pii_secret_filter"]
        for entry in (*filters["secret_patterns"], *filters["pii_patterns"]):
            entry["pattern"] = entry["pattern"] and WITHHELD
    return PolicyText(
        policy=fields, yaml=yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=200)
    )


def set_policy(call: Call, request: SetPolicyRequest) -> PolicyChanged:
    store = call.governance.policies
    with call.db.transaction():
        old = store.current
        new = proposed(old, request, _check)
        if edits_between(old, new) != request.edits:
            raise Conflict("the policy changed while this edit was being signed; nothing was set. Try again")
        changed = list(_differences(old.model_dump(mode="json"), new.model_dump(mode="json"), ""))
        if changed or store.conflicts():
            store.save(call.author, request.edits)
            call.audit("policy_changed", None, keys=changed)
            call.publish(EventType.POLICY_CHANGED, None)
    with call.background.not_serving():
        for step in (sweep_step, recount_step):
            while step(call.services):
                call.background.give_way()
    documents = read_yaml(request.text, request.name)
    notes = [note for document in documents for note in describing_keys(document)]
    if any("pii_secret_filter" in document.data for document in documents):
        notes += substitutions(new.pii_secret_filter)
    with call.db.transaction(durable=False):
        if notice := exposure_notice(call.db):
            notes.append(f"{PROBLEM}: {notice}")
    return PolicyChanged(changed=changed, notes=notes)


def preview(call: Call, request: SetPolicyRequest) -> PolicyPreview:
    """What `set_policy` would change, or the error that it would give."""
    old = call.policy
    new = proposed(old, request, _check)
    changes = list(_changes(_tidy(old.model_dump(mode="json")), _tidy(new.model_dump(mode="json")), ""))
    return PolicyPreview(changes=changes)


def _check(policy: Policy, document: YamlDocument) -> None:
    check_patterns(policy.pii_secret_filter, document)


def _changes(old: Any, new: Any, path: str) -> Iterator[PolicyChange]:
    """Unlike `_differences` it looks into lists, since a person must read the values."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _changes(old.get(key), new.get(key), f"{path}.{key}".lstrip("."))
    elif isinstance(old, list) and isinstance(new, list):
        for number, (before, after) in enumerate(zip_longest(old, new)):
            row = before if isinstance(before, dict) else {}
            yield from _changes(
                before, after, f"{path}[{row.get('name') or row.get('classification') or number}]"
            )
    elif old != new:
        yield PolicyChange(key=path, old=old, new=new)


def _differences(old: Any, new: Any, path: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(old.get(key), new.get(key), f"{path}.{key}".lstrip("."))
    elif old != new:
        yield path


def _tidy(value: Any) -> Any:
    """Whole numbers as people write them."""
    if isinstance(value, dict):
        return {key: _tidy(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_tidy(inner) for inner in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
