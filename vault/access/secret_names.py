"""Finding a secret by its name or title. Call these inside a transaction or a reading.

A name comes before any title, so that no `remember` can take one over.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from vault.access.gate import NO_SUCH_NAME
from vault.errors import Conflict, NotFound
from vault.model.graph import Node, Space
from vault.model.label import Label
from vault.model.vocabulary import State

if TYPE_CHECKING:
    from vault.access.call import Call

_MOST_LISTED = 10


def find_secret(call: "Call", id_or_name: str) -> Node:
    """Like `gate.find`, for an id or a secret's name or title. The node is not yet admitted."""
    try:
        return call.gate.find(ids_for(call, [id_or_name])[0])
    except NotFound:
        raise NotFound(NO_SUCH_NAME) from None


def ids_for(call: "Call", words: Sequence[str], *, forgotten: bool = False) -> list[str]:
    """What names no secret that the caller may see comes back as it is.

    With `forgotten`, a project's forgotten secret still comes before the global one.
    """
    nodes = call.graph.nodes
    names = [word for word in dict.fromkeys(words) if nodes.key_of(word) is None]
    stores = [nodes.sealed_in(s.id for s in spaces) for spaces in _nearest_first(call)] if names else []
    ids = {name: node.id for name in names if (node := _called(call, name, stores, forgotten))}
    return [ids.get(word, word) for word in words]


def holders(call: "Call", name: str, project: str | None) -> list[Node]:
    """Every value that has or had a name in a project's store or the global one, whoever may see it."""
    projects = call.graph.directory.members(project) if project else [None]
    spaces = _stores_of(call.graph.spaces, projects)
    return call.graph.nodes.secrets_named((space.id for space in spaces), name)


def could_see(call: "Call", node: Node) -> bool:
    """Whether the caller may read its stub, or might if it were not forgotten or archived."""
    label = Label(node.space, node.read_level, node.tier, node.author)
    return call.gate.may_read_label(label) and call.gate.redacted(node) is node


def _called(call: "Call", word: str, stores: list[list[Node]], forgotten: bool) -> Node | None:
    fitting = [[node for node in nodes if node.name == word and could_see(call, node)] for nodes in stores]
    # A name that was forgotten does not pass to a title.
    if not (is_name := any(fitting)):
        title = word.casefold()
        fitting = [[n for n in nodes if (n.title or "").strip().casefold() == title] for nodes in stores]
    for nodes in fitting:
        current = [node for node in nodes if node.superseded_at is None]
        found = [node for node in current if call.gate.may_match(node)]
        if len(found) > 1:
            raise _ambiguous(call, found)
        # The gate refuses an archived one, which is better than the global value in its place.
        if is_name and not found:
            found = [n for n in current if n.state(call.now) is State.ARCHIVED and not n.is_gone(call.now)]
        if forgotten and not found:
            found = [node for node in current if node.forgotten_at and could_see(call, node)]
            found.sort(key=lambda node: node.forgotten_at or call.now)
        if found:
            return found[-1]
    return None


def _nearest_first(call: "Call") -> list[list[Space]]:
    spaces = call.gate.spaces()
    linked = [space for space in spaces if space.kind == "store" and call.gate.is_linked(space)]
    return [_stores_of(spaces, call.caller.project_ids), _stores_of(spaces, [None]), linked]


def _stores_of(spaces: Iterable[Space], projects: Iterable[str | None]) -> list[Space]:
    wanted = set(projects)
    return [space for space in spaces if space.kind == "store" and space.project in wanted]


def _ambiguous(call: "Call", found: list[Node]) -> Conflict:
    listed = "; ".join(
        f"{node.id} ({node.title or node.name!r}, stored {node.created_at:%Y-%m-%d})"
        for node in call.gate.admit(found[:_MOST_LISTED], as_use=False)
    )
    more = f"; and {len(found) - _MOST_LISTED} more" if len(found) > _MOST_LISTED else ""
    return Conflict(f"{len(found)} secrets go by that; give the id of one: {listed}{more}")
