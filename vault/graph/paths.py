"""The files that nodes concern, and the facets that index them.

A path is kept as it was written, apart from its spelling: an absolute one stays absolute, since where a
project lies differs between replicas.
"""

import posixpath
from collections.abc import Iterator
from typing import Literal

from vault.graph.facets import Facet
from vault.model.graph import BETWEEN_TURNS, Node
from vault.model.vocabulary import NodeType
from vault.operations.ingest import PREFIX
from vault.text.file_names import as_file, named_in, spelled

Role = Literal["code", "finding", "memory", "name", "session"]
"""What a node is to a file. A `name` is an entity that stands for it."""

PATHS_VERSION = 1
"""Raise it when `path_facets` changes, and they are rebuilt at the next unlock."""
PATH = "path"
"""Its value is a path, a tab and a role. No path has a tab, so these sort as their paths do."""
FILE_NAME = "file_name"
"""A name without a folder in a memory's text, which may be that of a file in any folder."""
LAST = "\U0010ffff"


def paths_of(node: Node) -> tuple[Role, list[str], list[str]]:
    """Its role, the files that it concerns, and the bare names in its text."""
    role: Role
    given, bare = node.metadata.get("file"), []
    paths = [spelled(given)] if isinstance(given, str) else []
    if node.head:
        role, paths = "session", [spelled(file) for file in node.text.split(BETWEEN_TURNS)[1:]]
    elif node.turns or node.slot:
        role, paths = "name", []
    elif node.type is NodeType.FINDING:
        role = "finding"
    elif node.type is NodeType.FACT:
        # Only its own document knows where a link such as `../a/b.md` begins.
        named = [posixpath.basename(p) if p.startswith("../") else p for p in named_in(node.text)]
        role = "memory"
        paths += [*map(as_file, node.about), *(path for path in named if "/" in path)]
        bare = [path for path in named if "/" not in path]
    else:
        role = "code" if node.text.startswith(PREFIX) else "name"
        paths.append(as_file(node.text))
    return role, [path for path in dict.fromkeys(paths) if path and not path.startswith("../")], bare


def path_facets(node: Node) -> Iterator[Facet]:
    if not (node.hidden or node.superseded_at):
        role, paths, bare = paths_of(node)
        yield from ((PATH, f"{path}\t{role}") for path in paths)
        yield from ((FILE_NAME, name) for name in bare)
