"""Groups Markdown's blocks into facts that can be read alone.

Each bullet carries what introduces its list. What only goes on from the block before stays with it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from vault.formats.markdown_blocks import Block, Heading

_LONGEST_LEAD_IN = 300
_LONGEST_JOINED = 4000
_LABEL = re.compile(r"[^\w*]{0,4}(\*\*|__)(?:(?!\1).){1,100}\1(?: \([^()]*\))?:?")
_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<=[.!?])\s+(?=[A-Z*`])|\n(?=\*\*)")
_POINTS_AHEAD = re.compile(r"\b(?:following|follows|these|below)\b", re.IGNORECASE)
_EXAMPLES = re.compile(r"\b(?:for example|for instance|such as|e\.g\.)[^.]{0,100}\Z", re.IGNORECASE)
_EXAMPLE_LABEL = re.compile(
    r"^[*_]*(?:for |an |some |usage |code )?examples?(?: usage)?[*_:]*$", re.IGNORECASE | re.MULTILINE
)
_EXPLAINS = re.compile(
    r"\W{0,4}(?:why|how|how to apply|reason|rationale|because|examples?|exceptions?|fix|solution|answer|a)"
    r"[*_]*[:?]",
    re.IGNORECASE,
)
_GOES_ON = re.compile(
    r"[*_]*(?:This(?! (?:file|document|project|repo|repository)\b)|That|These|Those|It|They|Such|Then"
    r"|Otherwise|However|But|Instead|Except|Unless|Or|And|So|Therefore"
    r"|etc|For example|If so|If not|The (?:above|latter))\b"
)


@dataclass
class Fact:
    blocks: list[Block]
    text: str
    lead_ins: tuple[str, ...] = ()

    @property
    def first(self) -> Block:
        return self.blocks[0]


def facts_of(blocks: list[Block], lines: list[str]) -> Iterator[Fact]:
    section: list[Block] = []
    headings: tuple[Heading, ...] = ()
    for block in _with_lazy_labels_apart(blocks, lines):
        if block.headings != headings or block.after_rule:
            yield from _section(section, lines)
            section, headings = [], block.headings
        section.append(block)
    yield from _section(section, lines)


def _with_lazy_labels_apart(blocks: list[Block], lines: list[str]) -> Iterator[Block]:
    """To CommonMark, a `**Never:**` straight under a bullet is that bullet's last words."""
    for block in blocks:
        rest, _, last = block.text.rpartition("\n")
        line = block.line + block.text.count("\n")
        if rest and block.marker and lines[line - 1].rstrip() == last and _is_label(last):
            yield replace(block, text=rest.rstrip())
            yield Block(line, last, block.headings)
        else:
            yield block


def _section(blocks: list[Block], lines: list[str]) -> list[Fact]:
    facts: list[Fact] = []
    labels: tuple[str, ...] = ()
    lead_in: tuple[str, ...] = ()
    outer: tuple[str, str] | None = None
    is_explaining = False
    for before, block, after in zip([None, *blocks], blocks, [*blocks[1:], None], strict=False):
        if before and before.marker and not block.marker:
            labels, lead_in, outer, is_explaining = labels if lead_in else (), (), None, False
        if (
            outer
            and before
            and block.marker == outer[0]
            and (_is_label(block.text) or before.marker != outer[0])
        ):
            outer = None
        last = facts[-1] if facts and facts[-1].blocks[-1] is before else None
        heads_list = bool(after and after.marker and not block.marker)
        if last and (is_explaining or _continues(last, block, heads_list)) and _join(last, block, lines):
            announces = (heads_list and _ends_in_colon(block.text)) or bool(_LABEL.fullmatch(block.text))
            is_explaining = announces or (is_explaining and bool(block.marker))
            continue
        is_explaining = False
        if after and not block.marker and _LABEL.fullmatch(block.text) and not _shows(block, after):
            labels = (
                (*labels[-2:], block.text)
                if before and not last and labels and _is_label(before.text)
                else (block.text,)
            )
            continue
        if (
            after
            and not block.marker
            and _is_label(block.text)
            and _is_label(after.text)
            and not after.marker
        ):
            labels = (*labels[-2:], block.text)
            continue
        if after and after.marker and block.marker and _is_label(block.text) and not outer:
            outer = (block.marker, block.text)
            if _ends_in_colon(block.text):
                continue
            outer = outer if after.marker != block.marker else None
        carried = (*labels, *lead_in, *(outer[1:] if outer and outer[1] != block.text else ()))
        # Examples are no facts by themselves.
        is_explaining = heads_list and bool(_EXAMPLES.search(block.text))
        has_its_example = any(found.end() < len(block.text) for found in _EXAMPLE_LABEL.finditer(block.text))
        if heads_list and not is_explaining and not (has_its_example and not _ends_in_colon(block.text)):
            words = " ".join(block.text.split())
            if len(words) <= _LONGEST_LEAD_IN and not words.rstrip("*_").endswith((".", "!", "```", "|")):
                lead_in = (words,)
                continue
            lead_in = _closing_words(block.text)
        facts.append(Fact([block], block.text, carried))
    return facts


def _continues(fact: Fact, block: Block, heads_list: bool) -> bool:
    before = fact.blocks[-1]
    if block.marker:
        # Steps mean something only in their order.
        return block.marker == fact.first.marker == "1."
    if _EXPLAINS.match(block.text) or _shows(before, block):
        return True
    if _LABEL.fullmatch(block.text) or heads_list:
        return False
    if _GOES_ON.match(block.text) or re.search(r"\babove\b", block.text):
        return True
    return not before.marker and (_ends_in_colon(before.text) or before.text.endswith("?"))


def _shows(label: Block, example: Block) -> bool:
    """Whether a line such as "Examples" is followed by its example. It says nothing of what comes after."""
    return bool(_EXAMPLE_LABEL.fullmatch(label.text)) and not (example.marker or _is_label(example.text))


def _join(fact: Fact, block: Block, lines: list[str]) -> bool:
    """The text keeps the file's lines, so that a place in it is a place in the file."""
    text = "\n".join(lines[fact.first.line - 1 : block.line + block.text.count("\n")]).rstrip()
    if len(text) > _LONGEST_JOINED:
        return False
    fact.blocks.append(block)
    fact.text = text
    return True


def _closing_words(paragraph: str) -> tuple[str, ...]:
    """What of a paragraph introduces the list after it."""
    sentences = _SENTENCE_END.split(paragraph.rpartition("```")[2])
    last = " ".join(sentences[-1].split())
    is_brief = len(paragraph) <= _LONGEST_LEAD_IN // 3
    if is_brief and "```" not in paragraph:
        return (" ".join(paragraph.split()),)
    if _ends_in_colon(last) or _LABEL.fullmatch(last) or _POINTS_AHEAD.search(last):
        return (last[-3 * _LONGEST_LEAD_IN :],)
    return ()


def _is_label(text: str) -> bool:
    is_short = "\n" not in text and len(text) <= _LONGEST_LEAD_IN
    return is_short and (_ends_in_colon(text) or bool(_LABEL.fullmatch(text)))


def _ends_in_colon(text: str) -> bool:
    return text.rstrip("*_ ").endswith((":", "\uff1a"))
