"""Reads LoCoMo.

The conversations and their evidence labels are by Maharana, Lee, Tulyakov, Bansal, Barbieri and Fang
("Evaluating Very Long-Term Conversational Memory of LLM Agents", 2024; snap-research/LoCoMo), under
CC BY-NC 4.0. They are not part of Lockleaf.
"""

import json
from pathlib import Path
from typing import Any

from bench.quality import Corpus

CREDIT = "LoCoMo is by Maharana, Lee, Tulyakov, Bansal, Barbieri and Fang (2024), under CC BY-NC 4.0."

_UNANSWERABLE = 5


def load(path: Path) -> list[Corpus]:
    try:
        corpora = [_corpus(each) for each in json.loads(path.read_text(encoding="utf-8-sig"))]
    except OSError as error:
        raise SystemExit(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError) as error:
        raise SystemExit(
            f"{path} is not shaped as docs/reference/benchmarks.md describes: {error!r}"
        ) from None
    if not any(corpus.questions for corpus in corpora):
        raise SystemExit(f"{path} holds no question that has an answer.")
    return corpora


def _corpus(conversation: dict[str, Any]) -> Corpus:
    memories = {
        turn["id"]: {
            "text": turn["text"],
            "session": turn["session"],
            "at": turn["at"],
            "about": [turn["speaker"]],
        }
        for turn in conversation["turns"]
    }
    questions = [
        (each["question"], set(each["evidence"]))
        for each in conversation["questions"]
        if each["category"] != _UNANSWERABLE and each["evidence"]
    ]
    return Corpus(conversation["id"], memories, questions)
