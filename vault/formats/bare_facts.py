"""The facts that Lockleaf made of Markdown before it recorded their file: each block, as it stood.

They are known only by their words and their subject, so this must go on giving exactly those.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from vault.errors import VaultError
from vault.formats.front_matter import fenced
from vault.formats.markdown_blocks import Block, blocks_of
from vault.formats.yaml_file import read_yaml

SECTIONS_OF_A_NOTE = {"observations", "relations"}


def bare_facts(text: str, stem: str) -> Iterator[tuple[Block, str | None]]:
    """Each block and its subject."""
    lines = text.split("\n")
    front: dict[str, str] = {}
    blocks = [*_front_matter(lines, front), *blocks_of(lines)]
    counts = heading_counts(blocks)
    is_note = front or SECTIONS_OF_A_NOTE & {name.lower() for name in counts}
    name = front.get("title", front.get("name", stem)) if is_note else None
    return ((block, name or subject_of(block, counts)) for block in blocks)


def heading_counts(blocks: list[Block]) -> Counter[str]:
    """How many different paths end in each heading."""
    paths = {tuple(heading.text for heading in block.headings) for block in blocks}
    return Counter(path[-1] for path in paths if path)


def subject_of(block: Block, counts: Counter[str]) -> str | None:
    """The nearest heading, or the whole path if that alone is ambiguous."""
    if not block.headings:
        return None
    return block.headings[-1].text if counts[block.headings[-1].text] == 1 else block.path


def _front_matter(lines: list[str], front: dict[str, str]) -> list[Block]:
    if (span := fenced(lines)) is None:
        return []
    start, end = span
    written = [""] * (start + 1) + lines[start + 1 : end]
    lines[: end + 1] = [""] * (end + 1)
    fields: dict[int, tuple[str, Any]] = {}
    with suppress(VaultError):
        for document in read_yaml("\n".join(written)[: 64 * 1024], ""):
            keys = (key for key in document.data if isinstance(key, str) and (key,) in document.lines)
            fields |= {document.lines[key,]: (key.lower(), document.data[key]) for key in keys}
    for key, value in fields.values():
        is_name = key in ("title", "name", "type", "permalink") and not isinstance(value, list | dict | None)
        if (is_name and str(value).strip()) or (key == "tags" and value):
            front.setdefault(key, str(value).strip())
    rows = pairwise(sorted({start + 2, *fields, end + 1}))
    blocks = [Block(line, "\n".join(written[line - 1 : after - 1]).rstrip(), ()) for line, after in rows]
    return [block for block in blocks if block.text]
