"""Folds the spellings of a text together: width, accents, ligatures and typographic punctuation.

Letter case is kept, because it marks the parts of an identifier. In the result, every non-ASCII character
is a letter, a digit, a mark that belongs to a word, or a symbol with a space on each side.
"""

import re
import unicodedata
from functools import lru_cache

# Letters that Unicode does not decompose, and punctuation that joins words.
_PLAIN_SPELLINGS = {
    **dict(zip("đĐðÐøØłŁħĦı", "dDdDoOlLhHi", strict=True)),
    **{
        "ß": "ss",
        "ẞ": "SS",
        "æ": "ae",
        "Æ": "Ae",
        "œ": "oe",
        "Œ": "Oe",
        "þ": "th",
        "Þ": "Th",
    },
    **dict.fromkeys("\u2018\u2019\u02bc", "'"),
    **dict.fromkeys("\u2010\u2011\u2212", "-"),
    "\u266f": "#",
    "\u200b": " ",
}
# Accents, Hebrew and Arabic vowel points, and variation selectors. Other marks spell their words.
_OPTIONAL_MARK = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670\ufe00-\ufe0f]")


def fold(text: str) -> str:
    return unicodedata.normalize("NFC", "".join(map(_fold_character, text)))


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    if character not in _PLAIN_SPELLINGS and unicodedata.category(character) == "So":
        # Spaced before it is decomposed, or the trade mark sign would become the end of a word.
        return f" {''.join(map(_fold_piece, unicodedata.normalize('NFKD', character)))} "
    return "".join(map(_fold_piece, unicodedata.normalize("NFKD", character)))


def _fold_piece(piece: str) -> str:
    if piece.isascii():
        return piece
    if piece in _PLAIN_SPELLINGS:
        return _PLAIN_SPELLINGS[piece]
    category = unicodedata.category(piece)
    if category == "Cf" or _OPTIONAL_MARK.match(piece):
        return ""
    if category[0] in "LNM":
        return piece
    return f" {piece} " if category in ("So", "Sm", "Sc") else " "
