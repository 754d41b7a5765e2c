"""Lockleaf's Markdown export: a bullet a memory, with its other fields in a comment that no viewer shows."""

import json
import re
from collections.abc import Iterator
from typing import Any

from vault.model.display import as_references

OPENING = "<!-- lockleaf export 1 -->"

_MARKUP = re.compile(r"[\\`*\[\]<>&~|$]|(?<![^\W_])_|_(?![^\W_])|^[-+#=]|#$")
_NUMBERED = re.compile(r"^(\d+)([.)])")
_BLANKS = re.compile(r"[\t\n\xa0]|^\s|\s\Z")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])|&#(\d{1,6});|<br>")
_COMMENT = "<!-- lockleaf:"


def escape(text: str) -> str:
    """One line, which renders as the text and nothing else."""
    text = _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text))
    text = _BLANKS.sub(lambda found: "<br>" if found[0] == "\n" else f"&#{ord(found[0])};", text)
    return as_references(text)


def unescape(text: str) -> str:
    return _ESCAPED.sub(lambda found: found[1] or (chr(int(found[2])) if found[2] else "\n"), text)


def comment(kind: str, fields: dict[str, Any]) -> str:
    data = json.dumps(fields).replace("<", r"\u003c").replace(">", r"\u003e").replace("--", r"-\u002d")
    return f"{_COMMENT}{kind} {data} -->"


def records(lines: list[str]) -> Iterator[tuple[int, str, Any]]:
    """Each line's number, kind and fields. It blanks what it reads, which leaves what a person added."""
    for index, line in enumerate(lines):
        shown, found, rest = line.replace("\xa0", " ").strip().rpartition(_COMMENT)
        if found or line.strip() == OPENING:
            lines[index] = ""
        if found:
            kind, _, data = rest.removesuffix("-->").partition(" ")
            try:
                fields = json.loads(data)
            except (ValueError, RecursionError):
                fields = None
            if isinstance(fields, dict) and kind == "node" and shown:
                fields["label"] = unescape(shown.partition(" ")[2].strip())
            yield index + 1, kind, fields
