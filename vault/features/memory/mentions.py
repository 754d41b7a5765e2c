"""Links a new memory to the known names and the paths in its text, so that the graph grows by itself."""

import posixpath
import re

from vault.access.call import Call
from vault.access.names import entities_named, words_of
from vault.model.graph import MENTIONS, Node, Space

_MOST = 8
_SHORTEST_NAME = 3
_PATH = re.compile(r"(?P<path>(?:[\w.@-]+/)+[\w.@-]*\.[A-Za-z]\w{0,7})(?::\d+){0,2}")


def link_mentions(call: Call, space: Space, node: Node) -> None:
    nodes, store = call.graph.nodes, call.graph.one_store(space)
    subjects = {name.casefold() for name in node.about}
    words = words_of(node.text) if "/" in node.text else []
    found = map(_PATH.fullmatch, (word for word in words if "/" in word))
    paths = list(dict.fromkeys(posixpath.normpath(path["path"]) for path in found if path))[:_MOST]
    known = [e for e in entities_named(nodes, store, node.text) if len(e.text) >= _SHORTEST_NAME]
    known += nodes.named_any(store, (f"code:{path}".casefold() for path in paths)) if paths else []
    mentioned = [entity for entity in known if call.gate.may_match(entity)]
    names = {entity.text.casefold().removeprefix("code:") for entity in mentioned}
    mentioned += [
        call.write.entity(space, path, level=node.read_level)
        for path in paths
        if path.casefold() not in names
    ]
    for entity in [entity for entity in mentioned if entity.text.casefold() not in subjects][:_MOST]:
        call.write.link(node, entity, MENTIONS)
