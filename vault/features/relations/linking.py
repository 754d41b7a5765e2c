"""Drawing edges, all or none."""

from collections import Counter, defaultdict
from functools import cached_property

from vault.access.call import Call
from vault.access.edge_writer import Link
from vault.access.scope import check_write, store_to_write
from vault.access.writer import Addition
from vault.errors import Invalid, Rejected
from vault.features.memory.entities import screen_ends
from vault.features.projects.notes import write_notes
from vault.features.relations.endpoints import Endpoints, edge_view
from vault.governance.classification.screening import Screened
from vault.graph.edges import Relation
from vault.model.graph import Content, Edge, Node, Space
from vault.model.vocabulary import Level, Location, NodeType
from vault.operations.base import Scoped
from vault.operations.relations import BulkLinked, BulkLinkRequest, Linked, LinkRequest, NewEdge

_MANUAL = "manual"
_USUAL_STRENGTH = 0.5
_TO_ITSELF = "target: is the same as source; an edge joins two different things"


def link(call: Call, request: LinkRequest) -> Linked:
    linker = _Linker(call, request)
    linker.screen(request, "")
    with call.db.transaction():
        [(edge, is_new)] = linker.draw({"": request})
        view = edge_view(call, edge, request.source, request.target)
        return Linked(**dict(view), created=is_new, notes=write_notes(call, request))


def bulk_link(call: Call, request: BulkLinkRequest) -> BulkLinked:
    linker = _Linker(call, request)
    shared = request.model_dump(include={"origin", "strength"}, exclude_none=True)
    # A code graph has an edge to itself for each recursive function, which should not cost the batch.
    edges = {
        f"edges[{number}].": new.model_copy(
            update={k: shared[k] for k in shared.keys() - new.model_fields_set}
        )
        if shared
        else new
        for number, new in enumerate(request.edges)
        if new.source != new.target
    }
    for place, new in edges.items():
        linker.screen(new, place)
    with call.db.transaction(), call.write.batch():
        created = sum(is_new for _, is_new in linker.draw(edges))
    skipped = len(request.edges) - len(edges)
    notes = [f"Edges skipped because they lead to their own source: {skipped}."] if skipped else []
    return BulkLinked(
        created=created, existing=len(edges) - created, notes=notes + write_notes(call, request)
    )


class _Linker:
    def __init__(self, call: Call, scope: Scoped) -> None:
        self._call = call
        self._scope = scope
        self._graph = call.graph
        self._screened: dict[str, Screened] = {}
        self._nodes: dict[str, Node] = {}
        self._checked: set[tuple[str, str]] = set()
        self._level = call.policy.data_classification.default_classification or Level.NORMAL

    def screen(self, new: NewEdge, place: str) -> None:
        """Classifies a link's words. That is slow, so it is done before the database is taken."""
        named = screen_ends(self._call, new.source, new.rel_type.value, new.target)[2]
        for field, word in (("source", new.source), ("target", new.target)):
            if word not in self._screened:
                self._screened[word] = self._call.screen(
                    Content(text=word), None, self._level, NodeType.ENTITY
                )
            is_named = named is not None and word == new.target and self._is_no_id(word)
            if is_named or self._screened[word].secret is not None:
                raise Rejected(
                    f"{place}{field}: holds a credential, and a name can't be sealed. "
                    "Store it with remember, and link that memory's id"
                )

    def _is_no_id(self, word: str) -> bool:
        with self._call.db.reading():
            return self._graph.nodes.get(word) is None

    def draw(self, edges: dict[str, NewEdge]) -> list[tuple[Edge, bool]]:
        """Stores the edges, given by their place in the request, and says of each whether it is new."""
        self._find_ends(edges)
        # A relation that comes again waits for the next round, to see what became of it.
        rounds: defaultdict[int, dict[Relation, NewEdge]] = defaultdict(dict)
        seen: Counter[Relation] = Counter()
        for place, new in edges.items():
            self._call.db.give_way()
            source, target = self._nodes[new.source], self._nodes[new.target]
            self._check(source, target, place)
            relation = (source.key, target.key, str(new.rel_type))
            seen[relation] += 1
            rounds[seen[relation]][relation] = new
        return [outcome for each in rounds.values() for outcome in self._draw_distinct(each)]

    def _check(self, source: Node, target: Node, place: str) -> None:
        if source.id == target.id:
            raise Invalid(place + _TO_ITSELF)
        if (source.space, target.space) not in self._checked:
            home = self._call.write.home_of_edge(source, target)
            if home.project is None and self._scope.location is Location.PROJECT:
                raise Invalid("location: both ends are global, so the edge would be too; use location global")
            check_write(self._call, home)
            self._checked.add((source.space, target.space))

    def _draw_distinct(self, edges: dict[Relation, NewEdge]) -> list[tuple[Edge, bool]]:
        stored, repeats, links = self._graph.edges.periods(list(edges)), [], []
        for relation, new in edges.items():
            self._call.db.give_way()
            periods = [edge for edge in stored.get(relation, ()) if not edge.removed]
            if periods and (known := self._repeated(new, periods)):
                repeats.append((self._revised(known, new), False))
                continue
            # With no start of its own, it would cover the time when it did not hold.
            resumes = bool(periods) and not (new.valid_from or new.valid_to)
            links.append(
                Link(
                    self._nodes[new.source],
                    self._nodes[new.target],
                    str(new.rel_type),
                    strength=_USUAL_STRENGTH if new.strength is None else new.strength,
                    origin=new.origin or _MANUAL,
                    valid_from=self._call.now if resumes else new.valid_from,
                    valid_to=new.valid_to,
                )
            )
        return repeats + self._call.write.link_all(links)

    def _repeated(self, new: NewEdge, periods: list[Edge]) -> Edge | None:
        """The period that the request speaks of, if it is there."""
        if not (new.valid_from or new.valid_to):
            return next((e for e in periods if e.valid_to is None or e.valid_to > self._call.now), None)
        return next((edge for edge in periods if edge.valid_from == new.valid_from), None)

    def _revised(self, edge: Edge, new: NewEdge) -> Edge:
        given = new.model_dump(include={"strength", "valid_to"}, exclude_none=True)
        changed = {name: value for name, value in given.items() if value != getattr(edge, name)}
        return self._call.write.update_edge(edge, "relinked", **changed) if changed else edge

    def _find_ends(self, edges: dict[str, NewEdge]) -> None:
        """A word that is neither an id nor a name gets a placeholder."""
        known = self._graph.nodes.known_words(list(self._screened))
        for place, new in edges.items():
            for field, word in (("source", new.source), ("target", new.target)):
                if word in known:
                    known.remove(word)
                    if node := self._ends.by_id(place + field, word) or self._named(word):
                        self._nodes[word] = node
        if names := [word for word in self._screened if word not in self._nodes]:
            fields = {"type": NodeType.ENTITY, "placeholder": True}
            added = self._call.write.add_all(
                self._store, [Addition(self._screened[n], fields) for n in names]
            )
            self._nodes |= {name: node for name, (node, _) in zip(names, added, strict=True)}

    def _named(self, name: str) -> Node | None:
        for node in self._graph.nodes.named(self._graph.one_store(self._store), name):
            if node.text == name and node.superseded_at is None and self._call.gate.may_match(node):
                return node
        return None

    @cached_property
    def _ends(self) -> Endpoints:
        return Endpoints(self._call)

    @cached_property
    def _store(self) -> Space:
        return store_to_write(self._call, self._scope)
