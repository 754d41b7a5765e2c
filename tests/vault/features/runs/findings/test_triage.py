import pytest

from tests.credentials import github_token
from tests.vault.features.runs.findings.support import GRAPH, add, finding, make_graph, node
from vault.errors import Invalid, Isolation, NotFound


@pytest.fixture
def lead(vault):
    return make_graph(vault.agent("lead"))


def ids_of(agent, *nodes):
    return [each["id"] for each in add(agent, *nodes)["nodes"]]


def triage(agent, ids, status, **more):
    return agent.do("graph.triage", graph_id=GRAPH, ids=ids, status=status, **more)


def decided(agent, **query):
    nodes = agent.do("graph.find", graph_id=GRAPH, query={"type": "finding", **query})["nodes"]
    return {each["label"]: (each["status"], each["metadata"].get("triage_note", "")) for each in nodes}


def test_the_reply_says_how_to_take_it_back(lead):
    ids = ids_of(lead, finding("A"), finding("B"), finding("C"))
    triage(lead, ids[:1], "accepted", note="By design")
    before = decided(lead)
    reply = triage(lead, ids[:2], "False positive")
    assert decided(lead, status="false_positive") == {
        "A": ("false_positive", ""),
        "B": ("false_positive", ""),
    }
    for earlier in reply["previous"]:
        lead.do("graph.triage", graph_id=GRAPH, **earlier)
    assert decided(lead) == before == {"A": ("accepted", "By design"), "B": ("open", ""), "C": ("open", "")}
    assert triage(lead, ids[:1], "accepted")["unchanged"] == 1
    assert lead.do("graph.stats", graph_id=GRAPH)["findings_by_status"] == {"accepted": 1, "open": 2}


def test_a_repeat_keeps_the_status_and_a_fixed_one_gets_a_sign(vault, lead):
    first, second = ids_of(lead, finding("A"), finding("B"))
    triage(lead, [first], "false_positive", note="Unreachable")
    triage(lead, [second], "fixed")
    add(vault.agent("other"), finding("A", status="confirmed"), finding("B"))
    assert decided(lead) == {"A": ("false_positive", "Unreachable"), "B": ("fixed", "")}
    [still] = lead.do("graph.synthesize", graph_id=GRAPH)["still_reported"]
    assert still.startswith("B in ")


def test_one_wrong_id_changes_nothing(vault, lead):
    restricted = finding("Hidden") | {"classification": "restricted"}
    plain, hidden, entity = ids_of(lead, finding("A"), restricted, node("Cart"))
    for wrong, error in (("nothing", NotFound), (hidden, NotFound), (entity, Invalid)):
        with pytest.raises(error, match=r"ids\[1\]"):
            triage(vault.agent("other"), [plain, wrong], "fixed")
    with pytest.raises(Isolation):
        triage(vault.agent("other", run="another"), [plain], "fixed")
    assert decided(lead, status="fixed") == {}


def test_a_note_is_masked_restricts_nothing_and_stays_out_of_the_audit_log(vault, lead):
    token, ids = github_token(), ids_of(lead, finding("A"))
    reply = triage(lead, ids, "accepted", note=f"Rotated {token}, says zoe@fastmail.com")
    assert "masked" in reply["warnings"][0]
    assert decided(vault.agent("other"))["A"][1].startswith("Rotated [REDACTED")
    assert token.lower() not in vault.dump()
    [entry] = vault.sql("SELECT * FROM audit WHERE event = 'triaged'")
    assert "Rotated" not in str(entry)
