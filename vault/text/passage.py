"""The part of a long text that answers a query. No cut falls inside a character or a mask."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from math import log

from vault.text.language.terms import telling_terms

_CUT = "…"
_MASK = re.compile(r"\[(?:SEALED|REDACTED|HASHED)[^\[\]\n]{0,170}\]")
_LONGEST_MASK = 180
_FLAG = re.compile("[\U0001f1e6-\U0001f1ff]{2}")
_JOINER = "\u200d"
# Joiners, the vowels and finals of a Hangul syllable, skin tones, and the tags of a flag.
_TRAILING = re.compile("[\u200c\u200d\u1160-\u11ff\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]")
_SENTENCE_END = re.compile(r"(?:[.!?]\s|[\n\u3002\uff01\uff1f])\s*")
_LONGEST_PIECE = 160
# Beside a piece that has every word of the query, which scores up to 1.
_NEARBY_WORDS = 0.5
_MEANING = 2.0
_NOVELTY = 0.3


def passage(text: str, most_bytes: int, query: str = "", chunk_cosines: Sequence[float] = ()) -> str:
    """The text if it fits, or else its best stretch, with `…` at each cut. Without a match, its beginning.

    Bytes are those of a JSON string. `chunk_cosines` are the query's with the text's chunks, in order.
    """
    if len(text) <= most_bytes and size_in_json(text) <= most_bytes:
        return text
    room, wanted = most_bytes - 2 * size_in_json(_CUT), set(telling_terms(query))
    is_aimed = bool(wanted) or len(chunk_cosines) > 1
    pieces = list(
        _pieces(text if is_aimed else text[: most_bytes + _LONGEST_MASK], min(_LONGEST_PIECE, room // 5))
    )
    best = _best(pieces, wanted, chunk_cosines) if is_aimed else 0
    start, end = _around(pieces, best, room)
    if start == end:
        return _CUT
    return _CUT * (start > 0) + "".join(pieces[start:end]).strip() + _CUT * (end < len(pieces))


def beginning(text: str, length: int) -> str:
    """At most that many characters, with no mark of the cut."""
    if len(text) <= length:
        return text
    inside = _inside_wholes(text[: length + _LONGEST_MASK])
    while length > 0 and (length in inside or _continues_character(text, length)):
        length -= 1
    return text[:length]


def split(text: str, length: int) -> list[str]:
    """Stretches of about that many characters, in whole sentences and lines where they fit."""
    stretches = [""]
    for piece in _pieces(text, length // 2) if len(text) > length else [text]:
        if len(stretches[-1]) + len(piece) > length:
            stretches.append("")
        stretches[-1] += piece
    return [stretch.strip() for stretch in stretches if stretch.strip()]


def size_in_json(text: str) -> int:
    return len(json.dumps(text, ensure_ascii=False).encode(errors="replace")) - 2


def _pieces(text: str, longest: int) -> Iterator[str]:
    """Sentences and lines. A long one is split, between words if it has any."""
    inside = _inside_wholes(text)
    start = 0
    while start < len(text):
        end = start + max(longest, 1)
        if sentence := _SENTENCE_END.search(text, start, end):
            end = sentence.end()
        elif end < len(text):
            end = text.rfind(" ", start, end) + 1 or end
        while end < len(text) and (end in inside or _continues_character(text, end)):
            end += 1
        yield text[start:end]
        start = end


def _inside_wholes(text: str) -> set[int]:
    wholes = (found for pattern in (_MASK, _FLAG) for found in pattern.finditer(text))
    return {place for found in wholes for place in range(found.start() + 1, found.end())}


def _continues_character(text: str, place: int) -> bool:
    is_mark = unicodedata.category(text[place]).startswith("M")
    return is_mark or text[place - 1] == _JOINER or bool(_TRAILING.match(text, place))


def _best(pieces: list[str], wanted: set[str], chunk_cosines: Sequence[float]) -> int:
    terms = [set(telling_terms(piece)) for piece in pieces]
    counts = Counter(term for held in terms for term in held)
    # A word that is all over the text says little about where to look.
    rarity = {term: log(1 + len(pieces) / count, 1 + len(pieces)) for term, count in counts.items()}
    matched = [held & wanted for held in terms]
    length, passed, scores = sum(map(len, pieces)), 0, []
    for place, (piece, own) in enumerate(zip(pieces, matched, strict=True)):
        nearby = set().union(*matched[max(place - 1, 0) : place + 2]) - own
        words = sum(rarity[term] for term in own) + _NEARBY_WORDS * sum(rarity[term] for term in nearby)
        score = words / max(len(wanted), 1)
        if len(chunk_cosines) > 1:
            score += _MEANING * _cosine_at(chunk_cosines, (passed + len(piece) / 2) / length)
            # A chunk can be longer than the passage. What the text repeats is not what set it apart.
            score += _NOVELTY * sum(rarity[term] for term in terms[place]) / (len(terms[place]) + 1)
        scores.append(round(score, 9))
        passed += len(piece)
    return scores.index(max(scores))


def _cosine_at(cosines: Sequence[float], share: float) -> float:
    """Chunks are of one size, so each one's middle is known. Between two middles the cosine is blended."""
    place = min(max(share * len(cosines) - 0.5, 0), len(cosines) - 1)
    before = min(int(place), len(cosines) - 2)
    return cosines[before] + (place - before) * (cosines[before + 1] - cosines[before])


def _around(pieces: list[str], best: int, room: int) -> tuple[int, int]:
    """The pieces that fit, taken in turns from each side of the best."""
    start = end = best
    while True:
        taken = end - start
        if end < len(pieces) and (size := size_in_json(pieces[end])) <= room:
            room, end = room - size, end + 1
        if start > 0 and (size := size_in_json(pieces[start - 1])) <= room:
            room, start = room - size, start - 1
        if end - start == taken:
            return start, end
