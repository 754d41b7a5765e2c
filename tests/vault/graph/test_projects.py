import re
import shutil
from pathlib import Path

import pytest

from tests.repositories import clone, git, repository
from tests.support import TestAgent, make_project
from vault.errors import Invalid, NotFound
from vault.formats.checkout import find_checkout, normal_remote
from vault.model.caller import Checkout, Identity

FACT = "The shop runs on Postgres"


def test_worktrees_and_subfolders_are_one_project_and_a_namesake_is_another(vault, tmp_path):
    main = repository(tmp_path / "a" / "shop")
    git(main, "worktree", "add", tmp_path / "feature")
    (tmp_path / "feature" / "src" / ".aim").mkdir(parents=True)
    memory = vault.agent(project=main).remember(FACT)
    assert vault.agent(project=tmp_path / "feature" / "src").texts("postgres") == [FACT]
    stranger = vault.agent(project=repository(tmp_path / "b" / "shop"))
    reply = stranger.do("recall", query="postgres")
    assert (reply["results"], reply["withheld"], stranger.do("status")["nodes"]) == ([], 0, 0)
    space = vault.agent(project=main).do("spaces")["spaces"][0]["id"]
    for operation, arguments in [
        *[(name, {"id": memory}) for name in ("show", "recall", "forget", "undo")],
        ("reveal", {"id": memory, "reason": "r"}),
        ("remember", {"text": "x", "supersedes": memory}),
        ("remember", {"text": "x", "space": space}),
        ("recall", {"space": space}),
    ]:
        with pytest.raises(NotFound):
            stranger.do(operation, **arguments)
    assert [path.name for path in main.iterdir()] == [".git"]


def test_moving_the_folder_or_adding_a_remote_loses_nothing(vault, tmp_path):
    folder = repository(tmp_path / "shop")
    vault.agent(project=folder).remember(FACT)
    moved = folder.rename(tmp_path / "store")
    assert vault.agent(project=moved).texts() == [FACT]
    assert vault.agent(project=repository(folder)).texts() == []
    git(moved, "remote", "add", "origin", "git@example.org:acme/shop.git")
    assert vault.agent(project=moved).texts() == [FACT]
    assert vault.agent(project=repository(tmp_path / "clone", "https://example.org/acme/shop")).texts() == [
        FACT
    ]


def test_a_folder_that_gains_a_known_remote_reads_both_and_shares_nothing_old(vault, tmp_path):
    clone = repository(tmp_path / "clone", "https://example.org/acme/shop")
    local = repository(tmp_path / "local")
    vault.agent(project=clone).remember("from the clone")
    vault.agent(project=local).remember("from the folder")
    git(local, "remote", "add", "origin", "https://example.org/acme/shop")
    assert sorted(vault.agent(project=local).texts()) == ["from the clone", "from the folder"]
    assert vault.agent(project=clone).texts() == ["from the clone"]


def test_another_repository_in_the_same_place_is_another_project(vault, tmp_path):
    folder = repository(tmp_path / "work", "https://example.org/acme/shop")
    vault.agent(project=folder).remember(FACT)
    shutil.rmtree(folder)
    assert vault.agent(project=repository(folder, "https://example.org/other/blog")).texts() == []


def test_stores_and_contexts_say_where_a_result_is_from(vault):
    agent = vault.agent()
    agent.remember("one")
    agent.remember("two", context="work")
    agent.remember("three", location="global")
    places = {hit["text"]: (hit["location"], hit["context"]) for hit in agent.do("recall")["results"]}
    assert places == {
        "one": ("project", "default"),
        "two": ("project", "work"),
        "three": ("global", "default"),
    }
    assert agent.texts(context="work") == ["two"]
    assert agent.texts(location="project") == ["two", "one"]
    assert vault.agent(project="blog").texts() == ["three"]


def test_outside_any_project_the_global_store_is_used(vault):
    outside = vault.agent(project=None)
    assert outside.do("show", id=outside.remember(FACT))["location"] == "global"
    with pytest.raises(Invalid, match="no project was found"):
        outside.remember(FACT, location="project")


def test_a_marker_in_the_home_folder_is_no_project(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".aim").mkdir()
    (tmp_path / "notes" / ".aim").mkdir(parents=True)
    assert find_checkout(tmp_path / "downloads") is None
    assert find_checkout(tmp_path / "notes" / "deep").name == "notes"


@pytest.mark.parametrize(
    "url",
    [
        "git@example.org:Acme/shop.git",
        "ssh://git@example.org:22/acme/shop.git",
        "https://someone:" + "p/ss@word" + "@example.org/acme/shop/",
        "https://example.org/acme/shop.git?access=1",
    ],
)
def test_a_remote_has_one_spelling_without_credentials(url):
    assert normal_remote(url, Path("/")) == "example.org/acme/shop"


def notes_of(agent):
    """What all four replies say, which must be the same."""
    said = agent.do("status").get("notes", [])
    assert agent.do("briefing").get("warnings", []) == said
    assert agent.do("recall").get("notes", []) == said
    assert agent.do("remember", text="Builds use make", location="global")["warnings"] == said
    return " ".join(said)


def own_texts(vault, folder):
    return vault.agent(project=folder).texts(location="project")


@pytest.mark.parametrize(
    "change",
    [
        [("set-url", "origin", "URL")],
        [("remove", "origin")],
        [("remove", "origin"), ("add", "origin", "URL")],
        [("rename", "origin", "upstream"), ("add", "origin", "URL")],
    ],
)
def test_two_clones_of_a_starter_part_when_they_leave_its_remote(vault, tmp_path, change):
    starter = repository(tmp_path / "starter")
    a, b = (clone(starter, tmp_path / name) for name in "ab")
    for folder in (a, b):
        vault.agent(project=folder).do("briefing")
    for step in change:
        for folder in (a, b):
            git(
                folder, "remote", *(word.replace("URL", f"git@example.org:me/{folder.name}") for word in step)
            )
            vault.agent(project=folder).do("briefing")
    secret = vault.agent(project=a).remember("the value", level="secret", title="Router login")
    assert own_texts(vault, a) == ["Router login"]
    assert own_texts(vault, b) == own_texts(vault, clone(starter, tmp_path / "c")) == []
    with pytest.raises(NotFound):
        vault.agent(project=b).do("reveal", id=secret, reason="r", wait_seconds=0)


def test_a_changed_remote_is_kept_apart_and_the_named_command_merges_it(vault, tmp_path):
    folder = repository(tmp_path / "shop", "git@example.org:acme/shop")
    vault.agent(project=folder).remember(FACT)
    git(folder, "remote", "set-url", "origin", "git@example.org:acme/store")
    agent = vault.agent(project=folder)
    assert agent.texts() == []
    old, new = re.search(r"`lockleaf projects merge (\w+) (\w+)`", notes_of(agent)).groups()
    vault.reviewer(None).decide("merge", old, new)
    assert (agent.texts(location="project"), notes_of(agent)) == ([FACT], "")


def test_a_remote_that_is_changed_back_finds_its_project(vault, tmp_path):
    folder = repository(tmp_path / "shop", "git@example.org:acme/shop")
    vault.agent(project=folder).remember(FACT)
    for url, expected in [("git@example.org:acme/typo", []), ("https://example.org/acme/shop", [FACT])]:
        git(folder, "remote", "set-url", "origin", url)
        assert own_texts(vault, folder) == expected
    assert notes_of(vault.agent(project=folder)) == ""


@pytest.mark.parametrize("options", [(), ("--template=",)])
def test_a_new_repository_at_the_path_of_a_deleted_one_is_a_new_project(vault, tmp_path, options):
    folder = repository(tmp_path / "scratch", None, *options)
    if find_checkout(folder).mark is None:
        pytest.skip("this file system keeps no birth times")
    vault.agent(project=folder).remember(FACT)
    shutil.rmtree(folder)
    agent = vault.agent(project=repository(folder, None, *options))
    assert agent.texts() == []
    assert "an earlier repository in this folder" in notes_of(agent)


@pytest.mark.parametrize(
    ("path", "mark", "expected"),
    [
        ("/b", "7-100-100", [FACT]),
        ("/b", "7-100-900", []),
        ("/b", "7-900-900", []),
        ("/a", "7-900-900", []),
        ("/a", "7-100-900", [FACT]),
        ("/a", "8-100-100", [FACT]),
    ],
)
def test_a_reused_inode_is_not_a_move(vault, path, mark, expected):
    def agent_in(path, mark):
        return TestAgent(vault.home, Identity(agent="a", checkout=Checkout(path=path, name="a", mark=mark)))

    with agent_in("/a", "7-100-100") as first:
        first.remember(FACT)
    with agent_in(path, mark) as second:
        assert second.texts() == expected


def test_a_marked_folder_that_becomes_a_repository_keeps_its_memories(vault, tmp_path):
    shop = make_project(tmp_path, "shop")
    vault.agent(project=shop).remember(FACT)
    assert own_texts(vault, repository(shop)) == [FACT]


@pytest.mark.parametrize("kind", ["fork", "submodule"])
def test_a_related_project_is_named_with_the_command_that_links_it(vault, tmp_path, kind):
    known = repository(tmp_path / "shop", "https://example.org/acme/shop")
    vault.agent(project=known).remember(FACT)
    if kind == "fork":
        folder = repository(tmp_path / "mine", "https://example.org/me/shop")
        git(folder, "remote", "add", "upstream", "git@example.org:acme/shop.git")
    else:
        git(known, "submodule", "add", repository(tmp_path / "library"), "vendor/library")
        folder = known / "vendor" / "library"
    assert find_checkout(folder).path == str(folder)
    agent = vault.agent(project=folder)
    assert agent.texts() == []
    note = notes_of(agent)
    assert "related project shop" in note
    own, other = re.search(r"`lockleaf projects link (\w+) (\w+)`", note).groups()
    vault.reviewer(None).decide("link", own, other)
    assert (agent.texts("postgres"), notes_of(agent)) == ([FACT], "")
    vault.reviewer(None).decide("unlink", own, other)
    assert (agent.texts("postgres"), notes_of(agent)) == ([], "")


def test_a_repository_of_dotfiles_yields_to_a_marker_below_it(vault, tmp_path, monkeypatch):
    home = repository(tmp_path / "me", "https://example.org/me/dotfiles")
    monkeypatch.setenv("HOME", str(home))
    for name in ("a/.lockleaf", "a/src", "b/.aim", "downloads"):
        (home / name).mkdir(parents=True)
    vault.agent(project=home / "a" / "src").remember(FACT)
    assert [own_texts(vault, home / name) for name in ("a", "b", "downloads")] == [[FACT], [], []]
    assert find_checkout(home / "downloads").path == str(home)


def test_remotes_on_two_ports_are_two_projects(vault, tmp_path):
    a, b, c = (
        repository(tmp_path / name, f"ssh://git@example.org:{port}/team/api")
        for name, port in [("a", 2201), ("b", 2202), ("c", 2201)]
    )
    vault.agent(project=a).remember(FACT)
    assert (own_texts(vault, b), own_texts(vault, c)) == ([], [FACT])
    assert "on another port" in notes_of(vault.agent(project=b))


@pytest.mark.parametrize("first", ["old", "clone"])
def test_a_project_of_format_1_keeps_its_folder_and_learns_its_port(vault, tmp_path, first):
    old = repository(tmp_path / "old", "ssh://git@example.org/team/api")
    vault.agent(project=old).remember(FACT)
    # As format 1 stored it: the remote has no port, and the mark two parts.
    vault.sql("UPDATE checkouts SET format = 1, mark = ?", find_checkout(old).mark.rpartition("-")[0])
    git(old, "remote", "set-url", "origin", "ssh://git@example.org:2201/team/api")
    assert own_texts(vault, repository(tmp_path / "other", "ssh://git@example.org:2202/team/api")) == []
    repository(tmp_path / "clone", "ssh://git@example.org:2201/team/api")
    assert [own_texts(vault, tmp_path / name) for name in (first, "old", "clone")] == [[FACT]] * 3


@pytest.mark.parametrize(("bare", "name"), [("cosmos.git", "cosmos.git"), ("cosmos/.bare", "cosmos")])
def test_a_bare_clone_is_the_project_of_its_worktrees(vault, tmp_path, bare, name):
    folder = clone(repository(tmp_path / "source"), tmp_path / bare, "--bare")
    git(folder, "remote", "remove", "origin")
    git(folder, "worktree", "add", "-b", "work", tmp_path / "cosmos" / "work")
    agent = vault.agent(project=tmp_path / "cosmos" / "work")
    agent.remember(FACT)
    assert agent.do("status")["project"] == "cosmos"
    assert own_texts(vault, folder) == own_texts(vault, folder / "refs") == [FACT]
    assert own_texts(vault, tmp_path / name) == [FACT]


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("remember", {"text": FACT}),
        ("remember", {"items": [{"text": FACT}]}),
        ("code.store", {"files": [{"path": "a.py"}]}),
        ("import", {"source": "notes.md", "entries": []}),
        ("context.set", {"namespace": "n", "key": "k", "value": 1}),
        ("edges.link", {"source": "a", "target": "b", "rel_type": "depends_on"}),
        ("entities.create", {"entities": [{"name": "a", "entityType": "t", "observations": []}]}),
    ],
)
def test_a_write_that_falls_to_the_global_store_says_so(vault, operation, arguments):
    said = "went to the global store"
    assert said in str(vault.agent(project=None).do(operation, **arguments))
    assert said not in str(vault.agent(project=None).do(operation, **arguments, location="global"))
    assert said not in str(vault.agent().do(operation, **arguments))
