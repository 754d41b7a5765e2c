"""Claude Code: a tree of lines, of which the branch with the latest prompt stands."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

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

_BOOKKEEPING = (
    "agent-", "ai-title", "api-request", "atis-latch", "call-started", "cost-state", "file-history",
    "last-prompt", "mode", "permission-mode", "pr-link", "progress", "queue-operation", "summary", "system",
    "tag", "tools-used", "worktree-state",
)  # fmt: skip
_CLIENT_TAGS = (
    r"system-reminder|local-command-\w+|task-notification|ide_\w+|user-prompt-submit-hook|command-message"
)
_SPILLED = re.compile(r"/tool-results/([\w-][\w.-]{0,200}\.(?:txt|json))\b")


class ClaudeCode(Reader):
    def __init__(self, file: Path) -> None:
        super().__init__(file)
        within = [folder.parent for folder in file.parents[:3] if folder.name == "subagents"]
        self._spills = (within[0] if within else file.with_suffix("")) / "tool-results"
        self._prompt: str | None = None
        self._prompt_of: dict[str, str | None] = {}
        """For each line and turn, the prompt that it follows from."""
        self._before: dict[str, str | None] = {}
        self._copied: set[str] = set()
        self._is_linked = False
        self._typed_command = ""

    @staticmethod
    def folders(home: Path, environment: Mapping[str, str]) -> list[Path]:
        return [Path(environment.get("CLAUDE_CONFIG_DIR") or home / ".claude") / "projects"]

    @staticmethod
    def thread(line: Line, file: Path) -> Thread | None:
        if (
            "sessionId" not in line
            or "type" not in line
            or not line.keys() & {"uuid", "message", "operation"}
        ):
            return None
        if line.get("isSidechain"):
            return Thread(f"{line['sessionId']}/{line.get('agentId')}", line["sessionId"])
        return Thread(line["sessionId"])

    def read(self, line: Line) -> Iterator[Event]:
        self.folder = self.folder or line.get("cwd")
        self.branch = line.get("gitBranch") or self.branch
        events = list(self._events(line))
        if "uuid" in line:
            self._place(line, events)
        yield from events

    def spilled(self, output: str) -> list[Path]:
        """Only from the session's own folder, whatever path the output names, and by no link."""
        files = (self._spills / name for name in dict.fromkeys(_SPILLED.findall(output)))
        return [
            file
            for file in files
            if file.is_file() and not any(map(Path.is_symlink, (file, *file.parents[:2])))
        ]

    def _events(self, line: Line) -> Iterator[Event]:
        kind = line["type"]
        if kind in ("user", "assistant"):
            yield from self._message(line, line["message"]["content"])
        elif kind == "attachment":
            attachment = line["attachment"]
            if attachment["type"].startswith("hook_"):
                yield Injected(text_of(attachment.get("content")))
            elif (
                attachment["type"] == "queued_command" and attachment.get("commandMode", "prompt") == "prompt"
            ):
                yield from self._typed(line, text_of(attachment["prompt"]))
        elif kind == "custom-title":
            self.title = line["customTitle"]
        elif not kind.startswith(_BOOKKEEPING):
            raise LookupError(kind)

    def _message(self, line: Line, content: Any) -> Iterator[Event]:
        if line["type"] == "user":
            yield from self._typed(line, text_of(content))
        elif not line.get("isApiErrorMessage") and line["message"].get("model") != "<synthetic>":
            yield Said(line["uuid"], "agent", text_of(content))
        for block in content if isinstance(content, list) else ():
            if block["type"] in ("tool_use", "server_tool_use"):
                yield Called(block["id"], block["name"], block["input"])
            elif block["type"].endswith("tool_result"):
                output, failed = text_of(block.get("content")), bool(block.get("is_error"))
                code = exit_code_in(r"\AExit code", output) if failed else None
                yield Answered(block["tool_use_id"], output, failed, code)

    def _typed(self, line: Line, text: str) -> Iterator[Event]:
        if line.get("isMeta") or line.get("isCompactSummary") or text.startswith("[Request interrupted"):
            return
        text, injected = framed(text, _CLIENT_TAGS)
        yield from map(Injected, injected)
        if text.startswith("<bash-input>"):
            self._typed_command = line["uuid"]
            yield Called(line["uuid"], "Bash", {"command": "".join(framed(text, "bash-input")[1])})
        elif text.startswith(("<bash-stdout>", "<bash-stderr>")):
            yield Answered(self._typed_command, "\n".join(framed(text, "bash-stdout|bash-stderr")[1]))
        elif text.startswith("<command-name>"):
            name, *arguments = framed(text, "command-name|command-args")[1]
            if any(arguments):
                yield Said(line["uuid"], "person", " ".join([name, *arguments]))
        elif text and not text.startswith("<task-notification>"):
            yield Said(line["uuid"], "agent" if line.get("isSidechain") else "person", text)

    def _place(self, line: Line, events: list[Event]) -> None:
        own, parent = line["uuid"], line.get("parentUuid")
        if own in self._prompt_of:
            return
        keys = {own, *(event.key for event in events if isinstance(event, Called))}
        if origin := line.get("forkedFrom"):
            self.forked_from = origin["sessionId"]
            self._copied |= keys
            self.withdrawn |= keys
        self._is_linked |= parent is not None
        prompt = self._prompt_of.get(parent or "", self._prompt)
        if line["type"] == "user" and any(isinstance(e, Said) and e.speaker == "person" for e in events):
            if self._is_linked and line.get("parentUuid", own) is None:
                prompt = None
            self._before[own] = prompt
            if prompt != self._prompt:
                self._rewind(prompt)
            prompt = self._prompt = own
        self._prompt_of |= dict.fromkeys(keys, prompt)

    def _rewind(self, prompt: str | None) -> None:
        standing: set[str | None] = {None}
        while prompt is not None:
            standing.add(prompt)
            prompt = self._before[prompt]
        self.withdrawn = self._copied | {key for key, its in self._prompt_of.items() if its not in standing}
