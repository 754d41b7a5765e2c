"""Recall@10 on LoCoMo.

The conversations and their evidence labels are by Maharana, Lee, Tulyakov, Bansal, Barbieri and Fang
("Evaluating Very Long-Term Conversational Memory of LLM Agents", 2024; snap-research/LoCoMo), under
CC BY-NC 4.0. They are not part of Lockleaf.
"""

import json
from pathlib import Path
from statistics import mean
from typing import Any

from bench.stdio import StdioServer

Conversation = dict[str, Any]

_UNANSWERABLE = 5


def load(path: Path) -> list[Conversation]:
    conversations: list[Conversation] = json.loads(path.read_text(encoding="utf-8-sig"))
    return conversations


def store(server: StdioServer, conversations: list[Conversation]) -> None:
    for conversation in conversations:
        for turn in conversation["turns"]:
            server.call(
                "remember",
                text=turn["text"],
                session=turn["session"],
                at=turn["at"],
                about=[turn["speaker"]],
                metadata={"id": turn["id"]},
                context=conversation["id"],
            )


def recall_at_10(server: StdioServer, conversations: list[Conversation], **settings: Any) -> float:
    shares = []
    for conversation in conversations:
        for question in conversation["questions"]:
            if question["category"] == _UNANSWERABLE:
                continue
            reply = server.call("recall", query=question["question"], context=conversation["id"], **settings)
            found = {result["metadata"].get("id") for result in reply["results"][:10]}
            evidence = set(question["evidence"])
            shares.append(len(found & evidence) / len(evidence))
    return mean(shares)
