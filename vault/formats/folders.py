"""Which files of a folder are imported."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from vault.errors import Invalid
from vault.formats import env_file
from vault.formats.graph_lines import AIM_FOLDER
from vault.formats.source import MARKDOWN_SUFFIXES

_PASSED_OVER = {"node_modules", "__pycache__", "venv", "site-packages"}
_MEMORY_FILE = re.compile(r"memory(?:-.*)?\.jsonl|memory\.json", re.IGNORECASE)
_TEMPLATES = (".example", ".sample", ".template", ".dist")


def files_in(folder: Path) -> Iterator[Path]:
    """The files to import, with links, pipes and devices so named, for the caller to report."""
    for parent, folders, names in os.walk(folder, onerror=_refuse):
        folders[:] = sorted(name for name in folders if _is_entered(name))
        for path in (Path(parent, name) for name in sorted(names)):
            if _is_wanted(path) and not _is_empty(path):
                yield path


def _is_empty(path: Path) -> bool:
    return path.is_file() and not path.is_symlink() and path.stat().st_size <= 2


def _is_entered(name: str) -> bool:
    return name == AIM_FOLDER or not (name.startswith(".") or name in _PASSED_OVER)


def _is_wanted(path: Path) -> bool:
    suffix = path.suffix.lower()
    if env_file.has_env_name(path.name):
        return suffix not in _TEMPLATES
    is_aim = suffix == ".jsonl" and path.resolve().parent.name == AIM_FOLDER
    is_known = is_aim or suffix in MARKDOWN_SUFFIXES or bool(_MEMORY_FILE.fullmatch(path.name))
    return is_known and not path.name.startswith(".")


def _refuse(error: OSError) -> None:
    raise Invalid(f"{error.filename} can't be read ({error.strerror}); check it and try again")
