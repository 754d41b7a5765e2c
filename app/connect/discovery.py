"""What a person's agents have left on this machine: rule files, memories and transcripts. It only reads."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from app.connect import places
from app.connect.capture import client_folders
from vault.formats.folders import agents_files_in, is_markdown, own_folder_of
from vault.formats.graph_lines import AIM_FOLDER
from vault.formats.transcripts import sessions_in
from vault.formats.transcripts.client_files import files_of


@dataclass(frozen=True)
class RuleFiles:
    """One file, or the files of one folder, that are imported together."""

    path: Path
    files: list[Path]
    project: Path | None
    """None for those that hold in every project."""


def rule_files(project: Path | None) -> list[RuleFiles]:
    """The project's, and then the person's own."""
    # A repository of dotfiles is no project to search: its rule files are the person's own.
    if project is None or Path.home().resolve().is_relative_to(project):
        return _existing(_personal(), None)
    groups: dict[Path, list[Path]] = {}
    for file in agents_files_in(project):
        groups.setdefault(own_folder_of(file, project) or file, []).append(file)
    found = [
        RuleFiles(files[0] if len(files) == 1 else path, files, project) for path, files in groups.items()
    ]
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(project))
    notes = _existing([places.claude_code() / "projects" / slug / "memory"], project)
    return [*found, *notes, *_existing(_personal(), None)]


def count_sessions(client: str) -> int:
    """Of those that capture would read. It reports the files that can't be read, once it is on."""
    folders = [Path(os.path.realpath(folder)) for folder in client_folders([client])[client]]
    return len(sessions_in(files_of(client, folders), lambda _file, _why: None))


def _personal() -> list[Path]:
    return [
        places.claude_code() / "CLAUDE.md",
        places.claude_code() / "rules",
        places.codex() / "AGENTS.md",
        places.codex() / "AGENTS.override.md",
        places.gemini() / "GEMINI.md",
        places.opencode() / "AGENTS.md",
        places.cursor() / "rules",
        places.copilot() / "copilot-instructions.md",
        Path.home() / ".codeium/windsurf/memories/global_rules.md",
        Path.home() / AIM_FOLDER,
    ]


def _existing(paths: Iterable[Path], project: Path | None) -> list[RuleFiles]:
    """People link one file of rules into each client's folder; it is offered once."""
    found: list[RuleFiles] = []
    seen: set[str] = set()
    for path in paths:
        within = sorted(Path(parent, name) for parent, _, names in os.walk(path) for name in names)
        files = [file for file in within or [path] if _has_text(file) and os.path.realpath(file) not in seen]
        seen.update(map(os.path.realpath, files))
        if files:
            found.append(RuleFiles(files[0] if len(files) == 1 else path, files, project))
    return found


def _has_text(file: Path) -> bool:
    is_known = is_markdown(file) or (file.suffix == ".jsonl" and file.parent.name == AIM_FOLDER)
    return is_known and os.path.isfile(file) and file.stat().st_size > 2  # noqa: PTH113 (never raises)
