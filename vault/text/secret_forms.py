"""The ways in which programs print a value: quoted, escaped or in base64.

Each shell and language escapes its own choice of characters, so a quoted value is matched character by
character: letters and digits stand for themselves, and any other may be escaped or have quotes around it.
"""

import base64
import re
from collections.abc import Iterator
from functools import cache
from html.entities import codepoint2name
from typing import NamedTuple

# A shorter piece of a value would be masked in ordinary output.
_SHORTEST_PIECE = 8
_URL_SAFE = bytes.maketrans(b"+/", b"-_")
_QUOTES = "\\'\"`"
_MOST_PER_QUOTE = 16
"""A shell spells one quote with five characters, and each may be escaped again."""
_DOUBLED = "$%{}"
_LETTERS = dict(zip("\a\b\t\n\v\f\r\x1b", "abtnvfrE", strict=True))
_OTHER_FORMS = {" ": ["+"], "\n": ["\r\n"], "\x1b": ["\\e"], "'": ["&apos;"]}
_RUNS = re.compile(rf"([A-Za-z0-9]+)|([{re.escape(_QUOTES)}]+)|(.)\3*", re.DOTALL)


class Part(NamedTuple):
    forms: tuple[bytes, ...]
    least: int = 1
    most: int = 1


Spelling = tuple[Part, ...]

_QUOTING = Part((*(quote.encode() for quote in _QUOTES), b"$'"), 0, _MOST_PER_QUOTE)


def spellings(value: str) -> set[Spelling]:
    """Every way that the value, or one of its lines, may be printed."""
    value = value.strip()
    lines = {line.strip() for line in value.splitlines()}
    texts = {value, *(line for line in lines if len(line.encode()) >= _SHORTEST_PIECE)}
    raw = value.encode()
    encoded = {*_base64_cores(raw), base64.b64encode(raw), *base64.encodebytes(raw).splitlines()}
    encoded |= {piece.rstrip(b"=") for piece in encoded}
    encoded |= {piece.translate(_URL_SAFE) for piece in encoded}
    return {tuple(_quoted(text)) for text in texts if text} | {
        (Part((piece,)),) for piece in encoded if len(piece) >= _SHORTEST_PIECE
    }


def match(spelling: Spelling, text: bytes, start: int) -> tuple[int, bool]:
    """Where the longest match ends (`start` if there is none), and whether more text could give a longer."""
    places, is_open = {start}, False
    for forms, least, most in spelling:
        ends = set() if least else set(places)
        for count in range(1, most + 1):
            is_open = is_open or any(
                len(text) - place < len(form) and form.startswith(text[place:])
                for place in places
                for form in forms
            )
            places = {place + len(form) for place in places for form in forms if text.startswith(form, place)}
            if not places:
                break
            if count >= least:
                ends |= places
        if not (places := ends):
            return start, is_open
    return max(places), is_open


def _quoted(text: str) -> Iterator[Part]:
    for run in _RUNS.finditer(text):
        plain, quotes, other = run.groups()
        if run.start() and not quotes and text[run.start() - 1] not in _QUOTES:
            yield _QUOTING
        if plain:
            yield Part((plain.encode(),))
        elif quotes:
            forms = {*_QUOTING.forms, *(form for quote in quotes for form in _forms(quote))}
            yield Part(tuple(sorted(forms)), len(quotes), len(quotes) * _MOST_PER_QUOTE)
        else:
            part = Part(_forms(other), 1, 2 if other in _DOUBLED else 1)
            yield from (part, *(_QUOTING, part) * (len(run[0]) - 1))


@cache
def _forms(character: str) -> tuple[bytes, ...]:
    code, raw = ord(character), character.encode()
    halves = character.encode("utf-16-be").hex(" ", 2).split()
    forms = {character, f"&#{code};", f"&#{code:03};", *_OTHER_FORMS.get(character, [])}
    forms.add("".join(f"\\{byte:03o}" for byte in raw))
    for x in "xX":
        forms |= {"".join(f"{mark}{byte:02{x}}" for byte in raw) for mark in ("%", "\\x")}
        forms |= {f"\\x{code:02{x}}", f"\\x{{{code:{x}}}}", f"\\u{{{code:{x}}}}", f"\\U{code:08{x}}"}
        forms |= {f"&#x{code:{x}};", "".join(f"\\u{int(half, 16):04{x}}" for half in halves)}
    if character in _LETTERS:
        forms.add(f"\\{_LETTERS[character]}")
    if code in codepoint2name:
        forms.add(f"&{codepoint2name[code]};")
    forms |= {form.replace("\\", "\\\\") for form in forms}
    return tuple(sorted(form.encode() for form in forms))


def _base64_cores(raw: bytes) -> Iterator[bytes]:
    """The characters that depend on `raw` alone, for each place where it may start in a longer text."""
    for offset, mixed in enumerate((0, 2, 3)):
        yield base64.b64encode(bytes(offset) + raw)[mixed : (offset + len(raw)) * 8 // 6]
