"""Writes a reflection's text, in sentences taken from its episodes."""

from collections import Counter
from collections.abc import Sequence

from vault.model.graph import Content, Node
from vault.text.cues.statements import sentences, words
from vault.text.language.english import STOP_WORDS

_MOST_QUOTED = 5
_LONGEST_QUOTE = 240


def reflection_on(episodes: Sequence[Node]) -> Content:
    """Quotes the first and the last, which tell how it began and ended, and the most typical between."""
    first, *between, last = sorted(episodes, key=lambda node: (node.happened_at, node.key))
    uses = Counter(word for node in episodes for word in set(words(node.text)) - STOP_WORDS)

    def typicality(text: str) -> float:
        own = set(words(text)) - STOP_WORDS
        return float(sum(uses[word] - 1 for word in own) / (len(own) + 1) ** 0.5)

    typical = sorted(between, key=lambda node: -typicality(node.text))[: _MOST_QUOTED - 2]
    quotes: dict[str, str] = {}
    for node in (first, *(node for node in between if node in typical), last):
        whole = " ".join(node.text.split())
        quote = (
            whole if len(whole) <= _LONGEST_QUOTE else max(sentences(node.text) or [whole], key=typicality)
        )
        if len(quote) > _LONGEST_QUOTE:
            quote = quote[:_LONGEST_QUOTE].rsplit(" ", 1)[0] + "\u2026"
        quotes.setdefault(quote, f"- {node.happened_at.date()}: {quote}")
    days = dict.fromkeys(str(node.happened_at.date()) for node in (first, last))
    return Content(
        text="\n".join([f"{len(episodes)} related episodes, {' to '.join(days)}:", *quotes.values()]),
        about=[name for name in first.about if all(name in node.about for node in episodes)],
        tags=[tag for tag in first.tags if all(tag in node.tags for node in episodes)],
    )
