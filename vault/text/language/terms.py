"""Turns text into the terms of the full-text index.

Every term passes FTS5's `ascii` tokenizer unchanged as one token: it holds only lower-case ASCII letters,
digits and non-ASCII characters, and at most 64 of them. A text's query terms are among its index terms.
Any change to the terms of a text needs a new TERMS_VERSION, so that stored indexes are rebuilt.
"""

import re
import threading
import zlib
from collections.abc import Iterator
from functools import lru_cache

import Stemmer

from vault.text.language.english import IRREGULAR_FORMS, STOP_WORDS
from vault.text.language.folding import fold

TERMS_VERSION = f"5+snowball-{Stemmer.version()}"
MAX_TERM_LENGTH = 64
MAX_QUERY_TERMS = 64

# Punctuation that is part of a term is written in its full-width form, which the tokenizer keeps.
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F) if not chr(code).isalnum()}
_JOINT = ".".translate(_FULL_WIDTH)

# Thai, Lao, Myanmar, Khmer, Hangul, kana and Han: scripts in which spaces don't mark off each word.
_UNSPACED_RUN = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff"
    "\u3400-\u9fff\uac00-\ud7ff\uf900-\ufaff\U00020000-\U0003ffff]+)"
)
_LETTER = r"[^\x00-\x2f\x3a-\x40\x5b-\x60\x7b-\x7f]"
_COMPOUND = re.compile(rf"{_LETTER}+(?:(?:[-_]+|[.']|[/\\:@][/\\:._]{{0,3}}){_LETTER}+)*")
_LANGUAGE_NAME = re.compile(r"(?<![A-Za-z0-9])(?:([A-Za-z]+)\+\+|[A-Za-z]#(?![A-Za-z]))")
_CLITIC = re.compile(r"(?<=\w)'(?:s|m|d|re|ve|ll)\b|(?<=n)'(?=t\b)", re.IGNORECASE)
_THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_LINE_NUMBER = re.compile(r"(?::\d{1,9}){1,2}$")
_PATH_SEPARATOR = re.compile(r"[/\\:@][/\\:._]*")
_DOTTED_NUMBER = re.compile(r"(?<!\d)\d+(?:\.\d+)+")
_WORD_SEPARATOR = re.compile(r"[-_']+")
_SEPARATOR_IN_NUMBER = re.compile(r"(?<=\d)[-_']+(?=\d)")
# The second half splits HTTPServer, and leaves URLs and IPv6 whole.
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])(?![A-Z](?:s(?![a-z])|v\d))")
_NAME_AND_NUMBER = re.compile(r"([a-z]{2,}|v)(\d+)|(\d+)([a-z]{2,})")

# A term, and whether it says enough to be asked for while a query has others.
_Term = tuple[str, bool]

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def index_terms(text: str) -> list[str]:
    """The terms to store for a text, with repeats and stop words."""
    return [term for token in text.split() for term, _ in _terms_of(token)]


def query_terms(text: str) -> list[str]:
    """The distinct terms to look up; stop words only if the text has nothing else."""
    return list(dict.fromkeys(telling_terms(text) or index_terms(text)))[:MAX_QUERY_TERMS]


def telling_terms(text: str) -> list[str]:
    return [term for token in text.split() for term, telling in _terms_of(token) if telling]


def _terms_of(token: str) -> tuple[_Term, ...]:
    return _analyse_cached(token) if len(token) <= MAX_TERM_LENGTH else _analyse(token)


def _analyse(token: str) -> tuple[_Term, ...]:
    """The terms of a stretch of text that has no spaces."""
    if token.isascii():
        word = token.rstrip(".,")
        if word.isalpha() and (word.islower() or word.istitle()):
            return (_word(word),)
        terms = list(_spaced_terms(token))
    else:
        terms = []
        for piece in fold(token).split():
            for position, run in enumerate(_UNSPACED_RUN.split(piece)):
                terms.extend(_unspaced_terms(run) if position % 2 else _spaced_terms(run))
    if not terms and token.isascii() and token.isprintable():
        # An operator on its own, such as * or =>.
        return ((_shorten(token.translate(_FULL_WIDTH)), False),)
    return tuple(terms)


_analyse_cached = lru_cache(maxsize=16384)(_analyse)


def _unspaced_terms(run: str) -> Iterator[_Term]:
    """Pairs of characters, and single ones so that a word of one character is found."""
    for start, character in enumerate(run):
        yield character, len(run) == 1
        if start + 1 < len(run):
            yield run[start : start + 2], True


def _spaced_terms(text: str) -> Iterator[_Term]:
    if "+" in text or "#" in text:
        for name in _LANGUAGE_NAME.finditer(text):
            yield _shorten(name[0].lower().translate(_FULL_WIDTH)), True
            if name[1] and len(name[1]) > 1:
                yield _word(name[1])
        text = _LANGUAGE_NAME.sub(" ", text)
    if "'" in text:
        text = _CLITIC.sub("", text)
    if "," in text:
        text = _THOUSANDS_COMMA.sub("", text)
    for compound in _COMPOUND.findall(text):
        yield from (_identifier_terms(compound) if compound.isalnum() else _path_terms(compound))


def _path_terms(path: str) -> Iterator[_Term]:
    """src/a.ts:47 gives itself, src/a.ts, a.ts and each word."""
    segments = _PATH_SEPARATOR.split(path)
    if len(segments) > 1:
        yield _literal(path)
        file = _LINE_NUMBER.sub("", path)
        if file != path and _PATH_SEPARATOR.search(file):
            yield _literal(file)
    for segment in segments:
        if "." in segment:
            yield _literal(segment)
            yield from (_literal(number) for number in _DOTTED_NUMBER.findall(segment) if number != segment)
        for identifier in segment.split("."):
            yield from _identifier_terms(identifier)


def _identifier_terms(identifier: str) -> Iterator[_Term]:
    """validateJWT, validate_jwt and validate-jwt all give validatejwt and its two words."""
    words = _WORD_SEPARATOR.split(identifier)
    if len(words) > 1:
        yield _word(_WORD_SEPARATOR.sub("", _SEPARATOR_IN_NUMBER.sub(_JOINT, identifier)))
    for word in words:
        humps = _HUMP.split(word)
        if len(humps) > 1:
            yield _word(word)
        for hump in humps:
            yield _word(hump)
            if not hump.isalpha() and (halves := _NAME_AND_NUMBER.fullmatch(hump.lower())):
                yield from (_word(half) for half in halves.groups() if half and half != "v")


def _literal(path: str) -> _Term:
    joined = _PATH_SEPARATOR.sub(_JOINT, path).replace(".", _JOINT)
    return _shorten(_WORD_SEPARATOR.sub("", joined).casefold()), True


def _word(word: str) -> _Term:
    if word[-1] == "s" and len(word) > 2 and word[:-1].isupper():
        # The stemmer leaves the plural of an acronym without vowels, such as PRs.
        word = word[:-1] if word[:-1].lower() not in STOP_WORDS else word
    word = word.casefold()
    if len(word) > MAX_TERM_LENGTH or not (word.isascii() and word.isalpha()):
        return _shorten(word), True
    with _stemmer_lock:
        return _stemmer.stemWord(IRREGULAR_FORMS.get(word, word)), word not in STOP_WORDS


def _shorten(term: str) -> str:
    """Long terms often share their start, so a checksum stands for the rest."""
    if len(term) <= MAX_TERM_LENGTH:
        return term
    return f"{term[: MAX_TERM_LENGTH - 8]}{zlib.crc32(term.encode()):08x}"
