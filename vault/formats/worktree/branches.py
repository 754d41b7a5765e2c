"""Whether the work of a branch has reached a head: by a merge, a rebase or a squash."""

from functools import lru_cache

from vault.formats.worktree.git import PATCH, Git

_MOST_COMMITS = 1000
_MOST_FILES = 200
_SHARE_OF_LINES = 0.9
"""Of a branch's changed lines, so many must have arrived. Settling a conflict alters the rest."""


@lru_cache(maxsize=256)
def is_unmerged(git: Git, head: str, name: str, then: str | None, tip: str | None) -> bool:
    """`then` is where the branch stood when a memory was written, and `tip` where it is, unless deleted."""
    last = tip or (then and git.commit(then))
    if not last:
        return False
    moves = _moves(git, name) if tip else []
    # To git, a branch with no commit of its own is merged already. Its work is still to come.
    if len(moves) == 1 and moves[0][1].startswith("branch: Created") and not moves[0][1].endswith(f"/{name}"):
        return True
    # A branch may go on after a merge, so the first commit since the memory counts as well as the last.
    commits = [commit for commit, _ in moves]
    since = moves[commits.index(then) + 1 :] if then in commits else []
    following = next((commit for commit, why in since if why.startswith("commit")), None)
    if _base(git, last, head) == last or (following and _base(git, following, head) == following):
        return False
    return not _was_copied(git, last, head)


def _moves(git: Git, name: str) -> list[tuple[str, str]]:
    """A local branch's reflog, oldest first: each commit, and why the branch moved there."""
    if not git.commit(ref := f"refs/heads/{name}"):
        return []
    log = git("log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", ref, "--")
    return [(commit, why) for commit, _, why in (line.partition(" ") for line in log.splitlines()[::-1])]


def _base(git: Git, commit: str, head: str) -> str:
    return git("merge-base", commit, head).strip()


def _was_copied(git: Git, tip: str, head: str) -> bool:
    if not (base := _base(git, tip, head)):
        return False
    files = git.fields("diff-tree", "-r", "--name-only", base, tip)[:_MOST_FILES]
    if not files:
        return False
    paths = ["--", *(f":(literal){file}" for file in files)]
    own = _changed_lines(git(*PATCH, base, tip, *paths))
    arrived = _changed_lines(
        git(*PATCH, "--stdin", *paths, given=git.commits(f"{base}..{head}", _MOST_COMMITS))
    )
    return len(own & arrived) >= _SHARE_OF_LINES * len(own)


def _changed_lines(patches: str) -> set[tuple[str, str]]:
    """Each with its file. The file itself counts as one, since a binary or empty one has no lines."""
    changed, file = set(), ""
    for line in patches.split("\n"):
        if line.startswith("diff --git "):
            file = line
        if line.startswith(("diff --git ", "+", "-")) and not line.startswith(("+++ ", "--- ")):
            changed.add((file, line))
    return changed
