"""Searching and exporting the archive, the most recently archived first."""

import numpy as np

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.features.retention.matching import matching
from vault.features.retention.rows import page, readable, rows
from vault.indexes.catalog import Mask
from vault.model.archive import ArchivedEdge, ArchivedMemory
from vault.model.vocabulary import Fate, Level
from vault.operations.retention import ArchiveRequest, ExportedPage, Paged, RetainedPage


def search(call: Call, request: ArchiveRequest) -> RetainedPage:
    matches = (
        matching(call, request.query, lambda: _archived(call, request, request.level))
        if request.query
        else None
    )
    with call.db.transaction():
        catalog = call.indexes.catalog
        found = _archived(call, request, request.level)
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


def _archived(call: Call, request: Paged, level: Level | None = None) -> Mask:
    return readable(call, request.space, level) & call.indexes.catalog.due(call.now, Fate.ARCHIVED)


def _line(call: Call, node: Admitted) -> ArchivedMemory:
    graph = call.graph
    edges = [
        ArchivedEdge.model_validate(edge, from_attributes=True) for edge in graph.edges.touching([node.key])
    ]
    place = graph.label(graph.spaces[node.space])
    return ArchivedMemory(**vars(node) | {"place": place, "archived_at": node.expires_at, "edges": edges})
