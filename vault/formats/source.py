"""A file to import: it is only ever read, as a stream, and its content decides its format."""

import io
import json
from collections.abc import Iterator
from pathlib import Path

from vault.errors import Invalid, NotFound
from vault.formats import graph_lines
from vault.operations.importing import Entry, Problem

_READABLE = "give a JSON Lines file of server-memory or mcp-knowledge-graph"


class Source:
    def __init__(self, path: Path) -> None:
        """Refuses a file that holds nothing to import."""
        self.path = path
        self.size = 0
        self.bytes_read = 0
        if not graph_lines.recognises(self._lines()):
            raise Invalid(f"{path} {self._what_it_is()}; {_READABLE}")
        self.context = graph_lines.context_of(path.name, self._lines())
        self.id = path.resolve().as_uri()

    def entries(self) -> Iterator[Entry | Problem]:
        return graph_lines.read(self._lines())

    def _what_it_is(self) -> str:
        first = next((line for line in self._lines() if line.strip()), None)
        if first is None:
            return "is empty"
        if any("\0" in line for line in self._lines()):
            return "is binary, not text"
        return "holds no line that is an entity or a relation"

    def _lines(self) -> Iterator[str]:
        try:
            self.size = self.path.stat().st_size
            if not self.path.is_file():
                kind = "a folder" if self.path.is_dir() else "not a regular file"
                raise Invalid(f"{self.path} is {kind}; {_READABLE}")
            with self.path.open("rb") as data:
                encoding = json.detect_encoding(data.read(4))
                data.seek(0)
                # A stray byte spoils only the field that it stands in, which is then reported.
                with io.TextIOWrapper(data, encoding, errors="surrogateescape") as text:
                    for line in text:
                        self.bytes_read = data.tell()
                        yield line
        except FileNotFoundError:
            raise NotFound(f"{self.path} does not exist; check the path") from None
        except OSError as error:
            raise Invalid(f"{self.path} can't be read ({error.strerror}); check it and try again") from None
        except UnicodeError:
            raise Invalid(f"{self.path} is binary or damaged text; {_READABLE}, in UTF-8") from None
