"""Codex: a rollout. Words come from its events, since its messages to the model hold injected text too."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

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

_BOOKKEEPING = ("compacted", "token_usage_record", "world_state")
_ORDERED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")
_OUTPUT_HEAD = re.compile(r"(?:(?:Chunk ID|Wall time|Process|Exit code|Original|Total)\b.*\n)+Output:\n?")
_REFUSED = re.compile(r"[\w ]{0,40}\b(?:blocked|rejected|aborted|failed)\b")
_CLIENT_TAGS = "environment_context|user_instructions|turn_aborted|subagent_notification|hook_prompt"


class Codex(Reader):
    def __init__(self, file: Path) -> None:
        super().__init__(file)
        self._id = self._turn = ""
        self._ancestors: set[str] = set()
        self._is_copy = False
        self._keys: list[list[str]] = [[]]
        """Of each prompt and what followed it."""
        self._unnamed = 0
        self._last_said: tuple[str, str, str] | None = None

    @staticmethod
    def folders(home: Path, environment: Mapping[str, str]) -> list[Path]:
        root = Path(environment.get("CODEX_HOME") or home / ".codex")
        return [root / "sessions", root / "archived_sessions"]

    @staticmethod
    def thread(line: Line, file: Path) -> Thread | None:
        if line.get("type") != "session_meta":
            return None
        meta = line["payload"]
        match meta.get("source"):
            case {"subagent": {"thread_spawn": {"parent_thread_id": str(parent)}}}:
                return Thread(meta["id"], parent)
        return Thread(meta["id"], meta.get("parent_thread_id"))

    def read(self, line: Line) -> Iterator[Event]:
        kind, payload = line["type"], line["payload"]
        if kind == "session_meta":
            self._begin(payload)
        elif kind in ("event_msg", "response_item", "turn_context"):
            self._note_turn(payload)
            for event in self._event(payload) if kind == "event_msg" else self._response(payload):
                if isinstance(event, Said | Called):
                    self._keys[-1].append(event.key)
                    if self._is_copy:
                        self.withdrawn.add(event.key)
                yield event
        elif kind not in _BOOKKEEPING:
            raise LookupError(kind)

    def _begin(self, meta: Line) -> None:
        if not self._id:
            self._id, self.folder = meta["id"], meta.get("cwd")
            self.branch = (meta.get("git") or {}).get("branch")
            self.forked_from = meta.get("forked_from_id")
        elif meta["id"] != self._id:
            self.forked_from = self.forked_from or meta["id"]
            self._ancestors.add(meta["id"])

    def _note_turn(self, payload: Line) -> None:
        """A fork stamps its parent's lines anew, but leaves their ids, which begin with the time."""
        if (turn := payload.get("turn_id") or self._turn) != self._turn:
            self._turn, self._unnamed = turn, 0
            are_ordered = _ORDERED_ID.match(turn) and _ORDERED_ID.match(self._id)
            self._is_copy = bool(self.forked_from and are_ordered and turn[:13] < self._id[:13])
        if self.forked_from and "thread_id" in payload:
            self._is_copy = payload["thread_id"] in (self.forked_from, *self._ancestors)

    def _event(self, payload: Line) -> Iterator[Event]:
        match payload["type"]:
            case "item_completed":
                yield from self._item(payload["item"])
            case "user_message":
                yield from self._said(None, "person", payload["message"])
            case "agent_message":
                yield from self._said(None, "agent", payload["message"])
            case "thread_rolled_back":
                for _ in range(min(payload["num_turns"], len(self._keys) - 1)):
                    self.withdrawn.update(self._keys.pop())

    def _item(self, item: Line) -> Iterator[Event]:
        key, failed = item.get("id", ""), item.get("status") in ("failed", "declined")
        match item["type"]:
            case "UserMessage":
                yield from self._said(key, "person", text_of(item["content"]))
            case "AgentMessage" | "Plan":
                yield from self._said(key, "agent", text_of(item.get("content") or item))
            case "CommandExecution":
                read = [part["path"] for part in item.get("parsed_cmd", ()) if part["type"] == "read"]
                yield Called(key, "shell", {"command": _script(item["command"]), "read": read})
                yield Answered(key, item.get("aggregated_output") or "", failed, item.get("exit_code"))
            case "McpToolCall":
                yield Called(key, f"mcp_{item['server']}_{item['tool']}", item.get("arguments") or {})
                yield Answered(key, text_of((item.get("result") or {}).get("content")), failed)
            case "FileChange":
                yield Called(key, "apply_patch", {"paths": list(item["changes"])})
                yield Answered(key, "", failed)
            case "WebSearch":
                yield from (Called(key, "web_search", {}), Answered(key, ""))

    def _said(self, key: str | None, speaker: Literal["person", "agent"], text: str) -> Iterator[Event]:
        # Some versions write a message both as an item and as an event without an id.
        if self._last_said == ("event" if key else "item", speaker, text):
            self._last_said = None
            return
        self._last_said = ("item" if key else "event", speaker, text)
        if speaker == "person":
            self._keys.append([])
        self._unnamed += 1
        key = key or f"{self._turn or self.forked_from or self._id}/{self._unnamed}"
        yield Said(key, speaker, framed(text, _CLIENT_TAGS)[0])

    def _response(self, payload: Line) -> Iterator[Event]:
        key = payload.get("call_id", "")
        match payload.get("type"):
            case "message" if payload["role"] == "developer":
                yield Injected(text_of(payload["content"]))
            case "function_call":
                arguments = json.loads(payload["arguments"] or "{}")
                if command := arguments.get("cmd") or arguments.get("command"):
                    arguments["command"] = _script(command)
                server = payload.get("namespace") or ""
                prefix = f"{server}_" if server.startswith("mcp") else ""
                yield Called(key, prefix + payload["name"], arguments)
            case "custom_tool_call":
                yield Called(key, payload["name"], {"input": payload["input"]})
            case "web_search_call":
                yield from (Called(key, "web_search", {}), Answered(key, ""))
            case "function_call_output" | "custom_tool_call_output":
                yield _answer(key, text_of(payload["output"]))


def _answer(key: str, output: str) -> Answered:
    code = None
    if head := _OUTPUT_HEAD.match(output):
        code, output = exit_code_in("(?:exited with code|Exit code:)", head[0]), output[head.end() :]
    elif output.startswith('{"output":'):
        whole = json.loads(output)
        code, output = whole.get("metadata", {}).get("exit_code"), text_of(whole["output"])
    return Answered(key, output, bool(code) or (code is None and bool(_REFUSED.match(output))), code)


def _script(command: Any) -> str:
    match command:
        case [_, "-c" | "-lc", str(script)] | str(script):
            return script
    return shlex.join(command)
