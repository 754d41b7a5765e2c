"""Another program's settings file. Each edit is read back and checked before anything is written."""

import codecs
import re
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from types import ModuleType
from typing import Any

from app.connect import jsonc
from app.connect.client_file import ClientFile
from app.connect.jsonc import Keys

_BOM = "\ufeff"


def syntax_of(is_toml: bool) -> ModuleType:
    if is_toml:
        from app.connect import toml

        return toml
    return jsonc


class SettingsFile(ClientFile):
    def __init__(self, path: Path, *, is_toml: bool = False, pretend_empty: bool = False) -> None:
        super().__init__(path, pretend_empty=pretend_empty)
        self.syntax = syntax_of(is_toml)
        data = self._stored or b""
        utf16 = {codecs.BOM_LE: "utf-16-le", codecs.BOM_BE: "utf-16-be"}.get(data[:2])
        self._codec = (utf16, "strict") if utf16 else ("utf-8", "surrogateescape")
        try:
            text = data.decode(*self._codec)
            self._mark = _BOM if text.startswith(_BOM) else ""
            self.text = text.removeprefix(_BOM)
            self.values = self.syntax.parse(self.text)
        except (UnicodeError, RecursionError):
            raise self._refusal("not readable as text of its kind") from None
        except ValueError as error:
            raise self._refusal(str(error)) from None
        if not isinstance(self.values, dict):
            raise self._refusal("not a JSON object")
        self.original = deepcopy(self.values)
        self.original_text = self.text
        line_end = re.search(r"\r\n|\r|\n", self.text)
        self._newline = line_end[0] if line_end else "\n"

    def get(self, keys: Keys) -> Any:
        return lookup(self.values, keys)

    def collection(self, keys: Keys, kind: type[dict[str, Any]] | type[list[Any]]) -> Any:
        """What is there, or an empty one. Anything of another kind is refused."""
        if keys[:-1]:
            self.collection(keys[:-1], dict)
        found = self.get(keys)
        if found is not None and not isinstance(found, kind):
            wanted = "a list" if kind is list else "a table of names"
            raise self._refusal(f"not what the client expects: `{keys[-1]}` should be {wanted}")
        return kind() if found is None else found

    def put(self, keys: Keys, value: Any) -> None:
        if self.get(keys) == value:
            return
        parent = self.get(keys[:-1])
        if parent is None:
            self.put(keys[:-1], [value] if isinstance(keys[-1], int) else {keys[-1]: value})
            return
        if isinstance(parent, list) and keys[-1] == len(parent):
            parent.append(value)
        else:
            parent[keys[-1]] = value
        self._edit(lambda: self.syntax.put(self.text, keys, value, self._newline))

    def drop(self, keys: Keys) -> None:
        """Removes a value, and each parent that this leaves blank."""
        parent = self.get(keys[:-1])
        if self.get(keys) is None:
            return
        del parent[keys[-1]]
        self._edit(lambda: self.syntax.drop(self.text, keys))
        if keys[:-1] and not parent and self.syntax.is_blank(self.text, keys[:-1]):
            self.drop(keys[:-1])

    def _encoded(self) -> bytes:
        return (self._mark + self.text).encode(*self._codec)

    def _edit(self, edited: Callable[[], str]) -> None:
        try:
            text = edited()
            values = self.syntax.parse(text)
        except ValueError:
            values = None
        if values is None or _settled(values) != _settled(self.values):
            raise self._refusal("laid out in a way that can't be edited safely (is a name there twice?)")
        self.text = text


def lookup(values: Any, keys: Keys) -> Any:
    for key in keys:
        if isinstance(values, list) and isinstance(key, int) and key < len(values):
            values = values[key]
        else:
            values = values.get(key) if isinstance(values, dict) else None
    return values


def _settled(value: Any) -> Any:
    """Less empty tables, since TOML drops an implied one with its last member."""
    if not isinstance(value, dict):
        return value
    return {key: kept for key, inner in value.items() if (kept := _settled(inner)) != {}}
