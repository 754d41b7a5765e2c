"""Markdown as facts. A note with front matter, as Basic Memory writes them, is also an entity."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from vault.errors import VaultError
from vault.formats.entries import checked
from vault.formats.markdown_blocks import Block, blocks_of
from vault.formats.yaml_file import read_yaml
from vault.operations.importing import EntityEntry, Entry, NoteEntry, Problem, RelationEntry

_LINK = r"\[\[([^\[\]\n]{1,500})\]\]"
_WIKI_LINK = re.compile(_LINK)
_RELATION = re.compile(
    rf'(?:([\w-]{{1,60}}(?: [\w-]{{1,60}}){{0,2}}) |"([^"\n]{{1,100}})" )?{_LINK}( \(.*\))?'
)
_CATEGORY = re.compile(r"\[([^\[\]()\n]{2,100})\]\s")
_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]{0,99})(?!\S*[\w/+=-])")
_CODE = re.compile(r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|`[^`\n]*`", re.DOTALL)
_SECTIONS_OF_A_NOTE = {"observations", "relations"}
_LARGEST_FRONT_MATTER = 64 * 1024


class Document:
    def __init__(self, text: str, stem: str) -> None:
        lines = text.split("\n")
        self._stem = stem
        self._front: dict[str, Any] = {}
        self._front_lines: dict[str, int] = {}
        self._blocks = [*self._take_front_matter(lines), *blocks_of(lines)]
        paths = {tuple(heading.text for heading in block.headings) for block in self._blocks}
        self._heading_counts = Counter(path[-1] for path in paths if path)
        is_note = self._front or _SECTIONS_OF_A_NOTE & {name.lower() for name in self._heading_counts}
        self.name = self._front.get("title", self._front.get("name", stem)) if is_note else None

    def aliases(self) -> dict[str, str]:
        """The other names by which a wiki link can mean this note."""
        names = (self._stem, self._front.get("permalink"), self.name)
        return {name.casefold(): self.name for name in names if name and self.name}

    def entries(self, aliases: Mapping[str, str]) -> Iterator[Entry | Problem]:
        if self.name:
            line = self._front_lines.get("title", 1)
            yield checked(
                EntityEntry, line, {"name": self.name, "entity_type": self._front.get("type", "note")}
            )
        if self.name and not self._blocks and self._front.get("tags"):
            yield self._fact(Block(self._front_lines["tags"], f"tags: {', '.join(self._front['tags'])}", ()))
        for block in self._blocks:
            relation = _RELATION.fullmatch(block.text) if block.is_bullet and self.name else None
            if relation is None or relation[4]:
                yield self._fact(block)
            kind = relation[1] or relation[2] or "relates_to" if relation else "links_to"
            for link in dict.fromkeys(_WIKI_LINK.findall(_CODE.sub(" ", block.text))):
                target = link.partition("|")[0].strip()
                page = target.partition("#")[0].strip()
                # `[[ -f x ]]` is the shell's, and `[[#part]]` stays within the note.
                if page and (relation or link == link.strip()):
                    target = aliases.get(target.casefold()) or aliases.get(page.casefold(), target)
                    ends = {"source": self._subject(block) or self._stem, "target": target}
                    yield checked(RelationEntry, block.line, {**ends, "relation_type": kind})

    def _fact(self, block: Block) -> Entry | Problem:
        tags, subject = list(self._front.get("tags", [])), self._subject(block)
        if self.name:
            category = _CATEGORY.match(block.text) if block.is_bullet else None
            tags += [*(category.groups() if category else ()), *_TAG.findall(_CODE.sub(" ", block.text))]
        fields = {
            "text": block.text,
            "lead_in": block.lead_in,
            "heading_line": block.headings[-1].line if block.headings else 1,
            "title": _path(block) or None,
            "about": [subject] if subject else [],
            "tags": list(dict.fromkeys(tag for tag in tags if tag.strip()))[:100],
            "metadata": {"permalink": self._front["permalink"]} if "permalink" in self._front else {},
        }
        return checked(NoteEntry, block.line, fields)

    def _subject(self, block: Block) -> str | None:
        if self.name or not block.headings:
            return self.name
        nearest = block.headings[-1].text
        return nearest if self._heading_counts[nearest] == 1 else _path(block)

    def _take_front_matter(self, lines: list[str]) -> list[Block]:
        """Blanks its lines. Fields that don't describe the note become facts, as does all of bad YAML."""
        fences = (number for number, line in enumerate(lines) if line.rstrip() in ("---", "..."))
        start, end = next(fences, None), next(fences, None)
        if start is None or end is None or any(line.strip() for line in lines[:start]):
            return []
        written = [""] * (start + 1) + lines[start + 1 : end]
        if not re.match(r"\s*(?:#.*\s+)?[\"']?[\w -]+[\"']?:", "\n".join(written)[:1000].lstrip()):
            return []
        lines[: end + 1] = [""] * (end + 1)
        fields = _fields_of("\n".join(written))
        starts = sorted({start + 2, *(line for line, _ in fields.values()), end + 1})
        for key, (line, value) in fields.items():
            if (understood := _understood(key.lower(), value)) and key.lower() not in self._front:
                self._front[key.lower()], self._front_lines[key.lower()] = understood, line
        taken = {
            line for key, line in self._front_lines.items() if key != "name" or "title" not in self._front
        }
        texts = (
            (line, "\n".join(written[line - 1 : after - 1]).rstrip()) for line, after in pairwise(starts)
        )
        return [Block(line, text, ()) for line, text in texts if text and line not in taken]


def _fields_of(front_matter: str) -> dict[str, tuple[int, Any]]:
    """Each field's line and value; none if it isn't YAML, as an unquoted colon often makes it."""
    try:
        documents = (
            read_yaml(front_matter, "", as_text=True) if len(front_matter) <= _LARGEST_FRONT_MATTER else []
        )
    except VaultError:
        return {}
    return {
        key: (document.lines[key,], value)
        for document in documents
        for key, value in document.data.items()
        if isinstance(key, str) and (key,) in document.lines
    }


def _understood(key: str, value: object) -> str | list[str] | None:
    if key == "tags":
        tags = value.split(",") if isinstance(value, str) else value
        if isinstance(tags, list) and not any(isinstance(tag, list | dict) for tag in tags):
            return [str(tag).strip().lstrip("#") for tag in tags if tag is not None]
    elif key in ("title", "name", "type", "permalink") and not isinstance(value, list | dict | None):
        return str(value).strip()
    return None


def _path(block: Block) -> str:
    return " > ".join(heading.text for heading in block.headings)
