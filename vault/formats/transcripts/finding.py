"""Which sessions lie in a file or folder. A file's content, not its name, says whose it is."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from vault.errors import Unavailable
from vault.formats.transcripts.claude_code import ClaudeCode
from vault.formats.transcripts.codex import Codex
from vault.formats.transcripts.events import MISSHAPEN, Line, Reader, Thread
from vault.formats.transcripts.gemini_cli import GeminiCli
from vault.formats.transcripts.lines import opened, parsed, stamp_of
from vault.formats.transcripts.opencode import OpenCode, threads_in

READERS: dict[str, type[Reader]] = {
    "claude-code": ClaudeCode,
    "codex": Codex,
    "gemini-cli": GeminiCli,
    "opencode": OpenCode,
}
CLIENTS = tuple(READERS)
_SUFFIXES = (".jsonl", ".jsonl.zst", ".json", ".db")
# The last three are the clients' copies of the work tree and of long tool output.
_PASSED_OVER = (".git", "node_modules", ".venv", "snapshot", "tool-output", "tool-results")
_FIRST_LINES = 200
_LONGEST_DOCUMENT = 64 << 20


class Part(NamedTuple):
    """Where one thread lies."""

    client: str
    thread: Thread
    file: Path
    layout: Literal["lines", "document", "database"]


@dataclass(frozen=True)
class Transcript:
    """One session's own threads, and then its subagents'."""

    client: str
    source_id: str
    parts: tuple[Part, ...]
    stamp: str
    """Changes when any of it does."""

    @property
    def files(self) -> list[Path]:
        return list(dict.fromkeys(part.file for part in self.parts))


def folders(environment: Mapping[str, str]) -> dict[str, list[Path]]:
    """Where each client keeps its transcripts, whether or not it has made the folder yet."""
    home = Path(environment.get("HOME") or Path.home())
    return {client: reader.folders(home, environment) for client, reader in READERS.items()}


def client_of(file: Path) -> str | None:
    """Whose transcript the file is, if it is one."""
    return next((part.client for part in _parts(file)), None)


def find(*paths: Path, unreadable: Callable[[Path, str], None] | None = None) -> list[Transcript]:
    """The sessions in these files and folders."""
    return sessions_in((file for path in paths for file in files_in(path)), unreadable)


def sessions_in(files: Iterable[Path], unreadable: Callable[[Path, str], None] | None) -> list[Transcript]:
    """It opens no file but these, and none again that has not changed.

    `unreadable` is told of each file that can't be read, and why. Without it, such a file is an error.
    """
    stamps: dict[Part, str] = {}
    for file in files:
        try:
            stamps |= _parts(file)
        except FileNotFoundError:
            continue
        except (OSError, Unavailable) as error:
            why = (
                f"cannot read {file} ({error.strerror}); check its permissions"
                if isinstance(error, OSError)
                else error.message
            )
            if unreadable is None:
                raise Unavailable(why) from None
            unreadable(file, why)
    parents = {(part.client, part.thread.id): part.thread.parent for part in stamps}
    sessions: dict[tuple[str, str], list[Part]] = defaultdict(list)
    for part in sorted(stamps, key=lambda part: (part.thread.parent is not None, part.file, part.thread.id)):
        line = [part.thread.id]
        while (parent := parents.get((part.client, line[-1]))) and parent not in line:
            line.append(parent)
        sessions[part.client, line[-1]].append(part)
    return [
        Transcript(*session, tuple(parts), _digest([(str(part.file), stamps[part]) for part in parts]))
        for session, parts in sessions.items()
    ]


def _digest(stamps: object) -> str:
    return hashlib.sha256(ascii(stamps).encode()).hexdigest()[:16]


def files_in(path: Path) -> Iterator[Path]:
    """With the folders that are shut, which `sessions_in` reports as it does any file that can't be read."""
    if not os.path.isdir(path):  # noqa: PTH112 (never raises)
        yield path
        if path.suffix == ".jsonl":
            yield from files_in(path.with_suffix("") / "subagents")
    elif is_shut(path):
        yield path
        return
    for folder, inner, names in os.walk(path):
        shut = [name for name in inner if name not in _PASSED_OVER and is_shut(Path(folder, name))]
        inner[:] = [name for name in inner if name not in (*_PASSED_OVER, *shut)]
        yield from (Path(folder, name) for name in names if name.lower().endswith(_SUFFIXES))
        yield from (Path(folder, name) for name in shut)


def is_shut(folder: Path) -> bool:
    return os.path.isdir(folder) and not os.access(folder, os.R_OK | os.X_OK)  # noqa: PTH112


def _parts(file: Path) -> dict[Part, str]:
    if is_shut(file):
        raise Unavailable(f"cannot list {file}; check its permissions")
    if not file.is_file():
        return {}
    stamp = repr(stamp_of(file))
    if file.suffix == ".db":
        with suppress(FileNotFoundError):
            stamp += repr(stamp_of(Path(f"{file}-wal")))
        return _in_database(file, stamp)
    return dict.fromkeys(_in_text(file, stamp), stamp)


@lru_cache(maxsize=8)
def _in_database(file: Path, _stamp: str) -> dict[Part, str]:
    with file.open("rb") as stream:
        if stream.read(15) != b"SQLite format 3":
            return {}
    return {Part("opencode", thread, file, "database"): stamp for thread, stamp in threads_in(file).items()}


@lru_cache(maxsize=1 << 15)
def _in_text(file: Path, _stamp: str) -> tuple[Part, ...]:
    with opened(file) as stream:
        start = stream.read(1024)
    if b"{" not in start:
        return ()
    is_known = b'"sessionId"' in start or b'"info"' in start
    if file.suffix.lower() == ".json" and is_known and file.stat().st_size <= _LONGEST_DOCUMENT:
        document = parsed(file.read_bytes()) or {}
        if "messages" in document:
            return tuple(Part(*owner, file, "document") for owner in _owner(document, file))
    with opened(file) as stream:
        for data in islice(iter(lambda: stream.readline(_LONGEST_DOCUMENT), b""), _FIRST_LINES):
            if b'"session' in data:
                for owner in _owner(parsed(data) or {}, file):
                    return (Part(*owner, file, "lines"),)
    return ()


def _owner(line: Line, file: Path) -> list[tuple[str, Thread]]:
    for client, reader in READERS.items():
        with suppress(*MISSHAPEN):
            thread = reader.thread(line, file)
            if thread and thread.id and (thread.id + (thread.parent or "")).isprintable():
                return [(client, Thread(thread.id, thread.parent or None))]
    return []
