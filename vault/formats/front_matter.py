"""A Markdown file's front matter. Each field is read by itself, since editors write what is not YAML."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from vault.errors import VaultError
from vault.formats.yaml_file import read_yaml

_KEY = re.compile(r"[\"']?(\w[\w -]{0,99})[\"']?:(?!//)")
_LARGEST = 64 * 1024
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,\n])+")
_NAMES = ("title", "name", "type", "permalink", "description")
_GLOBS = ("globs", "paths", "applyto", "filematchpattern")
_SWITCHES = ("alwaysapply", "always", "trigger", "inclusion")
_ON = ("true", "yes", "on", "always", "always_on")
_OFF = ("false", "no", "off", "", "glob", "filematch", "manual", "model_decision", "auto")


class Field(NamedTuple):
    line: int
    written: str
    key: str
    value: object


class FrontMatter:
    def __init__(self, lines: list[str]) -> None:
        """Blanks the lines that it reads."""
        self.names: dict[str, str] = {}
        self.tags: list[str] = []
        self.paths: list[str] = []
        self.always = False
        self.fields: list[Field] = []
        while (span := fenced(lines)) and (not self.fields or _is_all_fields(lines[span[0] + 1 : span[1]])):
            self.fields += _fields(lines, *span)
            lines[: span[1] + 1] = [""] * (span[1] + 1)
        # A tool that fails to read a block puts its own in front, so the author's is the last.
        self.others = [field for field in reversed(self.fields) if not self._take(field)][::-1]
        """The fields that don't describe the file."""

    def _take(self, field: Field) -> bool:
        key, words = field.key, _words(field.value)
        if words is None:
            return False
        text = ", ".join(words)
        if key == "tags":
            self.tags += [tag.strip(" #") for tag in text.strip("[]").split(",") if tag.strip(" #")]
        elif key in _GLOBS:
            listed = text[1:-1] if text.startswith("[") and text.endswith("]") else text
            globs = (glob.strip(" \t\"'").removeprefix("- ").strip("\"'") for glob in _GLOB.findall(listed))
            self.paths += [glob for glob in globs if glob not in ("", "null", "~")]
        elif key in _SWITCHES and text.lower() in _ON + _OFF:
            self.always |= text.lower() in _ON
        elif key in _NAMES and text and not (key == "name" and any(f.key == "title" for f in self.fields)):
            return self.names.setdefault(key, " ".join(text.split())) == " ".join(text.split())
        else:
            return not text
        return True


def fenced(lines: list[str]) -> tuple[int, int] | None:
    """The rows of the two fences, if the text begins with front matter."""
    fences = (number for number, line in enumerate(lines) if line.rstrip() in ("---", "..."))
    start, end = next(fences, None), next(fences, None)
    if start is None or end is None or any(line.strip() for line in lines[:start]):
        return None
    opening = "\n".join(lines[start + 1 : end]).lstrip()[:1000]
    return (start, end) if re.match(r"(?:#.*\s+)?[\"']?[\w -]+[\"']?:", opening) else None


def _is_all_fields(lines: list[str]) -> bool:
    """Unlike prose between two rules."""
    return bool(lines[0].strip()) and all(_KEY.match(line) or line[:1] in " \t-" for line in lines)


def _fields(lines: list[str], start: int, end: int) -> Iterator[Field]:
    rows = [row for row in range(start + 1, end) if row == start + 1 or _KEY.match(lines[row])]
    for row, following in pairwise([*rows, end]):
        written = "\n".join(lines[row:following]).replace("\xa0", " ").strip()
        if key := _KEY.match(written):
            name = re.sub(r"[ _-]", "", key[1].lower())
            yield Field(row + 1, written, name, _value(written[key.end() :]))
        elif written:
            yield Field(row + 1, written, "", {})


def _value(written: str) -> object:
    """As it stands, where a colon or a leading `*` makes it bad YAML, or a `#` would make it a comment."""
    if len(written) <= _LARGEST and not written.lstrip(" ").startswith("#"):
        try:
            return read_yaml(f"value: {written}", "", as_text=True)[0].data["value"]
        except VaultError:
            pass
    return written.strip()


def _words(value: object) -> list[str] | None:
    items = value if isinstance(value, list) else [value]
    if any(isinstance(item, list | dict) for item in items):
        return None
    return [str(item).strip() for item in items if item is not None]
