"""Lockleaf's own exports of a store, in each format, and the memories of an opened archive."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

from vault.crypto.envelope import open_envelope
from vault.crypto.keys import Keyring
from vault.errors import Invalid, VaultError
from vault.formats import notebook
from vault.formats.entries import StoreEntries, checked
from vault.formats.markdown_notes import Document
from vault.model.archive import ArchivedMemory
from vault.model.graph import ABOUT, AUTOMATIC, FOLLOWS, MENTIONS
from vault.model.vocabulary import Location
from vault.operations.base import Scoped
from vault.operations.importing import EdgeEntry, Entry, NodeEntry, Problem

Record = tuple[int, Any]
"""A line, and the fields of the node or edge that starts there."""

_ID = re.compile(r'"id": ?"([\w-]{1,100})"|<(?:node|edge)\b[^<>]{0,300} id="([\w-]{1,100})"')
_JSON_IN_GRAPHML = {
    "metadata",
    "agents",
    "about",
    "tags",
    "sessions",
    "derived_from",
    "successes",
    "failures",
}
_AGAIN = "export it again"


class Export:
    def __init__(self, nodes: Iterable[Record], edges: Iterable[Record]) -> None:
        self.warnings: list[str] = []
        self._stores: dict[str, list[Entry | Problem]] = defaultdict(list)
        self.rest = [_entry(EdgeEntry, *edge) for edge in edges]
        stand_ins = 0
        for line, fields in nodes:
            if not isinstance(fields, dict):
                self.rest.append(_entry(NodeEntry, line, fields))
            elif fields.get("redacted") or fields.get("count"):
                stand_ins += 1
            elif isinstance(store := fields.get("store"), str):
                self._stores[store].append(_entry(NodeEntry, line, fields))
            elif fields.get("type") != "group":
                raise Invalid("has nodes of no store, as a run graph's export does; only stores are imported")
        if stand_ins:
            self.warnings.append(f"left out {stand_ins} that the export had redacted or collapsed")
        projects = {store.rpartition("/")[0] for store in self._stores} - {"global"}
        if len(projects) > 1:
            self.warnings.append(f"it holds the stores of {len(projects)} projects, and all go to this one")

    def parts(self) -> Iterator[StoreEntries]:
        for store, entries in self._stores.items():
            project, _, context = store.rpartition("/")
            try:
                Scoped.parse({"context": context})
            except VaultError as error:
                yield StoreEntries([Problem(line=entries[0].line, message=f"store: {error.message}")])
                continue
            yield StoreEntries(
                sorted(entries, key=_order), Location.GLOBAL if project == "global" else None, context
            )
        yield StoreEntries(self.rest)


def from_json(text: str) -> Export:
    """`json`, `d3-force` or `cytoscape`."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Invalid(f"is not whole JSON (line {getattr(error, 'lineno', 1)}); {_AGAIN}") from None
    graph = document.get("elements", document) if isinstance(document, dict) else None
    graph = graph if isinstance(graph, dict) else {}
    nodes, edges = graph.get("nodes"), graph.get("edges", graph.get("links"))
    if not (isinstance(nodes, list) and isinstance(edges, list)):
        raise Invalid("holds no line that is an entity or a relation, nor the nodes and edges of an export")
    return _numbered(
        text, *([i.get("data", i) if isinstance(i, dict) else i for i in s] for s in (nodes, edges))
    )


def from_graphml(text: str) -> Export:
    if "<!DOCTYPE" in text:
        raise Invalid(f"has a DOCTYPE, which Lockleaf never writes; {_AGAIN}")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except (ElementTree.ParseError, ValueError):
        raise Invalid(f"is not whole XML; {_AGAIN}") from None
    names = {key.get("id"): key.get("attr.name", "") for key in root.iterfind("{*}key")}

    def fields_of(element: ElementTree.Element) -> dict[str, Any]:
        fields: dict[str, Any] = {names.get(d.get("key"), ""): d.text for d in element.iterfind("{*}data")}
        for name in _JSON_IN_GRAPHML & fields.keys():
            # What is left as text is reported when the entry is checked.
            with suppress(ValueError, TypeError, RecursionError):
                fields[name] = json.loads(fields[name])
        return fields | element.attrib

    return _numbered(
        text, *([*map(fields_of, root.iterfind(f"{{*}}graph/{{*}}{t}"))] for t in ("node", "edge"))
    )


def from_markdown(text: str, stem: str) -> Export:
    lines = text.split("\n")
    found = list(notebook.records(lines))
    export = Export(
        *([(line, f) for line, kind, f in found if kind == wanted] for wanted in ("node", "edge"))
    )
    export.rest += Document("\n".join(lines), stem).entries({})
    return export


def from_archive(memories: list[ArchivedMemory], keyring: Keyring) -> Export:
    """A memory's place in the archive stands for its line."""
    nodes: list[Record] = []
    edges: dict[str, Record] = {}
    for number, memory in enumerate(memories, 1):
        fields = memory.model_dump() | {"store": memory.place, "classification": memory.level}
        fields |= {"agents": [memory.author], "superseded_at": memory.superseded_by and memory.archived_at}
        if memory.envelope:
            opened = open_envelope(keyring.reviewer, memory.sealed_secret())
            fields |= opened.content_fields() | opened.model_dump(include={"stored_by", "replaced_by_agent"})
            fields |= {"declared": memory.title == memory.text, "verbatim": not opened.credentials}
        nodes.append((number, fields | {"label": fields["text"]}))
        for edge in memory.edges:
            origin = {"origin": AUTOMATIC} if edge.type in (ABOUT, MENTIONS, FOLLOWS) else {}
            edges[edge.model_dump_json()] = number, edge.model_dump() | origin
    return Export(nodes, edges.values())


def _numbered(text: str, nodes: list[Any], edges: list[Any]) -> Export:
    lines = {m[1] or m[2]: n for n, line in enumerate(text.split("\n"), 1) for m in _ID.finditer(line)}

    def record(fields: Any) -> Record:
        name = fields.get("id") if isinstance(fields, dict) else None
        return lines.get(name, 1) if isinstance(name, str) else 1, fields

    return Export(map(record, nodes), map(record, edges))


def _entry(model: type[Entry], line: int, fields: object) -> Entry | Problem:
    if isinstance(fields, dict):
        return checked(model, line, fields)
    return Problem(line=line, message=f"is not a whole JSON object; {_AGAIN}")


def _order(entry: Entry | Problem) -> tuple[bool, bool]:
    """Entities come before the facts about them, and episodes before the reflections on them."""
    return (entry.type == "fact", bool(entry.derived_from)) if isinstance(entry, NodeEntry) else (True, True)
