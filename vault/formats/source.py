"""A file to import. It is only ever read; its content, and then its name, decide its format."""

import io
import json
import re
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from vault.crypto.header import Header
from vault.crypto.keys import Keyring
from vault.errors import Invalid, Limit, NotFound
from vault.formats import env_file, folders, graph_lines, notebook, own_export
from vault.formats.archive_file import ArchiveFile
from vault.formats.checkout import find_checkout
from vault.formats.entries import StoreEntries
from vault.formats.markdown_notes import Document
from vault.model.caller import Checkout

_READABLE = "give a memory server's JSON Lines, Markdown, a .env file, an export of Lockleaf's, or a folder"
_HEAD = 4096
_MEBIBYTES = {"env": 1, "markdown": 4, "export": 512}
_ARCHIVE = b'{"format":"lockleaf-archive"'
_JSON_EXPORT = re.compile(r'\{\s*"graph_id"')
_MARKDOWN = re.compile(r"---\n|#{1,6} |[-*] ")


class Source:
    def __init__(
        self, path: Path, unwrap: Callable[[Header], Keyring], project: Checkout | None = None
    ) -> None:
        """Refuses a file that holds nothing to import. `unwrap` gets an archive's keys."""
        self.path = path
        self.size = self.bytes_read = 0
        self.is_encrypted = self.is_env = False
        self.warnings: list[str] = []
        self.aliases: dict[str, str] = {}
        """The names that wiki links may use for it."""
        self.place: str | None = None
        """Of a file whose facts follow it: its name, on which all copies of the project agree."""
        self._project = project
        self._parts = self._reader(unwrap)
        self.id = path.resolve().as_uri()

    def parts(self, aliases: Mapping[str, str]) -> Iterator[StoreEntries]:
        yield from self._parts(aliases)

    def _reader(
        self, unwrap: Callable[[Header], Keyring]
    ) -> Callable[[Mapping[str, str]], Iterator[StoreEntries]]:
        with self._opened() as data:
            self.is_encrypted = data.read(len(_ARCHIVE)) == _ARCHIVE
        if self.is_encrypted:
            archive = ArchiveFile(self.path)
            keyring = unwrap(archive.header)
            export: own_export.Export | None = own_export.from_archive(archive.open(keyring), keyring)
        else:
            with self._opened() as data, _as_text(data) as text:
                head = text.read(_HEAD).lstrip().lstrip("\ufeff")
            export = self._export(head)
        if export:
            self.warnings = export.warnings
            return lambda _: export.parts()
        part = self._part(head)
        return lambda aliases: iter([part(aliases)])

    def _export(self, head: str) -> own_export.Export | None:
        try:
            if head.startswith(notebook.OPENING):
                return own_export.from_markdown(self._text("export"), self.path.stem)
            if head.startswith(("<?xml", "<graphml")) and "<graphml" in head:
                return own_export.from_graphml(self._text("export"))
            if head.startswith("digraph "):
                raise Invalid("is a drawing, which holds too little to import; export as json instead")
            is_json = head.startswith("{") and not folders.is_markdown(self.path)
            is_lines = is_json and (
                graph_lines.recognises(self._lines()) or graph_lines.misfit(self._lines())
            )
            if _JSON_EXPORT.match(head) or (is_json and not is_lines):
                return own_export.from_json(self._text("export"))
        except Invalid as error:
            raise Invalid(f"{self.path} {error.message.removeprefix(f'{self.path} ')}") from None
        return None

    def _part(self, head: str) -> Callable[[Mapping[str, str]], StoreEntries]:
        is_markdown = folders.is_markdown(self.path)
        is_env = env_file.has_env_name(self.path.name) and not is_markdown
        if not any(line.strip() for line in self._lines()):
            raise Invalid(f"{self.path} is empty; {_READABLE}")
        if (head.startswith("{") or not (is_markdown or is_env)) and graph_lines.recognises(self._lines()):
            context = graph_lines.context_of(self.path, self._lines())
            return lambda _: StoreEntries(graph_lines.read(self._lines()), context=context)
        name = self.path.name.encode(errors="replace").decode()
        if is_env or (not is_markdown and env_file.recognises(head)):
            self.is_env = True
            variables, self.warnings = env_file.read(self._text("env"), name, self._modified_at)
            return lambda _: StoreEntries(variables)
        if is_markdown or _MARKDOWN.match(head):
            self.place, is_ours = _place(self.path.resolve(), self._project)
            folder = folders.folder_governed_by(self.place) if is_ours else ""
            document = Document(self._text("markdown"), Path(name).stem, folder)
            self.aliases = document.aliases()
            return lambda aliases: StoreEntries(document.entries(aliases))
        if any("\0" in line for line in self._lines()):
            raise Invalid(f"{self.path} is binary, not text; {_READABLE}")
        if misfit := graph_lines.misfit(self._lines()):
            raise Invalid(f"{self.path} {misfit}")
        raise Invalid(f"{self.path} holds no line that is an entity or a relation; {_READABLE}")

    def _text(self, kind: str) -> str:
        if self.size > _MEBIBYTES[kind] * 2**20:
            raise Limit(f"{self.path} is over the limit of {_MEBIBYTES[kind]} MiB for its format; split it")
        text = "".join(self._lines()).lstrip("\ufeff")
        if "\0" in text:
            raise Invalid(f"{self.path} is binary, not text; {_READABLE}")
        return text

    def _lines(self) -> Iterator[str]:
        with self._opened() as data, _as_text(data) as text:
            for line in text:
                self.bytes_read = data.tell()
                yield line

    @contextmanager
    def _opened(self) -> Iterator[io.BufferedReader]:
        try:
            status = self.path.stat()
            self.size, self._modified_at = status.st_size, datetime.fromtimestamp(status.st_mtime, UTC)
            if not self.path.is_file():
                kind = _kind(status.st_mode)
                raise Invalid(f"{self.path} is not a regular file but {kind}, so it was skipped; {_READABLE}")
            with self.path.open("rb") as data:
                yield data
        except FileNotFoundError:
            raise NotFound(f"{self.path} does not exist; check the path") from None
        except OSError as error:
            raise Invalid(f"{self.path} can't be read ({error.strerror}); check it and try again") from None
        except UnicodeError:
            raise Invalid(f"{self.path} is binary or damaged text; {_READABLE}, in UTF-8") from None


def _place(file: Path, project: Checkout | None) -> tuple[str, bool]:
    """A name for the file, and whether that is its path within the project."""
    around = find_checkout(file.parent) or project
    top = Path(around.worktree or around.path) if around else None
    place, is_ours = file.as_posix(), False
    if around and top and file.is_relative_to(top):
        is_ours = bool(
            project and (around.path == project.path or (around.remote and around.remote == project.remote))
        )
        place = ("" if is_ours else f"/{around.remote or around.path}/") + file.relative_to(top).as_posix()
    elif file.is_relative_to(home := Path.home().resolve()):
        place = f"~/{file.relative_to(home).as_posix()}"
    return place.encode(errors="replace").decode(), is_ours


def _as_text(data: io.BufferedReader) -> io.TextIOWrapper:
    # A stray byte spoils only the field that it stands in, which is then reported.
    return io.TextIOWrapper(data, json.detect_encoding(data.peek(4)[:4]), errors="surrogateescape")


def _kind(mode: int) -> str:
    kinds = {stat.S_IFIFO: "a named pipe", stat.S_IFSOCK: "a socket", stat.S_IFDIR: "a folder"}
    return kinds.get(stat.S_IFMT(mode), "a device")
