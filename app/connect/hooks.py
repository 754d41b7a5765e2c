"""Lockleaf's command among a client's start-up hooks."""

import shlex
from typing import Any

from app.connect import launch
from app.connect.clients import Client, Hook
from app.connect.jsonc import Keys
from app.connect.settings_file import SettingsFile, lookup
from vault.home import Home


def own_places(hook: Hook, values: Any) -> list[Keys]:
    places: list[Keys] = _members(values, ["hooks", hook.event])
    if hook.is_grouped:
        places = [inner for group in places for inner in _members(values, [*group, "hooks"])]
    return [keys for keys in places if _is_own(lookup(values, [*keys, "command"]))]


def add(client: Client, hook: Hook, file: SettingsFile, home: Home, options: list[str]) -> None:
    command = shlex.join([*launch.command_with_home(home), "hook", client.name, *options])
    if present := own_places(hook, file.values):
        file.put([*present[0], "command"], command)
        return
    for key, value in hook.file_fields.items():
        if key not in file.values:
            file.put([key], value)
    entry = {**hook.fields, "command": command}
    end = len(file.collection(["hooks", hook.event], list))
    file.put(["hooks", hook.event, end], {"hooks": [entry]} if hook.is_grouped else entry)


def remove(hook: Hook, file: SettingsFile) -> None:
    for keys in reversed(own_places(hook, file.values)):
        is_alone = hook.is_grouped and len(file.get(keys[:-1])) == 1
        file.drop(keys[:-2] if is_alone else keys)
    # Cursor refuses a file that has a version and no hooks.
    if file.is_changed and hook.file_fields and "hooks" not in file.values:
        file.put(["hooks"], {})


def _members(values: Any, keys: Keys) -> list[Keys]:
    found = lookup(values, keys)
    return [[*keys, index] for index in range(len(found))] if isinstance(found, list) else []


def _is_own(command: Any) -> bool:
    try:
        return isinstance(command, str) and launch.arguments_after(shlex.split(command), "hook") is not None
    except ValueError:
        return False
