"""Markdown as facts. A note with front matter, as Basic Memory writes them, is also an entity."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping

from vault.formats.bare_facts import SECTIONS_OF_A_NOTE, bare_facts, heading_counts, subject_of
from vault.formats.entries import checked
from vault.formats.front_matter import FrontMatter
from vault.formats.markdown_blocks import Block, blocks_of
from vault.formats.markdown_facts import Fact, facts_of
from vault.operations.importing import EntityEntry, Entry, NoteEntry, Problem, RelationEntry

_LINK = r"\[\[([^\[\]\n]{1,500})\]\]"
_WIKI_LINK = re.compile(_LINK)
_RELATION = re.compile(
    rf'(?:([\w-]{{1,60}}(?: [\w-]{{1,60}}){{0,2}}) |"([^"\n]{{1,100}})" )?{_LINK}( \(.*\))?'
)
_CATEGORY = re.compile(r"\[([^\[\]()\n]{2,100})\]\s")
_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]{0,99})(?!\S*[\w/+=-])")
_CODE = re.compile(r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|`[^`\n]*`", re.DOTALL)
_FILE_NAME = re.compile(r"(?:claude|agents?|gemini|memory)(?:\.local)?\.md", re.IGNORECASE)
_STATUS = re.compile(
    r"^[\s*_>|-]*status[\s*_:|\"']*"
    r"(rejected|superseded|superceded|deprecated|withdrawn|obsolete|abandoned|declined|proposed|accepted)\b",
    re.IGNORECASE | re.MULTILINE,
)
_OPENS_A_BLOCK = re.compile(r"```|~~~|[|>#]|\s|[-*+] |\d+[.)] ")
_LONGEST_SUBJECT = 200


class Document:
    def __init__(self, text: str, stem: str, folder: str = "") -> None:
        """`folder` is the part of the project that the file's instructions are for."""
        self._text, self._stem, self._folder = text, stem, folder
        self._lines = text.split("\n")
        self._front = front = FrontMatter(self._lines)
        self._blocks = list(blocks_of(self._lines))
        self._heading_counts = heading_counts(self._blocks)
        description = front.names.get("description", "")
        subject = description if len(description) <= _LONGEST_SUBJECT else None
        self._title = front.names.get("title") or front.names.get("name") or subject
        is_note = front.names or front.tags or SECTIONS_OF_A_NOTE & set(map(str.lower, self._heading_counts))
        self.name = self._title or stem if is_note else None
        self._statuses = self._find_statuses()

    def aliases(self) -> dict[str, str]:
        """The other names by which a wiki link can mean this note."""
        names = (self._stem, self._front.names.get("permalink"), self.name)
        return {name.casefold(): self.name for name in names if name and self.name}

    def entries(self, aliases: Mapping[str, str]) -> Iterator[Entry | Problem]:
        if self.name and self._front.names.keys() != {"description"}:
            line = next((field.line for field in self._front.fields if field.key == "title"), 1)
            fields = {"name": self.name, "entity_type": self._front.names.get("type", "note")}
            yield checked(EntityEntry, line, fields)
        facts = self._facts()
        ends = [fact.blocks[-1].line for fact in facts]
        bare = defaultdict(list)
        for block, subject in bare_facts(self._text, self._stem):
            place = min(bisect_left(ends, block.line), len(ends) - 1)
            bare[place].append({"text": block.text, "about": subject, "title": block.path or None})
        for place, fact in enumerate(facts):
            yield self._entry(fact, bare[place])
        for block in self._blocks:
            yield from self._links(block, aliases)

    def _facts(self) -> list[Fact]:
        said = [block for block in self._blocks if not (found := self._relation(block)) or found[4]]
        # With nothing else to carry them, these would be lost.
        unsaid = ("tags", "description") if not said else ()
        fields = [field for field in self._front.fields if field in self._front.others or field.key in unsaid]
        blocks = [Block(field.line, field.written, ()) for field in fields]
        top = next((block.headings[0].text for block in said if block.headings), self._stem)
        named = () if self._title else (top,)
        return [*(Fact([block], block.text, named) for block in blocks), *facts_of(said, self._lines)]

    def _relation(self, block: Block) -> re.Match[str] | None:
        return _RELATION.fullmatch(block.text) if block.marker and self.name else None

    def _links(self, block: Block, aliases: Mapping[str, str]) -> Iterator[Entry | Problem]:
        relation = self._relation(block)
        kind = relation[1] or relation[2] or "relates_to" if relation else "links_to"
        for link in dict.fromkeys(_WIKI_LINK.findall(_CODE.sub(" ", block.text))):
            target = link.partition("|")[0].strip()
            page = target.partition("#")[0].strip()
            # `[[ -f x ]]` is the shell's, and `[[#part]]` stays within the note.
            if page and (relation or link == link.strip()):
                target = aliases.get(target.casefold()) or aliases.get(page.casefold(), target)
                ends = {"source": self._subject(block) or self._stem, "target": target}
                yield checked(RelationEntry, block.line, {**ends, "relation_type": kind})

    def _entry(self, fact: Fact, bare: list[dict[str, str | None]]) -> Entry | Problem:
        block, front = fact.first, self._front
        tags, subject = list(front.tags), self._subject(block)
        if self.name:
            category = _CATEGORY.match(fact.text) if block.marker else None
            tags += [*(category.groups() if category else ()), *_TAG.findall(_CODE.sub(" ", fact.text))]
        is_rule = (front.always or bool(front.paths)) and all(block.line != f.line for f in front.others)
        kept = {key: front.names.get(key) for key in ("permalink", "description")}
        fields = {
            "text": fact.text,
            "opening": self._opening(fact),
            "lead_in": block.lead_in,
            "heading_line": block.headings[-1].line if block.headings else 1,
            "title": block.path or None,
            "about": [subject] if subject else [],
            "tags": list(dict.fromkeys(tag for tag in tags if tag.strip()))[:100],
            "metadata": {key: value for key, value in kept.items() if value and value != subject},
            "always": is_rule and front.always,
            "paths": list(dict.fromkeys(front.paths)) if is_rule else [],
            "bare": bare,
        }
        return checked(NoteEntry, block.line, fields)

    def _subject(self, block: Block) -> str | None:
        return self.name or subject_of(block, self._heading_counts)

    def _opening(self, fact: Fact) -> str:
        """Where the fact stood, as in `Git > Never: `."""
        block = fact.first
        above = [h.text for h in block.headings if not _FILE_NAME.fullmatch(h.text)]
        names = [name for name in above if name.lower() not in SECTIONS_OF_A_NOTE]
        record, status = self._status(block)
        is_untitled = (status and not record) or names != above
        title = self._title or (
            self._stem if is_untitled and not any(h.depth == 1 for h in block.headings) else ""
        )
        if status and status.lower() != "accepted":
            if not (title or record) and names:
                title = names[0]
            marked = record or title or self._stem
            title = title or ("" if record else marked)
            title, *names = (f"{name} ({status})" if name == marked else name for name in (title, *names))
        parts = dict.fromkeys(filter(None, map(_plain, (self._folder, title, *names, *fact.lead_ins))))
        opening = " > ".join(parts)
        if self._front.paths:
            opening = f"[{', '.join(self._front.paths)}] {opening}".rstrip()
        if not opening:
            return ""
        gap = "\n" if _OPENS_A_BLOCK.match(fact.text) else " "
        return opening + ("" if opening.endswith((".", "!", "?")) else ":") + gap

    def _find_statuses(self) -> dict[tuple[str, ...], str]:
        """Of each decision record, by the headings that it stands under."""
        found: dict[tuple[str, ...], str] = {}
        for block in (*(Block(f.line, f.written, ()) for f in self._front.others), *self._blocks):
            path = tuple(heading.text for heading in block.headings)
            if path and (status := _STATUS.match(f"{path[-1]} {block.text}")):
                found.setdefault(path[:-1], status[1])
            elif status := _STATUS.search(_CODE.sub(" ", block.text)):
                found.setdefault(path, status[1])
        return found

    def _status(self, block: Block) -> tuple[str, str]:
        """The title, if it has one, and the status of the decision record that a block is part of."""
        path = tuple(heading.text for heading in block.headings)
        for length in range(len(path), -1, -1):
            if status := self._statuses.get(path[:length]):
                return path[length - 1] if length else "", status
        return "", ""


def _plain(label: str) -> str:
    return (
        label.replace("**", "").rstrip(":\uff1a ")
        if label.count("**") == 2 and "/*" not in label
        else label.rstrip(":\uff1a ")
    )
