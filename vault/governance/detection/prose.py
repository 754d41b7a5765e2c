"""Credentials stated in a sentence: "the staging password is ...", "log in with admin / ...".

One pass over the words. A cue such as "password" makes the next few words candidates. The less a word looks
like a credential, the more directly the sentence must tie it to the cue.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from vault.governance.detection.assignments import trim
from vault.governance.detection.cues import (
    ATTRIBUTES,
    CHANGES,
    COPULAS,
    FILLERS,
    LABELS,
    LEADS,
    PASSWORD_TRIGGER,
    TOKEN_TRIGGER,
    Cue,
    cue_of,
)
from vault.governance.detection.rule import QUOTES, Rule, Span, fits, holds, pattern_rule
from vault.governance.detection.values import (
    UUID,
    is_key_like,
    is_password_like,
    is_stand_in,
    is_strong_password,
    is_technical,
)
from vault.governance.detection.vocabulary import FUNCTION_WORDS, is_ordinary_word, is_phrase_word

_REACH = 16
_LONGEST_QUOTE = 160
_DIGEST = rf"[0-9a-f]+|[0-9A-F]+|{UUID}"


class _Word(NamedTuple):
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


def _split(data: bytes) -> list[_Word]:
    found = []
    position = 0
    for raw in data.split():
        start = data.index(raw, position)
        position = start + len(raw)
        text, quoted, closing = raw, False, b""
        if not raw.isalnum():
            opened = raw.removeprefix(b"(").removeprefix(b"**")
            quoted = len(opened) > 1 and opened[0] in QUOTES
            opened = opened[quoted:]
            text = trim(trim(opened).removesuffix(b"**") if raw.startswith(b"**") else opened)
            start, closing = position - len(opened), opened[len(text) :]
        if data[position : position + 1] in (b"", b"\n", b"\r"):
            closing += b"\n"
        found.append(_Word(start, text, text.lower(), quoted, closing))
    return found


def _ends_sentence(word: _Word) -> bool:
    if b":" in word.closing or word.lower in COPULAS:
        return False
    return b"." in word.closing or b"\n" in word.closing


class _Tie(NamedTuple):
    """How a word hangs on the cue before it."""

    stated: bool
    """By "is", a colon, or "changed to"."""
    adjacent: bool
    led: bool
    """By a looser word, such as "use" or "with"."""
    plain: bool
    """The cue is still the subject: at most "for the staging admin" came between."""


def _tie(between: list[_Word], earlier: list[_Word]) -> _Tie | None:
    """`between` runs from the cue to the word before the candidate. None if it names something else."""
    while len(between) > 1 and between[-1].lower in FILLERS and not between[-1].closing:
        if between[-1].lower == b"now" and between[-2].lower not in COPULAS:
            break
        between = between[:-1]
    last = between[-1]
    changed = last.lower == b"to" and any(word.lower in CHANGES for word in (*earlier, *between))
    stated = last.lower in COPULAS or b":" in last.closing or changed
    subject = between[-2] if last.lower in COPULAS and len(between) > 1 else last
    if subject is not between[0] and subject.lower in LABELS:
        return None
    middle = [word.lower for word in between[1 : None if b":" in last.closing else -1]]
    plain = not middle or (
        middle[0] in (b"for", b"of", b"on", b"to", b"is", b"was", b"has", *CHANGES)
        and len(middle) <= 6
        and not any(word in (b"and", b"but", b"that", b"when", b"if", b"which") for word in middle)
        and not any(b"," in word.closing or b";" in word.closing for word in between)
    )
    return _Tie(stated, len(between) == 1, last.lower in LEADS, plain)


def _phrase(data: bytes, following: list[_Word], cue: _Word) -> Span | None:
    """Several words that are one passphrase: in quotes, or running to the end of the clause."""
    first = following[0]
    if first.quoted:
        end = data.find(data[first.start - 1 : first.start], first.start, first.start + _LONGEST_QUOTE)
        inside = data[first.start : max(end, 0)]
        is_phrase = b" " in inside and not holds(r"(?i)pass(?:word|phrase)|\n| -|[<$\x00]", inside)
        return (first.start, end) if is_phrase and len(inside.split()) >= 2 else None
    taken: list[_Word] = []
    for word in following:
        if not word.text.isalnum():
            break
        taken.append(word)
        if word.closing:
            break
    if len(taken) >= 12 and cue.lower in (b"phrase", b"mnemonic", b"seed", b"words"):
        if sum(word.lower in FUNCTION_WORDS for word in taken) <= len(taken) // 6:
            return first.start, taken[-1].span[1]
    run = next((count for count, word in enumerate(taken) if not is_phrase_word(word.text)), len(taken))
    ordinary = sum(is_ordinary_word(word.text) for word in taken[:run])
    if run >= 4 - cue.lower.endswith(b"phrase") and ordinary * 3 < run and not first.lower.endswith(b"ed"):
        return first.start, taken[run - 1].span[1]
    return None


def _is_password(word: _Word, tie: _Tie) -> bool:
    value = word.text
    if is_strong_password(value):
        return tie.stated or tie.adjacent or tie.led or word.quoted or holds(r"\w[!@#$%^&*]", value)
    if not (tie.stated or tie.adjacent):
        return False
    if is_password_like(value):
        return tie.plain or bool(word.closing) and not fits(r"[0-9a-f]{7,40}|.*_.*", value)
    if not tie.plain or len(value) < 4 or is_technical(value) or is_stand_in(value):
        return False
    if value.isdigit():
        return bool(word.closing) or len(value) >= 6
    if is_ordinary_word(value) or not fits(r"[\pL-]+", value[:100]):
        return False
    if word.quoted or value.count(b"-") >= 2:
        return tie.stated or bool(word.quoted and word.closing[1:])
    return tie.stated and bool(word.closing) and b"-" not in value


def _is_token(word: _Word, tie: _Tie, cue: Cue) -> bool:
    value = word.text
    tied = tie.stated or tie.adjacent
    if fits(_DIGEST, value):
        if cue is Cue.KEY and (b"-" in value or not tie.plain):
            return False
        return (tied or tie.led and tie.plain) and is_key_like(value, 16 if tie.plain else 24)
    if cue is Cue.TOKEN and tied and tie.plain and is_strong_password(value):
        return True
    if tied or tie.led:
        return is_key_like(value, 12 if cue is Cue.TOKEN and tie.plain else 16)
    return is_key_like(value, 20) and is_strong_password(value)


def _login(word: _Word, previous: _Word, tie: _Tie) -> Span | None:
    """The password of "admin / value", "admin:value" or "admin/value"."""
    if previous.text == b"/":
        return word.span if is_password_like(word.text) else None
    for mark in (b":", b"/"):
        user, _, value = word.text.partition(mark)
        if value and fits(r"[\w.@+-]+", user) and not value.startswith(b"/") and b"." not in value[-5:]:
            simple = (tie.stated or tie.led or tie.adjacent) and fits(r"[A-Za-z]{4,}\d+", value)
            if is_strong_password(value) or simple or (value == user and value.isalpha()):
                return word.span[1] - len(value), word.span[1]
    tied = tie.stated or tie.led or previous.lower == b"and"
    return word.span if tied and is_strong_password(word.text) and b"=" not in word.text[:-2] else None


def _judge(data: bytes, words: list[_Word], at: int, index: int, cue: Cue) -> Span | None:
    word = words[index]
    if len(word.text) < (1 if cue is Cue.PASSWORD else 4) or holds(r"^[\w.-]+=[^=]", word.text[:60]):
        return None
    tie = _tie(words[at:index], words[max(0, at - 6) : at])
    if tie is None:
        return None
    if cue is Cue.PASSWORD:
        if tie.plain and (tie.stated or (tie.adjacent and word.quoted)):
            if phrase := _phrase(data, words[index : index + 25], words[at]):
                return phrase
        return word.span if _is_password(word, tie) else None
    if cue is Cue.PIN:
        is_pin = tie.plain and (tie.stated or (tie.adjacent and words[at].text.isupper()))
        return (
            word.span
            if is_pin and fits(r"\d{4,10}#?|\w{4,6}(?:-\w{4,6})+", word.text) and holds(r"\d", word.text)
            else None
        )
    if cue is Cue.LOGIN:
        return _login(word, words[index - 1], tie)
    return word.span if _is_token(word, tie, cue) else None


def _stated_first(words: list[_Word], at: int, cue: Cue) -> Span | None:
    """ "X is the admin password", "use X as the API key", "X (the password)"."""
    for index in range(at - 1, max(0, at - 7), -1):
        if _ends_sentence(words[index]):
            break
        value = words[index - 1]
        if words[index].lower in (b"is", b"as", b"for", b"was") and not _ends_sentence(value):
            if index > 1 and words[index - 2].lower in LABELS:
                break
            if cue is Cue.PASSWORD:
                weak = words[index].lower != b"for" and is_password_like(value.text)
                if is_strong_password(value.text) or (weak and not fits(_DIGEST, value.text)):
                    return value.span
            elif is_key_like(value.text) and (
                words[at].closing or not fits(_DIGEST, value.text) or cue is Cue.TOKEN
            ):
                return value.span
    return None


def _find(wanted: tuple[Cue, ...], data: bytes) -> Iterator[Span]:
    words = _split(data)
    cues: dict[Cue, int] = {}
    covered = 0
    for index, word in enumerate(words):
        if word.start < covered:
            continue
        for cue, at in list(cues.items()):
            if index - at > _REACH:
                del cues[cue]
            elif word.lower not in FUNCTION_WORDS or word.quoted:
                if span := _judge(data, words, at, index, cue):
                    covered = span[1]
                    yield span
                    break
        if word.start < covered or word.text.startswith(b"\x00"):
            # The cue is spent, unless a list goes on. A mask spends it too, so masked text stays clean.
            cues = {cue: at for cue, at in cues.items() if cue is Cue.LOGIN}
            continue
        if _ends_sentence(word):
            cues.clear()
        following = words[index + 1].lower if index + 1 < len(words) and not word.closing else b""
        heard = cue_of(word.text, words[index - 1].lower if index else b"", following)
        if heard in wanted and heard is not None and following not in ATTRIBUTES:
            if heard not in (Cue.PIN, Cue.LOGIN) and (span := _stated_first(words, index, heard)):
                yield span
            elif not _ends_sentence(word):
                cues[heard] = index


RULES = (
    Rule("password", PASSWORD_TRIGGER, partial(_find, (Cue.PASSWORD, Cue.PIN, Cue.LOGIN))),
    Rule("api_key_generic", TOKEN_TRIGGER, partial(_find, (Cue.TOKEN, Cue.KEY))),
    # These languages put no spaces between words.
    pattern_rule(
        "password", r"(?:密码|密碼|パスワード|비밀번호)(?:是|为|は|는)?[ :=]*([!-~]+)", is_password_like
    ),
)
