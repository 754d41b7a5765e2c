"""Finding a secret by its name or title. Call these inside a transaction or a reading.

A name comes before any title, so that no `remember` can take one over.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from vault.errors import Conflict, NotFound
from vault.model.graph import Node, Space
from vault.model.label import Label

if TYPE_CHECKING:
    from vault.access.call import Call

_MOST_LISTED = 10


def find_secret(call: "Call", id_or_name: str) -> Node:
    """Like `gate.find`, for an id or a secret's name or title. The node is not yet admitted."""
    try:
        return call.gate.find(id_for(call, id_or_name))
    except NotFound:
        raise NotFound(
            "no memory has that id here, and no secret that name or title. It may have been forgotten, "
            "or have expired; use recall or `lockleaf secret list`"
        ) from None


def id_for(call: "Call", id_or_name: str, *, forgotten: bool = False) -> str:
    """What names no secret that the caller may see comes back as it is. `forgotten` seeks only those."""
    if call.graph.nodes.key_of(id_or_name) is not None:
        return id_or_name
    stores = [call.graph.nodes.sealed_in(space.id for space in spaces) for spaces in _nearest_first(call)]
    named = [[node for node in nodes if node.name == id_or_name] for nodes in stores]
    # A name that was forgotten does not pass to a title.
    if not any(_could_see(call, node) for nodes in named for node in nodes):
        title = id_or_name.casefold()
        named = [
            [node for node in nodes if (node.title or "").strip().casefold() == title] for nodes in stores
        ]
    for nodes in named:
        current = [node for node in nodes if node.superseded_at is None]
        if forgotten:
            found = [node for node in current if node.forgotten_at and _could_see(call, node)]
        else:
            found = [node for node in current if call.gate.may_match(node)]
        if len(found) > 1:
            raise _ambiguous(call, found)
        if found:
            return found[0].id
    return id_or_name


def holders(call: "Call", name: str, project: str | None) -> list[Node]:
    """Every value that has or had a name in a project's store or the global one, whoever may see it."""
    projects = call.graph.directory.members(project) if project else [None]
    spaces = _stores_of(call.graph.spaces, projects)
    return [node for node in call.graph.nodes.sealed_in(space.id for space in spaces) if node.name == name]


def _nearest_first(call: "Call") -> list[list[Space]]:
    spaces = call.gate.spaces()
    linked = [space for space in spaces if space.kind == "store" and call.gate.is_linked(space)]
    return [_stores_of(spaces, call.caller.project_ids), _stores_of(spaces, [None]), linked]


def _stores_of(spaces: Iterable[Space], projects: Iterable[str | None]) -> list[Space]:
    wanted = set(projects)
    return [space for space in spaces if space.kind == "store" and space.project in wanted]


def _could_see(call: "Call", node: Node) -> bool:
    """Whether the caller may read its stub, or might if it were not forgotten or archived."""
    label = Label(node.space, node.read_level, node.tier, node.author)
    return call.gate.may_read_label(label) and call.gate.redacted(node) is node


def _ambiguous(call: "Call", found: list[Node]) -> Conflict:
    titles = {node.id: node.title for node in call.gate.admit(found[:_MOST_LISTED], as_use=False)}
    listed = "; ".join(
        f"{node.id} ({titles.get(node.id) or 'no title'!r}, stored {node.created_at:%Y-%m-%d})"
        for node in found[:_MOST_LISTED]
    )
    more = f"; and {len(found) - _MOST_LISTED} more" if len(found) > _MOST_LISTED else ""
    return Conflict(f"{len(found)} secrets go by that; give the id of one: {listed}{more}")
