import pytest

from tests.repositories import git, repository
from vault.access import marks
from vault.formats.checkout import find_checkout
from vault.text.cues.references import references

pytestmark = pytest.mark.slow

BILLING = "def charge_card(order):\n    return order.total\n\n\nclass TaxTable:\n    rate = 1\n"
FILES = {
    "src/billing.py": BILLING,
    "src/legacy/cart.py": "def add_item(cart):\n    return cart\n",
    "web/Node.js": "const a = 1\n",
    "dist/app.js": "built\n",
    "README.md": "Call charge_card.\n",
}


def commit(folder, files=None):
    for name, text in (files or {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "work")


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.setattr(marks, "PATIENCE_SECONDS", 60)
    folder = repository(tmp_path / "store", None, "-b", "main")
    commit(folder, FILES)
    return folder


@pytest.fixture
def agent_in(vault):
    return lambda folder: vault.agent(project=folder)


def mark(agent, memory, field="stale"):
    return agent.do("recall", id=memory)["results"][0].get(field)


def test_a_file_is_followed_through_staged_and_committed_renames(repo, agent_in):
    agent = agent_in(repo)
    notes = [agent.remember(f"Cards are charged in {name}.") for name in ("src/billing.py:3", "`billing.py`")]
    assert [mark(agent, note) for note in notes] == [None, None]
    git(repo, "mv", "src/billing.py", "src/pay.py")
    assert mark(agent, notes[0]) == "src/billing.py was renamed to src/pay.py"
    commit(repo)
    git(repo, "mv", "src/pay.py", "src/payments.py")
    commit(repo)
    git(repo, "pack-refs", "--all")
    assert mark(agent, notes[1]) == "billing.py was renamed to src/payments.py"
    (repo / "src/payments.py").unlink()
    assert agent.do("show", id=notes[0])["stale"] == "src/billing.py is gone"
    git(repo, "checkout", "-f", "--detach", "HEAD~2")
    assert mark(agent, notes[0]) is None


def test_each_reader_has_its_own_worktree(repo, agent_in, tmp_path):
    note = agent_in(repo).remember("The cart is in src/legacy/")
    git(repo, "worktree", "add", "-b", "tidy", tmp_path / "tidy")
    git(tmp_path / "tidy", "rm", "-r", "src/legacy")
    commit(tmp_path / "tidy")
    assert mark(agent_in(tmp_path / "tidy"), note) == "src/legacy is gone"
    assert mark(agent_in(repo), note) is None
    git(repo, "mv", "src/legacy", "src/shop")
    assert mark(agent_in(repo), note) == "src/legacy was renamed to src/shop"


def test_symbols(repo, agent_in):
    agent = agent_in(repo)
    charge, tax = agent.remember("charge_card() retries twice"), agent.remember("Rates are in `TaxTable`")
    moved = agent.remember("add_item is slow, as is requests.get_adapter()")
    (repo / "src/legacy/cart.py").rename(repo / "src/cart.py")
    assert mark(agent, moved) is None
    (repo / "src/billing.py").write_text(BILLING.replace("charge_card", "take_payment"))
    assert (mark(agent, charge), mark(agent, tax)) == ("charge_card was renamed to take_payment", None)
    commit(repo)
    commit(repo, {"src/billing.py": "def take_payment(order):\n    return order.total\n# TaxTable\n"})
    assert mark(agent, charge) == "charge_card was renamed to take_payment"
    assert (mark(agent, tax), mark(agent, moved)) == ("TaxTable is no longer in the code", None)


def test_what_is_not_this_repositorys_or_is_said_to_be_gone_is_unmarked(repo, agent_in):
    git(repo, "rm", "-r", "src", "web", "dist")
    commit(repo, {".gitignore": "dist/\n"})
    agent = agent_in(repo)
    texts = [
        "Edit /etc/hosts and/or /src/billing.py or ../src/billing.py",
        "See https://example.org/src/billing.py",
        "stripe/api/billing.py has a bug on Node.js",
        "Refunds go in src/refunds.py",
        "The bundle is dist/app.js",
        "src/billing.py was removed in May",
    ]
    notes = [*map(agent.remember, texts), agent.remember("Read src/billing.py first", location="global")]
    assert [mark(agent, note) for note in notes] == [None] * len(notes)


def test_a_sparse_checkout_has_lost_nothing(repo, agent_in):
    git(repo, "sparse-checkout", "set", "web")
    agent = agent_in(repo)
    assert mark(agent, agent.remember("charge_card is in src/billing.py")) is None


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("We deleted a/b.py, c.py and `old_one` last week", ()),
        ("a/b.py and c.py have been removed", ()),
        ("Renamed a/b.py to c.py", ("c.py",)),
        ("Tax was in a/b.py. It has since been deleted.", ()),
        ("Use new_one instead of old_one()", ("new_one",)),
        ("TODO: add a/b.py", ()),
        ("Old sessions are deleted by jobs/purge.py", ("jobs/purge.py",)),
        ("`remove_user` is in users/removed.py", ("users/removed.py", "remove_user")),
        ("Run tests/test_a.py::test_b", ("tests/test_a.py", "test_b")),
        ("removed " + "a.py - " * 19 + "x y z w v q.py", ("q.py",)),
        ("a.py is now `b.py`", ("b.py",)),
        ("Plain words, and file(s).", ()),
    ],
)
def test_what_a_text_names(text, named):
    assert sum(references(text), ()) == named


def test_a_stale_memory_ranks_lower_on_every_page_and_a_rule_does_not(repo, agent_in):
    agent = agent_in(repo)
    other = agent.remember("Invoice rounding is half up, as the auditors asked last spring")
    old = agent.remember("Invoice rounding is done in src/billing.py")
    query = {"query": "where is invoice rounding done in src"}
    assert [found["id"] for found in agent.do("recall", **query)["results"]] == [old, other]
    git(repo, "rm", "src/billing.py")
    first = agent.do("recall", **query, limit=1)
    second = agent.do("recall", **query, limit=1, cursor=first["next_cursor"])
    assert [page["results"][0]["id"] for page in (first, second)] == [other, old]
    rule = agent.remember("Where invoice rounding is done: src/billing.py", always=True)
    best = agent.do("recall", **query)["results"][0]
    assert (best["id"], best["stale"]) == (rule, "src/billing.py is gone")
    assert f"[STALE: src/billing.py is gone; project; {rule}]" in agent.do("hook")["text"]


def test_the_briefing_and_the_hook_mark(repo, agent_in):
    agent = agent_in(repo)
    agent.remember("Invoices are numbered by year")
    agent.remember("Cards are charged in src/billing.py")
    agent.remember("Prefer src/legacy/cart.py over the session")
    git(repo, "rm", "-r", "src")
    reply = agent.do("briefing")
    assert ["stale" in fact for fact in reply["recent"]] == [False, True, True]
    assert reply["preferences"][0]["stale"] == "src/legacy/cart.py is gone"
    other = agent_in(repo)
    other.remember("Tax is worked out by TaxTable")
    assert "STALE: TaxTable is no longer in the code" in other.do("hook")["text"]


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize("how", ["fast-forward", "merge", "squash", "rebase"])
def test_a_branch_is_named_until_it_is_merged(repo, agent_in, how, deleted):
    agent = agent_in(repo)
    on_main = agent.remember("Orders are kept for a year")
    git(repo, "switch", "-c", "feature/refunds")
    early = agent.remember("Refunds need a reason")
    commit(repo, {"src/refunds.py": "a = 1\n"})
    late = agent.remember("Refunds take a week")
    commit(repo, {"src/refunds.py": "a = 1\nb = 2\n"})
    assert [mark(agent, note, "branch") for note in (on_main, early, late)] == [None] * 3
    git(repo, "switch", "main")
    if how != "fast-forward":
        commit(repo, {"other.py": "c = 3\n"})
    git(repo, "pack-refs", "--all")
    assert [mark(agent, note, "branch") for note in (early, late)] == ["feature/refunds"] * 2
    if how == "rebase":
        git(repo, "cherry-pick", "main..feature/refunds")
    else:
        git(repo, "merge", "--squash" if how == "squash" else "--no-edit", "feature/refunds")
    if how == "squash":
        commit(repo)
    if deleted:
        git(repo, "branch", "-D", "feature/refunds")
    assert [mark(agent, note, "branch") for note in (early, late)] == [None] * 2


def test_a_branch_without_commits_and_one_that_goes_on_after_its_merge(repo, agent_in, tmp_path):
    git(repo, "worktree", "add", "-b", "next", side := tmp_path / "next")
    writer, reader = agent_in(side), agent_in(repo)
    first = writer.remember("Refunds need a reason")
    assert mark(reader, first, "branch") == "next"
    commit(side, {"a.py": "a = 1\n"})
    git(repo, "merge", "next")
    second = writer.remember("Refunds take a week")
    commit(side, {"b.py": "b = 1\n"})
    assert [mark(reader, note, "branch") for note in (first, second)] == [None, "next"]
    reader.remember("Refunds take a week")
    assert mark(reader, second, "branch") is None


def test_without_git_a_recall_says_so_and_only_if_it_needed_git(repo, agent_in, monkeypatch):
    agent = agent_in(repo)
    plain, named = agent.remember("Orders are kept for a year"), agent.remember("See src/billing.py")
    monkeypatch.setenv("PATH", "")
    assert "notes" not in agent.do("recall", id=plain)
    assert agent.do("recall", id=named)["notes"] == [
        "Not checked against the worktree: git could not be started."
    ]


def test_a_claimed_worktree_of_another_repository_is_not_looked_at(repo, vault, tmp_path, monkeypatch):
    commit(other := repository(tmp_path / "other"), FILES)
    git(other, "rm", "src/billing.py")
    claim = find_checkout(repo).model_copy(update={"worktree": str(other)})
    monkeypatch.setattr("tests.support.find_checkout", lambda _: claim)
    agent = vault.agent(project=repo)
    assert mark(agent, agent.remember("See src/billing.py")) is None


def test_the_repositorys_configuration_starts_nothing(repo, agent_in, tmp_path):
    agent = agent_in(repo)
    git(repo, "switch", "-c", "side")
    note = agent.remember("charge_card is in src/billing.py")
    commit(repo, {"a.py": "a = 1\n", ".gitattributes": "* diff=x filter=x\n"})
    git(repo, "switch", "main")
    git(repo, "rm", "src/billing.py")
    commit(repo, {".gitattributes": "* diff=x filter=x\n"})
    (repo / "src/legacy/cart.py").write_text("changed\n")
    for key in ("core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "filter.x.clean"):
        git(repo, "config", key, f"touch {tmp_path / 'ran'}; cat")
    assert mark(agent, note) == "src/billing.py is gone; charge_card is no longer in the code"
    assert mark(agent, note, "branch") == "side"
    assert not (tmp_path / "ran").exists()
