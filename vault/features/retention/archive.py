"""Searching and exporting the archive, the most recently archived first."""

import numpy as np

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.features.retention.rows import page, readable, rows
from vault.indexes.catalog import Mask
from vault.indexes.searchable import searchable_text
from vault.model.archive import ArchivedEdge, ArchivedMemory
from vault.model.graph import Node
from vault.model.vocabulary import Fate
from vault.operations.retention import ArchiveRequest, ExportedPage, Paged, RetainedPage
from vault.text.language.terms import index_terms, query_terms

_SCANNED_A_STEP = 200


def search(call: Call, request: ArchiveRequest) -> RetainedPage:
    matches = None if request.query is None else _matches(call, request, query_terms(request.query))
    with call.db.transaction():
        catalog = call.indexes.catalog
        found = _archived(call, request)
        if matches is not None:
            found &= catalog.mask_of(matches)
        nodes, cursor = page(call, found, -catalog.expires_at, request)
        total = int(np.count_nonzero(found))
        return RetainedPage(memories=rows(call, nodes), total=total, next_cursor=cursor, now=call.now)


def export(call: Call, request: Paged) -> ExportedPage:
    nodes, cursor = page(call, _archived(call, request), -call.indexes.catalog.expires_at, request)
    admitted = call.gate.admit(nodes, as_use=False)
    for node in admitted:
        call.audit("exported", node, format="archive", level=node.level)
    return ExportedPage(memories=[_line(call, node) for node in admitted], next_cursor=cursor)


def _archived(call: Call, request: Paged) -> Mask:
    return readable(call, request.space) & call.indexes.catalog.due(call.now, Fate.ARCHIVED)


def _matches(call: Call, request: Paged, terms: list[str]) -> list[int]:
    if not terms:
        return []
    with call.db.transaction():
        catalog, archived = call.indexes.catalog, _archived(call, request)
        in_runs = catalog.in_spaces({space.id for space in call.graph.spaces if space.kind == "run"})
        indexed = archived & ~in_runs
        for postings in call.indexes.keywords.search(terms, indexed.copy(), personal=True):
            indexed &= catalog.mask_of(postings.keys)
    matches: list[int] = np.flatnonzero(indexed).tolist()
    # Run graphs are in no full-text index.
    unindexed = np.flatnonzero(archived & in_runs).tolist()
    for start in range(0, len(unindexed), _SCANNED_A_STEP):
        with call.db.transaction():
            nodes = call.graph.nodes.by_keys(unindexed[start : start + _SCANNED_A_STEP])
        matches += [node.key for node in nodes if _terms(node).issuperset(terms)]
    return matches


def _terms(node: Node) -> set[str]:
    return set(index_terms(" ".join([searchable_text(node), *node.tags, *map(str, node.metadata.values())])))


def _line(call: Call, node: Admitted) -> ArchivedMemory:
    graph = call.graph
    edges = [
        ArchivedEdge.model_validate(edge, from_attributes=True) for edge in graph.edges.touching([node.key])
    ]
    place = graph.label(graph.spaces[node.space])
    return ArchivedMemory(**vars(node) | {"place": place, "archived_at": node.expires_at, "edges": edges})
