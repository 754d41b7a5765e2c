"""Reads definitions out of a memory. Any change here needs a new `terms.TERMS_VERSION`."""

import re
from collections.abc import Iterator

from vault.model.graph import Content
from vault.text.cues.statements import LONGEST, Statement, claims, fingerprint, is_tagged, words
from vault.text.language.english import STOP_WORDS

_TAGS = {"glossary", "definition", "definitions", "term", "terminology", "acronym", "abbreviation", "jargon"}
_CUES = (
    "stands for",
    "mean",
    "short",
    "acronym",
    "abbrev",
    "defin",
    "refers",
    "term ",
    "name ",
    "word ",
    "(",
    "glossary",
)
_LEAD = (
    r"(?:[^:]{1,30}: |(?:in|at|for|around) [^,]{1,40}, |here, )?(?:the (?:term|word|acronym|abbreviation) )?"
)
_TERM = r"(?P<term>[\"'`\u201c][^\"`\u201d]{1,50}[\"'`\u201d]|[\w./+#&-]+(?: [\w./+#&-]+){0,3}?)"
_PLAIN = re.compile(
    rf"{_LEAD}{_TERM},? (?:which )?(?:stands for|is short(?:hand)? for|is defined as"
    r"|is (?:an?|the|our) (?:acronym|abbreviation|term|name|word|codename|nickname) (?:for|of))"
    r" (?P<meaning>.+)",
    re.IGNORECASE,
)
_MEANS = re.compile(rf"{_LEAD}{_TERM} (?:means|refers to) (?P<meaning>.+)", re.IGNORECASE)
_WE_MEAN = re.compile(rf"(?:by|when we say) {_TERM},? (?:we|i) mean (?P<meaning>.+)", re.IGNORECASE)
_LABEL = re.compile(r"^(?:glossary|definition): ", re.IGNORECASE)
_ENTRY = re.compile(rf"{_TERM}(?::| =| [-\u2013\u2014]| is| are) (?P<meaning>.+)")
_SHORT_IN_BRACKETS = re.compile(r"\(([A-Z][A-Za-z&]{0,7}[A-Z])s?\)")
_LONG_IN_BRACKETS = re.compile(r"\b([A-Z][A-Za-z&]{0,7}[A-Z])s? \(([^()]{4,80})\)")
_CONSEQUENCE = re.compile(r"(?:that|we|you|i|it|they|there|no|nothing|to|\w+ing)\b", re.IGNORECASE)
_QUOTES = "\"'`\u201c\u201d"


def definitions_in(content: Content) -> list[Statement]:
    is_declared, folded = is_tagged(content, _TAGS), content.text.lower()
    if not is_declared and not any(cue in folded for cue in _CUES):
        return []
    is_declared |= bool(_LABEL.match(content.text))
    pairs: list[tuple[str, str]] = []
    for claim in claims(content.text):
        pairs += list(_stated(_LABEL.sub("", claim), is_declared)) or _acronyms(claim)
    names = [content.title] if content.title else content.about
    if is_declared and not pairs and len(names) == 1 and names[0] != content.text:
        pairs = [(names[0], " ".join(content.text.split())[:LONGEST])]
    return [Statement(fingerprint(*pair), {"term": pair[0], "definition": pair[1]}) for pair in pairs]


def _stated(claim: str, is_declared: bool) -> Iterator[tuple[str, str]]:
    for form in (_PLAIN, _WE_MEAN, _MEANS, *([_ENTRY] if is_declared else [])):
        if not (match := form.fullmatch(claim)):
            continue
        term, meaning = re.sub(r"^(?:[Tt]he|[Aa]n?) ", "", match["term"]), match["meaning"]
        is_quoted = term[0] in _QUOTES
        if (
            not (is_quoted or term.isupper())
            and {*term.lower().split()[:1], term.lower().split()[-1]} & STOP_WORDS
        ):
            continue
        # "A slow disk means we wait" gives a consequence, not a meaning.
        is_a_name = is_quoted or is_declared or term.isupper()
        if form is _MEANS and not is_a_name and (len(term.split()) > 2 or _CONSEQUENCE.match(meaning)):
            continue
        yield term.strip(_QUOTES), meaning.strip(_QUOTES) if meaning[0] == meaning[-1] else meaning
        return


def _acronyms(claim: str) -> Iterator[tuple[str, str]]:
    for match in _SHORT_IN_BRACKETS.finditer(claim):
        before = claim[: match.start()].split()
        tails = (" ".join(before[-count:]) for count in range(1, len(match[1]) + 4))
        if long_form := next((tail for tail in tails if _spells(tail, match[1])), None):
            yield match[1], long_form
    for short, long_form in _LONG_IN_BRACKETS.findall(claim):
        if _spells(long_form, short):
            yield short, long_form


def _spells(long_form: str, short: str) -> bool:
    """Its initials make the acronym, where small words such as "of" may be left out."""
    initials = "".join(re.escape(word[0]) + "?" * (word in STOP_WORDS) for word in words(long_form))
    return bool(re.fullmatch(initials, short.lower().replace("&", "")))
