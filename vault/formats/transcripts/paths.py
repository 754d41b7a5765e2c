"""A session's files, as its project names them."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from vault.formats.checkout import checkout_claim


def from_the_top(paths: Iterable[str], folder: str | None) -> Iterator[str]:
    """Relative to the top of the worktree around the working folder, or else to that folder."""
    # A folder that is gone may have been a worktree inside another, so what lies around it says nothing.
    is_here = folder is not None and posixpath.isabs(folder) and os.path.isdir(folder)  # noqa: PTH112 (never raises)
    claim = checkout_claim(Path(folder)) if folder and is_here else None
    for path in map(PurePosixPath, paths):
        name = path.relative_to(folder) if folder and path.is_relative_to(folder) else path
        if claim:
            top = claim["worktree"] or claim["path"]
            whole = PurePosixPath(posixpath.normpath(PurePosixPath(top, claim["subfolder"] or "", name)))
            name = whole.relative_to(top) if whole.is_relative_to(top) else whole
        yield str(name)
