"""Which of a memory's words a query matched, by the same stemming as the keyword index."""

import string

from vault.model.views import Memory
from vault.text.language.terms import index_terms, query_terms

_MOST_WORDS = 12


def matched_words(query: str, memory: Memory) -> tuple[str, ...]:
    asked = set(query_terms(query))
    words = " ".join([memory.title or "", memory.text, *memory.about, *memory.tags, *memory.steps]).split()
    matched = (word for word in dict.fromkeys(words) if not asked.isdisjoint(index_terms(word)))
    return tuple(dict.fromkeys(word.strip(string.punctuation) or word for word in matched))[:_MOST_WORDS]
