"""Sums up related old episodes in a reflection. The episodes stay as they are."""

from contextlib import suppress
from datetime import timedelta
from itertools import count

import numpy as np

from vault.access.call import Call
from vault.access.writer import OUTDATED
from vault.errors import Rejected
from vault.features.learning import current
from vault.governance.classification.screening import Screened
from vault.graph.identity import Identity
from vault.indexes.catalog import Mask
from vault.maintenance.gc.gc_pass import GcPass, Steps
from vault.model.graph import DERIVED_FROM, Node, Space
from vault.model.vocabulary import State, Tier, strictest
from vault.text.reflections import reflection_on

_MOST_SOURCES = 20
_SAME_OCCASION = 0.15
"""Episodes that share a subject or a session may be this much less alike."""
_IMPORTANCE = 0.25
"""So that an episode outranks a reflection that only quotes it."""
_FULL = 0.95


class Consolidation:
    def __init__(self) -> None:
        self._lonely: set[int] = set()
        """Episodes that had too little company. They start no more searches, but a later one finds them."""
        self._rules: object = None

    def reflect_all(self, gc_pass: GcPass) -> Steps:
        if self._rules is not gc_pass.services.policy:
            self._lonely, self._rules = set(), gc_pass.services.policy
        for space in gc_pass.as_caller().gate.spaces():
            if space.kind == "store":
                yield from self._reflect_in(gc_pass, space)

    def _reflect_in(self, gc_pass: GcPass, space: Space) -> Steps:
        services, rules, call = gc_pass.services, gc_pass.services.policy.gc, gc_pass.as_caller()
        with services.db.transaction(durable=False):
            catalog = services.indexes.catalog
            old = catalog.at <= (call.now - timedelta(days=rules.consolidate_after_days)).timestamp()
            episodic = catalog.where_label(lambda label: label.tier is Tier.EPISODIC)
            free = current(call, {space.id}) & episodic & old & catalog.is_fact
            reflections = services.graph.nodes.keys_with("reflection", "derived", [space.id])
        for key in reflections:
            with services.db.transaction(durable=False):
                free[[source for source in _sources_kept(gc_pass, key) if source < len(free)]] = False
            yield
        for key in np.flatnonzero(free).tolist() if rules.consolidate else ():
            if free[key] and key not in self._lonely:
                with services.db.transaction(durable=False):
                    self._reflect_around(gc_pass, space, key, free)
                yield

    def _reflect_around(self, gc_pass: GcPass, space: Space, key: int, free: Mask) -> None:
        services = gc_pass.services
        episodes = _related(gc_pass.as_caller(), key, free)
        if len(episodes) < services.policy.gc.consolidate_min_episodes:
            if episodes and gc_pass.caller.is_reviewer and not gc_pass.report.dry_run:
                self._lonely.add(key)
            return
        keys = [node.key for node in episodes]
        free[keys] = False
        self._lonely.difference_update(keys)
        call, ids = gc_pass.as_keeper(), sorted(node.id for node in episodes)
        identity = ("reflection", ids)
        if _was_dismissed(call, space, identity) or services.quota.used() > _FULL * services.quota.limit:
            return
        if (screened := _screened(call, space, episodes)) is None:
            return
        gc_pass.report.reflections += 1
        gc_pass.report.consolidated += len(episodes)
        if gc_pass.report.dry_run:
            return
        reflection, _ = call.write.add(
            space,
            screened,
            identity,
            tier=Tier.REFLECTION,
            derived_from=ids,
            importance=_IMPORTANCE,
            at=max(node.happened_at for node in episodes),
            ttl_at=min((node.ttl_at for node in episodes if node.ttl_at), default=None),
        )
        for episode in episodes:
            call.write.link(reflection, episode, DERIVED_FROM)


def _sources_kept(gc_pass: GcPass, key: int) -> list[int]:
    """The episodes that a reflection covers. One that has outlived an episode is erased, and covers none."""
    call, nodes = gc_pass.as_keeper(), gc_pass.services.graph.nodes
    for reflection in nodes.by_keys([key]):
        sources = nodes.sources_of(reflection)
        if all(_is_live(call, node) and node.level.rank <= reflection.level.rank for node in sources):
            return [node.key for node in sources]
        if not gc_pass.report.dry_run:
            call.write.purge(reflection, OUTDATED)
    return []


def _is_live(call: Call, node: Node) -> bool:
    is_current = node.superseded_at is None and node.state(call.now) is not State.ARCHIVED
    return is_current and not node.sealed and not node.is_gone(call.now)


def _related(call: Call, key: int, free: Mask) -> list[Node]:
    """The episode and the free ones that are like it; none while it has no vector."""
    vectors, least = call.indexes.semantic.vectors, call.policy.gc.consolidate_similarity
    if vectors is None or (vector := vectors.vector(key)) is None:
        return []
    keys, cosines = vectors.search(vector, _MOST_SOURCES, free)
    near = {k: c for k, c in zip(keys.tolist(), cosines.tolist(), strict=True) if c >= least - _SAME_OCCASION}
    nodes = call.graph.nodes.by_keys(list(dict.fromkeys([key, *near]))[:_MOST_SOURCES])
    usable = [node for node in nodes if _is_live(call, node) and call.gate.may_match(node)]
    if not usable or usable[0].key != key:
        return []
    seed, *others = usable
    return [seed, *(node for node in others if near[node.key] >= least or _share_occasion(seed, node))]


def _share_occasion(first: Node, second: Node) -> bool:
    return bool({*first.about} & {*second.about} or {*first.sessions} & {*second.sessions})


def _screened(call: Call, space: Space, episodes: list[Node]) -> Screened | None:
    """None if the quotes, once cut and joined, read as a secret: that would make a useless reflection."""
    with suppress(Rejected):
        screened = call.screen(reflection_on(episodes), space, strictest(*(node.level for node in episodes)))
        if screened.secret is None:
            return screened
    return None


def _was_dismissed(call: Call, space: Space, identity: Identity) -> bool:
    """A reflection that someone forgot or purged is not made again from the same episodes."""
    graph = call.graph
    for generation in count():
        node_id = graph.ids.id_for("node", space.id, identity, generation)
        if not graph.nodes.was_purged(node_id):
            break
        if any(change.body.get("cause") != OUTDATED for change in graph.log.of([node_id])):
            return True
    return False
