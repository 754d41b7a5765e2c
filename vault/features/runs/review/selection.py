"""Which of a graph's findings a request picks, and in what order. It reads indexes, and no finding."""

import numpy as np
from numpy.typing import NDArray

from vault.access.call import Call
from vault.features.runs.findings.fields import FOUND_IN, file_of
from vault.graph.facets import metadata_facet
from vault.indexes.catalog import Mask
from vault.model.graph import SUPERSEDES, Space
from vault.model.review import GROUPS, SUPERSEDED, UNRATED, Grouping
from vault.model.triage import NOTE, STATUS, STILL_REPORTED, Status
from vault.model.vocabulary import Fate, NodeType, Severity
from vault.operations.runs.review import FindingsRequest

_GROUPED_BY = {"rule": "rule", "file": "file", "tool": "agent"}
_SEARCHED = ("file", "rule", "cwe", "agent", NOTE)


class GraphFindings:
    """Its arrays are indexed by a node's key."""

    def __init__(self, call: Call, space: Space) -> None:
        self._call, self._space, catalog = call, space, call.indexes.catalog
        live = catalog.in_spaces([space.id]) & ~catalog.due(call.now, Fate.DELETED)
        self.all = live & catalog.mask_of(call.graph.contents.keys([space.id], NodeType.FINDING))
        edges = call.graph.contents.edges([space.id], SUPERSEDES)
        self.replacements = [edge for edge in edges if edge.is_valid(call.now) and live[edge.source_key]]
        self.group = np.full(len(catalog), GROUPS.index(UNRATED), np.intp)
        for severity in Severity:
            self.group[self._with("severity", severity.value)] = GROUPS.index(severity)
        self.group[[edge.target_key for edge in self.replacements]] = GROUPS.index(SUPERSEDED)
        self._statuses: dict[Status, Mask] = {
            s: self._with(STATUS, s.value) for s in Status if s is not Status.OPEN
        }
        settled = np.logical_or.reduce(list(self._statuses.values()))
        self._statuses[Status.OPEN] = ~settled | (
            self._statuses[Status.FIXED] & self._with(STILL_REPORTED, True)
        )
        self.open: Mask = self.all & self._statuses[Status.OPEN] & (self.group != GROUPS.index(SUPERSEDED))
        """Those that need a decision."""

    def order(self) -> NDArray[np.float64]:
        """The open ones first; then by severity, and a linter's last within theirs."""
        places = (~self.open * len(GROUPS) + self.group) * 2 + self._with("security", False)
        return np.asarray(places, np.float64)

    def picked(self, request: FindingsRequest) -> Mask:
        picked, call = self.all.copy(), self._call
        if request.group:
            picked &= self.group == (GROUPS.index(request.group) if request.group in GROUPS else -1)
        if request.status:
            picked &= self._statuses[request.status]
        if request.rule:
            picked &= self._with("rule", request.rule)
        if request.tool:
            keys = call.graph.nodes.keys_with("reporter", request.tool, [self._space.id])
            picked &= call.indexes.catalog.mask_of(keys)
        for by, value in request.within.items():
            wanted, values = metadata_facet(by, value)[1], self.values(by)
            picked &= call.indexes.catalog.mask_of(key for key in values if values[key] == wanted)
        facets = [metadata_facet(name, "")[0] for name in _SEARCHED]
        for word in (request.words or "").casefold().split():
            picked &= call.indexes.catalog.mask_of(
                call.graph.contents.keys_saying(self._space.id, word, facets)
            )
        return picked

    def values(self, by: Grouping) -> dict[int, str]:
        """What each finding is grouped under, as the index spells it. Empty if it names none."""
        graph = self._call.graph
        named = graph.contents.facet_values(self._space.id, metadata_facet(_GROUPED_BY[by], "")[0])
        values = {key: named.get(key, "") for key in np.flatnonzero(self.all).tolist()}
        if by == "file":
            edges = graph.contents.edges_at("source", (key for key in values if not values[key]), FOUND_IN)
            places = {node.key: node for node in graph.nodes.by_keys({edge.target_key for edge in edges})}
            for edge in reversed(edges):
                if edge.is_valid(self._call.now):
                    place = places[edge.target_key]
                    values[edge.source_key] = metadata_facet(by, file_of(place) or place.text)[1]
        return values

    def _with(self, name: str, value: object) -> Mask:
        keys = self._call.graph.nodes.keys_with(*metadata_facet(name, value), [self._space.id])
        return self._call.indexes.catalog.mask_of(keys)
