import pytest

from tests.vault.features.runs.findings.support import GRAPH, add, edge, finding, make_graph
from vault.access.call import Call
from vault.errors import Invalid
from vault.model.caller import KEEPER

EARLY, MIDDLE = "2026-03-02T09:30:00Z", "2026-03-02T10:30:00Z"
FINDINGS = {"type": "finding"}


@pytest.fixture
def lead(vault):
    """Changes at 9, 10 and 11 o'clock."""
    lead = make_graph(
        vault.agent("lead"), finding("Leak", severity="low", note="ticket zq-1234"), finding("Race")
    )
    vault.clock.advance(hours=1)
    add(lead, finding("Leak", note="confirmed"), finding("Overflow"), edge("Leak", "found_in", "src/a.ts"))
    vault.clock.advance(hours=1)
    add(lead, finding("Fixed race"), edge("Fixed race", "supersedes", "Race"))
    return lead


def past(agent, mode, query=None, **temporal):
    return agent.do("graph.select", graph_id=GRAPH, query=query, temporal={"mode": mode, **temporal})


def labels(nodes):
    return [node["label"] for node in nodes]


def test_a_snapshot_has_the_values_and_edges_of_its_time(lead):
    early = past(lead, "snapshot", at=EARLY, node_filter=FINDINGS)
    assert [(n["label"], n["metadata"]["severity"]) for n in early["nodes"]] == [
        ("Leak", "low"),
        ("Race", "high"),
    ]
    assert "Leak" not in [e["source"] for e in early["edges"]]
    middle = past(lead, "snapshot", at=MIDDLE, node_filter={"label_pattern": "^Le"})
    assert [n["metadata"]["severity"] for n in middle["nodes"]] == ["high"]
    assert [e["target"] for e in middle["edges"]] == ["src/a.ts"]
    assert past(lead, "snapshot", at="2026-03-01")["nodes"] == []


def test_a_query_runs_over_a_snapshot(lead):
    reply = past(lead, "snapshot", {"where": {"metadata.severity": "low"}}, at=EARLY)
    assert [result["node"]["label"] for result in reply["results"]] == ["Leak"]


def test_a_diff_tells_added_modified_and_superseded(lead):
    diff = past(lead, "diff", node_filter=FINDINGS, **{"from": EARLY})
    assert diff["from"] == EARLY
    assert labels(diff["added"]) == ["Overflow", "Fixed race"]
    assert labels(diff["modified"]) == ["Leak"]
    assert diff["modified"][0]["changes"]["metadata.severity"] == {"from": "low", "to": "high"}
    assert [(n["label"], n["superseded_by"]) for n in diff["superseded"]] == [("Race", ["Fixed race"])]
    assert past(lead, "diff", to=MIDDLE, **{"from": EARLY})["superseded"] == []


def test_a_timeline_is_in_order_and_paged(lead):
    events = past(lead, "timeline", node_filter={"label_pattern": "^(Leak|Race)"})["events"]
    assert [(e["at"][11:13], e["event"], e["node"]["label"]) for e in events] == [
        ("09", "added", "Leak"),
        ("09", "added", "Race"),
        ("10", "modified", "Leak"),
        ("10", "linked", "Leak"),
        ("11", "superseded", "Race"),
    ]
    page = past(lead, "timeline", limit=1, **{"from": MIDDLE})
    assert (len(page["events"]), page["total"], page["next_offset"]) == (1, 2, 1)


def everything(agent):
    replies = [
        past(agent, "snapshot", at=EARLY),
        past(agent, "diff", **{"from": EARLY}),
        past(agent, "timeline"),
    ]
    return repr(replies)


def test_a_node_restricted_since_hides_its_past(vault, lead):
    add(lead, finding("Leak", classification="restricted"))
    assert "Leak" in everything(lead)
    assert "Leak" not in everything(vault.agent("other"))


def test_old_values_are_classified_by_todays_rules(vault, lead, monkeypatch):
    assert "zq-1234" in everything(lead)
    # Until the sweep erases them.
    monkeypatch.setattr("vault.storage.node_scan.NodeScan.step", lambda *_: False)
    vault.set_policy(
        "pii_secret_filter: {secret_patterns: [{name: ticket, pattern: 'zq-[0-9]+', action: redact}]}"
    )
    shown = everything(vault.agent("lead"))
    assert "zq-1234" not in shown
    assert "[REDACTED:ticket]" in shown


def test_what_was_purged_has_no_past(vault, lead):
    [leak] = past(lead, "snapshot", node_filter={"label_pattern": "Leak"})["nodes"]
    with vault.services.db.transaction():
        Call(vault.services, KEEPER).write.purge(vault.services.graph.nodes.get(leak["id"]), "test")
    assert "Leak" not in everything(lead)


@pytest.mark.parametrize(
    ("temporal", "message"),
    [
        ({"mode": "rewind"}, "temporal.mode: .*'snapshot', 'diff' or 'timeline'"),
        ({"mode": "snapshot", "at": "whenever"}, "temporal.at: is not a time"),
        ({"mode": "diff", "from": MIDDLE, "to": EARLY}, "to is before from"),
        ({"mode": "diff", "at": EARLY}, "at is for snapshot"),
        ({"mode": "diff", "node_filter": {"label_pattern": "("}}, "label_pattern: is not a valid"),
        ({"mode": "diff", "node_filter": {"type": "bug"}}, "node_filter.type: .*finding"),
    ],
)
def test_bad_input_names_the_field(lead, temporal, message):
    with pytest.raises(Invalid, match=message):
        past(lead, **temporal)
