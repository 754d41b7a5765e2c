"""What a text names that may be a file or a symbol. Only a repository can tell whether it is one."""

import re
from itertools import islice
from typing import NamedTuple

_MOST = 20
_LONGEST = 300
_WORD = re.compile(r"[^\s`'\"\u2018\u2019\u201c\u201d()\[\]<>,;|=*]+")
_MAY_NAME = re.compile(r"[/_`]|\.\w|\w\(|[a-z0-9][A-Z]|file\b")
_PLACE_IN_FILE = re.compile(r"(?::\d+(?:[:-]\d+)?|#L\d+(?:-L?\d+)?)$")
_PATH = re.compile(r"[\w.@+/-]+")
_FILE = re.compile(r"[\w.@+-]*\.[A-Za-z]\w{0,11}|[A-Z]\w+file")
_PRODUCT = re.compile(r"(?:node|next|nuxt|vue|react|express|three|d3|chart|nest|ember|angular)\.js", re.I)
_QUALIFIED = re.compile(r"[A-Za-z_$][\w$]*(?:(?:\.|::|#)[A-Za-z_$][\w$]*)*", re.ASCII)
_COMPOUND = re.compile(r"_[A-Za-z]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n")

_ENDED = r"(?:removed|deleted|dropped|renamed|moved|replaced|retired|superseded|split|merged|folded|inlined)"
_NAMES = r"(?:\W+(?:and|or)\b)*"
_SAYS_BEFORE = re.compile(
    rf"(?:\b(?:{_ENDED}|remove|delete|rename|(?:removal|deletion) of|removing|deleting|renaming|rid of"
    r"|formerly|previously|former|used to \w+|instead of|replaces|supersedes|(?:there is|there's) no"
    r"|no longer (?:an?|have|has|use|uses)|no more|(?:re-?)?create|reintroduce|restore|bring back"
    r"|(?:will|to|todo:?) (?:add|write))"
    rf"(?:\W+(?!(?:by|in|to|into|with|when|via|using)\b)\w+\b){{0,3}}|\bthe old|\(was){_NAMES}\W*$",
    re.IGNORECASE,
)
_SAYS_AFTER = re.compile(
    rf"{_NAMES}(?:\W+(?:file|module|script|folder|directory|function|class|method|helper|which|that))*\W+"
    rf"(?:(?:(?:was|were|is|are|has|have|had|been|got|now|since|long|later|both|all|being|will|be)\W+)*"
    rf"(?:{_ENDED}|gone|became|obsolete|no longer|no more)|(?:does|do)(?: not|n.t) exist|used to"
    r"|is now (?:called|named)|(?:will|to) be (?:added|written|created))\b|\W+is now `?\0",
    re.IGNORECASE,
)
_SAYS_OF_ALL = re.compile(
    r"\b(?:it|they|both|which|(?:that|this|the|those|these) (?:file|module|script|function|class)e?s?)"
    rf" (?:(?:was|were|is|are|has|have|been|since|now|later) )+(?:{_ENDED}|gone)\b"
    rf"|\b(?:we|I) (?:have |since |later )*{_ENDED} (?:it|them)\b",
    re.IGNORECASE,
)
_NEAR = 120


class References(NamedTuple):
    paths: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()


def references(text: str) -> References:
    """Leaves out what the text itself says is gone, or is still to be written."""
    if not _MAY_NAME.search(text) or _SAYS_OF_ALL.search(text):
        return References()
    named: list[References] = []
    excused: set[str] = set()
    for sentence in _SENTENCE_END.split(text):
        words = (word for word in _WORD.finditer(sentence) if _MAY_NAME.search(sentence, *_with_edges(word)))
        found = list(islice(((word, names) for word in words if any(names := _names(word))), _MOST))
        # Each name becomes NULs, so that no cue is read in one, and a cue covers a list of them.
        letters = list(sentence if found else "")
        for word, _ in found:
            letters[word.start() : word.end()] = "\0".ljust(len(word[0]))
        masked = "".join(letters)
        for word, names in found:
            named.append(names)
            before, after = masked[max(word.start() - _NEAR, 0) : word.start()], masked[word.start() :]
            if _SAYS_BEFORE.search(before) or _SAYS_AFTER.match(after[: len(word[0]) + _NEAR]):
                excused.update(*names)
        if len(named) >= _MOST:
            break
    paths = dict.fromkeys(path for names in named for path in names.paths if path not in excused)
    symbols = dict.fromkeys(symbol for names in named for symbol in names.symbols if symbol not in excused)
    return References(tuple(paths), tuple(symbols))


def _with_edges(word: re.Match[str]) -> tuple[int, int]:
    return word.start() - 1, word.end() + 1


def _names(word: re.Match[str]) -> References:
    name = _PLACE_IN_FILE.sub("", word[0].rstrip(".:!?")).removeprefix("@").removeprefix("./")
    if len(name) > _LONGEST or "://" in name or _PRODUCT.fullmatch(name):
        return References()
    file, _, member = name.replace("::", ":").partition(":")
    is_path = _PATH.fullmatch(file) and ("/" in file or _FILE.fullmatch(file))
    paths = (file,) if is_path and ".." not in file.split("/") else ()
    code = member.replace(":", ".") if paths and member else name
    if not _QUALIFIED.fullmatch(code):
        return References(paths)
    parts = re.split(r"\.|::|#", code)
    is_call = word.string.startswith("(", word.end()) and not word.string.startswith("(s)", word.end())
    is_quoted = word.string.endswith("`", 0, word.start())
    if len(parts) == 2 and parts[0][0].islower() and re.fullmatch(r"[a-z]{1,4}", parts[1]) and not is_call:
        return References(paths)
    symbols = [
        part
        for part in parts
        if _COMPOUND.search(part) or (is_call and part is parts[-1]) or (is_quoted and part.istitle())
    ]
    return References(paths, tuple(symbol for symbol in symbols if len(symbol) > 2))
