"""The files that nodes concern, and the index of them. Nothing here has passed the gate.

A path is kept as it was written, apart from its spelling: an absolute one stays absolute, since where a
project lies differs between replicas.
"""

import posixpath
from collections.abc import Iterable, Iterator
from typing import Literal, cast

from vault.graph.facets import Facet
from vault.model.graph import BETWEEN_TURNS, Node
from vault.model.vocabulary import NodeType
from vault.operations.ingest import PREFIX
from vault.storage.database import IN_LIST, Database, as_list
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


class Paths:
    def __init__(self, db: Database) -> None:
        self._db = db

    def between(self, first: str, end: str, words: Iterable[str] = (), skip: int = 0) -> Iterator[str]:
        """The paths from `first` to before `end`, in order, at one step in the index for each.

        Past its first `skip` characters, each holds all the words. Only ASCII letters match in any case.
        """
        words = list(words)
        holds = " AND instr(lower(substr(value, ?4, instr(value, char(9)) - ?4)), lower(?{}))"
        query = "SELECT value FROM facets WHERE name = ?1 AND value >= ?2 AND value < ?3 AND ?4"
        query += "".join(holds.format(5 + n) for n in range(len(words))) + " ORDER BY value LIMIT 1"
        while value := self._db.value(query, (PATH, first, end, skip + 1, *words)):
            path = value.partition("\t")[0]
            yield path
            first = f"{path}\n"

    def uses(self, path: str) -> Iterator[tuple[Role, str]]:
        """Each role that nodes have for this path, with each space that holds such nodes."""
        next_value = "SELECT min(value) FROM facets WHERE name = ? AND value > ? AND value < ?"
        next_space = "SELECT min(space) FROM facets WHERE name = ? AND value = ? AND space > ?"
        value = f"{path}\t"
        while value := self._db.value(next_value, (PATH, value, f"{path}\n")):
            space = ""
            while space := self._db.value(next_space, (PATH, value, space)):
                yield cast(Role, value.partition("\t")[2]), space

    def keys(self, path: str, role: Role, space_id: str, most: int = -1) -> list[int]:
        """Newest first."""
        query = (
            "SELECT node FROM facets WHERE name = ? AND value = ? AND space = ? ORDER BY node DESC LIMIT ?"
        )
        return self._db.column(query, (PATH, f"{path}\t{role}", space_id, most))

    def keys_naming(self, file_name: str, space_ids: Iterable[str]) -> list[int]:
        query = f"SELECT node FROM facets WHERE name = ? AND value = ? AND space {IN_LIST}"
        return self._db.column(query, (FILE_NAME, file_name, as_list(space_ids)))

    def spaces_with_imports(self) -> list[str]:
        """Those that hold a memory from an imported file."""
        next_file = "SELECT min(value) FROM facets WHERE name = 'file' AND value > ?"
        next_space = "SELECT min(space) FROM facets WHERE name = 'file' AND value = ? AND space > ?"
        spaces, value = set(), ""
        while value := self._db.value(next_file, (value,)):
            space = ""
            while space := self._db.value(next_space, (value, space)):
                spaces.add(space)
        return sorted(spaces)
