"""The files that the vault knows, and all that it knows of one."""

from datetime import datetime
from typing import Literal, get_args

from vault.model.base import Model, Request
from vault.model.fields import Id, Name, NameOrBlank
from vault.model.triage import Status
from vault.model.vocabulary import Severity
from vault.operations.base import Operation
from vault.operations.retention import Paged

Group = Literal["memories", "rules", "sessions", "findings", "callers", "importers", "imports", "symbols"]
GROUPS: tuple[Group, ...] = get_args(Group)
Known = Literal["memories", "sessions", "findings", "code"]
KNOWN: tuple[Known, ...] = get_args(Known)


class FileRef(Model):
    path: str
    """From the project's root, if it lies inside."""
    project: str | None
    """The project's id."""
    place: str
    """The project's name, or `global`."""


class ListedFile(FileRef):
    known: list[Known] = []


class ListFiles(Paged):
    search: NameOrBlank = ""
    """Words that the path holds, or a path in any spelling."""
    having: Known | None = None


class Files(Model):
    files: list[ListedFile]
    next_cursor: str | None = None


class FilesOf(Request):
    node: Id


class FileRequest(Paged):
    path: Name
    project: Id | None = None
    group: Group | None = None
    """Pages through one group. Without it, the reply has the first `limit` entries of each."""


class FileEntry(Model):
    group: Group
    id: str
    """The node that it stands for."""
    text: str
    """For a sealed memory, its stub."""
    note: str = ""
    """What ties it to the file."""
    by: str = ""
    at: datetime | None = None
    sealed: bool = False
    severity: Severity | None = None
    status: Status | None = None
    line: str | None = None
    other: str | None = None
    """The path of the other file: the one that calls, imports or is imported."""


class FilePage(Model):
    file: FileRef
    folders: list[str]
    """Where the project lies on this machine."""
    counts: dict[Group, int]
    entries: list[FileEntry]
    next_cursor: str | None = None


LIST_FILES = Operation("files.list", ListFiles, Files, reviewer_only=True, stepwise=True)
FILES_OF = Operation("files.of", FilesOf, Files, reviewer_only=True, stepwise=True)
FILE_PAGE = Operation("files.page", FileRequest, FilePage, reviewer_only=True, only_reads=True)
