"""Text for people. What is stored is other people's: on a terminal it must neither act nor hide a part."""

import json
import re

UNPRINTABLE = re.compile(
    "["
    r"\x00-\x08\x0b-\x1f\x7f-\x9f"  # Control characters, which start every escape sequence.
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # Marks that change the direction of writing.
    r"\u180e\u200b\u2028\u2029\u2060-\u2064\u206a-\u206f\ufeff\ufff9-\ufffb"  # No width; joiners stay.
    r"\ud800-\udfff"  # Halves of a pair, which no encoding can write.
    r"\U000e0000-\U000e007f"  # Tag characters, which spell ASCII unseen.
    "]"
)


def printable(text: str, one_line: bool = False) -> str:
    """Spells out what a terminal would obey or hide, as in `\\x1b[2J`. It does not escape Rich markup."""
    text = text.replace("\r\n", "\n")
    if one_line:
        text = text.replace("\n", " ↵ ").replace("\t", " ")
    return UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def printable_json(document: str) -> str:
    """The same JSON, with escapes for what a terminal would obey or hide."""
    return UNPRINTABLE.sub(lambda found: json.dumps(found[0])[1:-1], document)


def as_references(markup: str) -> str:
    """The same XML or Markdown, with character references for what a terminal would obey or hide."""
    return UNPRINTABLE.sub(lambda found: f"&#{ord(found[0])};", markup)


def clipped(text: str, length: int) -> str:
    """At most that many characters, the ellipsis included."""
    return text if len(text) <= length else text[: length - 1] + "…"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
