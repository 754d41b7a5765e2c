import random
import shutil
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.vault.maintenance.support import problems_in
from vault.access.call import Call
from vault.crypto.keys import Key
from vault.errors import Conflict, Denied, Invalid, NotFound
from vault.maintenance.sync.segment import Frame, Manifest, Segment, UnreadableSegment, WireChange, pack
from vault.model.caller import KEEPER
from vault.model.vocabulary import Level

NAMES = ["api", "db", "cache", "queue"]
OPEN_LEVELS = ["public", "normal", "sensitive"]
# The rules and the pattern make the sweep raise and seal what is stored.
POLICIES = [
    "gc: {{stale_after_days: {0}}}",
    "gc: {{interval_minutes: {0}}}",
    "supervisor: {{rules: [{{agent: guest{0}, action: deny}}]}}",
    "data_classification: {{classification_rules: [{{match: {{type: fact}}, auto_classify: normal}}]}}",
    "data_classification: {{classification_rules: [{{match: {{metadata_contains: pay}}, "
    "auto_classify: sensitive}}]}}",
    "pii_secret_filter: {{secret_patterns: [{{name: ticket, pattern: 'Service 7'}}]}}",
]


def reclassify(replica, memory, level, verdicts):
    """Notes each level that the reviewer gives, and strikes out those that a lowering knew of."""
    if (was := replica.reviewer().do("show", id=memory)["level"]) in (level, "secret"):
        return
    changed = replica.reviewer().do("reclassify", id=memory, level=level, title="Sealed by hand")["id"]
    history = replica.sql("SELECT stamp, replica FROM changes WHERE subject = ? ORDER BY seq", changed)
    if Level(level).rank < Level(was).rank:
        for seen in history:
            verdicts.pop(seen, None)
    verdicts[history[-1]] = changed, Level(level)


def act(replica, chance, ids, verdicts):
    coder, memory = replica.coder, chance.choice(ids[-6:] or ["none"])
    ends = dict(zip(("source", "target"), chance.sample(NAMES, 2), strict=True), rel_type="depends_on")
    note = {
        "text": f"Service {chance.randrange(8)} is healthy",
        "about": chance.sample(NAMES, chance.randrange(2)),
        "tags": chance.sample(NAMES, 1),
        "importance": chance.choice([0.2, 0.5, 0.9]),
        "session": chance.choice([None, "s"]),
        "level": chance.choice(OPEN_LEVELS),
        "metadata": chance.choice([{}, {"pay": 1}]),
    }
    actions = [
        *[lambda: ids.append(coder.remember(**note))] * 4,
        lambda: ids.append(coder.remember(**note, supersedes=memory)),
        lambda: coder.do("forget", id=memory),
        lambda: coder.do("undo", id=memory),
        lambda: coder.do("edges.link", **ends, strength=chance.random()),
        lambda: coder.do("edges.invalidate", **ends),
        lambda: coder.do("edges.unlink", **ends),
        lambda: replica.reviewer().do("purge", ids=[memory]),
        lambda: replica.reviewer().do("retention.pin", ids=[memory]),
        *[lambda: reclassify(replica, memory, chance.choice(OPEN_LEVELS), verdicts)] * 3,
        lambda: reclassify(replica, memory, "secret", verdicts),
        lambda: replica.reviewer().do(
            "policy.set", text=chance.choice(POLICIES).format(chance.randint(1, 99))
        ),
        lambda: replica.clock.advance(minutes=chance.randint(-20, 20)),
    ]
    with suppress(NotFound, Conflict, Denied, Invalid):
        chance.choice(actions)()


def state_of(replica):
    with replica.services.db.transaction():
        graph = replica.services.graph
        nodes = {node.id: node.model_dump() for node in graph.nodes.where("NOT hidden")}
        edges = graph.edges.where("1")
    between = {edge.id: edge.model_dump() for edge in edges if {edge.source, edge.target} <= nodes.keys()}
    return nodes, between, replica.services.policy


@pytest.mark.parametrize("seed", range(4))
def test_three_replicas_converge_through_repeats_partitions_and_skewed_clocks(replicas, tmp_path, seed):
    chance, ids, verdicts = random.Random(seed), [], {}
    trio = [replicas.add() for _ in range(3)]
    trio[1].clock.advance(days=2)
    trio[2].clock.advance(days=-2)
    delayed = []
    for step in range(150):
        act(chance.choice(trio), chance, ids, verdicts)
        # The third replica is cut off for a third of the time.
        if chance.random() < 0.25:
            chance.choice(trio[:2] if 50 < step < 100 else trio).sync()
        if chance.random() < 0.06 and replicas.segments():
            path = chance.choice(replicas.segments())
            delayed.append((shutil.copy(path, tmp_path / f"delayed{step}"), path))
            if chance.random() < 0.7:
                path.unlink()
        if delayed and chance.random() < 0.04:
            shutil.copy(*delayed.pop(chance.randrange(len(delayed))))
    replicas.settle()
    assert [state["problems"] for state in replicas.settle_and_sweep()] == [[], [], []]
    newcomer = replicas.add()
    replicas.settle_and_sweep()
    assert state_of(trio[0])[0]
    assert state_of(trio[0]) == state_of(trio[1]) == state_of(trio[2]) == state_of(newcomer)
    assert [problems_in(replica.services) for replica in (*trio, newcomer)] == [[]] * 4
    nodes = state_of(newcomer)[0]
    standing = [(nodes[memory]["level"], level) for memory, level in verdicts.values() if memory in nodes]
    assert standing
    assert all(level.rank >= given.rank for level, given in standing)


def test_a_pair_merged_each_way_on_two_replicas_leaves_one(replicas, pair):
    ids = [pair[0].coder.remember(text) for text in ("One", "Two")]
    replicas.settle()
    for replica, (duplicate, survivor) in zip(pair, (ids, ids[::-1]), strict=True):
        with replica.services.db.transaction():
            node = replica.services.graph.nodes.get(duplicate)
            Call(replica.services, KEEPER).write.update(node, "deduplicated", merged_into=survivor)
    replicas.settle()
    assert len(pair[0].texts()) == 1
    assert pair[0].texts() == pair[1].texts()


KEY = Key(bytes(32))
CHANGE = WireChange(
    stamp=1, replica="r", at=0, agent="a", kind="node", subject="n", action="set", body={"a": 1}
)
SEGMENT = pack(KEY, Manifest(replica="r", number=0), [Frame(changes=[CHANGE]), Frame(uses={"n": 5})])


def test_a_segment_reads_back_and_no_cut_of_it_does():
    assert list(Segment(KEY, SEGMENT).frames()) == [Frame(changes=[CHANGE]), Frame(uses={"n": 5})]
    for length in range(len(SEGMENT)):
        with pytest.raises(UnreadableSegment):
            Segment(KEY, SEGMENT[:length])


@given(st.integers(0, len(SEGMENT)), st.integers(0, 40), st.binary(max_size=40))
def test_any_other_bytes_are_refused_cleanly(place, removed, added):
    changed = SEGMENT[:place] + added + SEGMENT[place + removed :]
    if changed != SEGMENT:
        with pytest.raises(UnreadableSegment):
            Segment(KEY, changed)
