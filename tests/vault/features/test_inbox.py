import pytest

from tests.repositories import git, repository
from tests.vault.features.recall.test_staleness import FILES, commit
from vault.access import marks
from vault.errors import Invalid, NotFound

OLD, NEW = "The API listens on port 8080", "The API now listens on port 9090"


@pytest.fixture
def coder(vault):
    return vault.agent()


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.setattr(marks, "PATIENCE_SECONDS", 60)
    folder = repository(tmp_path / "store", None, "-b", "main")
    commit(folder, FILES)
    return folder


def doubts(vault, **request):
    return vault.reviewer(project=None).do("inbox.doubts", **request)


def disputes(vault, **request):
    return [(each["older"]["id"], each["newer"]["id"]) for each in doubts(vault, **request)["disputes"]]


def newer_marks(agent):
    return {
        hit["id"]: hit["newer"] for hit in agent.do("recall", query="API port")["results"] if "newer" in hit
    }


def test_both_hold_ends_the_mark_until_another_fact_disputes_it(vault, coder):
    old, new = coder.remember(OLD), coder.remember(NEW)
    vault.agent(project="blog").remember("The API now listens on port 7070")
    assert (disputes(vault), newer_marks(coder)) == ([(old, new)], {old: new})
    verdict = {"ids": [old], "evidence": [[new]]}
    vault.reviewer().do("inbox.uphold", **verdict)
    vault.restart()
    coder = vault.agent()
    assert (disputes(vault), newer_marks(coder), coder.do("tidy").get("contradictions", [])) == ([], {}, [])
    vault.reviewer().do("inbox.uphold", **verdict, holds=False)
    assert newer_marks(coder) == {old: new}
    vault.reviewer().do("inbox.uphold", **verdict)
    third = coder.remember("The API now listens on port 6060")
    assert newer_marks(coder)[old] == third
    assert (old, third) in disputes(vault)


def test_facts_linked_as_contradicting_are_a_dispute(vault, coder):
    one, other = coder.remember("Tabs are welcome here"), coder.remember("The linter wants four spaces")
    coder.do("edges.link", source=one, target=other, rel_type="contradicts")
    assert disputes(vault) == [(one, other)]
    assert other in str(coder.do("recall", query="tabs welcome", limit=1)["results"])
    vault.reviewer().do("inbox.uphold", ids=[one], evidence=[[other]])
    assert (disputes(vault), coder.do("tidy").get("contradictions", [])) == ([], [])
    assert other not in str(coder.do("recall", query="tabs welcome", limit=1)["results"])


def test_pairs_that_share_facts_are_replaced_together_and_reinstated(vault, coder):
    a, b, c = map(coder.remember, (OLD, NEW, "The API now listens on port 6060"))
    pairs = [{"kept": c, "replaced": b}, {"kept": b, "replaced": a}, {"kept": c, "replaced": a}]
    done = vault.reviewer().do("inbox.replace", pairs=pairs)
    assert (coder.texts("API port"), disputes(vault)) == (["The API now listens on port 6060"], [])
    vault.reviewer().do("inbox.reinstate", **done)
    assert len(coder.texts("API port")) == 3


def test_what_replaces_a_rule_is_one_until_that_is_taken_back(vault, coder):
    old, new = coder.remember(OLD, paths=["api/**"]), coder.remember(NEW)

    def rules():
        return [(rule["id"], rule["paths"]) for rule in coder.do("rules.list")["rules"]]

    done = vault.reviewer().do("inbox.replace", pairs=[{"kept": new, "replaced": old}])
    assert rules() == [(new, ["api/**"])]
    vault.reviewer().do("inbox.reinstate", **done)
    assert rules() == [(old, ["api/**"])]


def test_a_bad_verdict_changes_nothing(vault, coder):
    old, new = coder.remember(OLD), coder.remember(NEW)
    with pytest.raises(Invalid, match="one list for each id"):
        vault.reviewer().do("inbox.uphold", ids=[old], evidence=[])
    with pytest.raises(NotFound):
        vault.reviewer().do("inbox.uphold", ids=[old, "a" * 16], evidence=[[new], [new]])
    assert disputes(vault) == [(old, new)]


def test_a_call_examines_the_newest_and_says_where_to_go_on(vault, coder, monkeypatch):
    monkeypatch.setattr("vault.features.inbox.doubts.FACTS_A_CALL", 2)
    old, new = coder.remember(OLD), coder.remember(NEW)
    later = [coder.remember(text) for text in ("Invoices are in euros", "Ana owns the design system")]
    first = doubts(vault)
    assert (first["examined"], first["disputes"], first["left"]) == (later, [], 2)
    assert disputes(vault, before=first["span"][0]) == disputes(vault, ids=[new]) == [(old, new)]
    assert doubts(vault, after=first["span"][1])["examined"] == []


@pytest.mark.slow
def test_still_true_ends_the_stale_mark_until_the_code_changes_again(vault, repo):
    agent = vault.agent(project=repo)
    fact = agent.remember("Cards are charged in src/billing.py")
    git(repo, "mv", "src/billing.py", "src/pay.py")
    (stale,) = doubts(vault)["stale"]
    assert (stale["fact"]["id"], stale["reasons"]) == (fact, ["src/billing.py was renamed to src/pay.py"])
    vault.reviewer().do("inbox.uphold", ids=[fact], evidence=[stale["evidence"]])
    assert (doubts(vault)["stale"], agent.do("show", id=fact).get("stale")) == ([], None)
    assert "pay.py" not in vault.dump()
    (repo / "src/pay.py").unlink()
    assert agent.do("show", id=fact)["stale"] == "src/billing.py is gone"
    assert doubts(vault)["stale"][0]["reasons"] == ["src/billing.py is gone"]
    repo.rename(repo.with_name("moved"))
    assert doubts(vault)["notes"] == ["store: Not checked against a worktree: none is here."]


def test_passing_state_is_stale_after_a_day(vault, coder):
    fact = coder.remember("CI is green on PR 412")
    assert doubts(vault)["stale"] == []
    vault.clock.advance(days=2)
    (stale,) = doubts(vault)["stale"]
    assert stale["reasons"] == ["it records a CI status"]
    vault.reviewer().do("inbox.uphold", ids=[fact], evidence=[stale["evidence"]])
    assert (doubts(vault)["stale"], coder.do("tidy").get("transient", [])) == ([], [])
