"""Just enough grammar: a text's words, where its sentences end, and how a word hangs on a cue."""

from typing import NamedTuple

from vault.text.detection.assignments import trim
from vault.text.detection.cues import CHANGES, COPULAS, FILLERS, FOREIGN_COPULAS, LABELS, LEADS
from vault.text.detection.rule import QUOTES, Span, fits, holds
from vault.text.detection.values import is_key_like, is_strong_password

_UNSPOKEN = FOREIGN_COPULAS | {b"=", b"==", b"=>", b"|"}
_RELATIVES = (b"which", b"who", b"whose", b"where")
_REFERS_BACK = r"^(?:it(?:'s| is) now\b|(?:the |its )?(?:(?:new|current) (?:value|one)|value)(?::| is\b))"


class Word(NamedTuple):
    start: int
    text: bytes
    """Without the punctuation and quotes around it."""
    lower: bytes
    quoted: bool
    closing: bytes
    """The punctuation after it. A line break counts."""

    @property
    def span(self) -> Span:
        return self.start, self.start + len(self.text)


def split_words(data: bytes) -> list[Word]:
    found = []
    position = 0
    for raw in data.split():
        start = data.index(raw, position)
        position = start + len(raw)
        text, quoted, closing = raw, False, b""
        if not raw.isalnum():
            if raw.startswith(b"```") and fits("```[a-z]{0,10}", raw):  # A code fence is layout, not a word.
                continue
            opened = raw.removeprefix(b"(")
            quoted = len(opened) > 1 and opened[0] in QUOTES
            opened = opened[quoted:]
            text = trim(opened)
            start, closing = position - len(opened), opened[len(text) :]
        if data[position : position + 1] in (b"", b"\n", b"\r"):
            closing += b"\n"
        found.append(Word(start, text, text.lower(), quoted, closing))
    return found


def ends_sentence(word: Word) -> bool:
    if not word.closing or b":" in word.closing or word.lower in COPULAS:
        return False
    return b"." in word.closing or b"\n" in word.closing


def ends_subject(words: list[Word], index: int) -> bool:
    """A sentence ends here, and neither a key on a line of its own nor "New value:" carries it on."""
    if not ends_sentence(words[index]):
        return False
    following = words[index + 1 : index + 5]
    line = following[0].text if following and following[0].closing == b"\n" else b""
    if is_key_like(line, 20) and is_strong_password(line):
        return words[index].text.endswith(b"--")  # The body of a public key follows its armour so.
    opening = b" ".join(word.lower[:10] + word.closing[:1] for word in following)
    return not holds(_REFERS_BACK, opening)


class Tie(NamedTuple):
    """How a word hangs on the cue before it."""

    stated: bool
    """By "is", a colon, or "changed to"."""
    adjacent: bool
    led: bool
    """By a looser word, such as "use" or "with"."""
    plain: bool
    """The cue is still the subject: at most "for the staging admin" came between."""
    spoken: bool


def without_aside(between: list[Word]) -> list[Word]:
    """Drops the clause of "the password, which ..., is", as it leaves the subject what it was."""
    commas = [index for index, word in enumerate(between[:-1]) if word.closing == b","]
    if len(commas) < 2:
        return between
    first, last = commas[0], commas[-1]
    if between[first + 1].lower not in _RELATIVES or between[last + 1].lower not in COPULAS:
        return between
    return [*between[:first], between[first]._replace(closing=b""), *between[last + 1 :]]


def tie_of(between: list[Word], earlier: list[Word]) -> Tie | None:
    """`between` runs from the cue to the word before the candidate. None if it names something else."""
    while len(between) > 1 and between[-1].lower in FILLERS and not between[-1].closing:
        if between[-1].lower == b"now" and between[-2].lower not in COPULAS:
            break
        between = between[:-1]
    last = between[-1]
    if len(between) == 1 and last.closing == b",":
        return Tie(stated=False, adjacent=False, led=True, plain=True, spoken=False)
    changed = last.lower == b"to" and any(word.lower in CHANGES for word in (*earlier, *between))
    stated = last.lower in COPULAS or b":" in last.closing or changed
    subject = between[-2] if last.lower in COPULAS and len(between) > 1 else last
    if last.lower == b"from" and any(word.lower in CHANGES for word in (*earlier, *between)):
        stated = True
    elif subject is not between[0] and subject.lower in LABELS:
        return None
    middle = [word.lower for word in between[1 : None if b":" in last.closing else -1]]
    middle = [word for word in middle if not word.isdigit() and word not in (b"will", b"should", b"must")]
    plain = not middle or (
        middle[0] in (b"for", b"of", b"on", b"to", b"is", b"was", b"has", *CHANGES)
        and len(middle) <= 6
        and not any(word in (b"and", b"but", b"that", b"when", b"if", b"which") for word in middle)
        and not any(b"," in word.closing or b";" in word.closing for word in between)
    )
    # Code, tables, menus, other languages and the next line are full of plain words.
    is_menu = last.lower == b"->" and any(word.lower == b"->" for word in earlier)
    spoken = not (is_menu or last.lower in _UNSPOKEN or b"\n" in last.closing)
    return Tie(stated, len(between) == 1 and b"," not in last.closing, last.lower in LEADS, plain, spoken)
