"""The clients that Lockleaf knows: each one's file, the shape of a server in it, and its hooks."""

import re
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from app.admin.surroundings import SURROUNDINGS
from app.connect import places

HOOK_SECONDS = 10


@dataclass(frozen=True)
class Hook:
    file: Callable[[], Path]
    is_plugin: bool = False
    """Whether the file is a program of Lockleaf's own, and not a list of commands."""
    is_grouped: bool = True
    """Whether an event lists groups of commands, or the commands themselves."""
    fields: Mapping[str, Any] = field(default_factory=lambda: {"type": "command", "timeout": HOOK_SECONDS})
    file_fields: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Client:
    name: str
    title: str
    file: Callable[[], Path]
    program: str
    spellings: tuple[str, ...] = ()
    servers_key: str = "mcpServers"
    server_type: str | None = None
    environment_key: str = "env"
    server_fields: Mapping[str, Any] = field(default_factory=dict)
    """What an entry needs in this client. A value that the person set stays, and a list is added to."""
    has_one_command_list: bool = False
    is_toml: bool = False
    runs_on_windows: bool = False
    """Under WSL, the client is outside and the vault inside."""
    hook: Hook | None = None

    def is_found(self) -> bool:
        file = self.file()
        folder = places.claude_code() if file.parent == Path.home() else file.parent
        return file.exists() or folder.is_dir() or shutil.which(self.program) is not None


CLIENTS = (
    Client(
        "claude-code",
        "Claude Code",
        places.claude_code_state,
        "claude",
        ("claude", "claudecli", "claudecodecli", "cc"),
        server_type="stdio",
        # Or the tools are hidden behind its tool search.
        server_fields={"alwaysLoad": True},
        hook=Hook(lambda: places.claude_code() / "settings.json"),
    ),
    Client(
        "claude-desktop",
        "Claude Desktop",
        lambda: places.claude_desktop() / "claude_desktop_config.json",
        "claude-desktop",
        ("desktop", "claudeapp", "claudefordesktop"),
        runs_on_windows=True,
    ),
    Client(
        "codex",
        "Codex",
        lambda: places.codex() / "config.toml",
        "codex",
        ("codexcli", "openaicodex"),
        servers_key="mcp_servers",
        is_toml=True,
        # It waits a second at most for a server that isn't required, and passes on only the variables named.
        server_fields={"required": True, "env_vars": list(SURROUNDINGS)},
        hook=Hook(lambda: places.codex() / "hooks.json"),
    ),
    Client(
        "cursor",
        "Cursor",
        lambda: places.cursor() / "mcp.json",
        "cursor",
        ("cursoragent", "cursorcli", "cursoride"),
        server_type="stdio",
        hook=Hook(
            lambda: places.cursor() / "hooks.json",
            is_grouped=False,
            fields={"timeout": HOOK_SECONDS},
            file_fields={"version": 1},
        ),
    ),
    Client(
        "vscode",
        "VS Code",
        lambda: places.vs_code() / "mcp.json",
        "code",
        ("code", "visualstudiocode", "vsc", "copilot", "githubcopilot"),
        servers_key="servers",
        server_type="stdio",
        hook=Hook(lambda: places.copilot() / "hooks/lockleaf.json", is_grouped=False),
    ),
    Client(
        "gemini-cli",
        "Gemini CLI",
        lambda: places.gemini() / "settings.json",
        "gemini",
        ("gemini", "googlegemini"),
        hook=Hook(
            lambda: places.gemini() / "settings.json",
            fields={"name": "lockleaf", "type": "command", "timeout": HOOK_SECONDS * 1000},
        ),
    ),
    Client(
        "opencode",
        "OpenCode",
        places.opencode_file,
        "opencode",
        servers_key="mcp",
        server_type="local",
        environment_key="environment",
        has_one_command_list=True,
        hook=Hook(lambda: places.opencode() / "plugins/lockleaf.js", is_plugin=True),
    ),
)


def client_called(spelling: str) -> Client | None:
    plain = re.sub(r"[\W_]", "", spelling.lower())
    return next((c for c in CLIENTS if plain in (c.name.replace("-", ""), *c.spellings)), None)
