"""Credentials in a sentence that is not English: whatever looks like one, near a word for one."""

from collections.abc import Iterator
from functools import partial

from vault.text.detection import languages
from vault.text.detection.candidates import candidates
from vault.text.detection.labels import names_something_else
from vault.text.detection.rule import Rule, Span, before, fits, holds
from vault.text.detection.values import DIGEST, is_key_like, is_password_like, is_unmistakable

_REACH = 120
_SAME_SENTENCE = r"(?:[^.\n\x00]|\.\S)*$"


def _find(word: str, data: bytes) -> Iterator[Span]:
    for start, end in candidates(data):
        value = data[start:end]
        if value.isalpha() and len(value) < 16:
            continue
        lead = before(data, start, _REACH)
        if word == languages.KEY and holds(languages.NOT_SECRET, lead):
            continue
        if not holds(f"(?:{word}){_SAME_SENTENCE}", lead):
            if holds(rf"^(?:[^.\n]|\.\S)*(?:{word})", data[end : end + _REACH // 2]) and is_unmistakable(
                value
            ):
                yield start, end
        elif is_unmistakable(value) or _is_stated(word, value, lead):
            yield start, end


def _is_stated(word: str, value: bytes, lead: bytes) -> bool:
    is_adjacent = holds(rf"""(?:{word})[\s"'`]*$""", lead)
    if not is_adjacent and (not holds(languages.STATES, lead) or names_something_else(lead[-12:])):
        return False
    if word == languages.KEY or fits(DIGEST, value):
        return is_key_like(value) or (word != languages.KEY and fits(r"\d{6,}", value))
    return is_password_like(value) and holds(r"\d|[!@#$%^&*]\w", value)


RULES = (
    Rule("password", languages.PASSWORD, partial(_find, languages.PASSWORD)),
    Rule("api_key_generic", languages.KEY, partial(_find, languages.KEY)),
)
