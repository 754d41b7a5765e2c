"""Showing the policy to anyone, and letting the reviewer change it."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import yaml

from vault.call import Call
from vault.errors import Invalid
from vault.formats.yaml_file import YamlDocument, read_yaml
from vault.governance.classification.rules import check_patterns, substitutions
from vault.governance.classification.sweep import sweep_step
from vault.governance.policy.keys import describing_keys
from vault.governance.policy.merging import merged
from vault.governance.retention.recount import recount_step
from vault.model.events import EventType
from vault.model.policy import Policy
from vault.model.policy_change import PolicyChange
from vault.operations.base import Nothing
from vault.operations.policy import PolicyChanged, PolicyPreview, PolicyText, SetPolicyRequest

_WITHHELD = "withheld: give the passphrase to see it"


def show(call: Call, request: Nothing) -> PolicyText:
    fields = _tidy(call.engine.policy.model_dump(mode="json"))
    if not call.caller.is_reviewer:
        # A pattern may spell out the very thing that it guards.
        filters = fields["pii_secret_filter"]
        for entry in (*filters["secret_patterns"], *filters["pii_patterns"]):
            entry["pattern"] = entry["pattern"] and _WITHHELD
    return PolicyText(
        policy=fields, yaml=yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=200)
    )


def set_policy(call: Call, request: SetPolicyRequest) -> PolicyChanged:
    documents = _documents(request)
    with call.db.transaction():
        old = call.engine.policy
        new = _proposed(old, documents, request)
        changed = list(_differences(old.model_dump(mode="json"), new.model_dump(mode="json"), ""))
        if changed:
            call.engine.policy_store.save(call.author, new)
            call.audit("policy_changed", None, keys=changed)
            call.publish(EventType.POLICY_CHANGED, None)
    with call.engine.background.not_serving():
        for step in (sweep_step, recount_step):
            while step(call.engine):
                call.engine.background.give_way()
    notes = [note for document in documents for note in describing_keys(document)]
    if any("pii_secret_filter" in document.data for document in documents):
        notes += substitutions(new.pii_secret_filter)
    return PolicyChanged(changed=changed, notes=notes)


def preview(call: Call, request: SetPolicyRequest) -> PolicyPreview:
    """What `set_policy` would change, or the error that it would give."""
    old = call.engine.policy
    new = applied(old, request)
    changes = list(_changes(_tidy(old.model_dump(mode="json")), _tidy(new.model_dump(mode="json")), ""))
    return PolicyPreview(changes=changes)


def applied(old: Policy, request: SetPolicyRequest) -> Policy:
    return _proposed(old, _documents(request), request)


def _documents(request: SetPolicyRequest) -> list[YamlDocument]:
    documents = read_yaml(request.text, request.name)
    if not documents and not request.replace:
        raise Invalid(f"{request.name}: holds no keys; `lockleaf policy show` prints them all")
    return documents


def _proposed(old: Policy, documents: list[YamlDocument], request: SetPolicyRequest) -> Policy:
    new = Policy() if request.replace or request.edited else old
    for document in documents:
        new = _with_patterns_kept(old, merged(new, document, old if request.edited else None))
        check_patterns(new.pii_secret_filter, document)
    return new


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


def _with_patterns_kept(old: Policy, new: Policy) -> Policy:
    """A file saved from an agent's `policy show` must not replace the patterns that it didn't show."""
    fields = new.model_dump(mode="json")
    for table in ("secret_patterns", "pii_patterns"):
        known = {entry.name: entry.pattern for entry in getattr(old.pii_secret_filter, table)}
        for entry in fields["pii_secret_filter"][table]:
            if entry["pattern"] == _WITHHELD:
                entry["pattern"] = known.get(entry["name"])
    return Policy.model_validate(fields)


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
