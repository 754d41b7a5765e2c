"""Whether two labels may be one finding in other words.

Both a spelling score and a model rate "port 80" and "port 81" as all but equal, so differences in a
number, a name, a negation or a direction are looked for first.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from vault.text.language.english import NEGATIONS

_LONGEST_COMPARED = 500
_WORD = re.compile(r"\w+(?:[./:'-]\w+)*")
_NAME = re.compile(r".*(?:\d|[._/:]|[a-z][A-Z]).*")
_QUOTED = re.compile(r"`([^`]+)`|\"([^\"]+)\"|(?<!\w)'([^']+)'|(\w+)\(")
_OPERATOR = re.compile(r"[<>=!]=+|[<>=+*&|]")
_NEGATION = re.compile("|".join([*NEGATIONS, r"no|without|cannot|non|fixed|resolved|\w+n't"]))
_DIRECTIONS = {"to", "from", "into", "than", "before", "after", "calls", "imports", "uses", "on", "by"}
_OPPOSITES = [
    ("read", "write"),
    ("before", "after"),
    ("to", "from"),
    ("min", "max"),
    ("minimum", "maximum"),
    ("upper", "lower"),
    ("high", "low"),
    ("true", "false"),
    ("input", "output"),
    ("request", "response"),
    ("client", "server"),
    ("login", "logout"),
    ("upload", "download"),
    ("overflow", "underflow"),
    ("enabled", "disabled"),
    ("encrypt", "decrypt"),
    ("encryption", "decryption"),
    ("encode", "decode"),
    ("import", "export"),
    ("authentication", "authorization"),
]
_NEGATING_PREFIXES = ("un", "in", "non", "non-", "dis", "de", "a")
_LINKING_WORDS = {"a", "an", "the", "in", "of", "at", "is"}


def may_be_the_same(first: str, second: str) -> bool:
    ours, theirs = _WORD.findall(first.casefold()), _WORD.findall(second.casefold())
    only_ours, only_theirs = set(ours) - set(theirs), set(theirs) - set(ours)
    differing = only_ours | only_theirs
    return not (
        max(len(first), len(second)) > _LONGEST_COMPARED
        or differing & (_names(first) | _names(second))
        or _OPERATOR.findall(first) != _OPERATOR.findall(second)
        or _negations(ours) != _negations(theirs)
        or any(_are_opposed(a, b) or _are_opposed(b, a) for a in only_ours for b in only_theirs)
        or _is_reversed(ours, theirs)
    )


def spelling_score(first: str, second: str, steps: Sequence[str]) -> float:
    """How alike two labels are spelt, from 0 to 1. It is 0 if a word is replaced by an unlike one."""
    ours, theirs = sorted(_normalised(label, steps) for label in (first, second))
    if ours == theirs:
        return 1.0 if re.findall(r"\d+|!=", first) == re.findall(r"\d+|!=", second) else 0.0
    if not may_be_the_same(first, second):
        return 0.0
    words = [set(_WORD.findall(label.casefold())) - _LINKING_WORDS for label in (first, second)]
    fewer, more = sorted((words[0] - words[1], words[1] - words[0]), key=len)
    if not all(any(_are_alike(word, other) for other in more) for word in fewer):
        return 0.0
    return SequenceMatcher(None, ours, theirs, autojunk=False).ratio()


def _normalised(label: str, steps: Sequence[str]) -> str:
    if "lowercase" in steps:
        label = label.casefold()
    if "remove_punctuation" in steps:
        # Operators stay: `a < b` and `a > b` are different findings.
        label = re.sub(r"[^\w\s<>=+*&|]", "", label)
    return "".join(label.split()) if "strip_whitespace" in steps else label


def _names(label: str) -> set[str]:
    quoted = " ".join(part for match in _QUOTED.findall(label) for part in match)
    coded = [word for word in _WORD.findall(label) if _NAME.fullmatch(word)]
    return {word.casefold() for word in (*coded, *_WORD.findall(quoted))}


def _negations(words: list[str]) -> int:
    return sum(bool(_NEGATION.fullmatch(word)) for word in words)


def _are_opposed(first: str, second: str) -> bool:
    is_pair = (first.removesuffix("s"), second.removesuffix("s")) in _OPPOSITES
    return is_pair or any(first == prefix + second for prefix in _NEGATING_PREFIXES)


def _is_reversed(ours: list[str], theirs: list[str]) -> bool:
    for pivot in _DIRECTIONS.intersection(ours, theirs):
        here, there = ours.index(pivot), theirs.index(pivot)
        moved_right = (set(ours[:here]) - set(ours[here:])) & set(theirs[there:])
        moved_left = (set(ours[here:]) - set(ours[:here])) & set(theirs[:there])
        if moved_right and moved_left:
            return True
    return False


def _are_alike(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=lambda word: (len(word), word))
    return long.startswith(short) or SequenceMatcher(None, short, long).ratio() >= 0.8
