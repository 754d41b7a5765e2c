"""The files that capture may open: those that really lie in a folder that the reviewer named."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from vault.formats.transcripts.finding import files_in

# Beside its database, OpenCode keeps its keys and copies of the work trees.
_ONLY_DATABASES = "opencode"


def has_subfolders(client: str) -> bool:
    return client != _ONLY_DATABASES


def files_of(client: str, folders: Sequence[Path], paths: Iterable[Path] | None = None) -> Iterator[Path]:
    """The client's files at or below `paths`, or else all of them."""
    if not has_subfolders(client):
        candidates = (file for folder in folders for file in folder.glob("*.db"))
    else:
        starts = folders if paths is None else paths
        candidates = (file for path in starts if is_inside(path, folders) for file in files_in(path))
    return (file for file in candidates if is_inside(file, folders))


def is_inside(path: Path, folders: Sequence[Path]) -> bool:
    """`folders` had their own links resolved when they were named."""
    real = os.path.realpath(path) + os.sep
    return real.startswith(tuple(f"{folder}{os.sep}" for folder in folders))
