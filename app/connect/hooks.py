"""Lockleaf's command among the hooks in a client's settings."""

import shlex
from typing import Any

from app.connect import launch
from app.connect.clients import Hook
from app.connect.jsonc import Keys
from app.connect.settings_file import SettingsFile, lookup
from app.hook.dialects import Trigger


class ListedHooks:
    def __init__(self, hook: Hook, triggers: tuple[Trigger, ...], file: SettingsFile) -> None:
        self.file = file
        self._hook = hook
        self._triggers = triggers

    def is_set(self) -> bool:
        return bool(self.places(self.file.values))

    def is_outdated(self) -> bool:
        return bool(self._lacking())

    def places(self, values: Any) -> list[Keys]:
        """Of Lockleaf's commands. Each begins with "hooks" and the event."""
        events = lookup(values, ["hooks"])
        names = events if isinstance(events, dict) else ()
        places = [keys for event in names for keys in _members(values, ["hooks", event])]
        if self._hook.is_grouped:
            places = [inner for group in places for inner in _members(values, [*group, "hooks"])]
        return [keys for keys in places if _is_own(lookup(values, [*keys, "command"]))]

    def add(self, words: list[str]) -> None:
        """Those that are there keep their place and their fields, on which Codex's trust in them rests."""
        file, command = self.file, shlex.join(words)
        for keys in self.places(file.values):
            file.put([*keys, "command"], command)
        for key, value in self._hook.file_fields.items():
            if key not in file.values:
                file.put([key], value)
        for event, matcher in self._lacking():
            entry = {**self._hook.fields, "command": command}
            if self._hook.is_grouped:
                entry = {**({"matcher": matcher} if matcher else {}), "hooks": [entry]}
            file.put(["hooks", event, len(file.collection(["hooks", event], list))], entry)

    def remove(self) -> None:
        file = self.file
        for keys in reversed(self.places(file.values)):
            is_alone = self._hook.is_grouped and len(file.get(keys[:-1])) == 1
            file.drop(keys[:-2] if is_alone else keys)
        # Cursor refuses a file that has a version and no hooks.
        if file.is_changed and self._hook.file_fields and "hooks" not in file.values:
            file.put(["hooks"], {})

    def excerpt(self, values: Any) -> dict[str, Any]:
        """Lockleaf's hooks alone, in the file's shape."""
        events: dict[Any, list[Any]] = {}
        for keys in self.places(values):
            entry = lookup(values, keys)
            if self._hook.is_grouped:
                entry = lookup(values, keys[:-2]) | {"hooks": [entry]}
            events.setdefault(keys[1], []).append(entry)
        return {"hooks": events} if events else {}

    def _lacking(self) -> list[Trigger]:
        present = {keys[1] for keys in self.places(self.file.values)}
        return [trigger for trigger in self._triggers if trigger.event not in present]


def _members(values: Any, keys: Keys) -> list[Keys]:
    found = lookup(values, keys)
    return [[*keys, index] for index in range(len(found))] if isinstance(found, list) else []


def _is_own(command: Any) -> bool:
    try:
        return isinstance(command, str) and launch.arguments_after(shlex.split(command), "hook") is not None
    except ValueError:
        return False
