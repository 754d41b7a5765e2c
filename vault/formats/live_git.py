"""The branch, head and refs of the worktree that a client runs in, from git's own files."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from vault.formats.checkout import common_git_folder, own_git_folder, read_git_file
from vault.model.claims import LONGEST_REF, MOST_REFS

_SHA = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_PACKED = re.compile(r"^([0-9a-f]{40}|[0-9a-f]{64}) refs/(?:heads|remotes)/(\S+)", re.MULTILINE)
_BRANCH = "ref: refs/heads/"
_REFTABLE_HEAD = f"{_BRANCH}.invalid"
_TRUNKS = {"main", "master", "develop", "trunk"}


def live_git(folder: Path | None) -> dict[str, Any] | None:
    """The fields of a `LiveGit`; None outside a repository, or if its refs can't be read as files."""
    with suppress(OSError):
        for candidate in [folder.resolve(), *folder.resolve().parents] if folder else []:
            if common := common_git_folder(candidate):
                return _state(read_git_file(own_git_folder(candidate) / "HEAD").strip(), _refs(common))
    return None


def working_branch(top: Path) -> dict[str, Any] | None:
    """The fields of the `Branch` that a worktree is on; None on a trunk or a detached head."""
    head = read_git_file(own_git_folder(top) / "HEAD").strip()
    if not head.startswith(_BRANCH) or (name := head.removeprefix(_BRANCH)) in _TRUNKS:
        return None
    default = read_git_file((common_git_folder(top) or top) / "refs/remotes/origin/HEAD").strip()
    live = None if default == f"ref: refs/remotes/origin/{name}" else live_git(top)
    return live and {"name": live["branch"], "commit": live["head"]}


def _state(head: str, refs: dict[str, str]) -> dict[str, Any] | None:
    if head == _REFTABLE_HEAD:
        return None
    branch = head.removeprefix(_BRANCH) if head.startswith(_BRANCH) else None
    sha = refs.get(branch) if branch else head if _SHA.fullmatch(head) else None
    names = (name for name in refs if name.isprintable() and len(name) <= LONGEST_REF)
    likeliest = sorted(names, key=lambda name: name != branch and name.rpartition("/")[2] not in _TRUNKS)
    return {
        "branch": branch and branch.encode(errors="replace").decode()[:LONGEST_REF],
        "head": sha,
        "refs": {name: refs[name] for name in islice(likeliest, MOST_REFS)},
    }


def _refs(common: Path) -> dict[str, str]:
    """A loose ref is newer than a packed one."""
    refs = {name: sha for sha, name in _PACKED.findall(read_git_file(common / "packed-refs"))}
    for root in (common / "refs" / "remotes", common / "refs" / "heads"):
        for path in root.rglob("*"):
            if path.suffix != ".lock" and _SHA.fullmatch(sha := read_git_file(path).strip()):
                refs[path.relative_to(root).as_posix()] = sha
    return refs
