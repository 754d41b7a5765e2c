"""Gemini CLI: messages that are written again as their tool calls advance. Once it was one document."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from vault.formats.transcripts.events import (
    Answered,
    Called,
    Event,
    Injected,
    Line,
    Reader,
    Said,
    Thread,
    exit_code_in,
    framed,
    text_of,
)

_CLIENT_TAGS = "session_context|loaded_context|hook_context|state_snapshot"
_REFERENCED_FILES = "--- Content from referenced files ---"
_WRAPPER = ("<untrusted_context>", "</untrusted_context>", "Process Group PGID:", "Exit Code:")


class GeminiCli(Reader):
    def __init__(self, file: Path) -> None:
        super().__init__(file)
        self._keys: dict[str, set[str]] = {}
        """Of each message that stands, and of its calls."""
        for chats in file.parents[:2]:
            if chats.name == "chats":
                with suppress(FileNotFoundError):
                    self.folder = chats.with_name(".project_root").read_text("utf-8-sig", "replace").strip()

    @staticmethod
    def folders(home: Path, environment: Mapping[str, str]) -> list[Path]:
        return [Path(environment.get("GEMINI_CLI_HOME") or home) / ".gemini" / "tmp"]

    @staticmethod
    def thread(line: Line, file: Path) -> Thread | None:
        if not {"sessionId", "startTime"} <= line.keys() or "type" in line:
            return None
        return Thread(line["sessionId"], file.parent.name if line.get("kind") == "subagent" else None)

    @staticmethod
    def lines_of(document: Line) -> Iterator[Line]:
        yield from document["messages"]

    def read(self, line: Line) -> Iterator[Event]:
        if "$rewindTo" in line:
            while line["$rewindTo"] in self._keys:
                self.withdrawn |= self._keys.popitem()[1]
        elif "$set" in line:
            for message in line["$set"].get("messages", ()):
                if message["id"] not in self._keys:
                    yield from self._message(message)
        # A patch shortens what the model is sent. What was said still stands.
        elif "$patch" not in line and "startTime" not in line:
            yield from self._message(line)

    def _message(self, message: Line) -> Iterator[Event]:
        key, kind = message["id"], message["type"]
        keys = self._keys.setdefault(key, {key})
        text, injected = framed(text_of(message.get("content")), _CLIENT_TAGS)
        yield from map(Injected, injected)
        if kind == "user":
            typed = framed(text_of(message.get("displayContent")), _CLIENT_TAGS)[0] or text
            yield Said(key, "person", typed.partition(_REFERENCED_FILES)[0])
        elif kind == "gemini":
            yield Said(key, "agent", text)
        elif kind not in ("info", "warning", "error"):
            raise LookupError(kind)
        for call in message.get("toolCalls") or ():
            keys.add(call["id"])
            is_served = "MCP Server" in call.get("displayName", "") and not call["name"].startswith("mcp_")
            yield Called(call["id"], "mcp_" * is_served + call["name"], call["args"])
            if call["name"] == "complete_task":
                yield Said(call["id"], "agent", _conclusion(call["args"]))
            for part in call.get("result") or ():
                if "functionResponse" in part:
                    yield from _answer(call, part["functionResponse"]["response"])


def _conclusion(arguments: Line) -> str:
    """A subagent gives its answer as the arguments of its last call."""
    texts = (
        _conclusion(value) if isinstance(value, dict) else text_of(value) for value in arguments.values()
    )
    return "\n".join(texts)


def _answer(call: Line, response: Line) -> Iterator[Event]:
    output, injected = framed(text_of(response.get("output") or response.get("error")), "hook_context")
    yield from map(Injected, injected)
    code = exit_code_in("^Exit Code:", output)
    own = "\n".join(line for line in output.split("\n") if not line.startswith(_WRAPPER))
    yield Answered(call["id"], own.removeprefix("Output: "), bool(code) or call["status"] != "success", code)
