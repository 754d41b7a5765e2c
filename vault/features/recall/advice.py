"""What to try when a search finds nothing."""

from vault.access.call import Call
from vault.indexes.embedding.model_files import DEFAULT_MODEL
from vault.text.language.other_languages import is_other_language

_NOTHING_RELEVANT = "Nothing relevant is stored. Try other words, or fewer filters."
_MULTILINGUAL = (
    " The embedding model knows only English, so ask in English too. For other languages, a person can "
    "change to a multilingual model: `lockleaf model use paraphrase-multilingual-MiniLM-L12-v2`."
)


def nothing_found(call: Call, query: str) -> str:
    is_lost = call.policy.retrieval.model == DEFAULT_MODEL and is_other_language(query)
    return _NOTHING_RELEVANT + _MULTILINGUAL * is_lost
