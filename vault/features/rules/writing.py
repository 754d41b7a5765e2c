"""What a write means for rules."""

from collections.abc import Iterator
from contextlib import contextmanager

from vault.access.call import Call
from vault.errors import Conflict, Invalid
from vault.features.rules.globs import spec_of
from vault.features.rules.rulebook import is_waiting
from vault.model.graph import Node
from vault.operations.memory import Note


def with_rule_fields(call: Call, note: Note) -> Note:
    """The correction of a rule is a rule for the same files, unless it says otherwise."""
    if note.paths and spec_of(tuple(note.paths)) is None:
        raise Invalid(
            "paths: holds a glob that can't be read; write them as in .gitignore, such as src/*.sql"
        )
    if note.supersedes is None or ("always" in note.model_fields_set and not note.always):
        return note
    with call.db.reading():
        old = call.gate.find(note.supersedes)
        if not (old.is_rule and call.gate.may_read(old)):
            return note
    paths = note.paths if "paths" in note.model_fields_set else call.gate.redacted(old).paths
    return note.model_copy(update={"always": note.always or old.always or not paths, "paths": paths})


def take_over(call: Call, old: Node, new: Node) -> Node:
    """Makes a rule of a stored memory that has replaced one."""
    if new.is_rule or not old.is_rule:
        return new
    if old.paths and (new.read_level.rank < old.read_level.rank or not call.gate.may_match(old)):
        raise Conflict("supersedes: that rule is more restricted than this memory; give the text, not an id")
    return call.write.update(new, "merged", always=old.always, paths=old.paths)


def rule_warnings(call: Call, node: Node) -> list[str]:
    if call.caller.is_reviewer or not is_waiting(call, node):
        return []
    return [
        "A global rule is in no briefing until a person confirms it. "
        f"Ask them to run `lockleaf rules confirm {node.id}`."
    ]


def own_rules(call: Call, nodes: list[Node]) -> list[str]:
    """Those that are the reviewer's own rules, which their client goes on to confirm."""
    return [node.id for node in nodes if call.caller.is_reviewer and node.is_rule and not node.confirmed]


@contextmanager
def noting_successors(call: Call, ids: list[str]) -> Iterator[None]:
    """Adds to `ids` the rules that take the place of confirmed ones meanwhile."""
    nodes = call.graph.nodes
    rules = nodes.by_keys(nodes.keys_with("rule", "yes", [space.id for space in call.gate.spaces()]))
    confirmed = [node.key for node in rules if node.confirmed and node.superseded_by is None]
    yield
    successors = (nodes.get(node.superseded_by) for node in nodes.by_keys(confirmed) if node.superseded_by)
    ids += own_rules(call, [node for node in successors if node])
