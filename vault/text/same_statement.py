"""Whether two texts make the same statement.

A model finds "port 8080" and "port 8081" all but identical, and no list of dangerous differences is
complete. So this lists the harmless ones, and any other difference keeps two texts apart.
"""

import re
from typing import NamedTuple

from vault.text.language.english import NEGATIONS

# What is quoted is taken letter for letter.
_TOKEN = re.compile(r"""`[^`]*`\S*|"[^"]*"\S*|“[^”]*”\S*|'[^']*'\S*|\S+""")
_ENDED = re.compile(r"(.*[\w`\"')”])([.,;])", re.DOTALL)
_CODE_WORD = re.compile(r"`([\w./-]+)`")
_PREAMBLE = re.compile(r"(?:(?:please )?(?:note|remember)(?: that|:)|fyi[:,]|please) ", re.IGNORECASE)
_SETTINGS = {"in", "on", "for", "during"}
_LONGEST_SETTING = 4
# After one of these comes a name, which has no synonym.
_NAMING = {"named", "called", "name", "word", "as", "is", "to", "=", "folder", "directory", "table", "key"}

_SHORT_FORMS = {
    "can't": "can not",
    "cannot": "can not",
    "won't": "will not",
    "we're": "we are",
    "they're": "they are",
    "i'm": "I am",
    "an": "a",
    **{
        f"{verb}n't": f"{verb} not"
        for verb in ("do", "does", "did", "is", "are", "was", "were", "has", "have", "should", "must")
    },
}
_SYNONYMS = {
    "repo": "repository",
    "app": "application",
    "utilizes": "uses",
    "utilises": "uses",
    "kept": "stored",
    "begins": "starts",
    "each": "every",
}
_SIMPLE_PRESENT = {
    "running": "run",
    "using": "use",
    "listening": "listen",
    "serving": "serve",
    "storing": "store",
    "depending": "depend",
    "pointing": "point",
}


class Word(NamedTuple):
    text: str
    opens_sentence: bool = False

    @property
    def uncapitalised(self) -> str:
        """The word without a sentence's capital. A lone letter, or a word with capitals inside, is a name."""
        letters = self.text.replace("'", "")
        is_plain = self.opens_sentence and letters.istitle() and letters.isalpha()
        return self.text.lower() if is_plain and len(self.text) > 1 else self.text


def gist(text: str) -> str:
    """A normal form, which is equal for any two texts that `says_the_same` accepts."""
    return " ".join(word.text for word in _words(text)).casefold()


def says_the_same(first: str, second: str) -> bool:
    ours, theirs = _words(first), _words(second)
    return len(ours) == len(theirs) and all(
        {a.text, a.uncapitalised} & {b.text, b.uncapitalised} for a, b in zip(ours, theirs, strict=True)
    )


def _words(text: str) -> list[Word]:
    plain: list[Word] = []
    for word in _with_setting_last(_split(text)):
        spelling, before = word.uncapitalised, plain[-1].uncapitalised if plain else ""
        if spelling == "the":
            continue
        if spelling in _SIMPLE_PRESENT and before in ("is", "are"):
            plain[-1] = Word(_SIMPLE_PRESENT[spelling] + "s" * (before == "is"))
        elif spelling in _SHORT_FORMS:
            plain += map(Word, _SHORT_FORMS[spelling].split())
        elif spelling in _SYNONYMS and (before not in _NAMING or spelling == "kept"):
            plain.append(Word(_SYNONYMS[spelling]))
        else:
            plain.append(word)
    return [Word(code[1]) if (code := _CODE_WORD.fullmatch(word.text)) else word for word in plain]


def _split(text: str) -> list[Word]:
    text = text.strip().replace("\u2019", "'")
    if preamble := _PREAMBLE.match(text):
        text = text[preamble.end() :]
    words: list[Word] = []
    for token in _TOKEN.findall(text):
        opens_sentence = not words or words[-1].text == "."
        if token[-1] in ".,;" and (ended := _ENDED.fullmatch(token)):
            words += [Word(ended[1], opens_sentence), Word(ended[2])]
        else:
            # A dot by itself is a path, not a full stop.
            words.append(Word("`.`" if token == "." else token, opens_sentence))
    return words[:-1] if words and words[-1].text == "." else words


def _with_setting_last(words: list[Word]) -> list[Word]:
    """Reads "In staging, X" as "X in staging", where X is one affirmative clause."""
    texts = [word.uncapitalised for word in words]
    if texts.count(",") != 1 or texts[0] not in _SETTINGS:
        return words
    comma = texts.index(",")
    joins = {".", ";", "and", "or", "but", "if", "when", "unless", "only", *NEGATIONS}
    if comma > _LONGEST_SETTING or any(text in joins or text.endswith("n't") for text in texts):
        return words
    return words[comma + 1 :] + words[:comma]
