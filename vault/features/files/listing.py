"""The files that the vault knows, in the order of their paths. Only a page of the index is read."""

import json
from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import groupby, islice

from vault.access.call import Call
from vault.access.cursors import bad_cursor
from vault.features.files.imported import importable_files, imported_from
from vault.features.files.places import File, Places
from vault.graph.paths import LAST, Role
from vault.model.graph import Node
from vault.operations.files import KNOWN, Files, Known, ListedFile, ListFiles
from vault.text.file_names import spelled

_KNOWN: dict[Role, Known] = {
    "memory": "memories",
    "session": "sessions",
    "finding": "findings",
    "code": "code",
}
_MOST_WORDS = 10


def list_files(call: Call, request: ListFiles) -> Files:
    notes = importable_files(call)
    with call.db.reading():
        places, after = Places(call), _file_at(request.cursor)
        space = call.graph.spaces.get(request.space) if request.space else None
        found = (
            row
            for file in files_holding(call, places, _words(places, request.search), notes, after)
            if not request.space or (space and file.project == places.project_of(space.id))
            if (row := listed(call, places, file, request.having, is_note=file in notes))
        )
        rows = list(islice(found, request.limit + 1))
    last = rows[request.limit - 1] if len(rows) > request.limit else None
    cursor = last and json.dumps([last.path, last.project], ensure_ascii=False)
    return Files(files=rows[: request.limit], next_cursor=cursor)


def files_holding(
    call: Call, places: Places, words: list[str], notes: Iterable[File] = (), after: File | None = None
) -> Iterator[File]:
    """Those whose path holds all the words, which have yet to pass the gate. Outside ones come last."""
    start = after.path if after else ""

    def stored(root: str, first: str, end: str) -> Iterator[File]:
        for spelling in call.graph.paths.between(root + first, root + end, words, len(root)):
            if places.root_of(spelling) == root:
                yield from sorted(places.files_at(spelling), key=_order)

    # In the index, absolute paths lie between "/" and "0".
    is_outside = start.startswith("/")
    streams = [stored("", start if is_outside else "/", "0")]
    if not is_outside:
        streams += [stored("", start, "/"), stored("", max(start, "0"), LAST)]
        streams += [stored(root, start, LAST) for root in places.roots]
    matching = [note for note in notes if all(word.lower() in note.path.lower() for word in words)]
    for file, _ in groupby(merge(*streams, matching, key=_order)):
        if after is None or _order(file) > _order(after):
            yield file


def listed(
    call: Call, places: Places, file: File, having: Known | None = None, *, is_note: bool = False
) -> ListedFile | None:
    """None unless a node that the caller may read concerns it."""
    witnesses: dict[Role, Node] = {}
    for spelling, role, space in places.uses(file):
        if role not in witnesses:
            for most in (1, -1):
                if node := _first_readable(call, call.graph.paths.keys(spelling, role, space, most)):
                    witnesses[role] = node
                    break
    if is_note and (node := _first_readable(call, imported_from(call, places, file))):
        witnesses.setdefault("memory", node)
    known = sorted((_KNOWN[role] for role in witnesses if role in _KNOWN), key=KNOWN.index)
    if not witnesses or (having and having not in known):
        return None
    # The path is that node's content. The least restricted is taken, since a sensitive read is audited.
    call.gate.admit([min(witnesses.values(), key=lambda node: node.read_level.rank)], as_use=False)
    return ListedFile(**dict(places.ref(file)), known=known)


def _first_readable(call: Call, keys: list[int]) -> Node | None:
    nodes = (node for key in keys for node in call.graph.nodes.by_keys([key]))
    return next((node for node in nodes if not node.superseded_at and call.gate.may_read(node)), None)


def _order(file: File) -> tuple[bool, str, str]:
    return file.path.startswith("/"), file.path, file.project or ""


def _words(places: Places, search: str) -> list[str]:
    whole = spelled(search)
    if whole and places.root_of(whole):
        search = places.file(whole, None).path
    words = (word if word.endswith("/") else spelled(word) or word for word in search.split()[:_MOST_WORDS])
    return [word.removeprefix("./") for word in words]


def _file_at(cursor: str | None) -> File | None:
    try:
        match cursor and json.loads(cursor):
            case None:
                return None
            case [str(path), str() | None as project] if path.encode():
                return File(path, project)
    except ValueError:
        raise bad_cursor() from None
    raise bad_cursor()
