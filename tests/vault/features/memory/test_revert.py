import pytest

from tests.vault.maintenance.sync.support import Replicas
from vault.errors import ApprovalPending, Conflict, Denied, Invalid, NotFound

OLD, NEW, NEWER = (f"The API listens on port {port}" for port in (8000, 9000, 9500))


def texts(agent, **filters):
    return sorted(agent.texts(**filters))


@pytest.fixture
def agent(vault):
    return vault.agent()


@pytest.fixture
def corrected(agent):
    old = agent.remember(OLD)
    return old, agent.remember(NEW, supersedes=old)


@pytest.mark.parametrize("given", [0, 1])
@pytest.mark.parametrize("fate", ["live", "forgotten", "collected", "purged"])
def test_either_id_brings_back_a_pinned_original(vault, agent, corrected, given, fate):
    old, new = corrected
    vault.reviewer().do("retention.pin", ids=[old])
    if fate in ("forgotten", "collected"):
        agent.do("forget", id=new)
    if fate == "collected":
        vault.clock.advance(days=8)
        agent.do("gc")
        vault.restart()
        agent = vault.agent()
    if fate == "purged":
        vault.reviewer().do("purge", ids=[new])

    reply = agent.do("revert", id=corrected[given])

    assert (reply["id"], reply["forgotten"]) == (old, new if fate == "live" else None)
    assert agent.texts("API port") == [OLD]
    shown = agent.do("show", id=old)
    assert shown["pinned"] and shown["history"][-1]["change"] == "reinstated"
    with pytest.raises(Conflict, match="nothing to revert"):
        agent.do("revert", id=old)


def test_undo_of_a_reverted_correction_corrects_again(agent, corrected):
    agent.do("revert", id=corrected[0])
    agent.do("undo", id=corrected[1])
    assert texts(agent) == [NEW]


@pytest.mark.parametrize("is_chain", [False, True])
def test_a_correction_that_was_redone_later_is_reverted_as_before(vault, agent, corrected, is_chain):
    old, new = corrected
    if is_chain:
        new = agent.remember(NEWER, supersedes=new)
    agent.do("revert", id=old)
    vault.clock.advance(hours=1)
    agent.do("undo", id=new)
    assert agent.do("revert", id=old)["forgotten"] == new
    assert texts(agent) == [OLD]


def test_a_chain_goes_back_one_step_or_to_the_memory_that_is_named(agent, corrected):
    old, new = corrected
    newer = agent.remember(NEWER, supersedes=new)
    assert agent.do("revert", id=newer)["id"] == new
    assert texts(agent) == [NEW]
    agent.do("undo", id=newer)
    assert agent.do("revert", id=old)["forgotten"] == newer
    assert texts(agent) == [OLD]
    agent.do("undo", id=newer)
    assert texts(agent) == [NEWER]


def test_a_chain_outlives_the_purge_of_its_middle(vault, agent, corrected):
    old, new = corrected
    newer = agent.remember(NEWER, supersedes=new)
    vault.reviewer().do("purge", ids=[new])
    assert agent.do("revert", id=newer)["id"] == old
    assert texts(agent) == [OLD]


def test_an_original_that_was_also_forgotten_returns(agent, corrected):
    agent.do("forget", ids=list(corrected))
    agent.do("revert", id=corrected[1])
    assert texts(agent) == [OLD]


def test_a_memory_that_stood_before_it_was_used_as_a_correction_stays(vault, agent):
    old, other = agent.remember(OLD), agent.remember(NEW)
    vault.clock.advance(hours=1)
    assert agent.remember(NEW, supersedes=old) == other
    assert agent.do("revert", id=old)["forgotten"] is None
    assert texts(agent) == [OLD, NEW]


def test_only_the_reviewer_reverts_a_secret_and_no_other_project_anything(vault, agent, corrected):
    old = agent.remember("blue", title="Door code", level="secret")
    new = agent.remember("green", title="New door code", level="secret", supersedes=old)
    with pytest.raises(Denied, match="passphrase"):
        agent.do("revert", id=new)
    assert vault.reviewer().do("revert", id=new)["id"] == old
    for each in corrected:
        with pytest.raises(NotFound):
            vault.agent(project="blog").do("revert", id=each)
    assert texts(agent) == ["Door code", NEW]


@pytest.mark.parametrize("locked", [False, True])
def test_the_original_returns_when_the_ttl_ends(vault, agent, locked):
    old = agent.remember(OLD)
    agent.remember(NEW, supersedes=old, ttl="1h")
    vault.clock.advance(minutes=59)
    assert texts(agent) == [NEW]
    if locked:
        vault.stop()
    vault.clock.advance(minutes=1)
    if locked:
        vault.start()
        agent = vault.agent()

    assert agent.texts("API port") == agent.texts("8000") == [OLD]
    assert OLD in str(agent.do("briefing"))
    shown = agent.do("show", id=old)
    assert "superseded_by" not in shown
    assert (shown["history"][-1]["change"], shown["history"][-1]["at"]) == (
        "reinstated",
        "2026-03-02T10:00:00Z",
    )


@pytest.mark.parametrize(
    ("first", "second", "served"),
    [("1h", None, [NEWER, NEWER]), ("1h", "2h", [NEWER, OLD]), ("2h", "1h", [NEW, OLD])],
)
def test_ttls_in_a_chain_leave_one_memory_current(vault, agent, first, second, served):
    new = agent.remember(NEW, supersedes=agent.remember(OLD), ttl=first)
    agent.remember(NEWER, supersedes=new, ttl=second)
    for text in served:
        vault.clock.advance(hours=1)
        assert texts(agent) == [text]
        agent.do("gc")


def test_a_pinned_correction_has_no_end(vault, agent):
    new = agent.remember(NEW, supersedes=agent.remember(OLD), ttl="1h")
    vault.reviewer().do("retention.pin", ids=[new])
    vault.clock.advance(hours=2)
    assert texts(agent) == [NEW]


def test_a_temporary_correction_that_is_deleted_early_gives_way_too(vault, agent):
    agent.do("forget", id=agent.remember(NEW, supersedes=agent.remember(OLD), ttl="30d"))
    vault.clock.advance(days=8)
    agent.do("gc")
    assert texts(agent) == [OLD]


@pytest.mark.parametrize("purge_stores", ["true", "false"])
def test_the_original_is_neither_deleted_nor_archived_while_it_waits(vault, purge_stores):
    vault.set_policy(f"temporal_retention: {{purge_stores: {purge_stores}}}")
    agent = vault.agent()
    agent.remember(NEW, supersedes=agent.remember(OLD, level="sensitive"), ttl="40d")
    for _ in range(41):
        vault.clock.advance(days=1)
        agent.do("gc")
    assert texts(agent) == [OLD]


def test_replicas_agree_on_a_revert_and_a_late_one_overwrites_no_newer_correction(tmp_path, model):
    replicas = Replicas(tmp_path)
    try:
        here, there = replicas.add(), replicas.add()
        old = here.coder.remember(OLD)
        new = here.coder.remember(NEW, supersedes=old)
        replicas.settle()
        there.coder.do("revert", id=new)
        replicas.settle()
        assert here.texts() == there.texts() == [OLD]

        here.coder.remember(NEW, supersedes=old, ttl="1h")
        replicas.settle()
        here.clock.advance(hours=2)
        here.coder.remember(NEWER, supersedes=old)
        there.clock.advance(hours=3)
        assert there.texts() == [OLD]
        replicas.settle()
        assert here.texts() == there.texts() == [NEWER]

        here.coder.do("revert", id=old)
        here.coder.remember(NEW, supersedes=old)
        there.clock.advance(hours=1)
        there.coder.do("revert", id=old)
        replicas.settle(3)
        assert here.texts() == there.texts() == [NEW]
    finally:
        replicas.stop()


def test_several_ids_are_forgotten_and_brought_back_all_or_none(agent):
    ids = [agent.remember(OLD), agent.remember(NEW)]
    missing = "a" * 16
    with pytest.raises(NotFound, match=f"{missing}: no memory has that id.*Nothing was changed"):
        agent.do("forget", ids=[*ids, missing])
    with pytest.raises(NotFound, match="id number 2: "):
        agent.do("forget", ids=[ids[0], "some words"])
    assert texts(agent) == [OLD, NEW]

    assert agent.do("forget", id=ids[0]) == {"id": ids[0], "undo_until": "2026-03-09T09:00:00Z"}
    with pytest.raises(Conflict, match=f"{ids[1]}: that memory is not forgotten"):
        agent.do("undo", ids=ids)
    assert agent.do("forget", ids=ids * 2) == {"ids": ids, "undo_until": "2026-03-09T09:00:00Z"}
    assert texts(agent) == []
    assert agent.do("undo", ids=ids) == {"ids": ids}
    assert texts(agent) == [OLD, NEW]
    with pytest.raises(Invalid, match="either id or ids"):
        agent.do("forget", id=ids[0], ids=ids)


@pytest.mark.parametrize(("action", "event"), [("unlink", "unlinked"), ("invalidate", "invalidated")])
def test_a_link_that_was_removed_or_ended_is_restored_by_its_id(vault, agent, action, event):
    ends = {"source": "api", "target": "db"}
    agent.do("edges.link", **ends, rel_type="depends_on", strength=0.9, valid_from="2026-01-01")
    before = agent.do("edges.list")["edges"]
    agent.do(f"edges.{action}", **ends)
    edge = vault.reviewer().do("audit", event=[event])["entries"][0]["details"]["edge"]

    with pytest.raises(NotFound):
        vault.agent(project="blog").do("undo", id=edge)
    agent.do("undo", id=edge)

    assert agent.do("edges.list")["edges"] == before
    with pytest.raises(Conflict, match="nothing to undo"):
        agent.do("undo", id=edge)


@pytest.mark.parametrize("rule", ["allow", "ask", "deny"])
@pytest.mark.parametrize("home", ["project", "global"])
def test_a_correction_into_the_global_store_obeys_global_writes(vault, rule, home):
    old = vault.agent().remember(OLD, location=home, about=["Shop API"])
    vault.set_policy(f"global_writes: {rule}")
    agent, stranger = vault.agent(), vault.agent(project="blog")
    correction = {"supersedes": old, "location": "global" if home == "project" else None}
    if rule == "allow":
        agent.remember(NEW, **correction)
    else:
        with pytest.raises(Denied if rule == "deny" else ApprovalPending):
            agent.remember(NEW, **correction)
        assert texts(agent) == [OLD]
        if rule == "deny":
            return
        vault.reviewer().approve_next()

    assert texts(agent) == texts(stranger) == [NEW]
    new = stranger.do("recall")["results"][0]["id"]
    if home == "project":
        seen = [stranger.do("show", id=new), stranger.do("edges.list"), stranger.do("briefing")]
        assert not any(word in str(seen) for word in (old, "8000", "Shop API"))
        with pytest.raises(Conflict):
            stranger.do("revert", id=new)
    vault.reviewer().do("revert", id=new)
    assert (texts(agent), texts(stranger)) == ([OLD], [] if home == "project" else [OLD])


def test_a_global_memory_does_not_move_into_one_project(agent):
    with pytest.raises(Conflict, match="another store"):
        agent.remember(NEW, supersedes=agent.remember(OLD, location="global"), location="project")
