"""Gives the demo a home folder of its own, so that nothing in it can find the person's coding clients."""

import os
import site
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vault.indexes.embedding import model_files

_LEAD_TO_CLIENTS = (
    *("CLAUDE", "CODEX", "CURSOR", "GEMINI", "OPENCODE", "VSCODE_PORTABLE", "WSL_", "GIT_"),
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"),
)


@contextmanager
def own_home(folder: Path) -> Iterator[None]:
    """For this process, and so for its keeper and commands. The search model and Python's packages stay."""
    folder.mkdir()
    before = dict(os.environ)
    kept = {"HF_HUB_CACHE": str(model_files.cache()), "PYTHONUSERBASE": site.getuserbase()}
    for name in [name for name in before if name.startswith(_LEAD_TO_CLIENTS)]:
        del os.environ[name]
    os.environ.update(kept, HOME=str(folder))
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
