"""OpenCode: rows of its database, or what `opencode export` prints. Either becomes a line for each part."""

import json
import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from vault.errors import Unavailable
from vault.formats.transcripts.events import Answered, Called, Event, Injected, Line, Reader, Said, Thread

_BOOKKEEPING = (
    "agent", "compaction", "file", "patch", "reasoning", "retry", "snapshot", "step-finish", "step-start",
    "subtask",
)  # fmt: skip
_OWN_TOOLS_WITH_UNDERSCORE = ("apply_patch", "plan_enter", "plan_exit")
_QUOTED = re.compile(r'"((?:\\"|[^"])*+)"\s*')
_FORK = re.compile(r"\(fork #\d+\)$")


class OpenCode(Reader):
    def __init__(self, file: Path) -> None:
        super().__init__(file)
        self._copied_until = 0
        self._reverted_from: tuple[str, str] | None = None
        self._messages: dict[str, tuple[str, int]] = {}
        """Of each part, its message's id and time."""

    @staticmethod
    def folders(home: Path, environment: Mapping[str, str]) -> list[Path]:
        return [Path(environment.get("XDG_DATA_HOME") or home / ".local" / "share") / "opencode"]

    @staticmethod
    def thread(line: Line, file: Path) -> Thread | None:
        if not {"info", "messages"} <= line.keys():
            return None
        return Thread(line["info"]["id"], line["info"].get("parentID"))

    @staticmethod
    def lines_of(document: Line) -> Iterator[Line]:
        yield {"session": document["info"]}
        for message in document["messages"]:
            yield from (_line(message["info"], part) for part in message["parts"])

    def read(self, line: Line) -> Iterator[Event]:
        if session := line.get("session"):
            self.folder, revert = session["directory"], session.get("revert")
            self._copied_until = session["time"]["created"] if _FORK.search(session["title"]) else 0
            self.needs_starter = session["title"].endswith(" subagent)")
            self._reverted_from = (revert["messageID"], revert.get("partID") or "") if revert else None
            self.withdrawn = set(filter(self._is_withdrawn, self._messages))
            return
        message, part = line["message"], line["part"]
        key = part["id"]
        self._messages[key] = (message["id"], line["timestamp"])
        if self._is_withdrawn(key):
            self.withdrawn.add(key)
        if part["type"] == "text":
            if part.get("synthetic") or part.get("ignored") or message.get("summary") is True:
                yield Injected(part["text"])
            elif message["role"] == "user":
                # `opencode run` puts quotes around its argument.
                quoted = _QUOTED.fullmatch(part["text"])
                yield Said(key, "person", quoted[1].replace('\\"', '"') if quoted else part["text"])
            else:
                yield Said(key, "agent", part["text"])
        elif part["type"] == "tool":
            tool, state = part["tool"], part["state"]
            metadata = state.get("metadata") or {}
            if tool == "task" and "sessionId" in metadata:
                self.started.add(metadata["sessionId"])
            is_served = "_" in tool and tool not in _OWN_TOOLS_WITH_UNDERSCORE
            yield Called(key, "mcp_" * is_served + tool, state.get("input") or {})
            if state["status"] in ("completed", "error"):
                code = metadata.get("exit")
                output = state.get("output") or state.get("error") or ""
                yield Answered(key, output, bool(code) or state["status"] == "error", code)
        elif part["type"] not in _BOOKKEEPING:
            raise LookupError(part["type"])

    def _is_withdrawn(self, key: str) -> bool:
        message, time = self._messages[key]
        return time < self._copied_until or bool(
            self._reverted_from and (message, key) >= self._reverted_from
        )


class Rows:
    """One thread in the database. Rows change in place, so each is read again when its time has moved."""

    def __init__(self, thread: str) -> None:
        self._thread = thread
        self._read: dict[str, int] = {}

    def is_rewritten(self, file: Path) -> bool:
        with _opened(file) as database:
            return not self._read.keys() <= self._parts(database).keys()

    def new(self, file: Path) -> Iterator[tuple[int, Line | None]]:
        """With each part's row number."""
        with _opened(file) as database:
            for row in database.execute("SELECT * FROM session WHERE id = ?", [self._thread]).fetchall():
                session = dict(row)
                revert = _object(session.get("revert") or "{}")
                yield 0, {"session": session | {"time": {"created": row["time_created"]}, "revert": revert}}
            for key, updated in self._parts(database).items():
                if self._read.get(key) == updated:
                    continue
                number, message_id, created, *data = database.execute(
                    "SELECT part.rowid, message.id, message.time_created, message.data, part.data "
                    "FROM part LEFT JOIN message ON message.id = message_id WHERE part.id = ?",
                    [key],
                ).fetchone()
                message, part = map(_object, data)
                self._read[key] = updated
                known = {"id": message_id, "time": {"created": created}}
                yield number, message and part and _line(message | known, part | {"id": key})

    def _parts(self, database: sqlite3.Connection) -> dict[str, int]:
        query = "SELECT id, time_updated FROM part WHERE session_id = ? ORDER BY message_id, id"
        return dict(map(tuple, database.execute(query, [self._thread])))


def threads_in(file: Path) -> dict[Thread, str]:
    """Each with a stamp that changes when it does. Another program's database has none."""
    with _opened(file) as database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        if not {"session", "message", "part"} <= tables:
            return {}
        rows = database.execute(
            "SELECT session.id, parent_id, session.time_updated, count(part.id), total(part.time_updated) "
            "FROM session LEFT JOIN part ON session_id = session.id GROUP BY session.id"
        )
        return {Thread(own, parent): repr(stamp) for own, parent, *stamp in rows}


@contextmanager
def _opened(file: Path) -> Iterator[sqlite3.Connection]:
    # Even a reader makes a -wal and a -shm where there are none, unless it is told that nobody writes.
    mode = "mode=ro" if Path(f"{file}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?{mode}", uri=True)) as database:
            database.row_factory = sqlite3.Row
            database.text_factory = lambda data: data.decode(errors="replace")
            database.execute("BEGIN")
            yield database
    except sqlite3.Error as error:
        raise Unavailable(f"cannot read {file} ({error}); check that OpenCode can open it") from None


def _object(text: str) -> Line | None:
    try:
        value = json.loads(text)
    except (ValueError, TypeError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _line(message: Line, part: Line) -> Line:
    return {"timestamp": message["time"]["created"], "message": message, "part": part}
