"""What an import tells the user. It names places and kinds, never a value."""

import shlex
import subprocess
from collections.abc import Iterable
from pathlib import Path

from app.cli import streams
from vault.model.base import Model, omitted_if_empty
from vault.model.display import counted
from vault.operations.importing import Plaintext, Problem, Retired
from vault.text.passage import beginning


class FileProblem(Problem):
    file: str


class FilePlaintext(Plaintext):
    file: str


class FileRetired(Retired):
    file: str


class Report(Model):
    import_id: str | None = None
    imported: int = 0
    duplicates: int = 0
    sealed: int = 0
    sessions: int = 0
    statuses_kept: int = omitted_if_empty(0)
    still_reported: int = omitted_if_empty(0)
    """Of a SARIF report: results that had been triaged, and those of them that are marked fixed."""
    superseded: list[FileRetired] = []
    removed: list[FileRetired] = []
    problems: list[FileProblem] = []
    plaintext: list[FilePlaintext] = omitted_if_empty([])
    warnings: list[str] = omitted_if_empty([])

    def note_problems(self, path: Path, problems: Iterable[Problem]) -> None:
        for line, message in sorted({(problem.line, problem.message) for problem in problems}):
            self.problems.append(FileProblem(file=_name(path), line=line, message=message))

    def note_retired(self, path: Path, facts: Iterable[Retired]) -> None:
        for fact in facts:
            (self.superseded if fact.by else self.removed).append(FileRetired(file=_name(path), **dict(fact)))

    def note_plaintext(self, path: Path, found: Iterable[Plaintext], is_env: bool) -> None:
        places = sorted({(credential.line, credential.kind) for credential in found})
        self.plaintext += [FilePlaintext(file=_name(path), line=line, kind=kind) for line, kind in places]
        if (places or is_env) and _is_tracked(path):
            self.warn(path, "it is tracked by git, so its credentials are in the history too. Rotate them")

    def warn(self, path: Path, message: str) -> None:
        self.warnings.append(f"{_name(path)}: {message}")

    def tell(self) -> None:
        for problem in self.problems:
            streams.tell(f"{problem.file}:{problem.line}: {problem.message}")
        for found in self.plaintext:
            streams.tell(f"{found.file}:{found.line}: a credential in plain text ({found.kind})")
        if self.plaintext:
            streams.tell("warning: these credentials are still in plain text in the files; take them out.")
        for warning in self.warnings:
            streams.tell(f"warning: {warning}.")

    def describe(self, is_dry: bool, graph: str | None = None) -> str:
        verb = "Would import" if is_dry else "Imported"
        counts = [f"{self.imported} ({self.sealed} sealed)"] if self.imported or not self.sessions else []
        counts += [counted(self.sessions, "session")] if self.sessions else []
        summary = f"{verb} {' and '.join(counts)}; {self.duplicates} already known."
        lines = [f"{summary} {counted(len(self.problems), 'problem')}." if self.problems else summary]
        if self.statuses_kept:
            lines.append(f"Kept the status of {counted(self.statuses_kept, 'finding')}.")
        for what, facts in (("Superseded", self.superseded), ("Removed from recall", self.removed)):
            lines += [f"{what}: {fact.id}  {_own_words(fact.text)}" for fact in facts]
        if self.import_id and (self.imported or self.superseded or self.removed):
            lines.append(f"To take it back: lockleaf import --undo {self.import_id}")
        if graph and self.imported:
            lines.append(
                f"To triage them, open Findings in the app, or: lockleaf findings {shlex.quote(graph)}"
            )
        return "\n".join(lines)


def _name(path: Path) -> str:
    return str(path).encode(errors="surrogateescape").decode(errors="replace")


def _is_tracked(path: Path) -> bool:
    """False too where there is no git to ask."""
    path = path.resolve()
    # A repository's own configuration could name a program for the monitor.
    git = ["git", "-c", "core.fsmonitor=false", "--literal-pathspecs"]
    try:
        listed = subprocess.run(
            [*git, "ls-files", "--", path.name], cwd=path.parent, capture_output=True, timeout=10, check=False
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return bool(listed.stdout)


def _own_words(text: str) -> str:
    """From its last heading on, since the ones above are the same for many facts."""
    opening, colon, rest = " ".join(text.split()).partition(": ")
    return beginning((opening.rpartition(" > ")[2] if colon else opening) + colon + rest, 100)
