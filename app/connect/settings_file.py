"""Another program's settings file. Each edit is read back and checked before anything is written."""

import codecs
import os
import re
import stat
from collections.abc import Callable
from copy import deepcopy
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any

from app.connect import jsonc
from app.connect.jsonc import Keys
from vault.errors import Conflict, Invalid, Unavailable
from vault.files import write_atomically

_BOM = "\ufeff"
_BY_HAND = "add what `--print` shows by hand"


def syntax_of(is_toml: bool) -> ModuleType:
    if is_toml:
        from app.connect import toml

        return toml
    return jsonc


class SettingsFile:
    def __init__(self, path: Path, *, is_toml: bool = False, pretend_empty: bool = False) -> None:
        self.path = path
        self.syntax = syntax_of(is_toml)
        self._stored = None if pretend_empty else self._read()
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
        self._original_text = self.text
        line_end = re.search(r"\r\n|\r|\n", self.text)
        self._newline = line_end[0] if line_end else "\n"

    @property
    def is_changed(self) -> bool:
        return self.text != self._original_text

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

    def check_writable(self) -> None:
        target = self.path.resolve()
        if self._stored is not None and not (
            os.access(target, os.W_OK) and target.stat().st_mode & 0o222 and os.access(target.parent, os.W_OK)
        ):
            raise Unavailable(
                f"{self.path} is read-only, so nothing was changed; allow writing, or {_BY_HAND}"
            )
        if self._read() != self._stored:
            raise Conflict(f"{self.path} was changed meanwhile by another program; run this again")

    def save(self) -> Path | None:
        """Writes the file, and gives the backup's path. A link stays a link, and the mode is kept."""
        target = self.path.resolve()
        try:
            backup = None if self._stored is None else self._back_up(self._stored)
            mode = 0o600 if self._stored is None else stat.S_IMODE(target.stat().st_mode)
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, (self._mark + self.text).encode(*self._codec))
            target.chmod(mode)
        except OSError as error:
            raise Unavailable(
                f"cannot write {self.path} ({error.strerror}); mend that, or {_BY_HAND}"
            ) from None
        return backup

    def _back_up(self, data: bytes) -> Path:
        """Private, and beside a link rather than its target, which is often in a repository."""
        for number in count(1):
            backup = self.path.with_name(f"{self.path.name}.lockleaf{f'-{number}' if number > 1 else ''}.bak")
            if not os.path.lexists(backup):
                write_atomically(backup, data)
            if backup.is_file() and backup.read_bytes() == data:
                break
        return backup

    def _edit(self, edited: Callable[[], str]) -> None:
        try:
            text = edited()
            values = self.syntax.parse(text)
        except ValueError:
            values = None
        if values is None or _settled(values) != _settled(self.values):
            raise self._refusal("laid out in a way that can't be edited safely (is a name there twice?)")
        self.text = text

    def _read(self) -> bytes | None:
        try:
            if not stat.S_ISREG(self.path.stat().st_mode):
                raise self._refusal("not a file")
            return self.path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise Unavailable(
                f"cannot read {self.path} ({error.strerror}); mend that, or {_BY_HAND}"
            ) from None

    def _refusal(self, fault: str) -> Invalid:
        return Invalid(f"{self.path} is {fault}. Nothing was changed; mend it, or {_BY_HAND}")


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
