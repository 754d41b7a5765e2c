"""Finds the known entities that a text names."""

import re
from collections.abc import Iterable

from vault.graph.nodes import Nodes
from vault.model.graph import Node
from vault.text.language.english import STOP_WORDS

_WORD = re.compile(r"[^\s,;!?\"`()\[\]{}<>]+")
_EDGES = re.compile(r"^['\u2018\u201c*]+|(?:['\u2019]s)?[.:'\u2019\u201d*]*$")
_LONGEST_NAME_WORDS = 4
_MOST_WORDS = 400
_LONGEST_WORD = 300


def words_of(text: str) -> list[str]:
    """Without the punctuation around them; a path or an identifier stays whole."""
    words = (word for word in _WORD.findall(text)[:_MOST_WORDS] if len(word) <= _LONGEST_WORD)
    return [bare for word in words if (bare := word if word.isalnum() else _EDGES.sub("", word))]


def entities_named(nodes: Nodes, space_ids: Iterable[str], text: str) -> list[Node]:
    """They have not passed the gate."""
    words = words_of(text.casefold())
    phrases = set()
    for start, phrase in enumerate(words):
        if phrase not in STOP_WORDS:
            phrases.add(phrase)
        elif phrase != "the":
            continue
        for word in words[start + 1 : start + _LONGEST_NAME_WORDS]:
            phrase = f"{phrase} {word}"
            if word not in STOP_WORDS:
                phrases.add(phrase)
    return nodes.named_any(space_ids, phrases)
