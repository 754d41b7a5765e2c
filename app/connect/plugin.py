"""OpenCode's plugin: a file of Lockleaf's own, which runs the hook where other clients run a command."""

import json
import re
from pathlib import Path

from app.connect.client_file import ClientFile
from app.hook.dialects import Trigger
from vault.errors import Conflict

_MARK = "// Written by `lockleaf connect opencode --hook`"
_COMMAND = re.compile(r"^const COMMAND = .*$", re.MULTILINE)


class Plugin:
    def __init__(self, triggers: tuple[Trigger, ...], file: ClientFile) -> None:
        self.file = file
        file.is_disposable = True
        (tools,) = (trigger.matcher for trigger in triggers if trigger.matcher)
        source = Path(__file__).with_name("opencode_plugin.js").read_text(encoding="utf-8")
        self._source = source.replace("const FILE_TOOLS = /^$/", f"const FILE_TOOLS = /^({tools})$/")

    def is_set(self) -> bool:
        return _MARK in self.file.text

    def is_outdated(self) -> bool:
        return _COMMAND.sub("", self.file.text) != _COMMAND.sub("", self._source)

    def add(self, words: list[str]) -> None:
        if self.file.text.strip() and not self.is_set():
            raise Conflict(f"{self.file.path} is another plugin; rename it, and run this again")
        self.file.text = _COMMAND.sub(lambda _: f"const COMMAND = {json.dumps(words)}", self._source)

    def remove(self) -> None:
        self.file.text = ""
