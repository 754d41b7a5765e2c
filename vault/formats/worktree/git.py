"""Runs git in a worktree, such that the repository's configuration can start no program."""

import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_SECONDS = 30
_ENVIRONMENT = {
    # A partial clone would fetch missing objects, through a command that its configuration names.
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}
_SETTINGS = ("core.fsmonitor=false", "core.quotePath=false", "submodule.recurse=false", "grep.column=false")
PATCH = ("diff-tree", "-r", "-p", "-U0", "--no-ext-diff", "--no-textconv")


class GitFailed(Exception):
    """git is missing, refused or took too long. The message quotes nothing from the repository."""


@dataclass(frozen=True)
class Git:
    """Use only commands that compare no working file with the index: those run the repository's filters."""

    top: Path

    def __call__(self, *arguments: str, given: Iterable[str] = ()) -> str:
        """The output. Status 1 is git's "none found"."""
        settings = [part for setting in _SETTINGS for part in ("-c", setting)]
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        try:
            done = subprocess.run(
                ["git", "-C", self.top, "--work-tree=.", "--no-pager", *settings, *arguments],
                input=os.fsencode("".join(f"{line}\n" for line in given)),
                capture_output=True,
                env=inherited | _ENVIRONMENT,
                timeout=_SECONDS,
                check=False,
            )
        except OSError:
            raise GitFailed("git could not be started") from None
        except subprocess.TimeoutExpired:
            raise GitFailed(f"git {arguments[0]} took over {_SECONDS} s") from None
        if done.returncode not in (0, 1):
            raise GitFailed(f"git {arguments[0]} ended with status {done.returncode}")
        return os.fsdecode(done.stdout)

    def fields(self, command: str, *arguments: str, given: Iterable[str] = ()) -> list[str]:
        return self(command, "-z", *arguments, given=given).split("\0")[:-1]

    def commit(self, name: str) -> str | None:
        return self("rev-parse", "-q", "--verify", f"{name}^{{commit}}").strip() or None

    def commits(self, revisions: str, most: int) -> list[str]:
        """Newest first, without merges."""
        return self("rev-list", "--no-merges", "--topo-order", f"--max-count={most}", revisions, "--").split()

    def leads_outside(self, path: str) -> bool:
        return not Path(os.path.realpath(self.top / path)).is_relative_to(self.top)
