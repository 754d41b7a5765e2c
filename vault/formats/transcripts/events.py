"""What every client's reader makes of its lines. Nothing here is masked yet."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

Line = dict[str, Any]
MISSHAPEN = (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError)
"""What a reader raises at a line that it does not know."""


@dataclass(frozen=True)
class Said:
    key: str
    speaker: Literal["person", "agent"]
    text: str


@dataclass(frozen=True)
class Called:
    key: str
    tool: str
    """An MCP server's tool is `mcp_`, the server's name and its own."""
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class Answered:
    key: str
    output: str
    failed: bool = False
    exit_code: int | None = None


@dataclass(frozen=True)
class Injected:
    text: str


Event = Said | Called | Answered | Injected


class Thread(NamedTuple):
    """A session, or one of its subagents."""

    id: str
    parent: str | None = None


class Reader(ABC):
    """Takes the lines of one thread, in order."""

    def __init__(self, file: Path) -> None:
        self.folder: str | None = None
        self.branch: str | None = None
        self.title: str | None = None
        self.forked_from: str | None = None
        self.withdrawn: set[str] = set()
        """Keys of the turns that were rewound, or that a fork copied from its parent."""
        self.started: set[str] = set()
        """The subagents that it names, where a client deletes rewound turns but not their subagents."""
        self.needs_starter = False
        """It stands only while another thread names it."""

    @staticmethod
    @abstractmethod
    def folders(home: Path, environment: Mapping[str, str]) -> list[Path]:
        """Where the client keeps its transcripts."""

    @staticmethod
    @abstractmethod
    def thread(line: Line, file: Path) -> Thread | None:
        """Whose file this is, if the line is this client's and says so."""

    @abstractmethod
    def read(self, line: Line) -> Iterator[Event]: ...

    def spilled(self, output: str) -> list[Path]:
        """The files in which the client kept the whole of an output that it cut short."""
        return []


def text_of(content: Any) -> str:
    """Of a string, or of a list of parts of which some are text."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        return "" if content.get("thought") else text_of(content.get("text"))
    return content if isinstance(content, str) else ""


def framed(text: str, tags: str) -> tuple[str, list[str]]:
    """The text without the elements that have one of these tags, and what stood in them."""
    opening = re.compile(f"<({tags})>")
    kept, inside, position = [], [], 0
    unclosed = set()
    for found in opening.finditer(text):
        if found.start() < position or found[1] in unclosed:
            continue
        if (end := text.find(f"</{found[1]}>", found.end())) < 0:
            unclosed.add(found[1])
            continue
        kept.append(text[position : found.start()])
        inside.append(text[found.end() : end])
        position = end + len(found[0]) + 1
    return "".join([*kept, text[position:]]).strip(), inside


def exit_code_in(pattern: str, text: str) -> int | None:
    found = re.search(pattern + r" (-?\d{1,9})$", text, re.MULTILINE)
    return int(found[1]) if found else None
