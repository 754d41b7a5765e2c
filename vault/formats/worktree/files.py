"""Which named files a worktree has lost. A path that its history never had is not the repository's."""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from vault.formats.checkout import own_git_folder
from vault.formats.worktree.git import Git
from vault.formats.worktree.history import removals

_MOST_COMMITS = 5000
_MOST_RENAMES = 10
_FILES_OF_A_FOLDER = 5


class Paths:
    """Files and their folders, found by how their paths end."""

    def __init__(self, files: Iterable[str]) -> None:
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for path in files:
            while path and path not in (same := self._by_name[path.rpartition("/")[2]]):
                same.add(path)
                path = path.rpartition("/")[0]

    def ending(self, name: str) -> list[str]:
        same = self._by_name.get(name.rpartition("/")[2], ())
        return sorted(path for path in same if f"/{path}".endswith(f"/{name}"))


def lost_files(git: Git, head: str, names: Iterable[str]) -> dict[str, str]:
    """Why each lost one is stale, in words."""
    index = own_git_folder(git.top) / "index"
    stat = index.stat() if index.exists() else None
    state = stat and (stat.st_ino, stat.st_mtime_ns, stat.st_size)
    tracked, sparse = _tracked(git, head, state)
    suspects = {}
    for name in names:
        path = name.removeprefix(f"{git.top}/").rstrip("/")
        if not path or path.startswith("/") or sparse.ending(path):
            continue
        known = tracked.ending(path)
        if not any(_is_there(git, each) for each in (path, *known)):
            former = known or _deleted(git, head).ending(path)
            # One word with a slash, as in "build/", is a folder of any project, unless it was at the top.
            if path in former or (former and ("/" in path or not name.endswith("/"))):
                suspects[name] = (path, [path] if path in former else former)
    if not suspects:
        return {}
    untracked = Paths(git.fields("ls-files", "--others", "--exclude-standard"))
    asked = [f"./{each}{end}" for _, former in suspects.values() for each in former for end in ("", "/")]
    ignored = git("check-ignore", "--no-index", "--stdin", given=asked).splitlines()
    lost = {}
    for name, (path, former) in suspects.items():
        is_output = any(f"./{each}{end}" in ignored for each in former for end in ("", "/"))
        if is_output or untracked.ending(path) or any(_is_there(git, each) for each in former):
            continue
        new = None
        if len(former) == 1:
            new = _new_path(git, head, state, former[0]) or _new_folder(git, head, state, former[0])
        lost[name] = f"{path} was renamed to {new}" if new else f"{path} is gone"
    return lost


def _is_there(git: Git, path: str) -> bool:
    """What lies behind a link to the outside is not looked at."""
    return git.leads_outside(path) or os.path.lexists(git.top / path)


@lru_cache(maxsize=8)
def _tracked(git: Git, head: str, _index: object) -> tuple[Paths, Paths]:
    """The files of the head and the index, and those that a sparse checkout leaves out."""
    entries = git.fields("ls-files", "-t")
    committed = git.fields("ls-tree", "-r", "--name-only", head)
    sparse = (entry[2:] for entry in entries if entry.startswith("S"))
    return Paths([*committed, *(entry[2:] for entry in entries)]), Paths(sparse)


@lru_cache(maxsize=8)
def _deleted(git: Git, head: str) -> Paths:
    return Paths(removals(git, head, _deletions, _MOST_COMMITS))


def _deletions(git: Git, commits: list[str]) -> dict[str, dict[str, str]]:
    """Each deleted path, with its commit."""
    listing = ("--stdin", "-r", "--no-renames", "--diff-filter=D", "--name-status")
    found: dict[str, dict[str, str]] = defaultdict(dict)
    fields, commit = iter(git.fields("diff-tree", *listing, given=commits)), ""
    for field in fields:
        if field == "D":
            found[commit][next(fields)] = commit
        else:
            commit = field
    return found


def _new_path(git: Git, head: str, index: object, path: str) -> str | None:
    """Follows renames, committed or staged, to a file that is there."""
    for _ in range(_MOST_RENAMES):
        new = _renames(git, _staged(head), index).get(path)
        if new is None and (commit := removals(git, head, _deletions, _MOST_COMMITS).get(path)):
            new = _renames(git, ("diff-tree", "-r", "--no-commit-id", commit), None).get(path)
        if new is None or _is_there(git, new):
            return new
        path = new
    return None


def _new_folder(git: Git, head: str, index: object, folder: str) -> str | None:
    """Where a folder went, if its last few files all went there."""
    deleted = [*removals(git, head, _deletions, _MOST_COMMITS), *_renames(git, _staged(head), index)]
    places = set()
    for file in [file for file in deleted if file.startswith(f"{folder}/")][-_FILES_OF_A_FOLDER:]:
        new, rest = _new_path(git, head, index, file) or "", file.removeprefix(folder)
        places.add(new.removesuffix(rest) if new.endswith(rest) else None)
    return places.pop() if len(places) == 1 else None


def _staged(head: str) -> tuple[str, ...]:
    return ("diff-index", "--cached", head)


@lru_cache(maxsize=256)
def _renames(git: Git, comparison: tuple[str, ...], _index: object) -> dict[str, str]:
    fields = git.fields(comparison[0], "-M", "--diff-filter=R", "--name-status", *comparison[1:], "--")
    return dict(zip(fields[1::3], fields[2::3], strict=True))
