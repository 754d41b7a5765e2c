"""Which files of a folder are imported."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from vault.errors import Invalid
from vault.formats import env_file
from vault.formats.graph_lines import AIM_FOLDER

_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdc")
_RULE_FILES = (".cursorrules", ".windsurfrules", ".clinerules", ".roorules", ".goosehints", ".rules")
_INSTRUCTIONS = re.compile(r"(?:claude|agents?|gemini)(?:\.local|\.override)?\.md", re.IGNORECASE)
# What agents' own folders hold of instructions and memories, unlike settings, plugins and transcripts.
_AGENTS_FILES = {
    ".claude": r"(?!(?:plans|cache|projects)/).*|projects/[^/]+/memory/.*",
    ".cursor": r"rules/.*",
    ".serena": r"memories/.*",
    ".github": r"copilot-instructions\.md|instructions/.*",
    ".kiro": r"steering/.*",
    ".clinerules": r".*",
    **dict.fromkeys((".codex", ".gemini", ".junie", ".opencode"), r"[^/]+"),
    **dict.fromkeys(
        (".windsurf", ".roo", ".continue", ".amazonq", ".augment", ".agent", ".agents"), r"rules[^/]*/.*"
    ),
}
_PASSED_OVER = {"node_modules", "__pycache__", "venv", "site-packages"}
_MEMORY_FILE = re.compile(r"memory(?:-.*)?\.jsonl|memory\.json", re.IGNORECASE)
_TEMPLATES = (".example", ".sample", ".template", ".dist")


def files_in(folder: Path) -> Iterator[Path]:
    """The files to import, with links, pipes and devices so named, for the caller to report."""
    for parent, folders, names in os.walk(folder, onerror=_refuse):
        folders[:] = sorted(name for name in folders if _is_entered(name))
        if Path(parent).name == ".claude":
            folders[:] = (name for name in folders if name not in ("worktrees", "plugins"))
        for path in (Path(parent, name) for name in sorted(names)):
            if _is_wanted(path) and _is_for_agents(path, folder) and not _is_empty(path):
                yield path


def agents_files_in(project: Path) -> Iterator[Path]:
    """Of the files to import, those written for or by agents: no docs, prompts, skills or `.env` files."""
    for parent, folders, names in os.walk(project):
        folders[:] = sorted(
            name for name in folders if _is_entered(name) and not os.path.lexists(Path(parent, name, ".git"))
        )
        if Path(parent).name == ".claude":
            folders[:] = (name for name in folders if name == "rules")
        for path in (Path(parent, name) for name in sorted(names)):
            is_named = _INSTRUCTIONS.fullmatch(path.name) or path.name.lower() in _RULE_FILES
            is_theirs = is_named or path.name == "memory.jsonl" or own_folder_of(path, project)
            if is_theirs and _is_wanted(path) and _is_for_agents(path, project):
                is_plain = os.path.isfile(path) and not path.is_symlink()  # noqa: PTH113 (never raises)
                if is_plain and not _is_empty(path) and not env_file.has_env_name(path.name):
                    yield path


def own_folder_of(file: Path, project: Path) -> Path | None:
    """The agent's own folder that a file of the project lies in, such as `.cursor`."""
    within = reversed(file.relative_to(project).parents)
    return next((project / each for each in within if each.name in (AIM_FOLDER, *_AGENTS_FILES)), None)


def is_markdown(path: Path) -> bool:
    return path.suffix.lower() in _MARKDOWN_SUFFIXES or path.name.lower() in _RULE_FILES


def folder_governed_by(place: str) -> str:
    """The subfolder that a file at this place in a project gives instructions for, if it does."""
    *folders, name = place.split("/")
    own = next((number for number, folder in enumerate(folders) if folder in _AGENTS_FILES), None)
    if own is None and not (_INSTRUCTIONS.fullmatch(name) or name in _RULE_FILES):
        return ""
    return "".join(f"{folder}/" for folder in folders[:own])


def _is_for_agents(path: Path, named: Path) -> bool:
    """False for the rest of what lies in an agent's folder, unless a folder within that was named."""
    *folders, name = (named.resolve().name, *path.relative_to(named).parts)
    for number, folder in enumerate(folders):
        if wanted := _AGENTS_FILES.get(folder):
            return is_markdown(path) and bool(re.fullmatch(wanted, "/".join([*folders[number + 1 :], name])))
    return True


def _is_empty(path: Path) -> bool:
    return path.is_file() and not path.is_symlink() and path.stat().st_size <= 2


def _is_entered(name: str) -> bool:
    return name in (AIM_FOLDER, *_AGENTS_FILES) or not (name.startswith(".") or name in _PASSED_OVER)


def _is_wanted(path: Path) -> bool:
    suffix = path.suffix.lower()
    if env_file.has_env_name(path.name):
        return suffix not in _TEMPLATES
    is_aim = suffix == ".jsonl" and path.resolve().parent.name == AIM_FOLDER
    is_known = is_aim or is_markdown(path) or bool(_MEMORY_FILE.fullmatch(path.name))
    return is_known and (not path.name.startswith(".") or path.name.lower() in _RULE_FILES)


def _refuse(error: OSError) -> None:
    raise Invalid(f"{error.filename} can't be read ({error.strerror}); check it and try again")
