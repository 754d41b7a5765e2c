"""The ways in which a client keeps an entry and yet does not start it. Each gives what to change."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from app.connect import places
from app.connect.clients import Client
from app.connect.settings_file import SettingsFile


def switches_off(client: Client, file: SettingsFile, name: str) -> Iterator[str]:
    for key, off in (("enabled", False), ("disabled", True)):
        if file.get([client.servers_key, name, key]) is off:
            yield f"`{key}` is {str(off).lower()} for `{name}` in {file.path}"
    if elsewhere := _ELSEWHERE.get(client.name):
        yield from elsewhere(file, name)


def hooks_off(client: Client) -> str | None:
    if not client.hook or client.name not in _ALL_HOOKS:
        return None
    keys, off = _ALL_HOOKS[client.name]
    file = SettingsFile(client.file() if client.is_toml else client.hook.file(), is_toml=client.is_toml)
    return f"`{'.'.join(keys)}` is {str(off).lower()} in {file.path}" if file.get([*keys]) is off else None


def _claude_code(file: SettingsFile, name: str) -> Iterator[str]:
    """Its `/mcp` menu switches a server off for one project."""
    here = Path.cwd()
    folders = (str(folder) for folder in (here, *here.parents))
    project = next((folder for folder in folders if file.get(["projects", folder]) is not None), "")
    if name in _names(file.get(["projects", project, "disabledMcpServers"])):
        yield f"`{name}` is in `disabledMcpServers` for {project} in {file.path}"


def _gemini(file: SettingsFile, name: str) -> Iterator[str]:
    plain = name.strip().lower()
    allowed, excluded = (
        [each.strip().lower() for each in _names(file.get(["mcp", key]))] for key in ("allowed", "excluded")
    )
    if plain in excluded:
        yield f"`{name}` is in `mcp.excluded` in {file.path}"
    if allowed and plain not in allowed:
        yield f"`{name}` is not in `mcp.allowed` in {file.path}"
    enablement = SettingsFile(places.gemini() / "mcp-server-enablement.json")
    if enablement.get([plain, "enabled"]) is False:
        yield f"`enabled` is false for `{name}` in {enablement.path}"


def _opencode(file: SettingsFile, name: str) -> Iterator[str]:
    """Of the patterns that cover all of a server's tools, the last counts."""
    tools = file.get(["tools"])
    patterns = [each for each in tools if fnmatchcase(f"{name}_", each)] if isinstance(tools, dict) else []
    if patterns and tools[patterns[-1]] is False:
        yield f"`{patterns[-1]}` is false under `tools` in {file.path}"


def _vs_code(file: SettingsFile, name: str) -> Iterator[str]:
    settings = SettingsFile(places.vs_code() / "settings.json")
    for key, off, written in (("chat.mcp.access", "none", "none"), ("chat.mcp.enabled", False, "false")):
        if settings.get([key]) == off:
            yield f"`{key}` is {written} in {settings.path}"


def _names(value: object) -> list[str]:
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []


_ELSEWHERE = {"claude-code": _claude_code, "gemini-cli": _gemini, "opencode": _opencode, "vscode": _vs_code}
_ALL_HOOKS = {
    "claude-code": (("disableAllHooks",), True),
    "codex": (("features", "hooks"), False),
    "gemini-cli": (("hooksConfig", "enabled"), False),
}
