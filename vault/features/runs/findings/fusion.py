"""Stores a node in a run graph, or merges it with the one that it repeats, by the graph's strategy."""

from collections import defaultdict
from contextlib import suppress
from itertools import groupby

from vault.access.call import Call
from vault.access.edge_writer import AT_ONCE
from vault.access.writer import Addition
from vault.crypto.keys import random_id
from vault.features.runs.findings.fields import file_of
from vault.features.runs.findings.lookup import is_matchable, survivor_of
from vault.features.runs.findings.similarity import LabelSimilarity
from vault.features.runs.run_graph import RunGraph
from vault.governance.classification.screening import Screened
from vault.graph.facets import Facet, letters_facet, place_facet
from vault.graph.identity import Identity, named
from vault.model.graph import Content, Node
from vault.model.times import parse_time
from vault.model.vocabulary import NodeType
from vault.text.same_finding import spelling_score

# These go with a wording, so another wording does not overwrite them.
_OF_THE_WORDING = ("line", "confidence", "agent", "agent_type")
_UNSTATED_CONFIDENCE = 0.5


class Fusion:
    def __init__(self, call: Call, graph: RunGraph) -> None:
        self._call = call
        self._nodes = call.graph.nodes
        self._strategy = graph.settings.dedup_strategy
        self._is_fuzzy = self._strategy in ("label-match", "semantic-similarity")
        self._policy = call.policy.knowledge_fusion
        self._rules = self._policy.dedup_strategies
        self._similarity = LabelSimilarity(call)
        self.space = graph.space
        self.warnings = self._similarity.warnings

    def prepare(self, drafts: list[tuple[Screened, NodeType]]) -> None:
        """Outside the transaction: embeds the labels that will be compared."""
        if self._strategy != "semantic-similarity":
            return
        labels: defaultdict[Facet, set[str]] = defaultdict(set)
        for screened, node_type in drafts:
            if node_type is not NodeType.ENTITY:
                labels[place_facet(node_type, file_of(screened.visible))].add(screened.visible.text)
        for place, texts in labels.items():
            with self._call.db.transaction(durable=False):
                texts.update(node.text for node in self._newest(place))
            if len(texts) > 1:
                self._similarity.learn(texts)

    def store(self, drafts: list[tuple[Screened, NodeType]]) -> list[tuple[Node, bool]]:
        """Adds or merges each. Returns the node that is served, and whether the graph gained one."""
        call = self._call
        stored: list[tuple[Node, bool]] = []
        for start in range(0, len(drafts), AT_ONCE):
            part = drafts[start : start + AT_ONCE]
            identities = [self._identity(screened.visible, node_type) for screened, node_type in part]
            first_ids = call.graph.first_ids([self.space.id], identities)
            additions = []
            for (screened, node_type), identity, first_id in zip(part, identities, first_ids, strict=True):
                reporters = [screened.visible.metadata.get("agent", call.caller.agent)]
                new = Addition(screened, {"type": node_type, "reporters": reporters}, identity)
                additions.append((new, first_id is not None and not self._is_compared(node_type)))
            for repeats_nothing, pairs in groupby(additions, key=lambda pair: pair[1]):
                some = [new for new, _ in pairs]
                stored += (
                    call.write.add_all(self.space, some) if repeats_nothing else map(self._add_or_merge, some)
                )
        return stored

    def store_anew(self, screened: Screened) -> tuple[Node, bool]:
        """Adds a finding without comparing it with any other."""
        fields = {"type": NodeType.FINDING, "reporters": [screened.visible.metadata["agent"]]}
        return self._call.write.add_all(self.space, [Addition(screened, fields, ("unique", random_id()))])[0]

    def _add_or_merge(self, new: Addition) -> tuple[Node, bool]:
        screened, fields, identity = new.screened, new.fields, new.identity
        content, call = screened.visible, self._call
        assert identity is not None
        while (same := self._stored_as(identity)) and self._has_moved(same, content):
            identity = ("after", identity)
            new = new._replace(identity=identity)
        if same is None:
            similar = self._near_duplicate(screened, fields["type"])
            [(node, is_new)] = call.write.add_all(self.space, [new])
            return (node, is_new) if similar is None else (self._fuse(similar, node), False)
        fields = fields | content.content_fields() | {"author": call.caller.agent, "created_at": call.now}
        repeat = Node(id=same.id, space=same.space, level=screened.level, **fields)
        kept = self.survivor(same)
        for rule, action in screened.actions.items():
            call.audit(action, kept, rule=rule)
        if self._rules.content_hash.collision_action == "keep_first":
            repeat.metadata = {name: value for name, value in repeat.metadata.items() if name == "severity"}
        elif _is_older(repeat, kept):
            repeat = _without_settled(repeat, kept)
        elif kept.id != same.id:
            repeat = _without_settled(repeat, kept, _OF_THE_WORDING)
        return call.write.merge(kept, repeat), False

    def survivor(self, node: Node) -> Node:
        return survivor_of(self._call, (self._is_fuzzy and self._nodes.get(node.id)) or node)

    def _identity(self, content: Content, node_type: NodeType) -> Identity:
        if self._strategy == "none" and node_type is NodeType.FINDING:
            return ("unique", random_id())
        if node_type is NodeType.ENTITY and file_of(content) in (None, content.text):
            return named(content.text)
        values = {f"metadata.{name}": value for name, value in content.metadata.items()}
        values |= {"type": node_type.value, "label": " ".join(content.text.split())}
        always = () if node_type is NodeType.FINDING else ("type", "label")
        names = sorted({*self._rules.content_hash.fields, *always})
        return ("content", [(name, values.get(name)) for name in names])

    def _stored_as(self, identity: Identity) -> Node | None:
        """The node stored under this identity. Unlike for the writer, one that was merged away counts."""

        def is_same(node: Node) -> bool:
            return not node.placeholder and is_matchable(self._call, node)

        return self._call.graph.find_generation(self.space.id, identity, is_same)[1]

    def _has_moved(self, node: Node, content: Content) -> bool:
        """Whether a later report took this finding away from the line that gave it its id."""
        if node.type is not NodeType.FINDING or "metadata.line" not in self._rules.content_hash.fields:
            return False
        was = content.metadata.get("line")
        return was is not None and node.metadata.get("line") != was

    def _is_compared(self, node_type: NodeType) -> bool:
        # An entity's label is a name in the code, where one letter makes another thing.
        return self._is_fuzzy and node_type is not NodeType.ENTITY

    def _near_duplicate(self, screened: Screened, node_type: NodeType) -> Node | None:
        """The most alike node of its type, level and file, if it is alike enough."""
        content, by_meaning = screened.visible, self._strategy == "semantic-similarity"
        if not self._is_compared(node_type):
            return None
        place = place_facet(node_type, file_of(content))
        candidates = [
            node
            for node in (*self._newest(place, letters_facet(content.text)), *self._newest(place))
            if (node.level, file_of(node)) == (screened.level, file_of(content))
        ]
        if by_meaning:
            least, line = self._rules.semantic_similarity.threshold, content.metadata.get("line")
            candidates = [
                node for node in candidates if line is None or node.metadata.get("line") in (None, line)
            ]
            scores = [self._similarity.score(node.text, content.text) for node in candidates]
        else:
            least, steps = self._rules.label_match.match_threshold, self._rules.label_match.normalization
            scores = [spelling_score(node.text, content.text, steps) for node in candidates]
        best = max(scores, default=0.0)
        return candidates[scores.index(best)] if best > 0 and best >= least else None

    def _newest(self, place: Facet, letters: Facet | None = None) -> list[Node]:
        most = self._policy.merge_rules.max_merge_candidates
        keys = self._call.graph.contents.newest_keys(self.space.id, place, letters, most)
        return [node for node in self._nodes.by_keys(keys) if self._call.gate.may_match(node)]

    def _fuse(self, old: Node, new: Node) -> Node:
        """Merges two wordings and returns the one that is served. The other is hidden, for `undo`."""
        write = self._call.write
        keeps_first = self._rules.semantic_similarity.merge_policy == "keep_first"
        kept, hidden = (old, new) if keeps_first or self._trust(new) <= self._trust(old) else (new, old)
        latest = old if _is_older(new, old) else new
        kept = write.merge(
            kept, _without_settled(hidden, kept, _OF_THE_WORDING if hidden is latest else None)
        )
        write.move_edges(hidden, kept)
        write.update(hidden, "deduplicated", merged_into=kept.id)
        return kept

    def _trust(self, node: Node) -> float:
        weights = {row.agent_type.casefold(): row.weight for row in self._policy.agent_priority}
        unlisted = min(weights.values(), default=1)
        weight = weights.get(str(node.metadata.get("agent_type")).casefold(), unlisted)
        confidence = node.metadata.get("confidence")
        return weight * (confidence if isinstance(confidence, int | float) else _UNSTATED_CONFIDENCE)


def _without_settled(repeat: Node, kept: Node, names: tuple[str, ...] | None = None) -> Node:
    """`repeat` without the metadata that `kept` has (or only those `names` of it). Severity stays."""
    settled = (kept.metadata.keys() & (names or kept.metadata.keys())) - {"severity"}
    metadata = {name: value for name, value in repeat.metadata.items() if name not in settled}
    return repeat.model_copy(update={"metadata": metadata})


def _is_older(repeat: Node, kept: Node) -> bool:
    """Whether `repeat` has the earlier `timestamp`. Without both, the last to arrive is the latest."""
    with suppress(KeyError, ValueError):
        return parse_time(str(repeat.metadata["timestamp"])) < parse_time(str(kept.metadata["timestamp"]))
    return False
