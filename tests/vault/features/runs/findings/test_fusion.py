from itertools import count

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support import covers
from tests.vault.features.runs.findings.support import (
    add,
    edge,
    find,
    finding,
    labels,
    make_graph,
    node,
    read,
)
from vault.text.same_finding import may_be_the_same, spelling_score

WORDING, REWORDING = (
    "SQL injection vulnerability in the user query",
    "User query has a SQL injection vulnerability",
)
STEPS = ["lowercase", "strip_whitespace", "remove_punctuation"]
_numbers = count()


def kept(vault, strategy, *nodes):
    """What a new graph serves once each of these has been added."""
    lead, graph_id = vault.agent(), f"graph-{next(_numbers)}"
    make_graph(lead, graph_id=graph_id, dedup_strategy=strategy)
    for one in nodes:
        add(lead, one, graph_id=graph_id)
    return read(lead, "find", graph_id=graph_id)["nodes"]


def set_strategy(vault, name, rules):
    vault.set_policy(f"knowledge_fusion: {{dedup_strategies: {{{name}: {{{rules}}}}}}}")


def test_a_repeat_merges_metadata_severity_edges_and_provenance(vault):
    first = finding("XSS", severity="critical", cwe="CWE-79", note="old")
    lead = make_graph(vault.agent("lead"), first, edge("XSS", "found_in", "src/a.ts"))
    add(
        vault.agent("second"),
        finding("XSS", severity="LOW", note="new"),
        edge("XSS", "related_to", "escaping"),
    )
    [merged] = find(lead, type="finding")
    assert merged["agents"] == ["lead", "second"]
    assert merged["metadata"].items() >= {"severity": "critical", "cwe": "CWE-79", "note": "new"}.items()
    assert len(read(lead, "neighbors", node_label="XSS")["edges"]) == 2


def test_a_repeat_lowers_no_level_and_does_not_probe_a_restricted_one(vault):
    lead = make_graph(vault.agent("lead"), finding("Key", classification="restricted"))
    assert add(lead, finding("Key", classification="public"))["nodes"][0]["classification"] == "restricted"
    assert add(vault.agent("other"), finding("Key"))["nodes"][0]["status"] == "added"


def test_none_keeps_every_finding(vault):
    assert len(kept(vault, "none", finding("XSS"), finding("XSS"), node("a.ts"), node("a.ts"))) == 3


@covers("knowledge_fusion.dedup_strategies.content-hash.fields")
def test_the_hashed_fields(vault):
    pair = finding("XSS", line=1), finding("XSS", line=2)
    assert len(kept(vault, "content-hash", *pair)) == 2
    set_strategy(vault, "content-hash", "fields: [label, metadata.file]")
    assert len(kept(vault, "content-hash", *pair)) == 1


@covers("knowledge_fusion.dedup_strategies.content-hash.collision_action")
def test_keeping_the_first_report(vault):
    set_strategy(vault, "content-hash", "collision_action: keep_first")
    [one] = kept(vault, "content-hash", finding("XSS", note="old"), finding("XSS", note="new", agent="b"))
    assert (one["metadata"]["note"], one["agents"]) == ("old", ["coder", "b"])


@covers(
    "knowledge_fusion.dedup_strategies.label-match.normalization",
    "knowledge_fusion.dedup_strategies.label-match.match_threshold",
)
def test_label_match(vault):
    shouted = finding("SQL injection"), finding("sql  INJECTION!")
    shortened = finding("SQL injection vulnerability"), finding("SQL injection vuln")
    assert [len(kept(vault, "label-match", *pair)) for pair in (shouted, shortened)] == [1, 2]
    set_strategy(vault, "label-match", "normalization: [], match_threshold: 0.7")
    assert [len(kept(vault, "label-match", *pair)) for pair in (shouted, shortened)] == [2, 1]


@covers("knowledge_fusion.merge_rules.max_merge_candidates")
def test_only_the_newest_candidates_are_compared(vault):
    three = finding("Unvalidated redirect"), finding("Slow loop"), finding("Unvalidated redirects")
    assert len(kept(vault, "label-match", *three)) == 2
    vault.set_policy("knowledge_fusion: {merge_rules: {max_merge_candidates: 1}}")
    assert len(kept(vault, "label-match", *three)) == 3


@covers(
    "knowledge_fusion.dedup_strategies.semantic-similarity.threshold",
    "knowledge_fusion.dedup_strategies.semantic-similarity.merge_policy",
)
def test_semantic_similarity(vault):
    pair = finding(WORDING, confidence=0.6, severity="critical"), finding(REWORDING, confidence=0.9)
    [one] = kept(vault, "semantic-similarity", *pair)
    assert (one["label"], one["metadata"]["confidence"], one["metadata"]["severity"]) == (
        REWORDING,
        0.9,
        "critical",
    )
    assert (
        len(kept(vault, "semantic-similarity", pair[0], finding(REWORDING, line=90), finding("Slow loop")))
        == 3
    )
    set_strategy(vault, "semantic-similarity", "merge_policy: keep_first")
    assert [n["label"] for n in kept(vault, "semantic-similarity", *pair)] == [WORDING]
    set_strategy(vault, "semantic-similarity", "threshold: 0.999")
    assert len(kept(vault, "semantic-similarity", *pair)) == 2


@covers("knowledge_fusion.agent_priority.agent_type", "knowledge_fusion.agent_priority.weight")
def test_an_agents_weight_scales_its_confidence(vault):
    reviewer = finding("Open redirect", confidence=0.9, agent_type="CodeReviewer")
    scanner = finding("open redirect.", confidence=0.8, agent_type="SecurityScanner")
    assert kept(vault, "label-match", reviewer, scanner)[0]["label"] == "Open redirect"
    vault.set_policy("""
        knowledge_fusion:
          agent_priority: [{agent_type: SecurityScanner, weight: 1}, {agent_type: CodeReviewer, weight: 0.8}]
    """)
    for pair in ((reviewer, scanner), (scanner, reviewer)):
        assert kept(vault, "label-match", *pair)[0]["label"] == "open redirect."


def test_the_merged_wording_leads_to_the_survivor_and_can_be_brought_back(vault):
    lead = make_graph(vault.agent(), dedup_strategy="label-match")
    first = add(lead, finding("Open redirect"), edge("Open redirect", "found_in", "src/a.ts"))["nodes"][0]
    add(lead, finding("open redirect!", confidence=1))
    assert labels(lead, label="Open redirect") == labels(lead, id=first["id"]) == ["open redirect!"]
    assert [n["label"] for n in read(lead, "neighbors", node_label="src/a.ts")["nodes"]] == ["open redirect!"]
    lead.do("undo", id=first["id"])
    assert labels(lead, type="finding") == ["Open redirect", "open redirect!"]


def test_without_a_model_only_exact_repeats_merge_and_the_reply_says_so(vault):
    def no_model(name):
        raise OSError("no model")

    vault.load_embedder = no_model
    vault.restart()
    lead = make_graph(vault.agent(), dedup_strategy="semantic-similarity")
    reply = add(lead, finding(WORDING), finding(REWORDING), finding(WORDING))
    assert (reply["nodes_added"], reply["nodes_merged"]) == (2, 1)
    assert "model is not available" in reply["warnings"][0]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Service listens on port 8080", "Service listens on port 8081"),
        ("Pinned to version 1.23", "Pinned to version 12.3"),
        ("Input is validated before use", "Input is not validated before use"),
        ("The query uses sanitized input", "The query uses unsanitized input"),
        ("Missing null check in getUser", "Missing null check in getUsers"),
        ("Missing bounds check on the read path", "Missing bounds check on the write path"),
        ("Data leaks from the cache to the log", "Data leaks from the log to the cache"),
        ("The loop should test a < b", "The loop should test a > b"),
        ("SQL injection vulnerability", "fixed: SQL injection vulnerability"),
    ],
)
def test_a_number_name_negation_or_direction_keeps_labels_apart(first, second):
    assert not may_be_the_same(first, second)
    assert spelling_score(first, second, STEPS) == 0


REPORTS = st.lists(
    st.tuples(
        st.sampled_from(["Open redirect", "open redirect!", "Slow loop"]),
        st.sampled_from(["a.ts", "./a.ts", "b.ts"]),
        st.sampled_from(["low", "high", "critical"]),
        st.sampled_from(["scanner", "hunter"]),
        st.sampled_from(["caching", "escaping"]),
    ),
    min_size=2,
    max_size=5,
)


def as_items(number, label, file, severity, agent, concept):
    """Each report has a time of its own, and each wording a confidence."""
    time, confidence = f"2026-03-01T10:0{number}:00Z", 0.9 if label.endswith("!") else 0.6
    report = finding(
        label, file, 1, severity, agent=agent, note=number, timestamp=time, confidence=confidence
    )
    return [
        report | {"id": f"n{number}"},
        edge(label, "found_in", file),
        edge(f"n{number}", "related_to", concept),
    ]


def state_after(lead, strategy, batches):
    graph_id = f"graph-{next(_numbers)}"
    make_graph(lead, graph_id=graph_id, dedup_strategy=strategy)
    for batch in batches:
        add(lead, *(item for report in batch for item in report), graph_id=graph_id)
    state = []
    for one in read(lead, "find", graph_id=graph_id, query={"type": "finding"})["nodes"]:
        edges = read(lead, "neighbors", graph_id=graph_id, node_label=one["id"])["edges"]
        links = sorted((e["type"], e["target"]) for e in edges)
        # `agents` has them all; across wordings, `agent` is only one of them.
        metadata = sorted(item for item in one["metadata"].items() if item[0] != "agent")
        state.append((one["label"], metadata, sorted(one["agents"]), links))
    return sorted(state, key=repr)


@pytest.mark.parametrize("strategy", ["content-hash", "label-match", "semantic-similarity"])
def test_merging_is_commutative_associative_and_idempotent(vault, strategy):
    lead = vault.agent()

    @settings(max_examples=8, phases=[Phase.generate])
    @given(REPORTS, st.data())
    def holds(drawn, data):
        reports = [as_items(number, *report) for number, report in enumerate(drawn)]
        cut, shuffled = data.draw(st.integers(1, len(reports) - 1)), data.draw(st.permutations(reports))
        expected = state_after(lead, strategy, [[report] for report in reports])
        assert state_after(lead, strategy, [[report] for report in shuffled]) == expected
        assert state_after(lead, strategy, [reports[cut:], reports[:cut]]) == expected
        assert state_after(lead, strategy, [reports, reports, shuffled[:1]]) == expected

    holds()
