"""How changes add up to a state. Pure functions over JSON, so history and replicas get the same answer.

`set` is last-write-wins. A repeated `add` only ever adds: it lowers no level and shortens no life.
"""

from collections.abc import Iterable
from typing import Any

from vault.model.base import Model
from vault.model.times import parse_time
from vault.model.vocabulary import Level, Severity, strictest
from vault.storage.changes import Change, Fields

_UNIONS = ("tags", "sessions", "agents", "reporters", "remotes", "successes", "failures")
_FIRST_WRITE_WINS = ("text", "about", "author", "created_at", "creator")


def fields_of(subject: Model) -> Fields:
    """A node or an edge as the change log holds it."""
    return subject.model_dump(mode="json", exclude_defaults=True)


def fold(changes: Iterable[Change], state: Fields | None = None) -> Fields | None:
    """The state of one subject; None if it was purged or never added. `state` is the one before them."""
    for change in sorted(changes, key=lambda change: (change.stamp, change.replica)):
        if change.action == "purge":
            return None
        if change.action == "add":
            state = merge_addition(state, change.body)
        elif state is not None:
            state = {**state, **change.body}
    return state


def merge_addition(state: Fields | None, added: Fields) -> Fields:
    if state is None or (state.get("placeholder") and not added.get("placeholder")):
        return added
    if added.get("placeholder"):
        return state
    merged = {**state, **added} | {name: state[name] for name in _FIRST_WRITE_WINS if name in state}
    for name in merged.keys() & _UNIONS:
        merged[name] = list(dict.fromkeys([*state.get(name, []), *added.get(name, [])]))
    if "author" in state:
        _merge_node_fields(merged, state, added)
    return merged


def _merge_node_fields(merged: Fields, state: Fields, added: Fields) -> None:
    if added["author"] not in (state["author"], *merged.get("agents", [])):
        merged["agents"] = [*merged.get("agents", []), added["author"]]
    levels = [Level(fields.get("level", Level.NORMAL)) for fields in (state, added)]
    merged["level"] = strictest(*levels).value
    ends = [fields.get("ttl_at") for fields in (state, added)]
    merged["ttl_at"] = None if None in ends else max(ends, key=parse_time)
    merged["metadata"] = _merge_metadata(state.get("metadata", {}), added.get("metadata", {}))
    merged["updated_at"] = added["created_at"]


def _merge_metadata(old: Fields, new: Fields) -> Fields:
    merged = {**old, **new}
    if "severity" in old and "severity" in new:
        merged["severity"] = max(new["severity"], old["severity"], key=severity_rank)
    return merged


def severity_rank(value: Any) -> int:
    """An unknown severity ranks below every known one."""
    try:
        return Severity(value).rank
    except ValueError:
        return -1
