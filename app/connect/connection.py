"""One client's link to Lockleaf: read it, change it in memory, show the change, save it."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from app.connect import launch, trust
from app.connect.client_file import ClientFile
from app.connect.clients import CLIENTS, Client
from app.connect.hooks import ListedHooks
from app.connect.plugin import Plugin
from app.connect.servers import DEFAULT_NAME, Servers, arguments_of, tools_in
from app.connect.settings_file import SettingsFile, lookup
from app.connect.switches import hooks_off, switches_off
from app.hook.dialects import DIALECTS
from vault.errors import Invalid, VaultError
from vault.home import HOME_VARIABLE, Home

_HIDDEN = "(not shown)"


@dataclass
class Change:
    file: Path
    diff: str
    backup: Path | None = None


@dataclass(frozen=True)
class ClientStatus:
    client: str
    title: str
    found: bool
    connected: bool = False
    tools: Sequence[str] = ()
    hook: bool = False
    file: Path | None = None
    problem: str | None = None
    off: str | None = None
    """Why the client won't start the entry that it has."""

    @property
    def state(self) -> str:
        if self.off:
            return "switched off"
        if self.connected:
            return "connected"
        return "not found" if not self.found else "unreadable" if self.problem else "found"


class Connection:
    def __init__(self, client: Client, path: Path | None = None, *, pretend_empty: bool = False) -> None:
        self.client = client
        self.file = SettingsFile(path or client.file(), is_toml=client.is_toml, pretend_empty=pretend_empty)
        self.servers = Servers(client, self.file)
        self.warnings: list[str] = []
        self._files: list[ClientFile] = [self.file]
        self._pretend_empty = pretend_empty

    @property
    def tools(self) -> list[str]:
        names = self.servers.own_names()
        return [tool for name in names for tool in tools_in(self.servers.entries[name])]

    def why_off(self, name: str) -> str | None:
        try:
            return next(switches_off(self.client, self.file, name), None)
        except VaultError as error:
            self._warn(f"It may be switched off: {error.message}")
            return None

    def why_all_off(self) -> str | None:
        reasons = [self.why_off(name) for name in self.servers.own_names()]
        return reasons[0] if reasons and all(reasons) else None

    def has_hook(self) -> bool:
        """Whether the hook is set. A broken file of hooks must not block adding or removing the server."""
        try:
            return bool(self.client.hook and self._hooks.is_set())
        except VaultError as error:
            self._warn(f"Its hooks were left alone: {error.message}")
            return False

    def has_outdated_hook(self) -> bool:
        return self.has_hook() and self._hooks.is_outdated()

    def lacking_trust(self) -> str | None:
        """What the person has yet to trust or allow in the client, and how."""
        try:
            if self.has_hook() and (off := hooks_off(self.client)):
                return f"{self.client.title} runs no hooks, since {off}."
            if self.client.name == "gemini-cli" and self.tools and not self.why_all_off():
                return trust.lacking_in_gemini(self.file)
            if self.client.name == "codex" and self.has_hook() and isinstance(self._hooks, ListedHooks):
                return trust.lacking_in_codex(SettingsFile(self.client.file(), is_toml=True), self._hooks)
        except (VaultError, OSError) as error:
            return f"Cannot tell whether {self.client.title} trusts Lockleaf: {error}"
        return None

    def connect(self, home: Home, name: str | None, tools: Sequence[str], options: dict[str, str]) -> str:
        """Adds or updates the entry, and gives its name. With no tools named, those that it has stay."""
        own = self.servers.own_names()
        name = name or next(iter(own), DEFAULT_NAME)
        if any(peer.name == name for peer in self.servers.peers()) and own == [DEFAULT_NAME]:
            # Taking a peer's place is a move; two entries would offer each tool twice.
            self.servers.remove(DEFAULT_NAME)
        if not tools and name not in self.servers.own_names():
            tools = [
                tool for peer in self.servers.peers() if peer.name == name for tool in ("memory", peer.tools)
            ]
        self.servers.add(name, home, tools, options)
        return name

    def add_hook(self, home: Home, name: str) -> None:
        if not self.client.hook:
            raise Invalid(f"{self.client.title} has no hooks; its agents call `briefing` themselves")
        arguments = arguments_of(self.servers.entries[name]) or []
        options = [
            f"{option}={value}"
            for option in ("--agent", "--project")
            for value in launch.split_option(arguments, option)[0]
        ]
        self._hooks.add([*launch.command_with_home(home), "hook", self.client.name, *options])

    def remove_hook(self) -> None:
        if self.has_hook():
            self._hooks.remove()

    def disconnect(self, name: str | None) -> None:
        for own in self.servers.own_names():
            if name in (None, own):
                self.servers.remove(own)
        if not self.servers.own_names():
            self.remove_hook()

    def changed_files(self) -> list[ClientFile]:
        return [file for file in self._files if file.is_changed]

    def changes(self) -> list[Change]:
        return [Change(file.path, self._diff(file)) for file in self.changed_files()]

    def save(self) -> list[Change]:
        changes = self.changes()
        for file in self.changed_files():
            file.check_writable()
        for change, file in zip(changes, self.changed_files(), strict=True):
            change.backup = file.save()
        return changes

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    @cached_property
    def _hooks(self) -> ListedHooks | Plugin:
        hook, triggers = self.client.hook, DIALECTS[self.client.name].triggers
        assert hook
        path, is_empty = hook.file(), self._pretend_empty
        if path.resolve() == self.file.path.resolve():
            return ListedHooks(hook, triggers, self.file)
        hooks = (
            Plugin(triggers, ClientFile(path, pretend_empty=is_empty))
            if hook.is_plugin
            else ListedHooks(hook, triggers, SettingsFile(path, pretend_empty=is_empty))
        )
        self._files.append(hooks.file)
        return hooks

    def _diff(self, file: ClientFile) -> str:
        """Of the changed entries alone: the file's own lines, even the changed ones, may hold credentials."""
        if isinstance(file, SettingsFile):
            old = self._excerpt(file, file.original, file.values)
            new = self._excerpt(file, file.values, file.original)
        else:
            old, new = file.original_text.splitlines(), file.text.splitlines()
        lines = list(difflib.unified_diff(old, new, str(file.path), str(file.path), n=99, lineterm=""))
        return "\n".join(line for line in lines if not line.startswith("@@"))

    def _excerpt(self, file: SettingsFile, values: Any, other: Any) -> list[str]:
        key = self.client.servers_key
        entries = (lookup(values, [key]) or {}) if file is self.file else {}
        changed = {
            name: _safe(entry) for name, entry in entries.items() if entry != lookup(other, [key, name])
        }
        shown: dict[str, Any] = {key: changed} if changed else {}
        if lookup(values, ["hooks"]) != lookup(other, ["hooks"]) and isinstance(self._hooks, ListedHooks):
            shown |= self._hooks.excerpt(values)
        return str(file.syntax.render(shown)).splitlines() if shown else []


def _safe(entry: Any) -> Any:
    """Only what Lockleaf itself writes is shown."""
    if not isinstance(entry, dict):
        return _HIDDEN
    own = ("command", "args", *(key for client in CLIENTS for key in client.server_fields))
    shown = {"type", HOME_VARIABLE, *(own if arguments_of(entry) is not None else ())}
    return {key: value if key in shown else _safe(value) for key, value in entry.items()}


def client_statuses() -> list[ClientStatus]:
    return [_standing(client) for client in CLIENTS]


def _standing(client: Client) -> ClientStatus:
    path = None
    try:
        path = client.file()
        connection = Connection(client, path)
        tools, has_hook, off = connection.tools, connection.has_hook(), connection.why_all_off()
    except VaultError as error:
        return ClientStatus(client.name, client.title, path is not None, file=path, problem=error.message)
    problem = next(iter(connection.warnings), None)
    is_on = bool(tools) and not off
    return ClientStatus(
        client.name, client.title, client.is_found(), is_on, tools, has_hook, path, problem, off
    )
