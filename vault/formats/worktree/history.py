"""What the commits before a head removed. Each commit is read once, so a new head costs only its own."""

from collections.abc import Callable
from functools import lru_cache

from vault.formats.worktree.git import Git

_AT_ONCE = 200

Reader = Callable[[Git, list[str]], dict[str, dict[str, str]]]
"""For some commits: the names that each removed, with what there is to say of each."""


@lru_cache(maxsize=16)
def removals(git: Git, head: str, read: Reader, most_commits: int) -> dict[str, str]:
    """For each name, what the newest commit that removed it says."""
    known, commits = _known(git, read), git.commits(head, most_commits)
    unread = [commit for commit in commits if commit not in known]
    for start in range(0, len(unread), _AT_ONCE):
        part = unread[start : start + _AT_ONCE]
        found = read(git, part)
        known.update({commit: found.get(commit, {}) for commit in part})
    return {name: said for commit in reversed(commits) for name, said in known[commit].items()}


@lru_cache(maxsize=16)
def _known(_git: Git, _read: Reader) -> dict[str, dict[str, str]]:
    return {}
