"""Reading a store as entities, observations and relations, in the order stored. Use it in a transaction.

What Lockleaf adds by itself (mentioned paths, the code graph, reflections, automatic edges) is left out.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.model.graph import Edge, Node, Space
from vault.model.peers import UNTYPED, PeerEntity, PeerGraph, PeerRelation
from vault.model.vocabulary import NodeType

ORIGIN = "manual"
_BY_HAND = (ORIGIN, "import")
_CODE = "code:"
_BULK = 500


@dataclass
class Entity:
    """One entity. Its nodes may be read, but are not yet admitted."""

    nodes: list[Node] = field(default_factory=list)
    """Several if, say, a deletion was undone after the name was used again."""
    facts: list[Node] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.nodes[0].text

    @property
    def kind(self) -> str | None:
        return next((node.kind for node in self.nodes if node.kind is not None), None)


@dataclass(frozen=True)
class Relation:
    edge: Edge
    source: Node
    target: Node

    @property
    def triple(self) -> tuple[str, str, str]:
        return self.source.text, self.target.text, self.edge.type


class EntityGraph:
    def __init__(self, call: Call, spaces: Sequence[Space]) -> None:
        self._call = call
        self._graph = call.graph
        self.space_ids = [space.id for space in spaces]

    def named(self, names: Iterable[str]) -> list[Node]:
        """The nodes with exactly these names, placeholders included."""
        return list(filter(self._call.gate.may_match, self._called(set(names))))

    def namesakes(self, nodes: Iterable[Node]) -> list[Node]:
        """The readable nodes that have the name of one of these."""
        return list(filter(self._call.gate.may_read, self._called({node.text for node in nodes})))

    def subjects(self, nodes: Sequence[Node] | None = None) -> list[Entity]:
        """The entities among `nodes`, or all."""
        if nodes is None:
            nodes = self._graph.stores.entities(self.space_ids)
        nodes = self._names_among(nodes)
        facts = self._facts_about(nodes)
        return self._gathered(nodes, facts, lambda node: node.key in facts)

    def subjects_saying(self, texts: Mapping[str, Sequence[str]]) -> dict[str, Entity]:
        """The entities with these names, each with only the facts that are worded like one of its texts."""
        observations, nodes = self._graph.observations, self._names_among(self.named(texts))
        facts = {
            node.key: list(filter(self._is_shown, observations.worded_like(node.key, texts[node.text])))
            for node in nodes
        }
        subjects = self._gathered(nodes, facts, lambda n: any(map(self._is_shown, observations.each(n.key))))
        return {subject.name: subject for subject in subjects}

    def _names_among(self, nodes: Sequence[Node]) -> list[Node]:
        return [n for n in nodes if _is_name(n) and not n.placeholder and self._call.gate.may_read(n)]

    def _is_shown(self, fact: Node) -> bool:
        return is_observation(fact) and self._call.gate.may_read(fact)

    def _gathered(
        self, nodes: list[Node], facts: dict[int, list[Node]], has_facts: Callable[[Node], bool]
    ) -> list[Entity]:
        incidental = self._incidental([n for n in nodes if n.kind is None and not has_facts(n)])
        nodes = [node for node in nodes if node.key not in incidental]
        order = self._graph.stores.when_stored(node.id for node in nodes)
        subjects: dict[str, Entity] = {}
        for node in sorted(nodes, key=lambda node: (order.get(node.id, 0), node.id)):
            subject = subjects.setdefault(node.text, Entity())
            subject.nodes.append(node)
            subject.facts += facts.get(node.key, [])
        return list(subjects.values())

    def links(self, ends: Sequence[Node] | None = None) -> list[Relation]:
        """The relations that hold now and touch one of `ends`, or all."""
        edges = self._graph.relations.stated(self.space_ids, None if ends is None else [n.key for n in ends])
        found = self._graph.nodes.by_keys({key for e in edges for key in (e.source_key, e.target_key)})
        names = {node.key: node for node in found if _is_name(node) and self._call.gate.may_read(node)}
        links = (
            Relation(edge, names[edge.source_key], names[edge.target_key])
            for edge in edges
            if edge.source_key in names and edge.target_key in names and edge.is_valid(self._call.now)
        )
        return [link for link in links if link.edge.origin in _BY_HAND or not _is_code(link)]

    def admitted(self, subjects: Sequence[Entity], links: Sequence[Relation]) -> PeerGraph:
        nodes = {node.key: node for subject in subjects for node in (*subject.nodes, *subject.facts)}
        nodes |= {node.key: node for link in links for node in (link.source, link.target)}
        shown = self._admit(list(nodes.values()))
        triples = ((shown[to.source.key].text, shown[to.target.key].text, to.edge.type) for to in links)
        return PeerGraph(
            entities=[_peer_entity(one, shown) for one in subjects],
            relations=[
                PeerRelation(source=source, target=target, relation_type=kind)
                for source, target, kind in dict.fromkeys(triples)
            ],
        )

    def _admit(self, nodes: list[Node]) -> dict[int, Admitted]:
        """Admits them by key. A bulk read restarts a countdown once a day at most, since that is slow."""
        gate, is_bulk, yesterday = self._call.gate, len(nodes) > _BULK, self._call.now - timedelta(days=1)
        used = [node for node in nodes if not (is_bulk and node.used_at > yesterday)]
        shown = {node.key: node for node in gate.admit(used)}
        rest = gate.admit((node for node in nodes if node.key not in shown), as_use=False)
        return shown | {node.key: node for node in rest}

    def _called(self, names: set[str]) -> list[Node]:
        found = self._graph.nodes.named_any(self.space_ids, {name.casefold() for name in names})
        return [node for node in found if node.text in names and _is_name(node)]

    def _facts_about(self, entities: Sequence[Node]) -> dict[int, list[Node]]:
        pairs = self._graph.relations.facts_about(node.key for node in entities)
        readable = {
            node.key: node
            for node in self._graph.nodes.by_keys({source for source, _ in pairs})
            if self._is_shown(node)
        }
        facts: dict[int, list[Node]] = {}
        for source, target in pairs:
            if source in readable:
                facts.setdefault(target, []).append(readable[source])
        return facts

    def _incidental(self, bare: Sequence[Node]) -> set[int]:
        """Of names with no type and no observation, those that nobody stored for their own sake."""
        pointed_at = self._graph.relations.automatic_targets(node.key for node in bare)
        return {*pointed_at, *(node.key for node in bare if node.text.startswith(_CODE))}


def is_observation(node: Node) -> bool:
    return node.type is NodeType.FACT and node.superseded_at is None and not node.is_consolidated


def _is_name(node: Node) -> bool:
    return node.type is NodeType.ENTITY and node.slot is None and node.superseded_at is None


def _is_code(link: Relation) -> bool:
    return link.source.text.startswith(_CODE) or link.target.text.startswith(_CODE)


def _peer_entity(stored: Entity, shown: dict[int, Admitted]) -> PeerEntity:
    subject = Entity([shown[node.key] for node in stored.nodes], [shown[fact.key] for fact in stored.facts])
    # Two secrets may have one stub, and are still two.
    texts = {(fact.text, fact.id if fact.sealed else None): fact.text for fact in subject.facts}
    kind = UNTYPED if subject.kind is None else subject.kind
    return PeerEntity(name=subject.name, entity_type=kind, observations=list(texts.values()))
