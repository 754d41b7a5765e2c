"""Lockleaf's entry among a client's servers. What a person added to it stays."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from app.connect import launch, places
from app.connect.clients import Client
from app.connect.settings_file import SettingsFile
from vault.errors import Conflict
from vault.home import HOME_VARIABLE, Home

DEFAULT_NAME = "lockleaf"
DEFAULT_TOOLS = ["memory"]


@dataclass(frozen=True)
class Peer:
    """Another memory server, whose tools one of Lockleaf's sets stands in for."""

    name: str
    package: str
    tools: str
    memory: str | None

    def advice(self, client: Client, is_served: bool) -> str:
        source = shlex.quote(self.memory) if self.memory else "PATH"
        importing = f"Bring its memories over with `lockleaf import {source}`"
        command = f"lockleaf connect {client.name} --tools"
        if is_served:
            return f"`{self.name}` still runs {self.package}. {importing}, then remove that entry."
        return (
            f"`{self.name}` runs {self.package}. {importing}. To keep the prompts that name its tools, run "
            f"`{command} memory,{self.tools}`; add `--name {shlex.quote(self.name)}` to take its place."
        )


def words_of(entry: Any) -> list[str]:
    fields = [entry.get("command"), entry.get("args")] if isinstance(entry, dict) else []
    words = [word for field in fields for word in (field if isinstance(field, list) else [field])]
    return [word for word in words if isinstance(word, str)]


def arguments_of(entry: Any) -> list[str] | None:
    """What follows `lockleaf mcp`; None for another program's entry."""
    return launch.arguments_after(words_of(entry), "mcp")


def tools_in(entry: Any) -> list[str]:
    named = launch.split_option(arguments_of(entry) or [], "--tools")[0]
    return [name for name in ",".join(named).split(",") if name] or DEFAULT_TOOLS


class Servers:
    def __init__(self, client: Client, file: SettingsFile) -> None:
        self._client = client
        self._file = file

    @property
    def entries(self) -> dict[str, Any]:
        entries: dict[str, Any] = self._file.collection([self._client.servers_key], dict)
        return entries

    def own_names(self) -> list[str]:
        names = [name for name, entry in self.entries.items() if arguments_of(entry) is not None]
        return sorted(names, key=lambda name: name != DEFAULT_NAME)

    def peers(self) -> list[Peer]:
        return [peer for name in self.entries if (peer := self._peer(name))]

    def add(self, name: str, home: Home, tools: Sequence[str], options: dict[str, str]) -> None:
        keys = [self._client.servers_key, name]
        if self._peer(name):
            self.remove(name)
        old = self.entries.get(name)
        is_local = isinstance(old, dict) and not {"url", "httpUrl"} & old.keys()
        if old is not None and arguments_of(old) is None and not (name == DEFAULT_NAME and is_local):
            raise Conflict(f"`{name}` is another server in {self._file.path}; choose a free name with --name")
        arguments = arguments_of(old) or []
        if tools and list(tools) != tools_in(old):
            arguments = launch.split_option(arguments, "--tools")[1]
            arguments += [] if list(tools) == DEFAULT_TOOLS else ["--tools", ",".join(tools)]
        for option, value in options.items():
            values, others = launch.split_option(arguments, option)
            arguments = arguments if values == [value] else [*others, option, value]
        if not launch.split_option(arguments, "--replies")[0]:
            arguments += ["--replies", "brief"]
        fields, variables = self._launching(home, ["mcp", *arguments])
        fields |= self._lacking(old or {})
        environment = self._client.environment_key
        if old is None:
            self._file.put(keys, {**fields, **({environment: variables} if variables else {})})
            return
        for key, field in fields.items():
            self._file.put([*keys, key], field)
        self._file.collection([*keys, environment], dict)
        if variables:
            self._file.put([*keys, environment, HOME_VARIABLE], variables[HOME_VARIABLE])
        else:
            self._file.drop([*keys, environment, HOME_VARIABLE])

    def remove(self, name: str) -> None:
        self._file.drop([self._client.servers_key, name])

    def _lacking(self, entry: dict[str, Any]) -> dict[str, Any]:
        lacking = {}
        for key, wanted in self._client.server_fields.items():
            if key not in entry:
                lacking[key] = wanted
            elif isinstance(wanted, list) and isinstance(entry[key], list):
                lacking[key] = [*entry[key], *(each for each in wanted if each not in entry[key])]
        return lacking

    def _launching(self, home: Home, arguments: list[str]) -> tuple[dict[str, Any], dict[str, str]]:
        client = self._client
        words, variables = launch.installed_command(), launch.home_variables(home)
        if client.runs_on_windows and (distribution := places.wsl_distribution()):
            words, variables = ["wsl.exe", "-d", distribution, "--exec", *launch.command_with_home(home)], {}
        words += arguments
        command = (
            {"command": words} if client.has_one_command_list else {"command": words[0], "args": words[1:]}
        )
        return {**({"type": client.server_type} if client.server_type else {}), **command}, variables

    def _peer(self, name: str) -> Peer | None:
        entry = self.entries.get(name)
        if arguments_of(entry) is not None:
            return None
        words = words_of(entry)
        line = " ".join(words)
        if "mcp-knowledge-graph" in line:
            folders = launch.split_option(words, "--memory-path")[0]
            return Peer(name, "mcp-knowledge-graph", "aim", folders[-1] if folders else ".aim")
        if "server-memory" in line or any(word.partition(":")[0] == "mcp/memory" for word in words):
            file = self._file.get(
                [self._client.servers_key, name, self._client.environment_key, "MEMORY_FILE_PATH"]
            )
            return Peer(name, "server-memory", "server-memory", file if isinstance(file, str) else None)
        return None
