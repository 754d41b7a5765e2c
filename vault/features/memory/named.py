"""A secret's new value, by a correction or an import. It keeps the name and host, and says who gave it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from vault.access.call import Call
from vault.access.secret_names import could_see, holders
from vault.errors import Conflict
from vault.model.graph import SUPERSEDES, Node, Space, variable_in
from vault.model.vocabulary import Level
from vault.operations.memory import Note


@dataclass(frozen=True)
class Naming:
    fields: dict[str, Any]
    """For the new node."""
    rivals: list[Node]
    """Those that must give way to it."""


NAMELESS = Naming({"secret_name": ""}, [])


def as_new_value(call: Call, note: Note) -> Note | None:
    """A correction of a named secret, declared secret whatever it looks like. None for any other note."""
    if note.supersedes is None:
        return None
    with call.db.reading():
        old = call.gate.find(note.supersedes)
        if not (old.name and call.gate.may_match(old)):
            return None
    return note.model_copy(update={"level": Level.SECRET, "title": note.title or old.title or old.name})


def is_bare_value(text: str) -> bool:
    """Whether it is neither a sentence nor an assignment, and so is to be used whole."""
    return len(text.split()) == 1 and not re.match(r"\w+=[^=]", text)


def inherited(call: Call, old: Node, space: Space) -> dict[str, Any]:
    """The fields of a secret that is stored in `space` to correct another."""
    call.gate.check(old)
    if not old.sealed:
        return {}
    if old.name and old.space not in call.graph.one_store(space) and holders(call, old.name, space.project):
        raise Conflict("supersedes: that store has a secret of the same name; leave out location and context")
    return {
        "secret_name": old.name,
        "host": old.host,
        "replaced_by_agent": not call.caller.is_reviewer,
    }


def check_heir(old: Node, new: Node) -> None:
    """A memory that is already sealed can't take on a name or a host."""
    if (old.name or old.host) and (old.name, old.host) != (new.name, new.host):
        raise Conflict(
            "supersedes: that secret has a name, which only a new value can take; give text in place of id, "
            "or use `lockleaf secret set`"
        )


def naming_for_import(call: Call, space: Space, name: str, import_key: str) -> Naming:
    """A forgotten holder counts too, so that forgetting it first sheds neither its host nor the notice."""
    earlier = holders(call, name, space.project)
    rivals = [
        node
        for node in earlier
        if node.superseded_at is None and (node.hidden or not _is_of_another_file(node, import_key))
    ]
    is_agent = not call.caller.is_reviewer
    shadows = is_agent and space.project and not earlier and holders(call, name, None)
    if not name or shadows or not all(could_see(call, node) for node in rivals):
        return NAMELESS
    host = next((node.host for node in reversed(rivals) if node.host), None)
    return Naming({"secret_name": name, "host": host, "replaced_by_agent": is_agent and bool(rivals)}, rivals)


def nameless_note(call: Call, name: str, node: Node) -> str:
    return (
        f"{call.classifier.masked(name)} is already another secret's name, so this one goes by its id, "
        f"{node.id}. A person can give it the name with `lockleaf secret set`."
    )


def give_way(call: Call, earlier: Iterable[Node], new: Node) -> None:
    """Supersedes forgotten values too, so that an `undo` brings back no second holder of the name."""
    for old in call.graph.nodes.by_keys(node.key for node in earlier):
        if old.superseded_at is None:
            call.write.update(old, "superseded", superseded_by=new.id, superseded_at=call.now)
            call.write.link(new, old, SUPERSEDES)


def _is_of_another_file(node: Node, import_key: str) -> bool:
    """`.env` and `.env.production` may each have a variable of one name."""
    return node.import_key not in (None, import_key) and bool(variable_in(node.text)) and not node.host
