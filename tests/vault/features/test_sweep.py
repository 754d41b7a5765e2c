"""New rules meet what is stored already."""

import pytest

from tests.credentials import github_token
from tests.support import wait_for
from tests.vault.maintenance.sync.support import Replicas
from vault.access.call import Call
from vault.access.merging import merge
from vault.errors import Denied, NotFound
from vault.model.caller import KEEPER
from vault.model.graph import Content
from vault.operations.policy import ReclassifyRequest

VALUE = "zq" + "731942"
TEXT = f"The door opens for code {VALUE}"
STUB = "The door opens for [SEALED:door]"
SEAL = "pii_secret_filter: {secret_patterns: [{name: door, pattern: 'code.zq[0-9]{6}'}]}"
SEAL_BARE = "pii_secret_filter: {secret_patterns: [{name: door, pattern: 'zq[0-9]{6}'}]}"


def exposed(vault):
    return vault.reviewer().do("exposed.list")["exposures"]


def only_exposed(vault):
    (exposure,) = exposed(vault)
    return exposure["id"]


def test_the_person_is_told_until_they_dismiss_it(vault):
    vault.agent().remember(TEXT, title="Office")
    vault.agent().remember(f"Sealed all along: {github_token()}")
    vault.clock.advance(days=3)
    assert "lockleaf exposed list" in vault.set_policy(SEAL)["notes"][-1]
    (exposure,) = exposed(vault)
    assert exposure == {
        "id": exposure["id"],
        "store": "shop/default",
        "kinds": ["door"],
        "readable_since": "2026-03-02T09:00:00Z",
        "masked_at": "2026-03-05T09:00:00Z",
        "stub": STUB,
        "title": "Office",
        "about": [],
    }
    assert "in 1 memory" in vault.agent().do("status")["problems"][0]
    reviewer = vault.reviewer()
    with pytest.raises(NotFound, match="nothing was dismissed"):
        reviewer.do("exposed.dismiss", ids=[exposure["id"], "a" * 16])
    assert reviewer.do("exposed.dismiss", ids=[exposure["id"]])["left"] == 0
    assert (exposed(vault), vault.agent().do("status")["problems"]) == ([], [])


def test_an_entry_follows_its_memory_and_outlives_it(vault):
    vault.agent().remember(f"{TEXT} or yx555")
    vault.set_policy(SEAL)
    vault.set_policy("pii_secret_filter: {secret_patterns: [{name: gate, pattern: 'yx[0-9]{3}'}]}")
    memory = only_exposed(vault)
    assert vault.reviewer().read_secret(memory).text == f"{TEXT} or yx555"
    vault.reviewer().do("purge", ids=[memory])
    assert [(entry["kinds"], entry["stub"]) for entry in exposed(vault)] == [(["door", "gate"], None)]


def test_clearing_a_false_alarm_takes_it_off_the_list(vault):
    vault.agent().remember(TEXT)
    vault.set_policy(SEAL)
    vault.reviewer().reclassify(ReclassifyRequest(id=only_exposed(vault), level="normal"))
    assert exposed(vault) == []


def test_a_memory_long_unused_is_not_archived_by_being_sealed(vault):
    vault.agent().remember(TEXT)
    vault.clock.advance(days=60)
    vault.set_policy(SEAL)
    assert vault.agent().texts("door") == [STUB]


def test_an_archived_memory_is_sealed_and_stays_archived(vault):
    vault.agent().remember(TEXT, level="sensitive")
    vault.clock.advance(days=31)
    vault.set_policy(SEAL)
    assert VALUE not in vault.dump()
    assert vault.agent().texts("door") == []
    vault.reviewer().do("archive.restore", ids=[only_exposed(vault)])
    assert vault.agent().texts("door") == [STUB]


def test_a_merged_duplicate_is_sealed_and_can_still_be_brought_back(vault):
    ids = [vault.agent().remember(text) for text in (TEXT, f"{TEXT}, always")]
    with vault.services.db.transaction():
        survivor, duplicate = map(vault.services.graph.nodes.get, ids)
        merge(Call(vault.services, KEEPER), duplicate, survivor)
    vault.set_policy(SEAL)
    assert VALUE not in vault.dump()
    assert vault.agent().texts("door") == [STUB]
    vault.agent().do("undo", id=next(entry["id"] for entry in exposed(vault) if entry["stub"] != STUB))
    assert sorted(vault.agent().texts("door")) == [STUB, f"{STUB}, always"]


def test_a_reflection_that_quotes_it_goes(vault):
    episode = vault.agent().remember(TEXT, tier="episodic")
    with vault.services.db.transaction():
        call = Call(vault.services, KEEPER)
        space = vault.services.graph.spaces[vault.services.graph.nodes.get(episode).space]
        quote = call.screen(Content(text=f"In short: {VALUE}"), space)
        call.write.add(space, quote, tier="reflection", derived_from=[episode])
    vault.set_policy(SEAL)
    assert VALUE not in vault.dump()
    assert vault.agent().texts() == [STUB]


def test_a_value_that_only_the_history_holds_is_erased(vault):
    for note in (TEXT, "ask at the desk"):
        vault.agent().remember("The office has a door", metadata={"note": note}, about=["office"])
    vault.set_policy(SEAL)
    assert VALUE not in vault.dump()
    shown = vault.agent().do("show", id=only_exposed(vault))
    assert (shown["level"], shown["metadata"]) == ("normal", {"note": "ask at the desk"})
    assert [link["text"] for link in shown["links"]] == ["office"]


def test_a_value_in_a_relations_type_is_erased(vault):
    vault.agent().do("entities.relate", relations=[{"from": "door", "to": "hall", "relationType": VALUE}])
    vault.set_policy(SEAL_BARE)
    assert VALUE not in vault.dump()
    assert vault.sql("SELECT type FROM edges") == [("[SEALED:door]",)]
    assert only_exposed(vault)


def test_each_version_of_a_shared_value_is_sealed_with_its_value(vault):
    for value in (TEXT, {"way": TEXT}, "by badge"):
        vault.agent().do("context.set", key="door", value=value)
    vault.set_policy(SEAL)
    assert VALUE not in vault.dump()
    assert vault.agent().do("context.get", key="door")["value"] == "by badge"
    revealed = {vault.reviewer().read_secret(entry["id"]).text for entry in exposed(vault)}
    assert revealed == {TEXT, f'{{"way": "{TEXT}"}}'}


def test_a_name_made_from_the_value_is_withheld_and_then_erased(vault, monkeypatch):
    vault.agent().remember(f"Fetch it from srv/code-{VALUE}/key.pem")
    ((name,),) = vault.sql("SELECT id FROM nodes WHERE type = 'entity'")
    with monkeypatch.context() as patch:
        patch.setattr("vault.storage.node_scan.NodeScan.step", lambda *_: False)
        vault.set_policy("pii_secret_filter: {secret_patterns: [{name: door, pattern: 'from srv/[^/]+'}]}")
        assert vault.agent().do("status")["to_rescan"] == 2
        with pytest.raises(Denied, match="about to be sealed"):
            vault.agent().do("show", id=name)
    vault.restart()
    wait_for(lambda: not vault.agent().do("status")["to_rescan"])
    assert VALUE not in vault.dump()


@pytest.mark.parametrize("apart", [True, False], ids=["each by itself", "one after the other"])
def test_two_replicas_erase_it_and_end_with_one_secret(tmp_path, model, apart):
    replicas = Replicas(tmp_path)
    try:
        laptop, desktop = replicas.add(), replicas.add()
        laptop.reviewer().do("retention.pin", ids=[laptop.coder.remember(TEXT, about=["office"])])
        laptop.coder.do("graph.create", graph_id="review")
        laptop.coder.do("graph.add", graph_id="review", nodes=[{"type": "finding", "label": TEXT}])
        replicas.settle()
        for replica in (laptop, desktop) if apart else (laptop,):
            replica.reviewer().do("policy.set", text=SEAL)
        replicas.settle(1)
        wait_for(lambda: not desktop.coder.do("status")["to_rescan"])
        assert not [state["problems"] for state in replicas.settle() if state["problems"]]
        assert VALUE not in replicas.decrypted()
        for replica in (laptop, desktop):
            assert VALUE not in replica.dump()
            assert replica.texts() == [STUB]
            assert replica.sql("SELECT count(*), sum(hidden) FROM nodes") == [(3, 0)]
            assert replica.sql("SELECT count(*) FROM facets WHERE name = 'kept'") == [(1,)]
            (secret,) = (entry["id"] for entry in exposed(replica) if entry["stub"] == STUB)
            assert replica.reviewer().read_secret(secret).text == TEXT
    finally:
        replicas.stop()
