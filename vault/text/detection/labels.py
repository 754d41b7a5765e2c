"""Reads a label, such as a title, a heading, a key or a lead-in, and finds the value that it names.

The less a word looks like a credential, the more directly the label must name it.
"""

import re
from collections.abc import Iterator
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from vault.text.detection import languages
from vault.text.detection.assignments import trim
from vault.text.detection.candidates import candidates
from vault.text.detection.cues import CHANGES, COPULAS, FILLERS, LABELS, Cue
from vault.text.detection.names import SETTINGS, Holds, classify, is_disclaimed, parts_of
from vault.text.detection.rule import Span, before, fits, holds, words
from vault.text.detection.values import (
    DIGEST,
    is_generated,
    is_home_made,
    is_key_like,
    is_password_like,
    is_stand_in,
    is_strong_password,
    is_unmistakable,
)
from vault.text.detection.vocabulary import FUNCTION_WORDS, is_ordinary_word, is_phrase_word

LONGEST = 200
WORD = rf"(?i:pass|pw|psk|pin\b|mnemonic|phrase|secret|token|key|cred|login|pat\b|codes?\b)|{languages.ANY}"
# A quote's, a list's, a task's or a definition's marks at the start of a line.
MARKERS = re.compile(rb"(?:[ \t>]++|(?:[-*+:]|\d{1,3}[.)]|\[[ xX]\]|\xe2\x80\xa2)[ \t])*+")

_PREPOSITIONS = words("for of on to in at from used")
_DETERMINERS = words("the our my a its their")
_VERBS = CHANGES | words("forgot forgotten enter hash verify check validate get read store using")
_LEFT_OVER = COPULAS | FILLERS | words("as follows below here following these this s")
_PLURALS = words("passwords passphrases keys tokens secrets pins codes")
_LOGINS = words("login logins cred creds credential credentials")
_CUES = {Holds.PASSWORD: Cue.PASSWORD, Holds.PIN: Cue.PIN, Holds.SECRET: Cue.TOKEN, Holds.TOKEN: Cue.TOKEN}
_ASIDE = re.compile(rb"[(\[][^()\[\]]*+[)\]]")
_ALONE = re.compile(rb"""(?:(["'`])(.+?)\1|(\S++))[.,;]?(?: ++(?:\(.*\)\.?|(?:#|-|//) .*))?""")


class Reach(IntEnum):
    """What a label can vouch for."""

    HINT = auto()
    """It is nearby, or about something else ("Password policy"): only what is unmistakable."""
    NAME = auto()
    """It names what follows: also whatever stands alone and looks like a credential."""
    NOUN = auto()
    """It is nothing but a name ("Admin password"): even a plain word that stands alone."""


class Label(NamedTuple):
    cue: Cue
    reach: Reach

    @property
    def rule(self) -> str:
        return "api_key_generic" if self.cue in (Cue.TOKEN, Cue.KEY) else "password"

    def at_most(self, reach: Reach) -> "Label":
        return Label(self.cue, min(self.reach, reach))


def read_label(text: bytes) -> Label | None:
    if len(text) > LONGEST or not holds(WORD, text):
        return None
    for piece in (_ASIDE.sub(b" ", text), *_ASIDE.findall(text)):
        if label := _in_english(parts_of(piece)):
            return label
    if holds(languages.PASSWORD, text):
        return Label(Cue.PASSWORD, Reach.NAME if len(text.split()) <= 6 else Reach.HINT)
    if holds(languages.KEY, text) and not holds(languages.NOT_SECRET, text):
        return Label(Cue.TOKEN, Reach.NAME if len(text.split()) <= 6 else Reach.HINT)
    return None


def _in_english(parts: list[bytes]) -> Label | None:
    parts = [part[:-1] if part in _PLURALS else part for part in parts[parts[:1] == [b"has"] :]]
    while parts and parts[-1] in _LEFT_OVER:
        parts.pop()
    # "Password for staging" and "Staging password" both end in their noun, once the rest is cut.
    for end in (*(index for index, part in enumerate(parts) if part in _PREPOSITIONS), len(parts)):
        if cue := _cue_of(parts[:end]):
            is_noun = end <= 5 and not any(
                part in _VERBS or (part in FUNCTION_WORDS and part not in _DETERMINERS)
                for part in parts[:end]
            )
            is_a_place = parts[-1] in _PREPOSITIONS and parts[-1] != b"to"
            return Label(cue, Reach.HINT if is_a_place else Reach.NOUN if is_noun else Reach.NAME)
    for end in range(1, len(parts) + 1):
        cue = _cue_of(parts[:end]) or _cue_of(parts[end - 1 : end], only=Cue.PASSWORD)
        if cue is Cue.PASSWORD or (cue in (Cue.TOKEN, Cue.LOGIN) and SETTINGS.isdisjoint(parts[end:])):
            return Label(cue, Reach.HINT)
    return None


def _cue_of(parts: list[bytes], only: Cue | None = None) -> Cue | None:
    cue = _cue_of_last(tuple(parts[-4:]))
    return cue if only in (None, cue) else None


@lru_cache(maxsize=256)
def _cue_of_last(parts: tuple[bytes, ...]) -> Cue | None:
    name = b"_".join(parts)
    if not holds(WORD, name):
        return None
    cue = None
    if parts[-1] in _LOGINS:
        cue = Cue.LOGIN
    elif holds(r"(?:seed|recovery)_phrase$|(?:wifi|wi_fi|wpa)_key$", name):
        cue = Cue.PASSWORD
    elif holds(r"(?:door|access|recovery|backup|alarm|gate|pin)_code$", name):
        cue = Cue.PIN
    elif holds(r"(?:gpg|pgp)_(?:signing_)?key$", name):
        cue = None
    elif (promise := classify(name)) in _CUES:
        is_verb = parts[-1] == b"pass" and (promise is Holds.TOKEN or parts[-2] in FUNCTION_WORDS)
        cue = None if is_verb else _CUES[promise]
    elif parts[-1] in (b"key", b"pat") and not (len(parts) > 1 and is_disclaimed(parts[-2])):
        cue = Cue.KEY
    return cue


def names_something_else(name: bytes) -> bool:
    """True for `user`, `algorithm` and `commit`, whose values are no credentials under any heading."""
    parts = parts_of(name[-40:])
    return bool(parts) and (
        parts[-1] in SETTINGS or parts[-1] in LABELS or parts[-1] in (b"host", b"sessions")
    )


def find_named(label: Label, data: bytes) -> Iterator[Span]:
    """The values in a text that stands under the label."""
    lines = [line for line in lines_of(data) if not is_layout(line[1])]
    for start, line in lines:
        yield from find_in_line(label if len(lines) == 1 else label.at_most(Reach.NAME), line, start)


def lines_of(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each line without its markers, and where that starts."""
    position = 0
    for line in data.split(b"\n"):
        markers = MARKERS.match(line)
        skipped = markers.end() if markers else 0
        yield position + skipped, line[skipped:].rstrip()
        position += len(line) + 1


def is_layout(line: bytes) -> bool:
    """A blank line, a fence or a rule."""
    return not line.strip(b"-=`~|: ") or (line[:3] in (b"```", b"~~~") and fits(r"[`~]+ ?[\w-]{0,12}", line))


def find_in_line(label: Label, line: bytes, offset: int) -> Iterator[Span]:
    if alone := find_alone(label, line):
        yield offset + alone[0], offset + alone[1]
    elif label.cue not in (Cue.KEY, Cue.PIN):
        for start, end in candidates(line):
            if not line[start:end].isalpha() and _counts_among_words(label, line, start, end):
                yield offset + start, offset + end


def find_alone(label: Label, line: bytes) -> Span | None:
    """The value, if the line is nothing else but for quotes and a remark."""
    match = _ALONE.fullmatch(line) if len(line) <= 2 * LONGEST or b" " not in line else None
    if match is None:
        return (0, len(line)) if _is_phrase(label, line, is_quoted=False) else None
    if match[2]:
        is_value = _is_phrase(label, match[2], True) if b" " in match[2] else _counts_alone(label, match[2])
        return match.span(2) if is_value else None
    value = trim(match[3])
    is_one_value = not holds(r"""^#?[\w.-]+(?:=[^=]|:)|["`]|^\(""", value[:LONGEST]) and not line.endswith(
        b":"
    )
    return (0, len(value)) if is_one_value and _counts_alone(label, value) else None


def _is_phrase(label: Label, value: bytes, is_quoted: bool) -> bool:
    if label != (Cue.PASSWORD, Reach.NOUN) or len(value) > LONGEST or not value.islower():
        return False
    parts = value.split()
    is_plain = all(is_phrase_word(part) and not is_ordinary_word(part) for part in parts)
    return (is_plain and len(parts) >= 4 - is_quoted) or (
        len(parts) >= 12 and all(map(is_phrase_word, parts))
    )


def _counts_alone(label: Label, value: bytes) -> bool:
    if label.cue is Cue.PIN:
        is_pin = fits(r"\d{4,10}#?|\w{4,6}(?:-\w{4,6})+", value) and holds(r"\d", value)
        return label.reach is not Reach.HINT and is_pin and not fits(r"\d{4}-\d\d.*", value)
    if label.cue is Cue.KEY:
        is_hex = fits(r"[0-9a-f]{32}", value) and is_key_like(value)
        return label.reach is not Reach.HINT and (is_generated(value) or is_hex)
    if is_unmistakable(value):
        return True
    if label.reach is Reach.HINT:
        return label.cue is Cue.PASSWORD and len(value) >= 8 and is_home_made(value)
    if label.reach is Reach.NAME and fits(r"[0-9a-f]{40}", value):  # A commit, after its subject.
        return False
    if label.cue is not Cue.PASSWORD:
        is_mixed = holds(r"\d", value) and (is_key_like(value, 12) or is_strong_password(value))
        return is_mixed or is_key_like(value, 20)
    if is_password_like(value) and holds(r"\d|[!@#$%^&*]\w|[a-z][A-Z]", value):
        return True
    is_plain = fits(r"[a-z]{5,}|[a-z]+(?:-[a-z]+){2,}|\d{6,}|[A-Z][a-z]+[!@#$%^&*]+", value)
    return label.reach is Reach.NOUN and is_plain and not (is_ordinary_word(value) or is_stand_in(value))


def _counts_among_words(label: Label, line: bytes, start: int, end: int) -> bool:
    value, lead = line[start:end], before(line, start)
    if label.reach is Reach.HINT or not holds(r"""(?:[:=/]|\b(?:is|now|to|use))[ "'`]*$""", lead):
        is_value = is_unmistakable(value)
    elif fits(DIGEST, value):
        is_value = label.cue is Cue.TOKEN and len(value) != 40 and is_key_like(value, 24)
    else:
        is_value = is_unmistakable(value) or (
            label.cue is not Cue.TOKEN and len(value) >= 8 and is_home_made(value)
        )
    subject = lead.rstrip(b" \"'`:=").removesuffix(b" is")
    # "in", "at" and "see" point elsewhere, unless a symbol shows that this is no name.
    return is_value and not (names_something_else(subject) and not holds(r"\w[!#$%^&*]", value))
