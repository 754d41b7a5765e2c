"""Credentials that a text's layout names: after "label:", under a heading or a lead-in, or in a table."""

import re
from collections.abc import Iterator
from functools import partial

from vault.text.detection.candidates import candidates
from vault.text.detection.labels import (
    LONGEST,
    WORD,
    Label,
    Reach,
    find_alone,
    find_in_line,
    is_layout,
    lines_of,
    read_label,
)
from vault.text.detection.rule import Rule, Span, compiled, holds
from vault.text.detection.vocabulary import FUNCTION_WORDS, is_ordinary_word

_HEADING = re.compile(rb"(#{1,6}) ")
_SEPARATOR = re.compile(rb": ++| (?:--?|=|=>|->) ++|\t++")
_CLAUSE_END = re.compile(rb"[.,;!?] ")
_LONGEST_BARE_LABEL = 6


def lead_in_words(line: bytes) -> bytes:
    """The last clause of a line that ends in a colon or in "is", or a few words that are no sentence."""
    if line.endswith((b":", b" is", b" are")):
        return _CLAUSE_END.split(line[-LONGEST:])[-1]
    is_bare = len(line.split(None, _LONGEST_BARE_LABEL)) <= _LONGEST_BARE_LABEL
    return line if is_bare and not holds(r"[:={;\x00]|\w\(|\.$", line) else b""


def _below_labels(data: bytes) -> Iterator[tuple[Label, Span]]:
    """A heading reaches to the next of its depth; a lead-in over the next line and the list that it opens."""
    headings: dict[int, Label] = {}
    lead: Label | None = None
    is_first = False
    margin = 0
    for start, line in lines_of(data):
        if is_layout(line):
            continue
        indent = start - data.rfind(b"\n", 0, start) - 1
        if heading := _HEADING.match(line):
            depth = len(heading[1])
            headings = {d: label.at_most(Reach.HINT) for d, label in headings.items() if d < depth}
            lead, is_first, margin = read_label(line[depth:]), True, indent
            if lead:
                headings[depth] = lead.at_most(Reach.NAME)
            continue
        if not is_first:
            lead = lead.at_most(Reach.NAME) if lead and indent > margin else None
        for label in {lead, *headings.values()}:
            if label:
                yield from ((label, span) for span in find_in_line(label, line, start))
        is_first = False
        if opened := read_label(lead_in_words(line)):
            lead, is_first, margin = opened, True, indent


def _beside_labels(data: bytes) -> Iterator[tuple[Label, Span]]:
    for offset, line in lines_of(data):
        previous = 0
        for separator in _SEPARATOR.finditer(line):
            words = line[max(previous, separator.start() - LONGEST) : separator.start()]
            previous = separator.end()
            if label := read_label(_CLAUSE_END.split(words)[-1]):
                rest = line[previous : previous + 4 * LONGEST]
                clause = _CLAUSE_END.split(rest, 1)[0]
                # A value that was cut short here would be sealed in part.
                is_whole = len(clause) < 4 * LONGEST
                if is_whole and (span := find_alone(label.at_most(Reach.NAME), clause)):
                    yield label, (offset + previous + span[0], offset + previous + span[1])


def _find(rule: str, data: bytes) -> Iterator[Span]:
    for label, span in (*_beside_labels(data), *(_below_labels(data) if b"\n" in data else ())):
        if label.rule == rule:
            yield span


def _find_cells(data: bytes) -> Iterator[Span]:
    """A cell is named by its column's heading, and by the cells to its left."""
    columns: list[Label | None] | None = None
    for start, line in lines_of(data):
        if b"|" not in line:
            columns = None
        elif not is_layout(line):
            cells = line.split(b"|")
            own = [read_label(cell) for cell in cells]
            left: Label | None = None
            for index, cell in enumerate(cells):
                above = columns[index] if columns and index < len(columns) else None
                value = cell.strip()
                for label in filter(None, (above, left)):
                    if span := find_alone(label.at_most(Reach.NAME), value):
                        offset = start + cell.index(value)
                        yield offset + span[0], offset + span[1]
                left = own[index] or (left and left.at_most(Reach.HINT))
                start += len(cell) + 1
            columns = columns or own


def _find_after_masked_labels(data: bytes) -> Iterator[Span]:
    """Version 1 took the end of a bold label for the value, closing marks and all, and left the value."""
    for match in compiled(r"\*\*\pL[^*\n\x00]{0,100}\x00+(?: ?[:=-]| is)?[ \t\r\n]+([^\n]{1,400})").finditer(
        data
    ):
        start, end = match.span(1)
        rest = data[start:end].split(b"\x00")[0]
        spans = list(candidates(rest))
        if not spans or spans[0][0] > 1 or is_ordinary_word(rest[slice(*spans[0])]):
            continue
        is_phrase = all(word.isalpha() and word.lower() not in FUNCTION_WORDS for word in rest.split())
        if end - start < 400:
            yield start + spans[0][0], start + (len(rest.rstrip()) if is_phrase else spans[0][1])


_LAID_OUT = rf"(?s)(?:{WORD}).*(?:[\n\t]|: | (?:--?|=|=>|->) )"

RULES = (
    Rule("table_credential", rf"(?s)(?:{WORD}).*\|", _find_cells),
    *(Rule(name, _LAID_OUT, partial(_find, name)) for name in ("password", "api_key_generic")),
    Rule("password", r"\*\*\pL[^*\n]*\x00", _find_after_masked_labels),
)
