"""Credentials stated in a sentence: "the staging password is ...", "log in with admin / ...".

One pass over the words. A cue such as "password" makes the next few words candidates. The less a word looks
like a credential, the more directly the sentence must tie it to the cue.
"""

from collections.abc import Iterator
from functools import partial

from vault.text.detection.candidates import candidates
from vault.text.detection.cues import (
    COPULAS,
    FILLERS,
    LABELS,
    PASSWORD_TRIGGER,
    TOKEN_TRIGGER,
    Cue,
    cue_of,
)
from vault.text.detection.names import ATTRIBUTES
from vault.text.detection.rule import Rule, Span, before, fits, holds, pattern_rule
from vault.text.detection.sentences import (
    Tie,
    Word,
    ends_sentence,
    ends_subject,
    split_words,
    tie_of,
    without_aside,
)
from vault.text.detection.values import (
    DIGEST,
    is_home_made,
    is_key_like,
    is_password_like,
    is_stand_in,
    is_strong_password,
    is_technical,
    is_unmistakable,
)
from vault.text.detection.vocabulary import FUNCTION_WORDS, is_ordinary_word, is_phrase_word

_REACH = 16
_LONGEST_ASIDE = 24
_ASSIGNMENT = r"^[\w.-]+=[^=]"
_LINKS = COPULAS | FILLERS | {b"to", b"from"}
_NO_PHRASE = r"(?i)passw|passphrase|\n| -|[<$\x00]"
_ACCESS = (
    r"(?i:passw|passphrase|\b(?:admin|root|sudo|ssh|vpn|db|database|account|user(?:name)?|cred\w*|log ?in"
    r"|protected|encrypted|decrypt|keystore|postgres|mysql|redis|smtp|s?ftp|rdp|router|console)\b)"
)
# Letters, digits and a symbol, but not `Issue#12`, `Name@2` or `pull#1234`.
_COMPOSED = (
    r"[\w-]*[A-Za-z][\w-]*\d[\w-]*[!@#$%&*][\w!@#$%&*-]*"
    r"|[A-Z][\w-]*[!$%&*][\w!@#$%&*-]*\d[\w!@#$%&*-]*"
)
_LONGEST_QUOTE = 160


def _phrase(data: bytes, following: list[Word], cue: Word) -> Span | None:
    """Several words that are one passphrase: in quotes, or running to the end of the clause."""
    first = following[0]
    if first.quoted:
        end = data.find(data[first.start - 1 : first.start], first.start, first.start + _LONGEST_QUOTE)
        inside = data[first.start : max(end, 0)]
        is_phrase = b" " in inside and not holds(_NO_PHRASE, inside)
        return (first.start, end) if is_phrase and len(inside.split()) >= 2 else None
    taken: list[Word] = []
    for word in following:
        if not word.text.isalnum():
            break
        taken.append(word)
        if word.closing:
            break
    is_seed = len(taken) >= 12 and cue.lower in (b"phrase", b"mnemonic", b"words")
    if is_seed and sum(word.lower in FUNCTION_WORDS for word in taken) <= len(taken) // 6:
        return first.start, taken[-1].span[1]
    run = next((count for count, word in enumerate(taken) if not is_phrase_word(word.text)), len(taken))
    ordinary = sum(is_ordinary_word(word.text) for word in taken[:run])
    if run >= 4 - cue.lower.endswith(b"phrase") and ordinary * 3 < run and not first.lower.endswith(b"ed"):
        return first.start, taken[run - 1].span[1]
    return None


def _is_password(word: Word, tie: Tie) -> bool:
    value = word.text
    if is_strong_password(value):
        return tie.stated or tie.adjacent or tie.led or word.quoted or holds(r"\w[!@#$%^&*]", value)
    if not (tie.stated or tie.adjacent):
        return tie.led and bool(word.closing) and is_home_made(value)
    if is_password_like(value):
        return tie.plain or (
            (bool(word.closing) or is_home_made(value)) and not fits(r"[0-9a-f]{7,40}", value)
        )
    if not tie.plain or len(value) < 4 or is_technical(value) or is_stand_in(value):
        return False
    if value.isdigit():
        return bool(word.closing) or len(value) >= 6
    if not tie.spoken or is_ordinary_word(value) or not fits(r"[\pL-]+", value[:100]):
        return False
    if word.quoted:
        return bool(word.closing) and (tie.stated or not word.closing.startswith(b"`"))
    if value.count(b"-") >= 2:
        return tie.stated or (bool(word.closing) and value.count(b"-") >= 3)
    return tie.stated and bool(word.closing) and b"-" not in value


def _is_token(word: Word, tie: Tie, cue: Cue) -> bool:
    value = word.text
    tied = tie.stated or tie.adjacent
    if fits(DIGEST, value):
        if cue is Cue.KEY and (b"-" in value or not tie.plain):
            return False
        return (tied or (tie.led and tie.plain)) and is_key_like(value, 16 if tie.plain else 24)
    if cue is Cue.TOKEN and tied and tie.plain and is_strong_password(value):
        return True
    if tied or tie.led:
        return is_key_like(value, 12 if cue is Cue.TOKEN and tie.plain else 16)
    is_object_id = fits(r"[a-z]{2,8}[_:]\w+", value)
    return not is_object_id and is_key_like(value, 20) and is_strong_password(value)


def _login(word: Word, previous: Word, tie: Tie) -> Span | None:
    """The password of "admin / value", "admin:value" or "admin/value"."""
    if previous.text == b"/":
        return word.span if is_password_like(word.text) else None
    for mark in (b":", b"/"):
        user, _, value = word.text.partition(mark)
        if value and fits(r"[\w.@+-]+", user) and not value.startswith(b"/") and b"." not in value[-5:]:
            simple = (tie.stated or tie.led or tie.adjacent) and fits(r"[A-Za-z][A-Za-z_-]{3,}\d+", value)
            if is_strong_password(value) or simple or (value == user and value.isalpha()):
                return word.span[1] - len(value), word.span[1]
    tied = tie.stated or tie.led or previous.lower == b"and"
    is_password = is_strong_password(word.text) or (len(word.text) >= 12 and is_home_made(word.text))
    return word.span if tied and is_password and b"=" not in word.text[:-2] else None


def _is_candidate(word: Word, previous: Word, cue: Cue) -> bool:
    """A quick test that spares most of a sentence's words from being judged."""
    if not word.text.isalpha() or len(word.text) >= 12:
        return len(word.text) >= 4 or word.quoted
    if cue is not Cue.PASSWORD:
        return False
    is_stated = previous.lower in _LINKS or b":" in previous.closing
    return word.quoted or (is_stated and word.lower not in FUNCTION_WORDS and word.lower != b"password")


def _judge(data: bytes, words: list[Word], at: int, index: int, cue: Cue) -> Span | None:
    word = words[index]
    if holds(_ASSIGNMENT, word.text[:60]):
        return None
    between = without_aside(words[at:index])
    tie = tie_of(between, words[max(0, at - 6) : at]) if len(between) <= _REACH else None
    if tie is None:
        return None
    if cue is Cue.PASSWORD:
        is_set_apart = words[index - 1].text == b"|" or b";" in words[index - 1].closing
        may_be_phrase = tie.plain and not is_set_apart and (tie.stated or (tie.adjacent and word.quoted))
        if may_be_phrase and (phrase := _phrase(data, words[index : index + 25], words[at])):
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


def _glossed(data: bytes, words: list[Word], at: int, cue: Cue) -> Span | None:
    """A value with what it is in brackets after it: X (the admin password)."""
    for index in range(at, max(0, at - 4), -1) if b")" in words[at].closing else ():
        if data[words[index].start - 1] == ord("("):
            value = words[index - 1]
            is_value = is_password_like(value.text) if cue is Cue.PASSWORD else is_key_like(value.text)
            return value.span if is_value else None
    return None


def _stated_first(words: list[Word], at: int, cue: Cue) -> Span | None:
    """A value before its cue: X is the admin password; use X as the API key."""
    for index in range(at - 1, max(0, at - 7), -1):
        if ends_sentence(words[index]):
            break
        value = words[index - 1]
        if words[index].lower in (b"is", b"as", b"for", b"was") and not ends_sentence(value):
            if (index > 1 and words[index - 2].lower in LABELS) or holds(_ASSIGNMENT, value.text[:60]):
                break
            if cue is Cue.PASSWORD:
                weak = words[index].lower in (b"is", b"as", b"was") and is_password_like(value.text)
                if is_strong_password(value.text) or (
                    weak and len(value.text) < 32 and not fits(DIGEST, value.text)
                ):
                    return value.span
            elif is_key_like(value.text) and (
                words[at].closing or not fits(DIGEST, value.text) or cue is Cue.TOKEN
            ):
                return value.span
    return None


def _find(wanted: tuple[Cue, ...], data: bytes) -> Iterator[Span]:
    words = split_words(data)
    cues: dict[Cue, int] = {}
    covered = 0
    for index, word in enumerate(words):
        if word.start < covered:
            continue
        for cue, at in list(cues.items()):
            if index - at > _REACH + _LONGEST_ASIDE:
                del cues[cue]
            elif _is_candidate(word, words[index - 1], cue) and (span := _judge(data, words, at, index, cue)):
                covered = span[1]
                yield span
                break
        if word.start < covered or word.text.startswith(b"\x00"):
            # The cue is spent, unless a list goes on. A mask spends it too, so masked text stays clean.
            if ends_sentence(word):
                cues.clear()
            elif not any(
                after.lower in (b"to", b"or", b"and", b"/", b"->") for after in words[index + 1 : index + 2]
            ):
                cues = {cue: at for cue, at in cues.items() if cue is Cue.LOGIN}
            continue
        if cues and ends_subject(words, index):
            cues.clear()
        following = words[index + 1].lower if index + 1 < len(words) and not word.closing else b""
        heard = cue_of(word.text, words[index - 1].lower if index else b"", following)
        if heard is not None and heard in wanted and following not in ATTRIBUTES:
            if heard not in (Cue.PIN, Cue.LOGIN) and (
                span := _stated_first(words, index, heard) or _glossed(data, words, index, heard)
            ):
                yield span
            if not ends_subject(words, index):
                cues[heard] = index


def _is_password_of_a_pair(value: bytes) -> bool:
    """With no cue but "user / value", it takes a symbol or noise."""
    has_symbol = holds(r"[a-z].*\d.*[!@#$%&*]|[a-z].*[!@#$%&*].*\d", value[:100])
    return is_strong_password(value) and (has_symbol or is_key_like(value, 12))


def _find_implied(data: bytes) -> Iterator[Span]:
    """What is made like nothing but a password needs only a line that speaks of getting in."""
    for start, end in candidates(data):
        value = data[start:end]
        if not value.isalnum() and fits(_COMPOSED, value) and is_unmistakable(value):
            lead, tail = (
                before(data, start, 100).rpartition(b"\n")[2],
                data[end : end + 60].partition(b"\n")[0],
            )
            if holds(_ACCESS, lead + b" " + tail):
                yield start, end


RULES = (
    Rule("password", rf"(?:{_ACCESS}).*\w[!@#$%&*]|\w[!@#$%&*].*(?:{_ACCESS})", _find_implied),
    Rule("password", PASSWORD_TRIGGER, partial(_find, (Cue.PASSWORD, Cue.PIN, Cue.LOGIN))),
    Rule("api_key_generic", TOKEN_TRIGGER, partial(_find, (Cue.TOKEN, Cue.KEY))),
    pattern_rule("password", r"\b[a-z][\w.-]+ / (\S*[^\s,;)`])", _is_password_of_a_pair),
    pattern_rule(
        "password",
        r"(?i:\b(?:enter|type|paste)) [`'\"]?(\S+?)[`'\"]? (?:at|in|into) the pass(?:word|phrase)",
        is_password_like,
    ),
)
