"""The folders that clients keep their settings in, on Linux, macOS and WSL."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from vault.errors import Unavailable


def named(variable: str) -> Path | None:
    value = os.environ.get(variable, "").strip()
    return Path(os.path.expanduser(value)).absolute() if value else None  # noqa: PTH111 (never raises)


def is_macos() -> bool:
    return sys.platform == "darwin"


def wsl_distribution() -> str | None:
    return os.environ.get("WSL_DISTRO_NAME") or None


def xdg_config() -> Path:
    return named("XDG_CONFIG_HOME") or Path.home() / ".config"


def _desktop_config() -> Path:
    return Path.home() / "Library/Application Support" if is_macos() else xdg_config()


def claude_code_state() -> Path:
    return (named("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"


def claude_code() -> Path:
    return named("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"


def claude_desktop() -> Path:
    if not wsl_distribution():
        return _desktop_config() / "Claude"
    # The packaged app has a private copy of APPDATA, and ignores the usual one.
    packaged = sorted(_windows_folder("LOCALAPPDATA").glob("Packages/Claude_*/LocalCache/Roaming/Claude"))
    return packaged[0] if packaged else _windows_folder("APPDATA") / "Claude"


def codex() -> Path:
    return named("CODEX_HOME") or Path.home() / ".codex"


def cursor() -> Path:
    return Path.home() / ".cursor"


def vs_code() -> Path:
    if portable := named("VSCODE_PORTABLE"):
        return portable / "user-data/User"
    local, remote = _desktop_config() / "Code/User", Path.home() / ".vscode-server/data/User"
    return remote if wsl_distribution() or (remote.is_dir() and not local.is_dir()) else local


def copilot() -> Path:
    return Path.home() / ".copilot"


def gemini() -> Path:
    return (named("GEMINI_CLI_HOME") or Path.home()) / ".gemini"


def opencode() -> Path:
    return named("OPENCODE_CONFIG_DIR") or xdg_config() / "opencode"


def opencode_file() -> Path:
    commented = opencode() / "opencode.jsonc"
    return named("OPENCODE_CONFIG") or (commented if commented.exists() else opencode() / "opencode.json")


@cache
def _windows_folder(variable: str) -> Path:
    def output(*command: str) -> bytes:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=10, check=True
        ).stdout

    try:
        # `/u` answers in UTF-16, whatever the code page.
        folder = output("cmd.exe", "/d", "/u", "/c", f"echo %{variable}%").decode("utf-16-le").strip()
        return Path(os.fsdecode(output("wslpath", "-u", folder).strip()))
    except (OSError, subprocess.SubprocessError, UnicodeError):
        raise Unavailable(
            f"cannot ask Windows for %{variable}% through cmd.exe; name the client's file with --file"
        ) from None
