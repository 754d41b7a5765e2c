import shutil
import subprocess
from pathlib import Path

import pytest

from vault.checkout import find_checkout, normal_remote
from vault.errors import Invalid, NotFound

FACT = "The shop runs on Postgres"


def git(folder, *arguments):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.org"]
    subprocess.run(["git", *identity, "-C", folder, *arguments], check=True, capture_output=True)


def repository(folder, remote=None):
    folder.mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "first")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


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
