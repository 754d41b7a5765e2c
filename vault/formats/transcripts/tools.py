"""What a tool call did: the command that it ran, the files that it touched, and whose words came back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from vault.formats.transcripts.events import Called
from vault.text.detection.rule import holds

_SHELLS = ("bash", "powershell", "shell", "shell_command", "exec_command", "run_shell_command")
_READING = ("read", "read_file", "read_many_files", "notebookread", "view_image")
_CHANGING = ("write", "edit", "multiedit", "notebookedit", "write_file", "replace", "apply_patch", "patch")
_WEB = re.compile(r"web_?(?:fetch|search)|codesearch|mcp_?resource|^browser")
_PATH_ARGUMENTS = ("file_path", "filePath", "notebook_path", "absolute_path", "path", "paths")
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_OWN_TOOL = re.compile(
    r"_(remember|recall|reveal|forget|briefing|shared_context|knowledge_graph|memory_search|use_secret"
    r"|(?:create|delete)_(?:entities|relations)|(?:add|delete)_observations|read_graph|(?:search|open)_nodes"
    r"|aim_memory_\w+|cortivex_knowledge\w*)$"
)
# Not `git fetch` or `pip install`, which print their own progress and nobody's prose.
_NETWORK = (
    r"(?m)(?:^|[;&|(`]|\s-l?c\s+['\"]|\s--\s|\b(?:sudo|xargs|env|time|exec|command|then|do|if|timeout\s+\S+)\s)"
    r"[ \t]*(?:(?:\w+=\S*|-\S+)[ \t]+)*(?:[\w./-]*/)?"
    r"(?:curl|wget|https?|xh|gh|glab|ssh|scp|sftp|ftp|nc|ncat|telnet|lynx|w3m|aria2c|Invoke-WebRequest"
    r"|npm[ \t]+(?:view|info|search))(?:\s|$)"
)
_USES_A_SECRET = r"\blockleaf\b(?:.|\\\n)*\s(?:secret\s+use|call\s(?:.*\s)?['\"]?use_secret)\b"


@dataclass
class Use:
    command: str | None = None
    read: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    is_outside: bool = False
    own_tool: str | None = None
    """The tool of Lockleaf's that has this name. A server may be called anything."""


def use_of(call: Called) -> Use:
    tool, arguments = call.tool.lower(), call.arguments
    if tool in _SHELLS:
        command = arguments["command"].strip()
        read = _texts(arguments.get("read"))
        is_outside = holds(f"{_NETWORK}|{_USES_A_SECRET}", command.encode(errors="replace"))
        return Use(command, read, _PATCHED.findall(command), is_outside)
    if tool in _READING:
        return Use(read=_paths(arguments))
    if tool in _CHANGING:
        patch = arguments.get("input") or arguments.get("patchText") or ""
        return Use(changed=_paths(arguments) + _PATCHED.findall(patch))
    if tool.startswith("mcp_"):
        own = found[1] if (found := _OWN_TOOL.search(tool)) else None
        return Use(is_outside=own in (None, "use_secret"), own_tool=own)
    return Use(is_outside=bool(_WEB.search(tool)))


def _paths(arguments: Mapping[str, Any]) -> list[str]:
    return [path for name in _PATH_ARGUMENTS for path in _texts(arguments.get(name))]


def _texts(value: object) -> list[str]:
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str) and item
    ]
