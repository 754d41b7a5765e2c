import os
import subprocess

from vault.formats.live_git import live_git


def git(folder, *arguments):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    env = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
    return subprocess.check_output(["git", *settings, *arguments], cwd=folder, env=env, text=True).strip()


def commit(folder):
    git(folder, "commit", "-q", "--allow-empty", "-m", str(folder))
    return git(folder, "rev-parse", "HEAD")


def repository_with_worktree(parent):
    main, linked = parent / "shop", parent / "shop-cart"
    git(parent, "init", "-q", "-b", "main", "shop")
    git(main, "update-ref", "refs/remotes/origin/main", commit(main))
    git(main, "worktree", "add", "-q", "-b", "feature/cart", str(linked))
    return main, linked


def test_a_linked_worktree_has_its_own_head_and_the_shared_refs(tmp_path):
    main, linked = repository_with_worktree(tmp_path)
    first = git(main, "rev-parse", "HEAD")
    git(main, "pack-refs", "--all")
    second = commit(linked)
    (linked / "src").mkdir()
    live = live_git(linked / "src")
    assert (live["branch"], live["head"]) == ("feature/cart", second)
    assert live["refs"] == {"main": first, "origin/main": first, "feature/cart": second}
    assert (live_git(main)["branch"], live_git(main)["head"]) == ("main", first)
    git(linked, "switch", "-q", "--detach")
    assert (live_git(linked)["branch"], live_git(linked)["head"]) == (None, second)


def test_no_repository_and_no_commit(tmp_path):
    assert live_git(tmp_path) is None
    git(tmp_path, "init", "-q", "-b", "main")
    assert (live_git(tmp_path)["branch"], live_git(tmp_path)["head"]) == ("main", None)
