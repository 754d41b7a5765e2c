"""How changes add up to a state. Pure functions over JSON, so history and replicas get the same answer.

`set` is last-write-wins. A repeated `add` only ever adds: it lowers no level and shortens no life.
A node has the strictest level that any change gave it, unless the reviewer lowered it after seeing that one.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from vault.model.base import Model
from vault.model.times import parse_time
from vault.model.vocabulary import Level, Severity, strictest
from vault.storage.changes import Change, Fields

_UNIONS = ("tags", "sessions", "agents", "reporters", "remotes", "successes", "failures", "files")
_FIRST_WRITE_WINS = ("text", "about", "author", "created_at", "creator")


def fields_of(subject: Model) -> Fields:
    """A node or an edge as the change log holds it."""
    return subject.model_dump(mode="json", exclude_defaults=True)


def json_of(subject: Model) -> str:
    """`fields_of`, as text."""
    return subject.__pydantic_serializer__.to_json(subject, exclude_defaults=True).decode()


def fold(changes: Iterable[Change]) -> Fields | None:
    """The state of one subject; None if it was purged or never added."""
    steps = list(states(changes))
    return steps[-1][1] if steps else None


def states(changes: Iterable[Change]) -> Iterator[tuple[Change, Fields | None]]:
    """Each change in order, with the subject's state after it."""
    state: Fields | None = None
    levels: list[tuple[Change, Level]] = []
    for change in sorted(changes, key=lambda change: change.id):
        if change.action == "purge":
            yield change, None
            return
        if change.action == "add":
            merged = merge_addition(state, change.body)
            if merged is not state:
                earlier = [] if merged is change.body else levels
                levels = [*earlier, (change, Level(change.body.get("level", Level.NORMAL)))]
            state = merged
        elif state is not None and change.kind == "node" and "level" in change.body:
            levels = [given for given in levels if not _overrules(change, given[0])]
            levels.append((change, Level(change.body["level"])))
            others = {name: value for name, value in change.body.items() if name != "seen"}
            state = {**state, **others, "level": strictest(*(level for _, level in levels)).value}
        elif state is not None and is_raise(change):
            stub_levels = (Level(fields.get("stub_level", Level.NORMAL)) for fields in (state, change.body))
            state = {**state, "stub_level": strictest(*stub_levels).value}
        elif state is not None:
            state = {**state, **change.body}
        yield change, state


def is_raise(change: Change) -> bool:
    """Whether a change raises a level. Format 1 wrote the keeper's raises as a `set`."""
    is_sweep = change.action == "set" and change.agent == "keeper"
    return (change.action == "raise" or is_sweep) and change.body.keys() in ({"level"}, {"stub_level"})


def _overrules(change: Change, earlier: Change) -> bool:
    if change.action == "lower":
        return list(earlier.id) in change.body["seen"]
    # The reviewer's `set` of format 1 comes from a release that saw nothing of format 2.
    return not is_raise(change) and earlier.action in ("add", "set")


def merge_addition(state: Fields | None, added: Fields) -> Fields:
    if state is None or (state.get("placeholder") and not added.get("placeholder")):
        return added
    if added.get("placeholder"):
        return state
    merged = {**state, **added} | {name: state[name] for name in _FIRST_WRITE_WINS if name in state}
    # A project keeps its first folder's name. Format 1, which wrote no `parent`, took the last one's.
    if "parent" in added:
        merged |= {"name": state["name"], "parent": state.get("parent")}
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
    # What is said on two branches belongs to neither.
    if len({(fields.get("branch") or {}).get("name") for fields in (state, added)}) > 1:
        del merged["branch"]
    elif "branch" in state:
        merged["branch"] = state["branch"]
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
