"""One thread's turns, and what else its events say about the session."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from vault.formats.transcripts import secrets
from vault.formats.transcripts.events import Answered, Called, Event, Injected, Said, framed
from vault.formats.transcripts.tools import Use, use_of
from vault.model.sessions import Passage, Speaker
from vault.text.detection import Hit
from vault.text.fingerprints import fingerprints

_ID = re.compile(r"\b[a-z2-7]{16}\b")
_OWN_REPLY = re.compile(
    r'(?:"id":\s*"|^id: |^\[)[a-z2-7]{16}\b|"withheld":|"degraded":|^Lockleaf store|^Nothing found\.$',
    re.MULTILINE,
)
"""As JSON, or as `--replies brief` has it."""
_LONGEST_TURN = 100_000
_LONGEST_REPLY = 1 << 20


@dataclass
class Turn:
    at: datetime
    speaker: Speaker
    text: str
    """Not masked. It is empty for a tool that is no shell."""
    use: Use = field(default_factory=Use)
    tool: str = ""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    """Kept only for `remember`, whose reply may say that they were a secret."""
    answer: Answered | None = None
    """Without its output."""
    hits: list[Hit] | None = None
    passages: list[Passage] | None = None


class Conversation:
    def __init__(self, is_subagent: bool) -> None:
        self.is_subagent = is_subagent
        self.turns: dict[str, Turn] = {}
        self.given: set[str] = set()
        self.heard: set[int] = set()
        self.is_outside = False

    def take(self, event: Event, at: datetime) -> Iterator[str]:
        """Yields the secrets that it shows going into or out of Lockleaf."""
        if isinstance(event, Injected):
            self.given.update(_ID.findall(event.text))
            self._without_records(event.text)
        elif not isinstance(event.key, str):
            raise TypeError("a turn's id is text")
        elif isinstance(event, Said):
            if text := self._without_records(event.text):
                self.turns[event.key] = Turn(at, "agent" if self.is_subagent else event.speaker, _cut(text))
        elif isinstance(event, Called):
            yield from self._call(event, at)
        else:
            output = self._without_records(event.output)
            if turn := self.turns.get(event.key):
                yield from self._answer(turn, event, output)

    def _without_records(self, text: str) -> str:
        text, records = framed(text, "lockleaf-record")
        self._hear("\n".join(records))
        return text

    def _hear(self, reply: str) -> None:
        self.given.update(_ID.findall(reply))
        self.heard |= fingerprints(reply[:_LONGEST_REPLY])

    def _call(self, call: Called, at: datetime) -> Iterator[str]:
        use = use_of(call)
        command = use.command or ""
        if use.own_tool:
            yield from secrets.sent(call.arguments)
        elif secrets.IN_SHELL.search(command):
            yield from (values := list(secrets.typed(command)))
            # Quoting can spell a value so that no search finds it.
            if not all(value in command for value in values):
                command = "lockleaf [REDACTED:secret]"
        use.command = use.command and _cut(use.command)
        earlier = self.turns.get(call.key)
        arguments = call.arguments if use.own_tool == "remember" else {}
        self.turns[call.key] = Turn(
            earlier.at if earlier else at,
            "command",
            _cut(command),
            use,
            call.tool,
            arguments,
            earlier.answer if earlier else None,
        )

    def _answer(self, turn: Turn, answer: Answered, output: str) -> Iterator[str]:
        use = turn.use
        if turn.answer is None or turn.answer.exit_code is None:
            turn.answer, turn.passages = Answered(answer.key, "", answer.failed, answer.exit_code), None
        self.is_outside |= use.is_outside
        if use.own_tool:
            # Other servers have a `recall` too.
            is_own = "lockleaf" in turn.tool.lower() or answer.failed or _OWN_REPLY.search(output)
            self.is_outside |= not is_own
            self._hear(output)
            yield from secrets.answered(use.own_tool, turn.arguments, output, answer.failed)
        elif use.command and secrets.IN_SHELL.search(use.command):
            self._hear(output)
            yield from secrets.printed(use.command, output)


def _cut(text: str) -> str:
    """A pasted log keeps its two ends, in whole words."""
    if len(text) <= _LONGEST_TURN:
        return text
    half = _LONGEST_TURN // 2
    head, tail = text[:half].rsplit(maxsplit=1), text[-half:].split(maxsplit=1)
    return f"{head[0] if head else ''}\n…\n{tail[-1] if tail else ''}"
