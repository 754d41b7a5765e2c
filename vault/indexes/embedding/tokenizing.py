"""One interface to tokenizers before and after 1.0: the sentence-transformers extra needs the older."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer


def open_tokenizer(path: Path) -> tuple[Callable[[str], list[int]], list[int]]:
    """A function from text to all of its tokens, and the special tokens that go around a text.

    A text that spells a special token, such as [SEP], stays text.
    """
    tokenizer: Any = Tokenizer.from_str(path.read_text(encoding="utf-8-sig"))
    options: dict[str, Any] = {}
    if hasattr(tokenizer, "compile"):
        tokenizer = tokenizer.compile()
        options = {"padding": None, "truncation": None, "encode_special_tokens": True}
    else:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True

    def tokens(text: str) -> list[int]:
        ids: list[int] = tokenizer.encode(text, add_special_tokens=False, **options).ids
        return ids

    return tokens, tokenizer.encode("", **options).ids
