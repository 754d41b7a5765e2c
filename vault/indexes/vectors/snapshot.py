"""Saves the graph's links without its vectors, and joins them to the matrix again.

A snapshot is a header, the arrays of `_Links` in order, and a SHA-256 of both. It names each node by key,
chunk and a checksum of its vector, so a node whose vector has gone or changed is restored as removed.

Only this module knows hnswlib's private state. `test_library_internals.py` pins what it assumes.
"""

import hashlib
import struct
from dataclasses import dataclass
from typing import Any

import hnswlib
import numpy as np
from numpy.typing import NDArray

from vault.indexes.vectors.hnsw import HnswGraph
from vault.indexes.vectors.matrix import NO_KEY, Floats, Integers, Matrix
from vault.indexes.vectors.projection import principal_axes, projected

_MAGIC = b"LLHNSW01"
# Magic, hnswlib's format, dimensions, links per node, nodes, entry node.
_HEADER = struct.Struct("<8s5I")
_DIGEST_SIZE = 32
_NODE = np.dtype([("key", "<i8"), ("chunk", "<u4"), ("checksum", "<u4"), ("level", "<i4")])
# In hnswlib a node starts with two bytes that count its links, and then this flag.
_REMOVED_FLAG_BYTE = 2
_NO_ROW = -1
# Labels must be distinct, so those of removed nodes start beyond every row.
_FIRST_REMOVED_LABEL = 1 << 40
# A node that vanished after the snapshot leaves a hole that searches can't cross.
_MAX_VANISHED_SHARE = 0.2
_REFILL_NODES = 2048


@dataclass(frozen=True)
class _Links:
    nodes: NDArray[np.void]
    lowest_layer: NDArray[np.int8]
    upper_layers: NDArray[np.int8]


def state_of(graph: HnswGraph) -> dict[str, Any]:
    """A copy of everything that hnswlib holds, vectors included."""
    return dict(graph.index.__getstate__()[0])


def save(graph: HnswGraph, matrix: Matrix) -> bytes:
    state = state_of(graph)
    count = graph.node_count
    records = state.pop("data_level0").reshape(count, state["size_data_per_element"])
    lowest_layer = records[:, : state["offset_data"]].copy()
    labels = records[:, state["label_offset"] :].copy().view(np.int64).ravel()
    del records

    live = lowest_layer[:, _REMOVED_FLAG_BYTE] == 0
    rows = labels[live]
    keys = matrix.row_keys[rows]
    nodes = np.zeros(count, dtype=_NODE)
    nodes["key"] = NO_KEY
    nodes["key"][live] = keys
    nodes["chunk"][live] = rows - matrix.spans(keys)[0]
    nodes["checksum"][live] = matrix.checksums(rows)
    nodes["level"] = state["element_levels"][:count]
    entry = state["enterpoint_node"] if count else 0
    header = _HEADER.pack(_MAGIC, state["ser_version"], matrix.dimensions, state["M"], count, entry)
    parts = [memoryview(header), nodes.data, lowest_layer.data, state["link_lists"].data]
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return b"".join([*parts, digest.digest()])


def load(data: bytes, matrix: Matrix) -> tuple[HnswGraph, Integers] | None:
    """The graph and the rows that it links, or None if the snapshot is damaged or of other vectors."""
    body = memoryview(data)[:-_DIGEST_SIZE]
    if len(body) < _HEADER.size or hashlib.sha256(body).digest() != data[-_DIGEST_SIZE:]:
        return None
    empty = HnswGraph(matrix.dimensions, principal_axes(matrix))
    state = state_of(empty)
    *kind, count, entry = _HEADER.unpack_from(body)
    if kind != [_MAGIC, state["ser_version"], matrix.dimensions, state["M"]]:
        return None
    if not count:
        return empty, np.zeros(0, dtype=np.int64)
    links = _read_links(body[_HEADER.size :], count, state)
    if links is None or entry >= count:
        return None
    rows = _current_rows(links.nodes, matrix)
    live = rows != _NO_ROW
    if np.count_nonzero(~live & (links.nodes["key"] != NO_KEY)) > count * _MAX_VANISHED_SHARE:
        return None
    _fill(state, links, rows, matrix, empty.axes)
    state.update(enterpoint_node=entry, max_level=int(links.nodes["level"][entry]))
    return HnswGraph(matrix.dimensions, empty.axes, hnswlib.Index(state), count - int(live.sum())), rows[live]


def _read_links(body: memoryview, count: int, state: dict[str, Any]) -> _Links | None:
    nodes_end = count * _NODE.itemsize
    lowest_end = nodes_end + count * state["offset_data"]
    if len(body) < lowest_end:
        return None
    nodes = np.frombuffer(body[:nodes_end], dtype=_NODE)
    if len(body) != lowest_end + int(nodes["level"].sum()) * state["size_links_per_element"]:
        return None
    lowest_layer = np.frombuffer(body[nodes_end:lowest_end], dtype=np.int8).reshape(count, -1)
    return _Links(nodes, lowest_layer, np.frombuffer(body[lowest_end:], dtype=np.int8))


def _current_rows(nodes: NDArray[np.void], matrix: Matrix) -> Integers:
    first, counts = matrix.spans(nodes["key"])
    rows = first + nodes["chunk"]
    same = nodes["chunk"] < counts
    same[same] = matrix.checksums(rows[same]) == nodes["checksum"][same]
    return np.where(same, rows, _NO_ROW)


def _fill(state: dict[str, Any], links: _Links, rows: Integers, matrix: Matrix, axes: Floats | None) -> None:
    """Turns an empty graph's state into that of the saved links with the matrix's vectors."""
    count = len(rows)
    removed = rows == _NO_ROW
    labels = np.where(removed, _FIRST_REMOVED_LABEL + np.arange(count), rows).astype(np.uint64)
    records = np.zeros((count, state["size_data_per_element"]), dtype=np.int8)
    records[:, : state["offset_data"]] = links.lowest_layer
    records[:, _REMOVED_FLAG_BYTE] = removed
    records[:, state["label_offset"] :] = labels.view(np.int8).reshape(count, -1)
    live = np.flatnonzero(~removed)
    for start in range(0, len(live), _REFILL_NODES):
        block = live[start : start + _REFILL_NODES]
        vectors = projected(matrix.vectors(rows[block]), axes)
        records[block, state["offset_data"] : state["label_offset"]] = vectors.view(np.int8)
    state.update(
        max_elements=count,
        cur_element_count=count,
        ep_added=True,
        has_deletions=bool(removed.any()),
        # With one fixed seed, every session would give its first new nodes the same levels.
        seed=count,
        label_lookup_external=labels,
        label_lookup_internal=np.arange(count, dtype=np.uint32),
        element_levels=np.ascontiguousarray(links.nodes["level"]),
        data_level0=records.ravel(),
        link_lists=links.upper_layers,
    )
